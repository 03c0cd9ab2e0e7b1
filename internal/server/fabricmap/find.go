package fabricmap

import (
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
)

// Found is what a text stands for.
type Found struct {
	Matches []Match `json:"matches"`
	// Exact is false if commands would not take the text, since it is ambiguous or only a part of names.
	Exact bool `json:"exact"`
	// Problem is what a command would say of the names that nothing answers to.
	Problem string `json:"problem,omitempty"`
}

// Match is a node, or one of its ports.
type Match struct {
	Node mad.GUID `json:"node"`
	Port uint8    `json:"port,omitempty"`
}

// Find looks up what commands take for nodes or a port, also among those that are down. If that gives nothing, it looks for a part of a name.
func (s Sources) Find(text string) Found {
	text = strings.TrimSpace(text)
	found, err := s.findNodes(text)
	if len(found.Matches) > 0 {
		return found
	}
	if naming.IsPanel(text) {
		end, err := s.known.ResolvePanel(text)
		if err == nil {
			return Found{Matches: []Match{s.match(end)}, Exact: true}
		}
		found.Problem = err.Error()
	} else if err != nil {
		found.Problem = err.Error()
	}
	if ports := s.findPorts(text); ports != nil {
		return Found{Matches: ports, Exact: len(ports) == 1}
	}
	if nodes := s.findParts(text); nodes != nil {
		return Found{Matches: nodes}
	}
	return Found{Matches: []Match{}, Problem: found.Problem}
}

func (s Sources) match(e topology.End) Match { return Match{s.known.Graph.Nodes[e.Node].GUID, e.Port} }

func isLID(text string) bool {
	_, notDecimal := strconv.ParseUint(text, 10, 64)
	_, notShort := strconv.ParseUint(text, 0, 16)
	return notDecimal == nil || notShort == nil
}

func (s Sources) findNodes(hostlist string) (Found, error) {
	names, err := s.known.Expand(hostlist)
	found, taken := Found{Exact: true}, map[Match]bool{}
	var absent []string
	for _, name := range names {
		matches, isExact := s.lookUp(name)
		if matches == nil {
			absent = append(absent, name)
		}
		found.Exact = found.Exact && isExact
		for _, m := range matches {
			if !taken[m] {
				found.Matches, taken[m] = append(found.Matches, m), true
			}
		}
	}
	if absent != nil {
		found.Problem = s.known.Refuse(absent).Error()
	}
	return found, err
}

func (s Sources) lookUp(name string) (matches []Match, isExact bool) {
	in := s.known
	if isLID(name) {
		in = s.seen.Directory // only the fabric knows the LIDs of now
	}
	ends, ambiguous := in.LookUp(name)
	if ambiguous != nil || ends == nil {
		for _, node := range slices.Concat(in.Fitting(name), in.Chips(name)) {
			matches = append(matches, Match{Node: in.Graph.Nodes[node].GUID})
		}
		return matches, ambiguous == nil
	}
	for _, end := range ends {
		node := &in.Graph.Nodes[end.Node]
		if end.Port == node.FirstPort() {
			end.Port = 0
		}
		matches = append(matches, Match{node.GUID, end.Port})
	}
	return matches, true
}

// findPorts takes a node with a port's number or label, or a label such as 1/12/2 alone.
func (s Sources) findPorts(text string) (matches []Match) {
	if naming.IsLabel(text) {
		for node := range s.known.Graph.Nodes {
			if end, err := s.known.ResolveLabel(node, text); err == nil {
				matches = append(matches, s.match(end))
			}
		}
		return matches
	}
	space := strings.LastIndexByte(text, ' ')
	if space < 0 {
		return nil
	}
	nodes, _ := s.lookUp(strings.Trim(strings.TrimSuffix(text[:space], " port"), `" `))
	for _, m := range nodes {
		node, _ := s.known.Graph.Find(m.Node)
		end, err := s.known.ResolveLabel(node, text[space+1:])
		if number, notNumber := strconv.Atoi(text[space+1:]); notNumber == nil {
			end, err = s.known.CheckPort(node, number)
		}
		if err == nil {
			matches = append(matches, s.match(end))
		}
	}
	return matches
}

// findParts leaves a number alone, which is a LID or nothing.
func (s Sources) findParts(text string) (matches []Match) {
	const leastOfGUID = 4
	if isLID(text) {
		return nil
	}
	part, formal := strings.ToLower(text), s.known.Formal()
	for i := range s.known.Graph.Nodes {
		node := &s.known.Graph.Nodes[i]
		if strings.Contains(strings.ToLower(formal.Name(i)+"\n"+node.Description), part) || len(part) >= leastOfGUID && strings.HasSuffix(node.GUID.String(), part) {
			matches = append(matches, Match{Node: node.GUID})
		}
	}
	return matches
}

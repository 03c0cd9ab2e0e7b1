package naming

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
)

// maxCandidates is how many nodes the refusal of an ambiguous name lists.
const maxCandidates = 8

// Resolve returns the end port that a LID, a GUID or a name stands for. A name
// stands for the node's first port.
func (d *Directory) Resolve(text string) (topology.End, error) {
	if end, found := d.addressed(text); found {
		return end, nil
	}
	if nodes := d.named(text); len(nodes) > 0 {
		return d.only(text, nodes)
	}
	return topology.End{}, d.Refuse([]string{text})
}

// whyUnknown says that nothing answers to a text.
func (d *Directory) whyUnknown(text string) string {
	if lid, err := strconv.ParseUint(text, 10, 64); err == nil {
		return fmt.Sprintf("no port has LID %d", lid)
	}
	if guid, err := mad.ParseGUID(text); err == nil && text[0] == '0' {
		return fmt.Sprintf("no node or port has GUID %v", guid)
	}
	if nodes := d.byHost()[fold(firstWord(text))]; d.soleHost(nodes) != nil && strings.Contains(strings.TrimSpace(text), " ") {
		var names []string
		for _, node := range d.Adapters(nodes[0]) {
			names = append(names, cmp.Or(d.Device(node), d.Name(node)))
		}
		return fmt.Sprintf("no node is called %q; %s has %s", text, d.HostName(nodes[0]), Abridged(names))
	}
	if nearest := spelling.Nearest(text, d.Handles(func(*topology.Node) bool { return true })); nearest != "" {
		return fmt.Sprintf("no node is called %q; did you mean %q?", text, nearest)
	}
	return fmt.Sprintf("no node is called %q; give a LID, a 0x GUID, a name or a description", text)
}

// addressed returns the end port whose LID or GUID is spelt by text.
func (d *Directory) addressed(text string) (topology.End, bool) {
	if lid, err := strconv.ParseUint(text, 10, 16); err == nil {
		return d.LIDs.Owner(int(lid))
	}
	guid, err := mad.ParseGUID(text)
	if err != nil {
		return topology.End{}, false
	}
	if end, found := d.ResolveGUID(guid); found || text[0] != '0' {
		return end, found
	}
	// Forwarding tables print LIDs in hex.
	return d.LIDs.Owner(int(min(guid, mad.PermissiveLID)))
}

// Fitting returns the nodes that a name fits best, which are several if it is ambiguous. The caller must not change the list.
func (d *Directory) Fitting(name string) []int { return d.named(name) }

// named returns the nodes that a name fits best.
func (d *Directory) named(text string) []int {
	name := fold(text)
	for _, index := range []func() map[string][]int{d.byGiven, d.byChip, d.byDescription, d.byHost, d.byFirstWord, d.byShortName} {
		if nodes := index()[name]; len(nodes) > 0 {
			return nodes
		}
	}
	return d.ibdmNamed(name)
}

// ResolveGUID returns the end port with a port GUID, or the first of the node with a node GUID.
func (d *Directory) ResolveGUID(guid mad.GUID) (topology.End, bool) {
	if node, found := d.Graph.Find(guid); found {
		return d.firstPort(node), true
	}
	end, found := d.byPortGUID()[guid]
	return end, found
}

func (d *Directory) firstPort(node int) topology.End {
	return topology.End{Node: node, Port: d.Graph.Nodes[node].FirstPort()}
}

// exactly narrows the nodes that a name fits to those that have it in the same letter case, if any do.
func (d *Directory) exactly(text string, nodes []int) []int {
	if len(nodes) < 2 {
		return nodes
	}
	exact := slices.DeleteFunc(slices.Clone(nodes), func(node int) bool {
		return d.Description(node) != text && firstWord(d.Description(node)) != text && d.HostName(node) != text && d.SystemName(node) != text
	})
	if len(exact) == 0 {
		return nodes
	}
	return exact
}

// only returns the one node that a name fits, preferring the exact letter case.
func (d *Directory) only(text string, nodes []int) (topology.End, error) {
	if exact := d.exactly(text, nodes); len(exact) == 1 {
		return d.firstPort(exact[0]), nil
	}
	var message strings.Builder
	fmt.Fprintf(&message, "%q is ambiguous: it fits %d nodes; ", text, len(nodes))
	if whole := d.whole(text); whole != nil {
		nodes = whole
		fmt.Fprintf(&message, "this takes only one, such as %s", spelling.Quote(d.Handle(nodes[0])))
	} else {
		message.WriteString("give a LID or GUID")
	}
	for _, node := range nodes[:min(len(nodes), maxCandidates)] {
		described := &d.Graph.Nodes[node]
		fmt.Fprintf(&message, "\n  %v  lid %-5d %s", described.GUID, described.LID(), strings.TrimSuffix(d.Name(node), " "+described.GUID.String()))
	}
	if len(nodes) > maxCandidates {
		fmt.Fprintf(&message, "\n  and %d more", len(nodes)-maxCandidates)
	}
	return topology.End{}, errors.New(message.String())
}

// CheckNewName says why commands could not tell a new node by a name, if so.
func (d *Directory) CheckNewName(name string) error {
	_, notLID := strconv.ParseUint(name, 10, 64)
	_, notGUID := mad.ParseGUID(name)
	switch nodes := d.named(name); {
	case notLID == nil || notGUID == nil && name[0] == '0' || IsPanel(name):
		return fmt.Errorf("%q would be taken for a LID, a GUID or a front-panel label; give another name", name)
	case strings.ContainsAny(name, `,[]"`):
		return fmt.Errorf("%q holds a comma, a bracket or a quote, which a hostlist or a topology file would misread", name)
	case len(nodes) > 0:
		return fmt.Errorf("the name %q is taken, by %v", name, d.Graph.Nodes[nodes[0]].GUID)
	case d.Chips(name) != nil:
		return fmt.Errorf("the name %q is that of a board or a chassis", name)
	default:
		return nil
	}
}

package naming

import (
	"errors"
	"fmt"
	"regexp"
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
	if lid, err := strconv.ParseUint(text, 10, 64); err == nil {
		return topology.End{}, fmt.Errorf("no port has LID %d", lid)
	}
	if guid, err := mad.ParseGUID(text); err == nil && text[0] == '0' {
		return topology.End{}, fmt.Errorf("no node or port has GUID %v", guid)
	}
	if nearest := spelling.Nearest(text, d.Handles(func(*topology.Node) bool { return true })); nearest != "" {
		return topology.End{}, fmt.Errorf("no node is called %q; did you mean %q?", text, nearest)
	}
	return topology.End{}, fmt.Errorf("no node is called %q; give a LID, a 0x GUID, a name or a description", text)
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

// named returns the nodes that a name fits best.
func (d *Directory) named(text string) []int {
	name := fold(text)
	for _, index := range []func() map[string][]int{d.byGiven, d.byChip, d.byDescription, d.byFirstWord} {
		if nodes := index()[name]; len(nodes) > 0 {
			return nodes
		}
	}
	return nil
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

// only returns the one node that a name fits, preferring the exact letter case.
func (d *Directory) only(text string, nodes []int) (topology.End, error) {
	exact := slices.DeleteFunc(slices.Clone(nodes), func(node int) bool {
		return d.Description(node) != text && firstWord(d.Description(node)) != text
	})
	switch {
	case len(nodes) == 1:
		return d.firstPort(nodes[0]), nil
	case len(exact) == 1:
		return d.firstPort(exact[0]), nil
	}
	var message strings.Builder
	fmt.Fprintf(&message, "%q is ambiguous: it fits %d nodes; give a LID or GUID", text, len(nodes))
	for _, node := range nodes[:min(len(nodes), maxCandidates)] {
		described := &d.Graph.Nodes[node]
		fmt.Fprintf(&message, "\n  %v  lid %-5d %s", described.GUID, described.LID(), strings.TrimSuffix(d.Name(node), " "+described.GUID.String()))
	}
	if len(nodes) > maxCandidates {
		fmt.Fprintf(&message, "\n  and %d more", len(nodes)-maxCandidates)
	}
	return topology.End{}, errors.New(message.String())
}

// ResolveAll is Resolve for a text that may hold ranges and commas, such as "node[001-064,070],db1".
func (d *Directory) ResolveAll(text string) ([]topology.End, error) {
	var ends []topology.End
	for _, item := range d.Items(text) {
		names, err := []string{item}, error(nil)
		if len(d.named(item)) == 0 { // a description may itself hold brackets
			names, err = expand(item)
		}
		if err != nil {
			return nil, err
		}
		if len(ends)+len(names) > topology.MaxNodes {
			return nil, fmt.Errorf("the list holds more than the limit of %d names", topology.MaxNodes)
		}
		for _, name := range names {
			end, err := d.Resolve(name)
			if err != nil {
				return nil, err
			}
			ends = append(ends, end)
		}
	}
	return ends, nil
}

// Items splits a list at the commas outside brackets. A name that itself holds a comma stays whole.
func (d *Directory) Items(text string) []string {
	if items := listItem.FindAllString(text, -1); items != nil && len(d.named(text)) == 0 {
		return items
	}
	return []string{text}
}

var listItem = regexp.MustCompile(`(?:\[[^\]]*\]|[^,])+`)

var rangePattern = regexp.MustCompile(`^(.*?)\[([0-9,-]+)\](.*)$`)

// expand spells out the ranges in a name. Numbers are as wide as a range's first.
func expand(text string) ([]string, error) {
	m := rangePattern.FindStringSubmatch(text)
	if m == nil {
		return []string{text}, nil
	}
	tails, err := expand(m[3])
	if err != nil {
		return nil, err
	}
	var names []string
	for span := range strings.SplitSeq(m[2], ",") {
		from, to, isSpan := strings.Cut(span, "-")
		if !isSpan {
			to = from
		}
		first, firstErr := strconv.ParseUint(from, 10, 32)
		last, lastErr := strconv.ParseUint(to, 10, 32)
		switch {
		case firstErr != nil || lastErr != nil || last < first:
			return nil, fmt.Errorf("%q is no range: write it as in node[001-064,070]", span)
		case len(names)+int(last-first+1)*len(tails) > topology.MaxNodes:
			return nil, fmt.Errorf("the range holds more than the limit of %d names", topology.MaxNodes)
		}
		for number := first; number <= last; number++ {
			for _, tail := range tails {
				names = append(names, fmt.Sprintf("%s%0*d%s", m[1], len(from), number, tail))
			}
		}
	}
	return names, nil
}

var panelPattern = regexp.MustCompile(`(?i)^(?:(?:C(\d{1,4})/)?L(\d{1,4})/)?P(\d{1,4})$`)

// IsPanel reports whether text has the form of a front-panel label.
func IsPanel(text string) bool { return panelPattern.MatchString(text) }

// ResolvePanel returns the chip port behind a front-panel label.
func (d *Directory) ResolvePanel(text string) (topology.End, error) {
	m := panelPattern.FindStringSubmatch(text)
	if m == nil {
		return topology.End{}, fmt.Errorf("%q is no front-panel label such as L3/P14", text)
	}
	number, _ := strconv.Atoi(m[1])
	slot, _ := strconv.Atoi(m[2])
	front, _ := strconv.Atoi(m[3])
	if m[2] == "" {
		if _, placed := d.Layout.Place(d.Home); placed {
			return topology.End{}, fmt.Errorf("this switch has line boards: name one, as in L1/P%d", front)
		}
		return d.CheckPort(d.Home, front)
	}
	c := d.homeChassis()
	if m[1] != "" && number >= 1 && number <= len(d.Layout.Chassis) {
		c = d.Layout.Chassis[number-1]
	} else if c == nil || m[1] != "" {
		return topology.End{}, fmt.Errorf("%s names no chassis: the fabric has %d with line boards", text, len(d.Layout.Chassis))
	}
	end, found := d.Layout.AtFront(c, slot, front)
	if !found {
		return end, fmt.Errorf("the %v has no front port %d on a line board in slot %d", c.Model, front, slot)
	}
	return end, nil
}

// CheckPort returns a node's port if it is one that takes a cable.
func (d *Directory) CheckPort(node, port int) (topology.End, error) {
	if count := d.Graph.Nodes[node].PortCount(); port < 1 || port > count {
		return topology.End{}, fmt.Errorf("%s has no port %d: its ports are 1 to %d", d.Name(node), port, count)
	}
	return topology.End{Node: node, Port: uint8(port)}, nil
}

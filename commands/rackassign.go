package commands

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/naming"
	"isrsh/shell"
)

// absentInRacks finds the racked nodes that are not among names, by their labels and their machines in lower case.
func (c call) absentInRacks(names *naming.Directory) map[string][]knownNode {
	absent, known := map[string][]knownNode{}, c.config()
	if c.draft != nil {
		known = c.draft.racked()
	}
	for guid, p := range settings.RackMembers.All(known) {
		if _, present := names.Graph.Find(guid); present || p.Label == "" {
			continue
		}
		node := knownNode{guid, p.Label, cmp.Or(naming.MachineCalled(p.Label), p.Label)}
		for _, name := range slices.Compact([]string{strings.ToLower(node.name), strings.ToLower(node.machine)}) {
			absent[name] = append(absent[name], node)
		}
	}
	return absent
}

func rackLabel(names *naming.Directory, node int) string {
	label, _ := settings.RackLabel.Parse(shell.Printable(names.Formal().Name(node))) // one that is too long is left out
	return label
}

func assignToRack(c call) (shell.Result, error) {
	rack, err := c.rack()
	if err != nil {
		return nil, err
	}
	nodes, err := c.allKnown(c.text("NODES"))
	if err != nil {
		return nil, err
	}
	var edits []config.Edit
	places := map[string]int{}
	for _, node := range nodes {
		p := settings.Placement{Rack: rack, Height: c.number("UNITS"), Apart: c.Has("apart"), Label: cmp.Or(c.text("LABEL"), node.name)}
		machine := cmp.Or(node.machine, node.guid.String())
		if _, placed := places[machine]; !placed {
			places[machine] = len(places)
			if before, _ := settings.RackMembers.Get(c.config(), node.guid); before.Rack != "" && before.Rack != rack {
				c.Warnf("%s leaves the rack %s", leaver(nodes, node, p.Label), before.Rack)
			}
		}
		if c.Has("UNIT") {
			p.Location = c.number("UNIT") + places[machine]*max(p.Height, 1)
		}
		edit, err := settings.RackMembers.Set(node.guid, p)
		if err != nil {
			return nil, err
		}
		edits = append(edits, edit)
	}
	if err := c.change(edits...); err != nil {
		return nil, err
	}
	c.warnOfSplitHosts(nodes)
	return nil, nil
}

// leaver names a node, or its machine if more of that goes with it.
func leaver(all []knownNode, node knownNode, label string) string {
	if node.machine != "" && slices.ContainsFunc(all, func(other knownNode) bool { return other.machine == node.machine && other != node }) {
		return node.machine
	}
	return cmp.Or(label, node.guid.String())
}

// warnOfSplitHosts tells of hosts whose adapters are now in two places, which no machine can be.
func (c call) warnOfSplitHosts(nodes []knownNode) {
	names := discovered(c.login)
	if names == nil {
		return
	}
	var split []string
	for _, each := range nodes {
		node, present := names.Graph.Find(each.guid)
		if !present {
			continue
		}
		own, _ := settings.RackMembers.Get(c.config(), each.guid)
		for _, other := range names.Adapters(node) {
			if p, racked := settings.RackMembers.Get(c.config(), names.Graph.Nodes[other].GUID); racked && (p.Rack != own.Rack || p.Location != own.Location) {
				split = append(split, names.HostName(node))
			}
		}
	}
	if split != nil {
		c.Warnf("the adapters of %s are in different places; rack assign with a host's name moves them all", naming.Abridged(split))
	}
}

func unassignFromRack(c call) (shell.Result, error) {
	nodes, err := c.allKnown(c.text("NODES"))
	var edits []config.Edit
	for _, node := range nodes {
		if _, racked := settings.RackMembers.Get(c.config(), node.guid); racked {
			edits = append(edits, settings.RackMembers.Delete(node.guid))
		}
	}
	if edits == nil {
		return nil, cmp.Or(err, errors.New("that is in no rack"))
	}
	return nil, c.change(edits...)
}

package commands

import (
	"cmp"
	"errors"
	"maps"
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
	former, places, next := c.formerPlaces(nodes), map[string]settings.Placement{}, c.number("UNIT")
	for _, node := range nodes {
		own, _ := settings.RackMembers.Get(c.config(), node.guid)
		label := cmp.Or(c.text("LABEL"), node.name, own.Label)
		p, placed := places[node.whole()]
		if !placed {
			before := former[node.whole()]
			p = settings.Placement{Rack: rack, Height: cmp.Or(c.number("UNITS"), before.Height), Apart: c.Has("apart")}
			if c.Has("UNIT") {
				p.Location, next = next, next+max(p.Height, 1)
			} else if before.Rack == rack {
				p.Location = before.Location
			}
			if before.Rack != "" && before.Rack != rack {
				c.Warnf("%s leaves the rack %s", leaver(nodes, node, label), before.Rack)
			}
			places[node.whole()] = p
		}
		p.Label = label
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
	if !c.repeats(edits) {
		c.warnOfSharedUnits(rack, slices.Collect(maps.Values(places)))
	}
	return nil, nil
}

// whole tells the machine that a node is part of from all others.
func (n knownNode) whole() string { return cmp.Or(n.machine, n.guid.String()) }

// formerPlaces has the place of each machine that is in a rack already.
func (c call) formerPlaces(nodes []knownNode) map[string]settings.Placement {
	places := map[string]settings.Placement{}
	for _, node := range nodes {
		if p, racked := settings.RackMembers.Get(c.config(), node.guid); racked && places[node.whole()].Location == 0 {
			places[node.whole()] = p
		}
	}
	return places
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

package commands

import (
	"cmp"
	"strconv"
	"strings"
	"sync"

	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
)

// knownNode is a node that settings can tell of, whether or not it is in the fabric.
type knownNode struct {
	guid mad.GUID
	// name is "" if only the GUID is known, and machine if it is part of no host or director.
	name, machine string
}

// nodeFinder looks in the fabric, and then in what is remembered of nodes that are away.
// What is costly waits until it is needed, since a configuration is replayed a node at a time.
type nodeFinder struct {
	call
	fabric *naming.Directory
	// whole is what known returns.
	whole  func() *naming.Directory
	racked func() map[string][]knownNode
}

// known also has the nodes that are away, as far as the emulator or, for a file that replaces the configuration, the history has them.
func (c call) known(fabric *naming.Directory) *naming.Directory {
	if c.draft != nil && c.Device.Emulator == nil {
		return c.draft.remembered()
	}
	return cmp.Or(emulated(c.login), fabric)
}

func (c call) nodeFinder(fabric *naming.Directory) nodeFinder {
	whole := sync.OnceValue(func() *naming.Directory { return c.known(fabric) })
	return nodeFinder{c, fabric, whole, sync.OnceValue(func() map[string][]knownNode { return c.absentInRacks(whole()) })}
}

// all looks up a hostlist.
func (f nodeFinder) all(text string) (nodes []knownNode, unknown []string, err error) {
	names, err := f.fabric.Expand(text)
	if err != nil || len(names) > 1 { // a node that is off may have a comma or a bracket in its name
		names, err = f.whole().Expand(text)
	}
	if err != nil {
		return nil, nil, err
	}
	seen := map[mad.GUID]bool{}
	for _, name := range names {
		found, err := f.one(name)
		if err != nil {
			return nil, nil, err
		}
		if found == nil {
			unknown = append(unknown, name)
		}
		for _, node := range found {
			if !seen[node.guid] {
				nodes, seen[node.guid] = append(nodes, node), true
			}
		}
	}
	return nodes, unknown, nil
}

// one looks up a name or an address, and returns nothing if it is unknown.
func (f nodeFinder) one(name string) (found []knownNode, err error) {
	in := f.fabric
	guid, notGUID := mad.ParseGUID(name)
	_, notLID := strconv.ParseUint(name, 0, 16)
	if _, present := in.ResolveGUID(guid); notLID != nil && (notGUID != nil || !present) {
		in = f.whole()
	}
	ends, err := in.LookUp(name)
	if err != nil {
		return nil, err
	}
	for _, end := range ends {
		found = append(found, knownNode{in.Graph.Nodes[end.Node].GUID, rackLabel(in, end.Node), in.Machine(end.Node)})
	}
	switch {
	case found == nil && notGUID == nil && guid > mad.PermissiveLID:
		return []knownNode{{guid: guid}}, nil
	case found == nil, f.Device.Emulator == nil && strings.EqualFold(found[0].machine, name):
		found = append(found, f.racked()[strings.ToLower(name)]...)
	}
	if found == nil {
		for guid := range settings.NodesByName.All(f.config(), name) {
			found = append(found, knownNode{guid: guid})
		}
	}
	return found, nil
}

// allKnown looks up a hostlist of which every name must be known.
func (c call) allKnown(text string) ([]knownNode, error) {
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	nodes, unknown, err := c.nodeFinder(f.Directory).all(text)
	if unknown != nil {
		return nil, c.explainAbsence(f.Refuse(unknown))
	}
	return nodes, err
}

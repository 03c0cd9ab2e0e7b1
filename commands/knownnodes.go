package commands

import (
	"cmp"
	"strconv"
	"strings"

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

// knownNodes looks up a hostlist in the fabric, and then in what is remembered of nodes that are away.
func (c call) knownNodes(fabric *naming.Directory, text string) (nodes []knownNode, unknown []string, err error) {
	// The emulator also has the nodes that are off.
	whole := cmp.Or(emulated(c.login), fabric)
	names, err := whole.Expand(text)
	if err != nil {
		return nil, nil, err
	}
	racked, seen := c.absentInRacks(whole), map[mad.GUID]bool{}
	for _, name := range names {
		found, err := c.knownAs(fabric, name, racked)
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

// knownAs looks up one name. Racked is what absentInRacks returns.
func (c call) knownAs(fabric *naming.Directory, name string, racked map[string][]knownNode) (found []knownNode, err error) {
	in := cmp.Or(emulated(c.login), fabric)
	if _, notLID := strconv.ParseUint(name, 0, 16); notLID == nil {
		in = fabric
	}
	ends, err := in.LookUp(name)
	if err != nil {
		return nil, err
	}
	for _, end := range ends {
		found = append(found, knownNode{in.Graph.Nodes[end.Node].GUID, rackLabel(in, end.Node), in.Machine(end.Node)})
	}
	if found == nil || strings.EqualFold(found[0].machine, name) {
		found = append(found, racked[strings.ToLower(name)]...)
	}
	if found == nil {
		return c.rememberedAs(name), nil
	}
	return found, nil
}

// allKnown is knownNodes for a list of which every name must be known.
func (c call) allKnown(text string) ([]knownNode, error) {
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	nodes, unknown, err := c.knownNodes(f.Directory, text)
	if unknown != nil {
		return nil, c.explainAbsence(f.Refuse(unknown))
	}
	return nodes, err
}

// rememberedAs returns the node with a GUID, or those that were given a name.
func (c call) rememberedAs(name string) (nodes []knownNode) {
	if guid, notGUID := mad.ParseGUID(name); notGUID == nil && guid > mad.PermissiveLID {
		return []knownNode{{guid: guid}}
	}
	for guid := range settings.NodesByName.All(c.config(), name) {
		nodes = append(nodes, knownNode{guid: guid})
	}
	return nodes
}

// Package capture takes the tables out of a fabric, keeps them in files, and
// puts them into a twin. Both ways it uses only management datagrams.
package capture

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"

	"isrsh/internal/format/topofile"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/textfile"
)

// Tables is what a manager has written into a fabric, beyond addresses.
type Tables struct {
	Routes topofile.Tables
	// Ports may be empty.
	Ports []PortTable
	// ModelledRoutes and ModelledPorts tell that those are the work of a twin's manager, and of no real fabric.
	ModelledRoutes, ModelledPorts bool
}

// Read takes all tables out of a subnet. It changes nothing.
func Read(ctx context.Context, client *mad.Client, subnet *discover.Subnet) (*Tables, error) {
	linear, err := subnet.LinearTables(ctx, client, subnet.Switches())
	if err != nil {
		return nil, err
	}
	t := &Tables{Routes: RoutesOf(subnet.Graph, linear)}
	for node := 0; node < len(subnet.Nodes) && err == nil; node++ {
		t.Ports, err = appendPortTables(ctx, client, subnet, node, t.Ports)
	}
	return t, err
}

// RoutesOf keys tables that are indexed by node.
func RoutesOf(g *topology.Graph, linear [][]byte) topofile.Tables {
	routes := topofile.Tables{}
	for node, table := range linear {
		if g.Nodes[node].IsSwitch() {
			routes[g.Nodes[node].GUID] = &topofile.Table{Ports: table}
		}
	}
	return routes
}

// PKeys returns the entries of the ports' tables that are not empty.
func (t *Tables) PKeys() map[survey.Port][]uint16 {
	keys := map[survey.Port][]uint16{}
	for _, table := range t.Ports {
		if table.Attr != mad.AttrPKeyTable {
			continue
		}
		var data [2 * mad.PKeyBlockSize]byte
		copy(data[:], table.Data)
		port := survey.Port{Node: table.Node, Number: table.Port}
		if keys[port] == nil {
			keys[port] = []uint16{}
		}
		for entry := range slices.Chunk(data[:], 2) {
			if key := binary.BigEndian.Uint16(entry); key&^mad.FullMember != 0 {
				keys[port] = append(keys[port], key)
			}
		}
	}
	return keys
}

// Check says where the routes do not fit a graph. It fails if none of them does.
func (t *Tables) Check(g *topology.Graph) (warnings []textfile.Note, err error) {
	const maxWarnings = 20
	fitting := 0
	for _, guid := range slices.Sorted(maps.Keys(t.Routes)) {
		table, text := t.Routes[guid], ""
		if node, found := g.Find(guid); !found || !g.Nodes[node].IsSwitch() {
			text = fmt.Sprintf("the fabric has no switch %v; its table is left out", guid)
		} else if fitting++; slices.ContainsFunc(table.Ports, func(port byte) bool { return port != mad.NoRoute && int(port) > g.Nodes[node].PortCount() }) {
			text = fmt.Sprintf("the table of switch %v names ports beyond its %d", guid, g.Nodes[node].PortCount())
		}
		if text != "" && len(warnings) < maxWarnings {
			warnings = append(warnings, textfile.Note{File: table.File, Line: table.Line, Text: text})
		}
	}
	if lmc := t.unusedLMC(g); lmc > 0 {
		warnings = append(warnings, textfile.Note{File: "the tables", Text: fmt.Sprintf(
			"they look made for LMC %d, but each host has one LID here, so the other routes are not verified; give sm-info lmc set %[1]d, and load them again", lmc)})
	}
	switch missing := g.Census().Switches - fitting; {
	case fitting == 0:
		return nil, errors.New("none of the tables is for a switch of this fabric")
	case missing > 0:
		warnings = append(warnings, textfile.Note{File: "the tables", Text: fmt.Sprintf("switches that get none, and so forward nothing: %d", missing)})
	}
	return warnings, nil
}

// Install writes the tables into the nodes that can be reached. A switch without one is emptied.
func (t *Tables) Install(ctx context.Context, client *mad.Client) error {
	subnet, err := discover.Scan(ctx, client, discover.Options{})
	if err != nil {
		return err
	}
	for _, node := range subnet.Switches() {
		table := []byte{mad.NoRoute}
		if found := t.Routes[subnet.Graph.Nodes[node].GUID]; found != nil && len(found.Ports) > 0 {
			table = found.Ports
		}
		if err := installRoutes(ctx, client, subnet, node, table); err != nil {
			return fmt.Errorf("switch %v: %w", subnet.Graph.Nodes[node].GUID, err)
		}
	}
	return installPortTables(ctx, client, subnet, t.Ports)
}

func installRoutes(ctx context.Context, client *mad.Client, subnet *discover.Subnet, node int, table []byte) (failure error) {
	route, info := subnet.NodeRoute(node), subnet.Nodes[node].Switch
	info.LinearTop, info.PortStateChange = uint16(len(table)-1), false
	if err := client.Set(ctx, route, mad.AttrSwitchInfo, 0, &info); err != nil {
		return err
	}
	err := client.Run(ctx, (len(table)-1)/mad.LinearBlockSize+1, func(block int, request *mad.Packet) {
		request.SMP(route, mad.Set, mad.AttrLinearTable, uint32(block))
		for i := copy(request.Data(), table[block*mad.LinearBlockSize:]); i < mad.LinearBlockSize; i++ {
			request.Data()[i] = mad.NoRoute
		}
	}, func(_ int, _ *mad.Packet, err error) { failure = cmp.Or(failure, err) })
	return cmp.Or(err, failure)
}

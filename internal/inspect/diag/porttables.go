package diag

import (
	"context"
	"fmt"
	"io"
	"slices"

	"isrsh/internal/ib/mad"
)

type pkeys struct {
	Keys []string `json:"pkeys"`
}

func (p pkeys) WriteText(w io.Writer) {
	writeRows(w, p.Keys, 8)
	fmt.Fprintf(w, "%d pkeys capacity for this port\n", len(p.Keys))
}

// writeRows prints values so many across, each row behind the index of its first.
func writeRows(w io.Writer, values []string, across int) {
	for first := 0; first < len(values); first += across {
		fmt.Fprintf(w, "%4d:", first)
		for _, value := range values[first:min(first+across, len(values))] {
			fmt.Fprint(w, " ", value)
		}
		fmt.Fprintln(w)
	}
}

func pkeyTable(ctx context.Context, q Query) (Result, error) {
	node, err := q.node(ctx)
	size := int(node.PartitionCap)
	if err == nil && node.Type == mad.Switch && q.Port != 0 {
		var info mad.SwitchInfo
		err = q.Client.Get(ctx, q.Route, mad.AttrSwitchInfo, 0, &info)
		size = int(info.EnforcementCap)
	}
	var table pkeys
	for block := 0; err == nil && len(table.Keys) < size; block++ {
		var keys mad.PKeyBlock
		err = q.Client.Get(ctx, q.Route, mad.AttrPKeyTable, uint32(q.Port<<16|block), &keys)
		for _, key := range keys[:min(len(keys), size-len(table.Keys))] {
			table.Keys = append(table.Keys, hex(4, key))
		}
	}
	return table, err
}

type guids struct {
	GUIDs []string `json:"guids"`
}

func (g guids) WriteText(w io.Writer) {
	writeRows(w, g.GUIDs, 2)
	fmt.Fprintf(w, "%d guids capacity for this port\n", len(g.GUIDs))
}

func guidTable(ctx context.Context, q Query) (Result, error) {
	port, err := q.port(ctx)
	var table guids
	for block := 0; err == nil && len(table.GUIDs) < int(port.GUIDCap); block++ {
		var found mad.GUIDBlock
		err = q.Client.Get(ctx, q.Route, mad.AttrGUIDInfo, uint32(block), &found)
		for _, guid := range found[:min(len(found), int(port.GUIDCap)-len(table.GUIDs))] {
			table.GUIDs = append(table.GUIDs, guid.String())
		}
	}
	return table, err
}

type laneMaps struct {
	route mad.Route
	Out   int `json:"out_port"`
	// Maps has the lane of each service level, for each input port from 0.
	Maps []mad.SLToVL `json:"maps"`
}

func (l laneMaps) WriteText(w io.Writer) {
	row := func(label string, values mad.SLToVL) {
		fmt.Fprint(w, label, "|")
		for _, value := range values {
			fmt.Fprintf(w, "%2d|", value)
		}
		fmt.Fprintln(w)
	}
	fmt.Fprintf(w, "# SL2VL table: %v\n", l.route)
	row("#                 SL: ", mad.SLToVL{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})
	for in, lanes := range l.Maps {
		row(fmt.Sprintf("ports: in %2d, out %2d: ", in, l.Out), lanes)
	}
}

func slToVLTable(ctx context.Context, q Query) (Result, error) {
	node, err := q.node(ctx)
	table := laneMaps{route: q.Route, Maps: make([]mad.SLToVL, 1)}
	if node.Type == mad.Switch {
		table.Out, table.Maps = q.Port, make([]mad.SLToVL, int(node.Ports)+1)
	}
	for in := 0; err == nil && in < len(table.Maps); in++ {
		err = q.Client.Get(ctx, q.Route, mad.AttrSLToVL, uint32(in<<8|table.Out), &table.Maps[in])
	}
	return table, err
}

type arbitration struct {
	heading string
	Low     []mad.Weight `json:"low"`
	High    []mad.Weight `json:"high"`
}

func (a arbitration) WriteText(w io.Writer) {
	fmt.Fprintln(w, a.heading)
	for i, table := range [][]mad.Weight{a.Low, a.High} {
		if len(table) > 0 {
			fmt.Fprintf(w, "# %s priority VL Arbitration Table:\n", [...]string{"Low", "High"}[i])
		}
		for block := range slices.Chunk(table, mad.ArbitrationBlockSize) {
			lanes, weights := "VL    : |", "WEIGHT: |"
			for _, entry := range block {
				lanes, weights = lanes+fmt.Sprintf("0x%-2X|", entry.VL), weights+fmt.Sprintf("0x%-2X|", entry.Weight)
			}
			fmt.Fprintf(w, "%s\n%s\n", lanes, weights)
		}
	}
}

func arbitrationTables(ctx context.Context, q Query) (Result, error) {
	port, err := q.port(ctx)
	var own mad.SwitchInfo
	if err == nil && q.Port == 0 && q.Client.Get(ctx, q.Route, mad.AttrSwitchInfo, 0, &own) == nil && !own.EnhancedPort0 {
		return arbitration{heading: fmt.Sprintf("# No VLArbitration tables (BSP0): %v port 0", q.Route)}, nil
	}
	read := func(firstBlock int, size uint8) (table []mad.Weight) {
		for block := firstBlock; err == nil && len(table) < min(int(size), 2*mad.ArbitrationBlockSize); block++ {
			var entries mad.ArbitrationBlock
			err = q.Client.Get(ctx, q.Route, mad.AttrVLArbitration, uint32(block<<16|q.Port), &entries)
			table = append(table, entries[:min(len(entries), int(size)-len(table))]...)
		}
		return table
	}
	tables := arbitration{
		fmt.Sprintf("# VLArbitration tables: %v port %d LowCap %d HighCap %d", q.Route, q.Port, port.LowCap, port.HighCap),
		read(mad.LowArbitration, port.LowCap), read(mad.HighArbitration, port.HighCap),
	}
	return tables, err
}

package topofile

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"isrsh/internal/format/ibdiagnet"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// writeLst writes every link from both ends, as OpenSM's subnet.lst does.
func writeLst(w io.Writer, g *topology.Graph, name func(node int) string) error {
	if name == nil {
		name = func(node int) string { return g.Nodes[node].Description }
	}
	speeds := map[mad.Speed]string{}
	for text, speed := range ibdiagnet.LaneSpeeds {
		speeds[speed] = strings.ToUpper(text)
	}
	noBraces := strings.NewReplacer("{", "(", "}", ")")
	end := func(e topology.End) string {
		node, own := &g.Nodes[e.Node], g.EndPort(e)
		return fmt.Sprintf("{ %s Ports:%02X SystemGUID:%016x NodeGUID:%016x PortGUID:%016x VenID:%06X DevID:%04X Rev:%08X {%s} LID:%04X PN:%02X }",
			[...]string{mad.Adapter: "CA", mad.Switch: "SW", mad.Router: "RT"}[node.Type], node.PortCount(), uint64(cmp.Or(node.SystemGUID, node.GUID)), uint64(node.GUID),
			uint64(own.GUID), node.VendorID, node.DeviceID, node.Revision, noBraces.Replace(name(e.Node)), own.LID, e.Port)
	}
	for a, b := range g.Cables() {
		near, far, link := end(a), end(b), fmt.Sprintf("PHY=%v LOG=ACT SPD=%s", g.Port(a).Width, speeds[g.Port(a).Speed])
		if _, err := fmt.Fprintf(w, "%s %s %s\n%s %s %s\n", near, far, link, far, near, link); err != nil {
			return err
		}
	}
	return nil
}

// WriteMulticast writes one switch's part of OpenSM's .mcfdbs dump. Ports has those of each multicast LID, from the first.
func WriteMulticast(w io.Writer, guid mad.GUID, ports [][]uint8) error {
	var rows []byte
	for entry, outs := range ports {
		if len(outs) == 0 {
			continue
		}
		rows = fmt.Appendf(rows, "0x%04X :", mad.FirstMulticastLID+entry)
		for _, port := range outs {
			rows = fmt.Appendf(rows, " 0x%03X ", port)
		}
		rows = append(rows, '\n')
	}
	if rows == nil {
		return nil
	}
	_, err := fmt.Fprintf(w, "\nSwitch %v\nLID    : Out Port(s)\n%s", guid, rows)
	return err
}

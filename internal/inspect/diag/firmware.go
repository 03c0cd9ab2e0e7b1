package diag

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
)

// NodeFirmware identifies a node and its firmware.
type NodeFirmware struct {
	Name string `json:"name"`
	// Version is "unknown" for a node that does not answer Mellanox's vendor class, or does not tell.
	Version    string     `json:"firmware"`
	PSID       string     `json:"psid"`
	DeviceID   uint16     `json:"device_id,omitempty"`
	GUID       mad.GUID   `json:"node_guid"`
	SystemGUID mad.GUID   `json:"system_guid"`
	PortGUIDs  []mad.GUID `json:"port_guids"`
}

// Firmwares is the result of asking nodes one by one.
type Firmwares []NodeFirmware

const unknown = "unknown"

// IsKnown reports whether the node told its version.
func (n NodeFirmware) IsKnown() bool { return n.Version != unknown }

// QueryFirmware asks some nodes, many at a time.
func QueryFirmware(ctx context.Context, client *mad.Client, f view.Fabric, nodes []int) (Firmwares, error) {
	all := make(Firmwares, len(nodes))
	var asked []int
	for i, index := range nodes {
		node := &f.Graph.Nodes[index]
		all[i] = NodeFirmware{f.Formal().Name(index), unknown, unknown, node.DeviceID, node.GUID, node.SystemGUID, portGUIDs(node)}
		if node.LID() != 0 {
			asked = append(asked, i)
		}
	}
	err := client.Run(ctx, len(asked), func(i int, request *mad.Packet) {
		request.Request(f.Graph.Nodes[nodes[asked[i]]].LID(), mad.ClassMellanox, mad.Get, mad.AttrGeneralInfo, 0)
	}, func(i int, reply *mad.Packet, err error) {
		if err == nil {
			var info mad.GeneralInfo
			reply.Load(&info)
			psid, _, _ := strings.Cut(string(info.PSID[:]), "\x00")
			all[asked[i]].Version, all[asked[i]].PSID = versionText(&info), cmp.Or(psid, unknown)
		}
	})
	return all, err
}

func versionText(info *mad.GeneralInfo) string {
	v := info.Version()
	if v == [3]uint32{} {
		return unknown
	}
	return fmt.Sprintf("%d.%d.%d", v[0], v[1], v[2])
}

func portGUIDs(node *topology.Node) (guids []mad.GUID) {
	for _, port := range node.Ports {
		if port.GUID != 0 && !slices.Contains(guids, port.GUID) {
			guids = append(guids, port.GUID)
		}
	}
	return guids
}

// WriteText implements shell.Result, with the labels of mstflint.
func (all Firmwares) WriteText(w io.Writer) {
	for _, n := range all {
		fmt.Fprintf(w, "Node:              %s\nFW Version:        %s\nPSID:              %s\n", n.Name, n.Version, n.PSID)
		if n.DeviceID != 0 {
			fmt.Fprintf(w, "Device ID:         %d (0x%04[1]x)\n", n.DeviceID)
		}
		fmt.Fprintf(w, "Node GUID:         %v\n", n.GUID)
		for _, guid := range n.PortGUIDs {
			fmt.Fprintf(w, "Port GUID:         %v\n", guid)
		}
		fmt.Fprintf(w, "System image GUID: %v\n\n", n.SystemGUID)
	}
}

// FirmwareGroup is the nodes that have one version and one PSID.
type FirmwareGroup struct {
	Version string    `json:"firmware"`
	PSID    string    `json:"psid"`
	Nodes   Firmwares `json:"nodes"`
}

// FirmwareGroups is the result for a whole fabric.
type FirmwareGroups []FirmwareGroup

// Grouped sorts nodes by version and PSID.
func (all Firmwares) Grouped() (groups FirmwareGroups) {
	for _, n := range slices.SortedStableFunc(slices.Values(all), func(a, b NodeFirmware) int {
		return cmp.Or(naming.CompareNames(a.Version, b.Version), cmp.Compare(a.PSID, b.PSID), naming.CompareNames(a.Name, b.Name))
	}) {
		if last := len(groups) - 1; last < 0 || groups[last].Version != n.Version || groups[last].PSID != n.PSID {
			groups = append(groups, FirmwareGroup{Version: n.Version, PSID: n.PSID})
		}
		last := &groups[len(groups)-1]
		last.Nodes = append(last.Nodes, n)
	}
	return groups
}

// WriteText implements shell.Result.
func (groups FirmwareGroups) WriteText(w io.Writer) {
	for _, g := range groups {
		noun := "nodes"
		if len(g.Nodes) == 1 {
			noun = "node"
		}
		fmt.Fprintf(w, "Firmware %s, PSID %s: %d %s\n", g.Version, g.PSID, len(g.Nodes), noun)
		for _, n := range g.Nodes {
			// A name that several nodes share ends in the GUID.
			fmt.Fprintf(w, "  %v  %s\n", n.GUID, strings.TrimSuffix(n.Name, " "+n.GUID.String()))
		}
	}
}

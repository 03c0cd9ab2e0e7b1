package commands

import (
	"cmp"
	"errors"

	"isrsh/internal/inspect/diag"
	"isrsh/internal/port/umad"
	"isrsh/shell"
)

func firmwareCommands() []*shell.Command {
	return list(
		query("firmware query NODES", "Show a node's firmware version, PSID and GUIDs", queryFirmware,
			nodeArg("NODES", "A node, or a range such as node[001-064]")),
		query("firmware query all", "Show the whole fabric's nodes, grouped by firmware version and PSID", queryAllFirmware),
		query("firmware query local", "Show the firmware of this host's own adapters, from sysfs", queryLocalFirmware),
	)
}

func queryFirmware(c call) (shell.Result, error) {
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	only, err := c.narrow(f.Directory, c.text("NODES"))
	if err != nil {
		return nil, err
	}
	found, err := diag.QueryFirmware(c.Context(), c.Device.Client, f, only.nodes)
	if err != nil {
		return nil, err
	}
	return found, only.absent
}

func queryAllFirmware(c call) (shell.Result, error) {
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	nodes := make([]int, len(f.Graph.Nodes))
	for i := range nodes {
		nodes[i] = i
	}
	found, err := diag.QueryFirmware(c.Context(), c.Device.Client, f, nodes)
	if err != nil {
		return nil, err
	}
	return found.Grouped(), nil
}

func queryLocalFirmware(call) (shell.Result, error) {
	var found diag.Firmwares
	for _, a := range umad.Adapters() {
		found = append(found, diag.NodeFirmware{Name: a.Name, Version: cmp.Or(a.Firmware, "unknown"), PSID: cmp.Or(a.PSID, "unknown"),
			DeviceID: a.DeviceID, GUID: a.GUID, SystemGUID: a.SystemGUID, PortGUIDs: a.PortGUIDs})
	}
	if found == nil {
		return nil, errors.New("this host has no RDMA adapter: /sys/class/infiniband lists none")
	}
	return found, nil
}

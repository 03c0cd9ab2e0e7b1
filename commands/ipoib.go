package commands

import (
	"fmt"
	"slices"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/explain"
	"isrsh/internal/text/spelling"
	"isrsh/shell"
)

func ipoibCommands() []*shell.Command {
	return list(
		action("ipoib up NODES", "Turn hosts' IPoIB on: they join its groups, and join again when Linux would", setIPoIB(true), emulatedNodes).since(1),
		action("ipoib down NODES", "Turn hosts' IPoIB off", setIPoIB(false), emulatedNodes).since(1),
		query("ipoib show [NODES]", "List the IPoIB interfaces, as their hosts and their switches see them", showIPoIB,
			directory(emulated).node("NODES", "Only these hosts", (*topology.Node).IsHost)).since(1),
	)
}

func setIPoIB(on bool) handler {
	return func(c call) (shell.Result, error) {
		return nil, c.settle(0, func() error {
			return c.Device.Emulator.Change(c.Device.Names(), false, func(f *hardware.Network, names *naming.Directory) error {
				nodes, err := c.namedNodes(names, (*topology.Node).IsHost)
				if err != nil {
					return err
				}
				if i := slices.IndexFunc(nodes, func(node int) bool { return !names.Graph.Nodes[node].IsHost() }); i >= 0 {
					return fmt.Errorf("%s is no host", names.Name(nodes[i]))
				}
				for _, node := range nodes {
					f.SetIPoIB(node, on)
				}
				return nil
			})
		})
	}
}

type ipoibInterface struct {
	Host    string `json:"host"`
	PKey    string `json:"pkey"`
	Carrier bool   `json:"carrier"`
	Joined  int    `json:"groups_joined"`
	Wanted  int    `json:"groups_wanted"`
	// Delivered tells that its switch sends it the broadcast group, whatever the host believes.
	Delivered bool   `json:"gets_broadcasts"`
	Refusal   string `json:"refusal,omitempty"`
}

func showIPoIB(c call) (shell.Result, error) {
	names := emulated(c.login)
	only, err := c.narrow(names, c.text("NODES"))
	if err != nil {
		return nil, err
	}
	var rows []ipoibInterface
	for _, each := range c.Device.Emulator.Hardware().Interfaces() {
		if !names.Graph.Port(each.End).Linked() || !only.has(each.Node) {
			continue
		}
		row := ipoibInterface{explain.Host(names, each.End), fmt.Sprintf("0x%04x", each.PKey), each.Joined > 0, each.Joined, each.Wanted, each.Delivered, ""}
		if each.Refusal != 0 {
			row.Refusal = each.Refusal.Error()
		}
		rows = append(rows, row)
	}
	return table(rows, "Host\tP_Key\tCarrier\tGroups\tGets broadcasts\tLast join", "No host"+only.of()+" runs IPoIB.", func(i ipoibInterface) []any {
		return []any{i.Host, i.PKey, spelling.YesOrNo(i.Carrier), fmt.Sprintf("%d of %d", i.Joined, i.Wanted), spelling.YesOrNo(i.Delivered), i.Refusal}
	}), only.absent
}

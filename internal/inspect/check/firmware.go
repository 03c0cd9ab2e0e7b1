package check

import (
	"cmp"
	"fmt"
	"slices"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
)

// hasFirmware is false for an aggregation node, which is a part of its switch.
func hasFirmware(node *topology.Node) bool { return node.IsSwitch() || node.IsHost() }

// judgeFirmware names the nodes that depart from the commonest version of their device and board.
func judgeFirmware(e *evidence) (findings []health.Finding) {
	type board struct {
		device   uint16
		psid     string
		isSwitch bool
	}
	var boards []board
	versions := map[board]map[string][]int{}
	for node := range e.Graph.Nodes {
		described := &e.Graph.Nodes[node]
		runs := e.known.Firmware[described.GUID]
		if runs.Version == "" || !hasFirmware(described) {
			continue
		}
		b := board{described.DeviceID, runs.PSID, described.IsSwitch()}
		if versions[b] == nil {
			versions[b], boards = map[string][]int{}, append(boards, b)
		}
		versions[b][runs.Version] = append(versions[b][runs.Version], node)
	}
	for _, b := range boards {
		nodes, ranked := versions[b], sortedKeys(versions[b])
		slices.SortFunc(ranked, func(x, y string) int { return cmp.Or(len(nodes[y])-len(nodes[x]), naming.CompareNames(y, x)) })
		usual, kind, noun := ranked[0], fmt.Sprintf("device %d", b.device), map[bool]string{false: "adapter", true: "switch"}[b.isSwitch]
		if b.psid != "" {
			kind += ", PSID " + b.psid
		}
		for _, version := range ranked[1:] {
			odd, cure := nodes[version], fmt.Sprintf("update %s to %s, as with mlxfwmanager", pick(len(nodes[version]), "it", "them"), usual)
			if naming.CompareNames(version, usual) > 0 {
				cure = fmt.Sprintf("finish the update to %s on every such %s, or go back to %s", version, noun, usual)
			}
			findings = append(findings, collective(health.FirmwareMixed.At(e.atSeveral(kind+" "+version, odd), "%s %s firmware %s, but %d of the same kind (%s) %s %s",
				e.list(odd), pick(len(odd), "runs", "run"), version, len(nodes[usual]), kind, pick(len(nodes[usual]), "runs", "run"), usual), cure))
		}
	}
	return findings
}

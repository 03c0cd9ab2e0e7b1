package check

import (
	"context"
	"maps"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/diag"
)

func (r *reader) readFirmware(ctx context.Context) (err error) {
	e := r.e
	if !e.isTwin && e.lacking[firmware] == "" {
		var nodes []int
		for node := range e.Graph.Nodes {
			if r.reachable[node] {
				nodes = append(nodes, node)
			}
		}
		if e.known.Firmware, err = readVersions(ctx, r.Client, e.Fabric, nodes, false); err != nil {
			return err
		}
	}
	if e.lackIf(len(e.known.Firmware) == 0, "no node that was asked tells its version by Mellanox's vendor class", firmware); e.lacking[firmware] != "" {
		return nil
	}
	var unknown []int
	for node := range e.Graph.Nodes {
		if _, told := e.known.Firmware[e.Graph.Nodes[node].GUID]; !told && hasFirmware(&e.Graph.Nodes[node]) {
			unknown = append(unknown, node)
		}
	}
	e.unread(firmware, "no version is known of", unknown)
	return nil
}

// ReadFirmware returns the firmware of those among some nodes that tell it. Answers says that others of this fabric have.
// It is for the background, and so leaves ibsim alone, where an OpenSM may have started since the view was made.
func ReadFirmware(ctx context.Context, client *mad.Client, f view.Fabric, nodes []int, answers bool) (map[mad.GUID]survey.Firmware, error) {
	if f.HasModelledRates() {
		return nil, nil
	}
	return readVersions(ctx, client, f, nodes, answers)
}

func readVersions(ctx context.Context, client *mad.Client, f view.Fabric, nodes []int, answers bool) (map[mad.GUID]survey.Firmware, error) {
	first, rest := firmwareRounds(f, nodes)
	found, err := askFirmware(ctx, client, f, first)
	if err != nil || len(found) == 0 && !answers {
		return found, err
	}
	more, err := askFirmware(ctx, client, f, rest)
	maps.Copy(found, more)
	return found, err
}

// firmwareRounds puts first a few nodes of each device, to learn whether the fabric knows the vendor's class at all.
// No manager's node is among them: ibsim does not know the class, and hands such a datagram to an OpenSM, which dies of it.
func firmwareRounds(f view.Fabric, nodes []int) (first, rest []int) {
	const perDevice = 4
	tried, managing := map[uint16]int{}, nodesOf(f.Subnet.Claimants(0))
	for _, node := range nodes {
		described := &f.Graph.Nodes[node]
		switch own := (topology.End{Node: node, Port: described.FirstPort()}); {
		case !hasFirmware(described) || f.Subnet.Info(own).Capabilities&mad.CapVendorClass == 0:
		case tried[described.DeviceID] < perDevice && !slices.Contains(managing, node):
			tried[described.DeviceID]++
			first = append(first, node)
		default:
			rest = append(rest, node)
		}
	}
	return first, rest
}

func askFirmware(ctx context.Context, client *mad.Client, f view.Fabric, nodes []int) (map[mad.GUID]survey.Firmware, error) {
	found := map[mad.GUID]survey.Firmware{}
	answers, err := diag.QueryFirmware(ctx, client, f, nodes)
	for _, a := range answers {
		if a.IsKnown() {
			found[a.GUID] = survey.Firmware{Version: a.Version, PSID: a.PSID}
		}
	}
	return found, err
}

package check

import (
	"context"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/diag"
)

func (r *reader) readFirmware(ctx context.Context) error {
	e := r.e
	if !e.isTwin && e.lacking[firmware] == "" {
		e.known.Firmware = map[mad.GUID]survey.Firmware{}
		first, rest := r.firmwareRounds()
		err := r.askFirmware(ctx, first)
		if err == nil && len(e.known.Firmware) > 0 {
			err = r.askFirmware(ctx, rest)
		}
		if err != nil {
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

// firmwareRounds puts first a few nodes of each device, to learn whether the fabric knows the vendor's class at all.
// No manager's node is among them: ibsim does not know the class, and hands such a datagram to an OpenSM, which dies of it.
func (r *reader) firmwareRounds() (first, rest []int) {
	const perDevice = 4
	e, tried, managing := r.e, map[uint16]int{}, nodesOf(r.e.Subnet.Claimants(0))
	for node := range e.Graph.Nodes {
		described := &e.Graph.Nodes[node]
		switch own := (topology.End{Node: node, Port: described.FirstPort()}); {
		case !hasFirmware(described) || !r.reachable[node] || e.Subnet.Info(own).Capabilities&mad.CapVendorClass == 0:
		case tried[described.DeviceID] < perDevice && !slices.Contains(managing, node):
			tried[described.DeviceID]++
			first = append(first, node)
		default:
			rest = append(rest, node)
		}
	}
	return first, rest
}

func (r *reader) askFirmware(ctx context.Context, nodes []int) error {
	answers, err := diag.QueryFirmware(ctx, r.Client, r.e.Fabric, nodes)
	for _, a := range answers {
		if a.IsKnown() {
			r.e.known.Firmware[a.GUID] = survey.Firmware{Version: a.Version, PSID: a.PSID}
		}
	}
	return err
}

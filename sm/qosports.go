package sm

import (
	"context"
	"iter"
	"slices"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/qos"
)

// QoSPorts yields the ports that have QoS tables, with the lanes that they run under a configuration.
func QoSPorts(subnet *discover.Subnet, c config.Config) iter.Seq2[topology.End, qos.Port] {
	return qosPorts(newLinkRules(subnet, c, noLinks))
}

func qosPorts(links linkRules) iter.Seq2[topology.End, qos.Port] {
	return func(yield func(topology.End, qos.Port) bool) {
		subnet := links.subnet
		for end := range managedPorts(subnet.Graph) {
			node, info := &subnet.Graph.Nodes[end.Node], subnet.Info(end)
			if end.Port == 0 && !node.EnhancedPort0 || mad.DataVLs(info.VLCap) <= 1 && subnet.EndInfo(end).Capabilities&mad.CapSLMapping == 0 {
				continue
			}
			port := qos.Port{Class: qosClass(node, end.Port), VLs: mad.DataVLs(info.OperationalVLs)}
			if peer, linked := subnet.Graph.Port(end).Peer(); linked {
				lanes, _ := links.wanted(end, peer)
				port.VLs = mad.DataVLs(lanes)
			}
			// A port with a single lane has nothing to arbitrate, and need not know the attribute.
			if mad.DataVLs(info.VLCap) > 1 {
				port.HighCap, port.LowCap = int(info.HighCap), int(info.LowCap)
			}
			if !yield(end, port) {
				return
			}
		}
	}
}

func qosClass(node *topology.Node, port uint8) qos.Class {
	switch {
	case node.Type == mad.Adapter:
		return qos.Adapter
	case node.Type == mad.Router:
		return qos.Router
	case port == 0:
		return qos.SwitchPort0
	default:
		return qos.SwitchExternal
	}
}

// wantedQoS yields each port's tables, which ports of one kind share. While
// QoS is disabled they are neutral: every SL takes VL 0, and no lane is favoured.
func wantedQoS(links linkRules, c config.Config) iter.Seq2[topology.End, *qos.Tables] {
	return func(yield func(topology.End, *qos.Tables) bool) {
		policy, enabled, compiled := settings.QoSPolicy(c), settings.QoSMode.Get(c), map[qos.Port]*qos.Tables{}
		if !enabled {
			policy = nil
		}
		for end, port := range qosPorts(links) {
			if compiled[port] == nil {
				if compiled[port] = new(policy.Compile(port)); !enabled {
					clear(compiled[port].SLToVL[:])
				}
			}
			if !yield(end, compiled[port]) {
				return
			}
		}
	}
}

// qosBlock is one datagram's worth of a port's tables: weights, or else lanes.
type qosBlock struct {
	end      topology.End
	modifier uint32
	lanes    *[16]uint8
	weights  qos.Table
}

// allInputPorts makes one Set of an SL-to-VL map stand for those from every port of a switch.
const allInputPorts = 1 << 17

// appendQoSBlocks lists the blocks of wanted that differ from has, which is nil if it is unknown.
func appendQoSBlocks(blocks []qosBlock, subnet *discover.Subnet, mayOptimize bool, end topology.End, has, wanted *qos.Tables) []qosBlock {
	node, out := &subnet.Nodes[end.Node], uint32(end.Port)
	isSwitch := subnet.Graph.Nodes[end.Node].IsSwitch()
	var had qos.Tables
	if has != nil {
		had = *has
	}
	// The weights go first, so that no SL is sent to a lane that has none yet.
	addWeights := func(block uint32, before, after qos.Table) {
		for first := 0; first < len(after); first += mad.ArbitrationBlockSize {
			last := min(first+mad.ArbitrationBlockSize, len(after))
			if len(before) != len(after) || !slices.Equal(before[first:last], after[first:last]) {
				blocks = append(blocks, qosBlock{end: end, modifier: block<<16 | out, weights: after[first:last]})
			}
			block++
		}
	}
	addWeights(mad.LowArbitration, had.Low, wanted.Low)
	addWeights(mad.HighArbitration, had.High, wanted.High)
	addLanes := func(modifier uint32) {
		blocks = append(blocks, qosBlock{end: end, modifier: modifier, lanes: &wanted.SLToVL})
	}
	switch {
	case has != nil && has.SLToVL == wanted.SLToVL:
	case !isSwitch:
		if subnet.Info(end).Capabilities&mad.CapSLMapping != 0 {
			addLanes(0)
		}
	case mayOptimize && node.Switch.OptimizedSLToVL&1 != 0:
		addLanes(allInputPorts | out)
	default:
		for in := range uint32(len(node.Ports)) {
			addLanes(in<<8 | out)
		}
	}
	return blocks
}

func (b *qosBlock) request(subnet *discover.Subnet, method mad.Method, request *mad.Packet) {
	if b.lanes != nil {
		request.SMP(subnet.Route(b.end), method, mad.AttrSLToVL, b.modifier)
		request.Store((*mad.SLToVL)(b.lanes))
		return
	}
	var weights mad.ArbitrationBlock
	for i, entry := range b.weights {
		weights[i] = mad.Weight(entry)
	}
	request.SMP(subnet.Route(b.end), method, mad.AttrVLArbitration, b.modifier)
	request.Store(&weights)
}

// isIn reports whether a reply holds the block. The lane of an entry without weight does not count.
func (b *qosBlock) isIn(reply *mad.Packet) bool {
	if b.lanes != nil {
		var lanes mad.SLToVL
		reply.Load(&lanes)
		return lanes == *b.lanes
	}
	var weights mad.ArbitrationBlock
	reply.Load(&weights)
	return slices.EqualFunc(b.weights, weights[:len(b.weights)], func(wants qos.Entry, has mad.Weight) bool {
		return has.Weight == wants.Weight && (has.VL == wants.VL || has.Weight == 0)
	})
}

// PreviewQoS counts the ports whose QoS tables a sweep under a configuration
// would change. It reads them, and counts a port that does not answer.
func (m *Manager) PreviewQoS(ctx context.Context, subnet *discover.Subnet, c config.Config) (int, error) {
	now, snapshot := m.inbox.config(), m.Snapshot()
	sweeps := snapshot.Subnet != nil
	if !settings.QoSMode.Get(c) && !m.memory.ownsQoS.Load() && (!sweeps || !settings.QoSMode.Get(now)) ||
		sweeps && settings.SameQoS(now, c) && (snapshot.LoadedQoS || config.Same(now, c, settings.MaxVLs.Decl)) {
		return 0, nil
	}
	var blocks []qosBlock
	differs := map[topology.End]bool{}
	for end, wanted := range wantedQoS(m.previewLinks(subnet, c), c) {
		if len(wanted.High) > 0 && subnet.Info(end).HighLimit != wanted.HighLimit {
			differs[end] = true
		} else {
			blocks = appendQoSBlocks(blocks, subnet, false, end, nil, wanted)
		}
	}
	err := m.client.Run(ctx, len(blocks), func(i int, request *mad.Packet) {
		blocks[i].request(subnet, mad.Get, request)
	}, func(i int, reply *mad.Packet, err error) {
		if err != nil || !blocks[i].isIn(reply) {
			differs[blocks[i].end] = true
		}
	})
	return len(differs), err
}

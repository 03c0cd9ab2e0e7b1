package check

import (
	"context"
	"slices"

	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/qos"
	"isrsh/sm"
)

// portLanes is the QoS tables of one port.
type portLanes struct {
	end topology.End
	qos.Port
	// slToVL is that from one input port. It is all zero for an adapter that maps nothing.
	slToVL mad.SLToVL
	// weights are the blocks of the low and then of the high table. Ports share equal ones, and nil is unread.
	weights [4]*mad.ArbitrationBlock
	failed  bool
}

// laneQuestion asks a port for a block of weights, or for its map.
type laneQuestion struct{ port, block int32 }

const mapBlock = -1

func (r *reader) readLanes(ctx context.Context) error {
	e := r.e
	e.ownQoS = e.manages && !r.Manager.LoadedQoS && settings.QoSMode.Get(r.Config)
	e.lackIf(e.isTwin && !e.ownQoS && (!r.Captured || e.manages && !r.Manager.LoadedQoS), notRecorded, qosTables)
	if e.lackIf(r.Background && !e.ownQoS, inBackground, qosTables); e.lacking[qosTables] != "" {
		return nil
	}
	if e.lanes = r.lanePorts(); r.Background {
		r.compileLanes()
		return nil
	}
	var questions []laneQuestion
	for i := range e.lanes {
		p := &e.lanes[i]
		if e.kindOf(p.end, p.Port).hasMap {
			questions = append(questions, laneQuestion{int32(i), mapBlock})
		}
		questions = appendBlocks(appendBlocks(questions, i, 0, p.LowCap), i, 2, p.HighCap)
	}
	if err := r.askLanes(ctx, questions); err != nil {
		return err
	}
	var unread []int
	e.lanes = slices.DeleteFunc(e.lanes, func(p portLanes) bool {
		if p.failed {
			unread = append(unread, p.end.Node)
		}
		return p.failed
	})
	if len(e.lanes) == 0 && len(unread) > 0 {
		e.lack("no port gives its tables", qosTables)
	} else {
		e.unread(qosTables, "tables cannot be read of", unread)
	}
	return nil
}

// compileLanes takes the ports to have the tables that our settings give them.
func (r *reader) compileLanes() {
	policy, compiled := settings.QoSPolicy(r.Config), map[portKind]portLanes{}
	for i := range r.e.lanes {
		p := &r.e.lanes[i]
		kind := r.e.kindOf(p.end, p.Port)
		like, known := compiled[kind]
		if !known {
			tables := policy.Compile(p.Port)
			if kind.hasMap {
				like.slToVL = tables.SLToVL
			}
			for block := range like.weights {
				like.weights[block] = new(mad.ArbitrationBlock)
			}
			for half, table := range []qos.Table{tables.Low, tables.High} {
				for at, entry := range table[:min(len(table), 2*mad.ArbitrationBlockSize)] {
					like.weights[2*half+at/mad.ArbitrationBlockSize][at%mad.ArbitrationBlockSize] = mad.Weight(entry)
				}
			}
			compiled[kind] = like
		}
		p.slToVL, p.weights = like.slToVL, like.weights
	}
}

// maxLaneLinks is the largest fabric of which all ports are read. Their three tables cost more than its discovery does.
const maxLaneLinks = 4096

// lanePorts lists the ports that carry users' data. In a large fabric, one port of a switch stands for all of its kind there.
func (r *reader) lanePorts() (ports []portLanes) {
	e, samples := r.e, r.e.Graph.Census().Links > maxLaneLinks
	if samples {
		e.gaps = append(e.gaps, Skipped{"QoS of most switch ports", "in a fabric this large, one port of each kind stands for its switch"})
	}
	seen, last := map[portKind]bool{}, -1
	for end, port := range sm.QoSPorts(e.Subnet, r.Config) {
		peer, _ := e.Graph.Port(end).Peer()
		if !e.isUp(end) || !hasFirmware(&e.Graph.Nodes[end.Node]) || !hasFirmware(&e.Graph.Nodes[peer.Node]) {
			continue
		}
		if end.Node != last {
			last = end.Node
			clear(seen)
		}
		if kind := e.kindOf(end, port); !samples || !seen[kind] || !e.Graph.Nodes[end.Node].IsSwitch() {
			seen[kind], ports = true, append(ports, portLanes{end: end, Port: port})
		}
	}
	return ports
}

func appendBlocks(questions []laneQuestion, port, first, entries int) []laneQuestion {
	for block := 0; block < 2 && block*mad.ArbitrationBlockSize < entries; block++ {
		questions = append(questions, laneQuestion{int32(port), int32(first + block)})
	}
	return questions
}

func (r *reader) askLanes(ctx context.Context, questions []laneQuestion) error {
	e, shared := r.e, map[mad.ArbitrationBlock]*mad.ArbitrationBlock{}
	var block mad.ArbitrationBlock
	return r.Client.Run(ctx, len(questions), func(i int, request *mad.Packet) {
		q := questions[i]
		if end := e.lanes[q.port].end; q.block == mapBlock {
			request.SMP(e.Subnet.Route(end), mad.Get, mad.AttrSLToVL, mapModifier(&e.Graph.Nodes[end.Node], end.Port))
		} else {
			request.SMP(e.Subnet.Route(end), mad.Get, mad.AttrVLArbitration, uint32(mad.LowArbitration+q.block)<<16|uint32(end.Port))
		}
	}, func(i int, reply *mad.Packet, err error) {
		switch p, q := &e.lanes[questions[i].port], questions[i]; {
		case err != nil:
			p.failed = true
		case q.block == mapBlock:
			reply.Load(&p.slToVL)
		default:
			if reply.Load(&block); shared[block] == nil {
				shared[block] = new(block)
			}
			p.weights[q.block] = shared[block]
		}
	})
}

// mapModifier selects the map from a switch's first other port that has a link.
func mapModifier(node *topology.Node, out uint8) uint32 {
	if !node.IsSwitch() {
		return 0
	}
	for in := range node.Links() {
		if in != out {
			return uint32(in)<<8 | uint32(out)
		}
	}
	return uint32(out)
}

// table returns the entries of the low or the high table that have a weight.
func (p *portLanes) table(high bool) (table qos.Table) {
	blocks, size := p.weights[:2], p.LowCap
	if high {
		blocks, size = p.weights[2:], p.HighCap
	}
	for i := range min(size, 2*mad.ArbitrationBlockSize) {
		if block := blocks[i/mad.ArbitrationBlockSize]; block != nil && block[i%mad.ArbitrationBlockSize].Weight > 0 {
			table = append(table, qos.Entry(block[i%mad.ArbitrationBlockSize]))
		}
	}
	return table
}

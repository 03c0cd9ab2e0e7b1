package hardware

import (
	"errors"
	"fmt"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// Wiring returns a copy of the nodes and cables, whatever their state, with
// the LIDs that the ports have now. Its node indexes stay valid for good.
func (f *Network) Wiring() *topology.Graph {
	f.mu.Lock()
	defer f.mu.Unlock()
	g := f.wiring.Clone()
	for end, address := range g.EndPorts() {
		address.LID, address.LMC = f.port(end).info.LID, f.port(end).info.LMC
	}
	return g
}

// NodeCount returns how many nodes Wiring has.
func (f *Network) NodeCount() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.wiring.Nodes)
}

// Edits is a number that stays the same for as long as Wiring does.
func (f *Network) Edits() uint64 { return f.edits.Load() }

// Faults is what has been done to a fabric beyond its wiring.
type Faults struct {
	// Unplugged has one end of each pulled cable.
	Unplugged []topology.End
	Off, Mute []int
	// Agents has the nodes whose agents fall short.
	Agents      map[int]AgentFault
	LossPercent int
}

// Faults returns the faults that stand.
func (f *Network) Faults() Faults {
	f.mu.Lock()
	defer f.mu.Unlock()
	faults := Faults{Agents: map[int]AgentFault{}, LossPercent: f.lossPercent}
	for end := range f.wiring.Cables() {
		if f.port(end).unplugged {
			faults.Unplugged = append(faults.Unplugged, end)
		}
	}
	for _, n := range f.nodes {
		if n.off {
			faults.Off = append(faults.Off, n.index)
		}
		if !n.fault.IsZero() {
			faults.Agents[n.index] = n.fault
		}
		if n.mute {
			faults.Mute = append(faults.Mute, n.index)
		}
	}
	return faults
}

var (
	errNoCable  = errors.New("has no cable")
	errHasCable = errors.New("already has a cable")
	errNoSocket = errors.New("is no port that takes a cable")
)

func (f *Network) isSocket(e topology.End) bool {
	return e.Node >= 0 && e.Node < len(f.nodes) && e.Port > 0 && int(e.Port) < len(f.nodes[e.Node].ports)
}

// onCable runs change on the port at one end of a cable.
func (f *Network) onCable(e topology.End, change func(*port)) error {
	return f.operate(func() error {
		if !f.isSocket(e) || f.port(e).peer == nil {
			return errNoCable
		}
		change(f.port(e))
		return nil
	})
}

// SetPlugged pulls the cable at a port or puts it back.
func (f *Network) SetPlugged(e topology.End, plugged bool) error {
	return f.onCable(e, func(p *port) {
		if p.unplugged == plugged {
			p.unplugged, p.peer.unplugged = !plugged, !plugged
			f.retrain(p)
		}
	})
}

// SetRate changes the best that a cable can do, and retrains its link. Zero keeps a value.
func (f *Network) SetRate(e topology.End, width mad.Width, speed mad.Speed) error {
	return f.onCable(e, func(p *port) {
		cable := f.wiring.Port(e)
		if width == 0 {
			width = cable.Width
		}
		if speed == 0 {
			speed = cable.Speed
		}
		f.wiring.Connect(e, p.peer.end(), width, speed)
		f.fit(p)
		f.retrain(p)
	})
}

// RemoveCable takes the cable at a port away.
func (f *Network) RemoveCable(e topology.End) error {
	return f.onCable(e, func(p *port) {
		p.unplugged = true
		f.retrain(p)
		f.wiring.Disconnect(e)
		p.peer.peer, p.peer = nil, nil
	})
}

// AddCable joins two free ports with a 4X cable, as fast as the slower allows.
func (f *Network) AddCable(a, b topology.End) error {
	return f.operate(func() error {
		switch {
		case !f.isSocket(a) || !f.isSocket(b):
			return errNoSocket
		case a == b:
			return errors.New("cannot be cabled to itself")
		case f.port(a).peer != nil || f.port(b).peer != nil:
			return errHasCable
		}
		f.wiring.Connect(a, b, mad.Width4X, min(f.port(a).best, f.port(b).best))
		f.plug(a, b)
		return nil
	})
}

// AddHost cables a new host to a free port.
func (f *Network) AddHost(description string, to topology.End) error {
	return f.operate(func() error {
		switch {
		case !f.isSocket(to):
			return errNoSocket
		case f.port(to).peer != nil:
			return errHasCable
		case len(f.nodes) >= topology.MaxNodes:
			return fmt.Errorf("cannot take a host: the limit of %d nodes is reached", topology.MaxNodes)
		}
		index := f.wiring.AddHost(description, len(f.nodes), to, f.port(to).best)
		f.addNode(index)
		f.plug(to, topology.End{Node: index, Port: 1})
		return nil
	})
}

// AddSwitch adds a running switch without cables.
func (f *Network) AddSwitch(description string, ports int) error {
	return f.operate(func() error {
		total := ports
		for _, n := range f.nodes {
			total += len(n.ports) - 1
		}
		if len(f.nodes) >= topology.MaxNodes || total > topology.MaxTotalPorts {
			return fmt.Errorf("the limit of %d nodes or %d ports is reached", topology.MaxNodes, topology.MaxTotalPorts)
		}
		f.addNode(f.wiring.AddSwitch(description, ports))
		f.rateBareSwitches()
		return nil
	})
}

// rateBareSwitches lets the switches that have no cable to tell their speed run as fast as the fastest link.
func (f *Network) rateBareSwitches() {
	fastest := mad.SDR
	for end := range f.wiring.Cables() {
		fastest = max(fastest, f.wiring.Port(end).Speed)
	}
	for _, n := range f.nodes {
		if n.kind == mad.Switch && !n.off && n.ports[0].best < fastest && !slices.ContainsFunc(f.wiring.Nodes[n.index].Ports, func(p topology.Port) bool { return p.Linked() }) {
			for number := range n.ports {
				n.ports[number].best = fastest
			}
			f.powerOn(n)
		}
	}
}

// SetPower switches a node off, or on and back to answering. A node that was
// off comes up with no LID and no tables.
func (f *Network) SetPower(index int, on bool) {
	_ = f.operate(func() error {
		n := f.nodes[index]
		if n.mute = false; n.off != on {
			return nil
		}
		if n.off = !on; on {
			f.powerOn(n)
		}
		for number := 1; number < len(n.ports); number++ {
			f.retrain(&n.ports[number])
		}
		return nil
	})
}

// Mute hangs a node's agents. Its links stay up, and a switch goes on forwarding.
func (f *Network) Mute(index int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.nodes[index].mute = true
}

package hardware

import (
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// Endpoint is a program's place on the fabric: the mad.Port of an emulated node.
type Endpoint struct {
	fabric *Network
	port   *port
	// id goes into the top of each request's transaction id, to find the way back.
	id      uint16
	receive atomic.Pointer[func(*mad.Packet)]
	driver  bool
}

type delivery struct {
	to     *Endpoint
	packet *mad.Packet
}

const (
	endpointShift = 48
	maxEndpoints  = 1 << 15
)

var packets = sync.Pool{New: func() any { return new(mad.Packet) }}

func newPacket() *mad.Packet { return packets.Get().(*mad.Packet) }

// Attach opens an endpoint at a node's first port.
func (f *Network) Attach(guid mad.GUID) (*Endpoint, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	index, found := f.wiring.Find(guid)
	if !found {
		return nil, fmt.Errorf("the fabric has no node %v", guid)
	}
	return f.attach(topology.End{Node: index, Port: f.wiring.Nodes[index].FirstPort()})
}

// AttachPort opens an endpoint at one of a host's ports.
func (f *Network) AttachPort(at topology.End) (*Endpoint, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.attach(at)
}

func (f *Network) attach(at topology.End) (*Endpoint, error) {
	if len(f.endpoints) >= maxEndpoints {
		return nil, fmt.Errorf("the limit of %d attached programs is reached", maxEndpoints)
	}
	for f.lastID++; f.lastID == 0 || f.lastID == ipoibID || f.endpoints[f.lastID] != nil; {
		f.lastID++
	}
	e := &Endpoint{fabric: f, id: f.lastID, port: f.port(at)}
	f.endpoints[e.id] = e
	return e, nil
}

// ActAsDriver lets the endpoint read its own node as a driver does: without an M_Key, and whatever ails the agent.
func (e *Endpoint) ActAsDriver() {
	e.fabric.mu.Lock()
	defer e.fabric.mu.Unlock()
	e.driver = true
}

// Listen implements mad.Port.
func (e *Endpoint) Listen(receive func(*mad.Packet)) { e.receive.Store(&receive) }

func (e *Endpoint) deliver(packet *mad.Packet) {
	if receive := e.receive.Load(); receive != nil {
		(*receive)(packet)
	}
	packets.Put(packet)
}

// Send implements mad.Port. A request that cannot be answered comes back marked Lost, as from a
// driver: at once if no retry could fare better, and after a timeout if it was lost by chance.
func (e *Endpoint) Send(p *mad.Packet) error {
	f, packet := e.fabric, newPacket()
	*packet = *p
	return f.operate(func() error {
		if f.endpoints[e.id] != e {
			return net.ErrClosed
		}
		if packet.SLID == 0 {
			packet.SLID = e.port.info.LID
		}
		if packet.IsResponse() {
			e.respond(packet)
			return nil
		}
		packet.SetTID(packet.TID()&(1<<endpointShift-1) | uint64(e.id)<<endpointShift)
		to, delay := e.request(packet)
		if to == nil {
			*packet, to = *p, e
			packet.Lost = true
		}
		f.post(to, packet, delay)
		return nil
	})
}

// request carries a request to an agent and its answer back, or to a manager.
// It returns who gets the packet in the end, or nil if it is lost, and when.
func (e *Endpoint) request(packet *mad.Packet) (to *Endpoint, delay time.Duration) {
	f := e.fabric
	if e.port.node.off {
		return nil, 0
	}
	at := f.travel(e.port, packet)
	if at == nil || at.node.mute || packet.BaseVersion() != 1 {
		return nil, 0
	}
	if e.driver && at == e.port && packet.Class().IsSMP() && packet.Method() == mad.Get {
		packet.Answer(f.manage(at, packet))
		return e, 0
	}
	if f.loses(e.port, at) {
		return nil, driverTimeout
	}
	if packet.Class() == mad.ClassAdministration {
		const informInfo = 0x0003
		if !f.readdress(e.port, at.endPort(), packet) {
			return nil, 0
		}
		if packet.Method() == mad.Report {
			return f.stillOpen(at.endPort().subscriber), 0
		}
		if packet.Attr() == informInfo {
			e.port.subscriber = e
		}
	}
	if isForManager(packet) && at.endPort().manager != nil {
		return at.endPort().manager, 0
	}
	delay, held := at.node.hold(at, packet)
	if !held {
		return nil, driverTimeout
	}
	// The way back is judged first, since the request may be one that cuts it.
	back := *packet
	back.DLID, back.SLID = packet.SLID, packet.DLID
	returns := f.returns(at.endPort(), e.port, &back)
	switch {
	case !f.answer(e.port, at, packet) || !returns:
		return nil, 0
	case f.loses(at, e.port):
		return nil, driverTimeout
	default:
		return e, delay
	}
}

func (f *Network) stillOpen(e *Endpoint) *Endpoint {
	if e == nil || f.endpoints[e.id] != e {
		return nil
	}
	return e
}

func isForManager(packet *mad.Packet) bool {
	if packet.Class().IsSMP() {
		return packet.Attr() == mad.AttrSMInfo || packet.Method() == mad.Trap
	}
	return packet.Class() == mad.ClassAdministration
}

// respond carries a program's response to the endpoint or the IPoIB interface that asked.
func (e *Endpoint) respond(packet *mad.Packet) {
	f, id := e.fabric, uint16(packet.TID()>>endpointShift)
	switch asker := f.endpoints[id]; {
	case e.port.node.off || e.port.node.mute:
	case id == ipoibID:
		f.answerJoin(e.port, packet)
	case asker == nil || !f.returns(e.port, asker.port, packet) || !f.readdress(e.port, asker.port, packet):
	case !f.loses(e.port, asker.port):
		f.post(asker, packet, e.port.node.fault.Delay)
	case !packet.RMPP().Active || packet.Class() != mad.ClassAdministration:
		// Stock tools keep no timers, and wait for the driver's word.
		packet.Lost = true
		f.post(asker, packet, driverTimeout)
	}
}

// answer lets the agents of the node entered at a port turn a request into its
// response. It reports false if they stay silent.
func (f *Network) answer(from, at *port, packet *mad.Packet) bool {
	var status mad.Status
	switch class := packet.Class(); {
	case packet.Method() != mad.Get && packet.Method() != mad.Set:
		return false
	case class.IsSMP():
		if !f.admits(from, at.endPort(), packet) {
			return false
		}
		if at.node.refuses(at, packet) {
			status = mad.StatusBadValue
			break
		}
		if packet.Method() == mad.Set {
			f.disturbFlows()
		}
		status = f.manage(at, packet)
	case class == mad.ClassPerformance:
		f.settleFlows()
		status = performanceAgent(at, packet)
	case class == mad.ClassPing:
		f.pingAgent(at.node, packet)
	case class == mad.ClassMellanox:
		status = f.vendorAgent(at.node, packet)
	default:
		return false
	}
	packet.Answer(status)
	return true
}

// SetIsSM implements mad.Port.
func (e *Endpoint) SetIsSM(present bool) error {
	return e.fabric.operate(func() error {
		if e.fabric.endpoints[e.id] != e {
			return net.ErrClosed
		}
		return e.setIsSM(present)
	})
}

func (e *Endpoint) setIsSM(present bool) error {
	p := e.port
	switch {
	case present == (p.manager == e):
		return nil
	case !present:
		p.manager = nil
		p.info.Capabilities &^= mad.CapIsSM
	case p.manager != nil:
		return errors.New("another subnet manager runs on this port")
	default:
		p.manager = e
		p.info.Capabilities |= mad.CapIsSM
	}
	e.fabric.trap(p, mad.CapabilityChange(p.node.kind, p.info.LID, p.info.Capabilities))
	return nil
}

// Close implements mad.Port.
func (e *Endpoint) Close() error {
	return e.fabric.operate(func() error {
		if e.fabric.endpoints[e.id] == e {
			delete(e.fabric.endpoints, e.id)
		}
		return e.setIsSM(false)
	})
}

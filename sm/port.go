package sm

import (
	"errors"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
)

var errNoPort = errors.New("a subnet manager needs a port: give one to NewOnPort")

// Datagram is a management datagram (MAD) and its addresses.
type Datagram struct {
	// SLID is 0 in what is sent from the port's own LID.
	DLID, SLID    uint16
	DestQP, SrcQP uint32
	// QKey is 0 for that of queue pair 1. Only a request that was redirected has another.
	QKey uint32
	// SL and PKeyIndex are those that a request came with, which its answer must use too.
	SL        uint8
	PKeyIndex uint16
	// GID is that of the far end if the datagram has a global route header, as those of SR-IOV functions do.
	// An answer must keep it and the fields after it. LocalGID is the index of the port's own GID.
	GID                              [16]byte
	FlowLabel                        uint32
	LocalGID, TrafficClass, HopLimit uint8
	// Lost marks a request handed back to its sender because nothing answered.
	Lost bool
	// MAD is as on the wire. A port may change the high half of a request's transaction id, as Linux does.
	MAD [256]byte
}

// Port is a place on a fabric at which datagrams leave and arrive. The manager never closes it.
type Port interface {
	// Send transmits d without keeping or changing it, and is called from many
	// goroutines. A request that gets no answer either comes back marked Lost or vanishes.
	Send(d *Datagram) error
	// Listen is called once, before Send, with the function that gets each arriving
	// datagram. That neither blocks nor keeps the datagram, and may be called from
	// any goroutine, even from within Send.
	Listen(receive func(d *Datagram))
	// SetIsSM announces or withdraws a subnet manager at this port. Traps and
	// requests for managers need only arrive while one is announced.
	SetIsSM(present bool) error
}

// madPort makes a Port a mad.Port. The two datagram types have the same fields, so nothing is copied.
type madPort struct{ Port }

func (p madPort) Send(packet *mad.Packet) error { return p.Port.Send((*Datagram)(packet)) }

func (p madPort) Listen(receive func(*mad.Packet)) {
	p.Port.Listen(func(d *Datagram) { receive((*mad.Packet)(d)) })
}

func (madPort) Close() error { return nil }

// Event is something that a manager has seen or done. It converts to a traps.Event.
type Event struct {
	Time time.Time
	// Name is the kind, such as "link-down". Severity is "info", "warning" or "critical".
	Name, Severity string
	// Source names the node, port or link that it concerns, if there is one.
	Source, Message string
	// Nodes has the GUIDs of the nodes that it concerns.
	Nodes []uint64
	// Alarm is the id of the alarm that it raises or clears, or 0.
	Alarm uint64
}

func plainEvent(e event.Event) Event {
	plain := Event{Time: e.Time, Name: e.Name, Severity: string(e.Severity), Source: e.Source, Message: e.Message, Alarm: e.Clears}
	if e.Raises {
		plain.Alarm = e.Sequence
	}
	for _, guid := range e.Nodes {
		plain.Nodes = append(plain.Nodes, uint64(guid))
	}
	return plain
}

// NewOnPort returns a manager on the caller's own port. It sends nothing until
// Apply has enabled it and Run is called.
//
// Notify, which may be nil, gets each event in order, perhaps after the sweep that
// raised it has returned. It must be quick, and must not wait for the manager.
func NewOnPort(port Port, notify func(Event)) (*Manager, error) {
	if port == nil {
		return nil, errNoPort
	}
	events := event.NewLog(time.Now, nil)
	if notify != nil {
		events.Subscribe(func(e event.Event) { notify(plainEvent(e)) })
	}
	return New(Options{Client: mad.NewClient(madPort{port}), Events: events})
}

// EndPort is a port that takes a LID: port 0 of a switch, or a cabled port of any other node.
type EndPort struct {
	// Node and Description are the GUID and the description of its node.
	Node        uint64
	Description string
	Number      uint8
	GUID        uint64
	// LID is the first of its 2^LMC LIDs.
	LID uint16
	LMC uint8
}

// EndPorts lists those of the subnet, node by node. There are none until a master has swept.
func (s *Snapshot) EndPorts() []EndPort {
	if s.Subnet == nil {
		return nil
	}
	var ports []EndPort
	for end, port := range s.Subnet.Graph.EndPorts() {
		node := &s.Subnet.Graph.Nodes[end.Node]
		ports = append(ports, EndPort{
			Node: uint64(node.GUID), Description: node.Description, Number: end.Port, GUID: uint64(port.GUID), LID: port.LID, LMC: port.LMC,
		})
	}
	return ports
}

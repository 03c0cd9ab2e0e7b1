// Package bridge joins the mock adapters of the InfiniBand guest to an emulated fabric. It is for tests alone.
//
// It plays the adapters' firmware, which tells the driver of changes to its port. Datagrams for the agents of
// nodes go to the emulator. Those between hosts follow the forwarding tables, as read from the switches.
package bridge

import (
	"bufio"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"sync"
	"time"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// Bridge serves one guest, on one fabric after another.
type Bridge struct {
	mu       sync.Mutex
	guest    io.Writer
	fabric   *fabric
	adapters map[uint8]*adapter
	faults   Faults
	stats    Stats
	// pending has the SMPs whose answers the guest has yet to get.
	pending map[transaction]request
	// arrivals has what the emulator delivers, which it may do while mu is held.
	arrivals chan arrival
}

// Faults are the ways in which the bridge spoils datagrams. An adapter's own agent is spared.
type Faults struct {
	// Delay returns how late an answer arrives.
	Delay func(answer *mad.Packet) time.Duration
	// Refuse reports whether a node answers a request with an error.
	Refuse func(node string, answer *mad.Packet) bool
	// Loss is the share of management datagrams that are lost on their way to and from adapter 0.
	Loss float64
}

// Stats is what the bridge has seen since the faults were last set.
type Stats struct {
	// MaxInFlight is the most SMPs that adapter 0 had waiting at one node.
	MaxInFlight int
	// Lost, Refused and Delayed count the datagrams that met each fault.
	Lost, Refused, Delayed int
	// AnswersWithGRH counts the answers of subnet administration that had a global route header.
	AnswersWithGRH int
	// Acknowledgements counts the answers to the Set(SMInfo) that completes a handover.
	Acknowledgements int
}

type adapter struct {
	index    uint8
	at       topology.End
	endpoint *hardware.Endpoint
	state    [mad.Size]byte
}

type transaction struct {
	adapter *adapter
	class   mad.Class
	id      uint64
}

type request struct {
	node             int // or noNode
	local, setsPort  bool
	clientReregister bool
}

type arrival struct {
	to     *adapter
	packet mad.Packet
}

// New serves the guest until reading from it fails.
func New(guest io.ReadWriter) *Bridge {
	b := &Bridge{guest: guest, adapters: map[uint8]*adapter{}, pending: map[transaction]request{}, arrivals: make(chan arrival, 4096)}
	done := make(chan struct{})
	go func() {
		defer close(done)
		input := bufio.NewReader(guest)
		for f := new(frame); binary.Read(input, binary.LittleEndian, f) == nil; f = new(frame) {
			b.locked(func() { b.fromGuest(f) })
		}
	}()
	// A pulled cable changes ports and sends traps, with no datagram from the guest.
	go func() {
		for tick := time.Tick(50 * time.Millisecond); ; {
			select {
			case <-done:
				return
			case <-tick:
				b.locked(func() {
					b.updateStates()
					b.takeArrivals()
				})
			}
		}
	}()
	return b
}

func (b *Bridge) locked(f func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	f()
}

// SetNetwork replaces the fabric, and ends all faults. No adapter may be present.
func (b *Bridge) SetNetwork(network *hardware.Network) (err error) {
	b.SetFaults(Faults{})
	b.locked(func() {
		clear(b.pending)
		b.fabric, err = newFabric(network)
	})
	return err
}

// SetFaults replaces the faults, and resets the statistics.
func (b *Bridge) SetFaults(faults Faults) {
	b.locked(func() { b.faults, b.stats = faults, Stats{} })
}

// Stats returns what the bridge has seen.
func (b *Bridge) Stats() (stats Stats) {
	b.locked(func() { stats = b.stats })
	return stats
}

// Add gives the guest an adapter at a host's port. The kernel names it by the lowest number that is free.
// With grhRequired it addresses subnet administration with a global route header, as an SR-IOV function does.
func (b *Bridge) Add(index uint8, at topology.End, grhRequired bool) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	endpoint, err := b.fabric.network.AttachPort(at)
	if err != nil {
		return err
	}
	a := &adapter{index: index, at: at, endpoint: endpoint, state: b.fabric.state(at)}
	endpoint.Listen(func(p *mad.Packet) {
		select {
		case b.arrivals <- arrival{a, *p}:
		default:
		}
	})
	b.adapters[index] = a
	f := &frame{Kind: frameAdd, Data: a.state}
	if grhRequired {
		f.Flags = flagGRH
	}
	b.toGuest(a, f)
	return nil
}

// Remove takes an adapter from the guest, as unloading its driver does.
func (b *Bridge) Remove(index uint8) {
	b.locked(func() {
		if a := b.adapters[index]; a != nil {
			b.toGuest(a, &frame{Kind: frameRemove})
			delete(b.adapters, index)
			a.endpoint.Close()
		}
	})
}

// Ask sends an SMP straight to a node's agent, with the M_Key that the node has, and returns the answer.
func (b *Bridge) Ask(node int, method mad.Method, attr mad.Attr, modifier uint32, data []byte) (answer []byte) {
	b.locked(func() { answer = b.fabric.ask(node, method, attr, modifier, data) })
	return answer
}

func (b *Bridge) toGuest(a *adapter, f *frame) {
	if b.adapters[a.index] == a {
		f.Adapter = a.index
		_ = binary.Write(b.guest, binary.LittleEndian, f) // the test notices a guest that is gone
	}
}

func (b *Bridge) updateStates() {
	for _, a := range b.adapters {
		if state := b.fabric.state(a.at); state != a.state {
			a.state = state
			b.toGuest(a, &frame{Kind: frameState, Data: state})
		}
	}
}

func (b *Bridge) loses(a *adapter) bool {
	lost := a.index == 0 && rand.Float64() < b.faults.Loss
	if lost {
		b.stats.Lost++
	}
	return lost
}

func (b *Bridge) fromGuest(f *frame) {
	a := b.adapters[f.Adapter]
	switch {
	case a == nil:
	case f.Kind == frameIsSM:
		_ = a.endpoint.SetIsSM(f.Flags&flagIsSM != 0) // it is the port's only endpoint that asks
	case f.Kind == frameWire && b.loses(a):
	case f.isForHost():
		b.toHosts(a, f)
	default:
		b.toEmulator(a, f)
	}
	b.takeArrivals()
}

func (b *Bridge) toHosts(from *adapter, f *frame) {
	var answer *mad.Packet
	if f.DestQP == 1 && f.packet().IsResponse() {
		answer = f.packet()
		if f.Flags&flagGRH != 0 {
			b.stats.AnswersWithGRH++
		}
	}
	for _, end := range b.fabric.forward(from.at, f.DLID) {
		for _, to := range b.adapters {
			if to.at == end && !b.loses(to) {
				copied := *f
				b.deliver(answer, func() { b.toGuest(to, &copied) })
			}
		}
	}
}

// deliver calls send, after the delay that the answer is due. A nil answer has none.
func (b *Bridge) deliver(answer *mad.Packet, send func()) {
	if answer != nil && b.faults.Delay != nil {
		if delay := b.faults.Delay(answer); delay > 0 {
			b.stats.Delayed++
			time.AfterFunc(delay, func() { b.locked(send) })
			return
		}
	}
	send()
}

func (b *Bridge) toEmulator(a *adapter, f *frame) {
	p := f.packet()
	if p.Class().IsSMP() && (p.Method() == mad.Get || p.Method() == mad.Set) {
		r := request{node: b.fabric.target(a.at, p), local: f.Kind == frameLocal}
		if p.Method() == mad.Set && p.Attr() == mad.AttrPortInfo && r.node != noNode {
			var info mad.PortInfo
			p.Load(&info)
			r.setsPort = b.fabric.wiring.Nodes[r.node].IsHost() || uint8(p.Modifier()) == 0
			r.clientReregister = info.ClientReregister
		}
		b.pending[transaction{a, p.Class(), p.TID()}] = r
		if a.index == 0 && r.node != noNode {
			b.stats.MaxInFlight = max(b.stats.MaxInFlight, b.inFlight(a, r.node))
		}
	}
	_ = a.endpoint.Send(p) // it fails only once the endpoint is closed
}

func (b *Bridge) inFlight(from *adapter, node int) (count int) {
	for t, r := range b.pending {
		if t.adapter == from && r.node == node {
			count++
		}
	}
	return count
}

func (b *Bridge) takeArrivals() {
	for len(b.arrivals) > 0 {
		next := <-b.arrivals
		if b.adapters[next.to.index] == next.to {
			b.fromEmulator(next.to, &next.packet)
		}
	}
}

func (b *Bridge) fromEmulator(a *adapter, p *mad.Packet) {
	const endpointBits = 0xffff << 48 // of the TID, where the emulator notes the way back
	if p.IsResponse() {
		p.SetTID(p.TID() &^ endpointBits)
	}
	t := transaction{a, p.Class(), p.TID()}
	r, asked := b.pending[t]
	switch {
	case p.Lost: // the emulator reports this, where a real fabric is silent
		delete(b.pending, t)
		return
	case asked && p.IsResponse() && p.Method() != mad.TrapRepress:
		b.afterSMP(r, p)
	}
	f := wireFrame(p)
	var answer *mad.Packet
	switch {
	case r.local:
		f = &frame{Kind: frameLocal, Data: p.MAD}
	case b.loses(a):
		delete(b.pending, t)
		return
	case p.IsResponse():
		answer = p
	}
	b.deliver(answer, func() {
		delete(b.pending, t)
		b.toGuest(a, f)
	})
}

// afterSMP does what firmware would once its agent has answered.
func (b *Bridge) afterSMP(r request, answer *mad.Packet) {
	if r.node == noNode {
		return
	}
	if answer.Attr() == mad.AttrSMInfo && answer.Modifier() == mad.SMAcknowledge {
		b.stats.Acknowledgements++
	}
	accepted := r.setsPort && answer.Status() == 0
	if accepted {
		var info mad.PortInfo
		answer.Load(&info)
		b.fabric.keys[r.node] = info.MKey
	}
	if answer.Attr() == mad.AttrPortInfo || answer.Attr() == mad.AttrPKeyTable {
		b.updateStates()
	}
	for _, a := range b.adapters {
		if accepted && r.clientReregister && a.at.Node == r.node {
			b.toGuest(a, &frame{Kind: frameReregister})
		}
	}
	if b.faults.Refuse != nil && b.faults.Refuse(b.fabric.wiring.Nodes[r.node].Description, answer) {
		const statusLowAt = 5
		answer.MAD[statusLowAt] = byte(mad.StatusBadValue)
		clear(answer.Data())
		b.stats.Refused++
	}
}

func wireFrame(p *mad.Packet) *frame {
	f := &frame{Kind: frameWire, SL: p.SL, SLID: p.SLID, Length: mad.Size, Data: p.MAD}
	if !p.Class().IsSMP() {
		f.DestQP, f.SrcQP = 1, 1
	}
	// The kernel takes the last step of a directed route itself.
	const hopPointerAt = 6
	switch {
	case p.Class() != mad.ClassDirected:
	case p.IsResponse():
		f.Data[hopPointerAt] = 1
	default:
		f.Data[hopPointerAt] = byte(p.HopCount())
	}
	return f
}

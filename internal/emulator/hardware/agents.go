package hardware

import (
	"math/rand/v2"
	"slices"
	"time"

	"isrsh/internal/ib/mad"
)

// AgentFault is how a node's management agents fall short. It holds for a subnet manager on the node too.
type AgentFault struct {
	// Delay is how late each answer comes.
	Delay time.Duration
	// Buffer is how many SMPs the node holds unanswered before it drops more, or 0 for any number.
	Buffer  int
	Refused []Refusal
}

// IsZero reports a sound agent.
func (a AgentFault) IsZero() bool { return a.Delay == 0 && a.Buffer == 0 && len(a.Refused) == 0 }

// Refusal is a subnet management attribute that is answered with an error.
type Refusal struct {
	Attr mad.Attr
	// Port narrows a refusal of PortInfo to one port, unless it is AnyPort.
	Port int
}

// AnyPort is the Port of a Refusal that holds for all.
const AnyPort = -1

const (
	// smpService is how long an SMP takes up its place in a small buffer at least.
	smpService = time.Millisecond
	// driverTimeout is when a driver hands back a request that was lost on the way.
	driverTimeout = 300 * time.Millisecond
)

// ChangeAgent runs change on a node's fault.
func (f *Network) ChangeAgent(index int, change func(*AgentFault)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	fault := &f.nodes[index].fault
	fault.Refused = slices.Clone(fault.Refused) // Faults has handed the old ones out
	change(fault)
}

// SetLoss lets the fabric lose a share of all management datagrams, each way. The same seed loses the same ones.
func (f *Network) SetLoss(percent int, seed uint64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.lossPercent, f.dice = percent, rand.New(rand.NewPCG(seed, 0))
}

// loses spares a datagram that never leaves its node.
func (f *Network) loses(from, to *port) bool {
	return f.lossPercent > 0 && from.node != to.node && f.dice.IntN(100) < f.lossPercent
}

func (n *node) refuses(at *port, packet *mad.Packet) bool {
	return slices.ContainsFunc(n.fault.Refused, func(r Refusal) bool {
		return r.Attr == packet.Attr() && (r.Port == AnyPort || addressed(at, packet.Modifier()&^mad.ExtendedSpeeds) == addressed(at, uint32(r.Port)))
	})
}

// hold gives an SMP a place in the node's buffer, and returns how late its answer is. VL15 has no flow control, so one that finds no place is dropped.
func (n *node) hold(at *port, packet *mad.Packet) (delay time.Duration, held bool) {
	if n.fault.Buffer == 0 || !packet.Class().IsSMP() {
		return n.fault.Delay, true
	}
	now, delay := time.Now(), max(n.fault.Delay, smpService)
	n.heldUntil = slices.DeleteFunc(n.heldUntil, func(until time.Time) bool { return !until.After(now) })
	if len(n.heldUntil) >= n.fault.Buffer {
		at.count(mad.VL15Dropped, 1)
		return 0, false
	}
	n.heldUntil = append(n.heldUntil, now.Add(delay))
	return delay, true
}

// post delivers a packet once the lock is released, or after a delay.
func (f *Network) post(to *Endpoint, packet *mad.Packet, delay time.Duration) {
	if delay == 0 {
		f.outbox = append(f.outbox, delivery{to, packet})
		return
	}
	time.AfterFunc(delay, func() {
		_ = f.operate(func() error {
			if f.stillOpen(to) != nil {
				f.post(to, packet, 0)
			}
			return nil
		})
	})
}

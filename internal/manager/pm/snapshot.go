package pm

import (
	"iter"
	"slices"
	"time"

	"isrsh/internal/config/settings"
	"isrsh/internal/ib/counters"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
)

// Snapshot is the counters after one poll. It never changes.
type Snapshot struct {
	// Time is by the switch's clock, and zero before the first poll.
	Time time.Time
	Took time.Duration
	// Ports are those that take a cable, in the order of their nodes' GUIDs and their numbers.
	Ports []Port
	// Fabric is the one that was polled; it is zero before the first poll.
	Fabric view.Fabric

	hostTime time.Time
}

// Port is the counters of one port. Data is counted in words of 4 bytes, as on the wire.
type Port struct {
	Node   mad.GUID
	Number uint8
	// Silent tells that the port did not answer the latest poll, so that its values are older.
	Silent bool
	// Saturated has the counters that stand at their maximum, and Short those that have since they were last zeroed.
	Saturated, Short mad.CounterSet
	// Totals start from what the port held when first read, and never fall.
	Totals [mad.CounterCount]uint64
	// Rates are per second, between the last two readings.
	Rates [mad.CounterCount]float64

	// held is what the hardware held at readAt.
	held   [mad.CounterCount]uint64
	readAt time.Time
	// span is the time between the last two readings.
	span time.Duration
	// additional tells that held has the errors and PortXmitWait in 64 bits.
	additional bool
	// first has the totals at the first reading, unless those were zero. Their age is unknown, so no span counts them.
	first *[mad.CounterCount]uint64
	// zeroed has the totals at the time of Zero, if there was one.
	zeroed *[mad.CounterCount]uint64
	// peer is the far end of the link when that was last up.
	peer socket
}

type socket = settings.Socket

func (p *Port) socket() socket { return socket{Node: p.Node, Port: p.Number} }

// Count is a total since the counter was last zeroed by Manager.Zero.
func (p *Port) Count(c mad.Counter) uint64 {
	if p.zeroed == nil {
		return p.Totals[c]
	}
	return p.Totals[c] - p.zeroed[c]
}

// Errors is the sum of the error counters.
func (p *Port) Errors() (sum uint64) {
	for c := mad.Counter(0); c.IsError(); c++ {
		sum += p.Count(c)
	}
	return sum
}

// Held is what the hardware's own counter holds.
func (p *Port) Held(c mad.Counter) uint64 { return p.held[c] }

// Rise is how much a counter rose between the last two readings, or 0 if those lay further apart than within.
func (p *Port) Rise(c mad.Counter, within time.Duration) uint64 {
	if p.span > within {
		return 0
	}
	return uint64(p.Rates[c]*p.span.Seconds() + 0.5)
}

// Port returns a port's counters, or nil if it is unknown.
func (s *Snapshot) Port(node mad.GUID, port uint8) *Port {
	low, high, wanted := 0, len(s.Ports), socket{Node: node, Port: port}
	for low < high { // slices.BinarySearchFunc would copy a Port at each step
		middle := (low + high) / 2
		switch order := s.Ports[middle].socket().Compare(wanted); {
		case order == 0:
			return &s.Ports[middle]
		case order < 0:
			low = middle + 1
		default:
			high = middle
		}
	}
	return nil
}

// advance takes in a reading, and returns what was counted in how long a time. At the first reading that time is 0.
func (p *Port) advance(r *counters.Reading) (counted [mad.CounterCount]uint64, took time.Duration) {
	p.Rates = [mad.CounterCount]float64{}
	if p.Silent = r.Err != nil; p.Silent {
		return counted, 0
	}
	if !p.readAt.IsZero() {
		took = max(r.At.Sub(p.readAt), time.Microsecond)
	}
	p.readAt, p.span, p.Saturated = r.At, took, 0
	if took > 0 && p.additional != r.HasAdditional() {
		p.changeWidth(r, &counted)
	}
	p.additional = r.HasAdditional()
	wide, values := r.Wide(), r.Values()
	for c := range mad.Counter(mad.CounterCount) {
		value := values[c]
		if value == uint64(c.Max()) && !wide.Has(c) {
			p.Saturated |= 1 << c
		}
		if value == p.held[c] && counted[c] == 0 {
			continue
		}
		counted[c] += increase(p.held[c], value)
		p.Totals[c] += counted[c]
		p.held[c] = value
		if took > 0 {
			p.Rates[c] = float64(counted[c]) / took.Seconds()
		}
	}
	if took == 0 {
		p.first = unlessZero(p.Totals)
	}
	p.Short |= p.Saturated
	return counted, took
}

// increase takes a counter that fell for one that was reset, since counters stop rather than wrap.
func increase(before, now uint64) uint64 {
	if now < before {
		return now
	}
	return now - before
}

// changeWidth moves held between the narrow and the 64-bit counters, which are cleared apart and so cannot be compared.
// That happens to totals stored from PortCounters alone, and after a change of firmware.
func (p *Port) changeWidth(r *counters.Reading, counted *[mad.CounterCount]uint64) {
	for c := range mad.Counter(mad.CounterCount) {
		if !mad.AdditionalSet.Has(c) {
			continue
		}
		if r.HasAdditional() {
			counted[c] = increase(p.held[c], uint64(r.Basic[c]))
			if r.Basic[c] == c.Max() {
				p.Short |= 1 << c
			}
		}
		p.held[c] = r.Value(c)
	}
}

// noteCleared tells a port that its hardware counters were set to zero.
func (p *Port) noteCleared(which mad.CounterSet) {
	p.Saturated &^= which
	for c := range mad.Counter(mad.CounterCount) {
		if which.Has(c) {
			p.held[c] = 0
		}
	}
}

// restart lets Count begin anew.
func (p *Port) restart(which mad.CounterSet) {
	var zeroed [mad.CounterCount]uint64
	for c := range mad.Counter(mad.CounterCount) {
		if zeroed[c] = p.Totals[c]; !which.Has(c) {
			zeroed[c] -= p.Count(c)
		}
	}
	if p.Short &^= which; slices.Max(zeroed[:]) > 0 {
		p.zeroed = &zeroed
	}
}

// All yields the ports with their places in the fabric.
func (s *Snapshot) All() iter.Seq2[topology.End, *Port] {
	return func(yield func(topology.End, *Port) bool) {
		for i := range s.Ports {
			node, _ := s.Fabric.Graph.Find(s.Ports[i].Node)
			if !yield(topology.End{Node: node, Port: s.Ports[i].Number}, &s.Ports[i]) {
				return
			}
		}
	}
}

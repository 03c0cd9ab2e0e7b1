package hardware

import (
	"fmt"
	"time"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// PortActivity is what a port has counted, and the errors that it goes on counting each second.
type PortActivity struct {
	End      topology.End
	Basic    [mad.CounterCount]uint32
	Extended [8]uint64
	// Additional is nil for a port without 64-bit error counters. If the port has them, they then start from Basic.
	Additional *[14]uint64
	Errors     [mad.CounterCount]float64
}

func (a *PortActivity) additional() (values [14]uint64) {
	if a.Additional != nil {
		return *a.Additional
	}
	for c := range mad.Counter(mad.CounterCount) {
		if mad.AdditionalSet.Has(c) {
			values[c.AdditionalIndex()] = uint64(a.Basic[c])
		}
	}
	return values
}

// Activity returns the flows, and the ports that have counted anything.
func (f *Network) Activity() (flows []Flow, ports []PortActivity) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for i := range f.flows.all {
		flows = append(flows, f.flows.all[i].Flow)
	}
	now := time.Now()
	for _, n := range f.nodes {
		for i := range n.ports {
			p, activity := &n.ports[i], PortActivity{}
			if p.accrue(now); p.counters != nil {
				activity.Basic, activity.Extended = p.counters.basic, p.counters.extended
				if n.hasAdditionalCounters() {
					activity.Additional = new(p.counters.additional)
				}
			}
			if p.meter != nil {
				activity.Errors = p.meter.errors
			}
			// One that has been cleared stays listed, or a stored reading of it would seem the later.
			if p.counters != nil || activity != (PortActivity{}) {
				activity.End = p.end()
				ports = append(ports, activity)
			}
		}
	}
	return flows, ports
}

// Resume takes up what Activity returned.
func (f *Network) Resume(flows []Flow, ports []PortActivity) error {
	f.mu.Lock()
	for _, n := range f.nodes {
		for i := range n.ports {
			n.ports[i].counters = nil // putting the faults back has counted them again
		}
	}
	for _, activity := range ports {
		p := f.port(activity.End)
		p.counters = &counters{activity.Basic, activity.Extended, activity.additional()}
		if activity.Errors != [mad.CounterCount]float64{} {
			p.metered(time.Now()).errors = activity.Errors
		}
	}
	f.mu.Unlock()
	return f.AddFlows(flows...)
}

// SetCounters makes a port's counters hold some values, each in the most bits that it has. The port may be unknown.
func (f *Network) SetCounters(guid mad.GUID, number uint8, values *[mad.CounterCount]uint64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	node, found := f.wiring.Find(guid)
	if !found || int(number) >= len(f.nodes[node].ports) {
		return
	}
	p := &f.nodes[node].ports[number]
	p.accrueNow()
	for c := range mad.Counter(mad.CounterCount) {
		held := p.held(c)
		if values[c] < held {
			p.clear(c)
			held = 0
		}
		if values[c] > held {
			p.count(c, values[c]-held)
		}
	}
}

// Count adds to one of a port's counters.
func (f *Network) Count(e topology.End, counter mad.Counter, amount uint64) error {
	return f.onSocket(e, func(p *port) { p.count(counter, amount) })
}

// SetErrors makes a port count so many errors each second while its link is up.
func (f *Network) SetErrors(e topology.End, counter mad.Counter, perSecond float64) error {
	if !counter.IsError() {
		return fmt.Errorf("counts %v by its traffic alone", counter)
	}
	return f.onSocket(e, func(p *port) {
		now := time.Now()
		p.accrue(now)
		p.metered(now).errors[counter] = perSecond
	})
}

func (f *Network) onSocket(e topology.End, change func(*port)) error {
	return f.operate(func() error {
		if !f.isSocket(e) {
			return errNoSocket
		}
		change(f.port(e))
		return nil
	})
}

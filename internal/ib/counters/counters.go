// Package counters reads and clears port counters by performance management datagrams.
package counters

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"time"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
)

const (
	attrClassPortInfo mad.Attr = 0x01
	// capExtendedNoIETF announces PortCountersExtended without its unicast and multicast counters.
	capExtendedNoIETF = 1 << 10
	dataCounters      = mad.TrafficCounters &^ (1 << mad.XmitWait)
)

var errNoLID = errors.New("it has no LID")

// Reading is the counters of the port that LID and Port name.
type Reading struct {
	LID  uint16
	Port uint8
	// WideOnly leaves Basic and QP1Dropped unread if the port has all counters in 64 bits, which saves a datagram.
	WideOnly bool
	// ErrorsOnly leaves Extended unread if that holds no errors, which saves a datagram too.
	ErrorsOnly bool

	Capabilities  uint16
	Capabilities2 uint32
	QP1Dropped    uint16
	Basic         [mad.CounterCount]uint32
	Extended      [8]uint64
	// Additional is nil unless the port has it and has answered.
	Additional *[14]uint64
	At         time.Time
	Err        error
}

// ExtendedCount is how many counters of PortCountersExtended the port has.
func (r *Reading) ExtendedCount() int {
	switch {
	case r.Capabilities&mad.CapExtendedCounters != 0:
		return len(r.Extended)
	case r.Capabilities&capExtendedNoIETF != 0:
		return len(r.Extended) / 2
	default:
		return 0
	}
}

// HasAdditional reports whether the port keeps its errors and PortXmitWait in 64 bits.
func (r *Reading) HasAdditional() bool {
	return r.Capabilities2&mad.Cap2AdditionalCounters != 0 && r.ExtendedCount() > 0
}

// Wide returns the counters that the port keeps in 64 bits.
func (r *Reading) Wide() mad.CounterSet {
	switch {
	case r.HasAdditional():
		return dataCounters | mad.AdditionalSet
	case r.ExtendedCount() > 0:
		return dataCounters
	default:
		return 0
	}
}

// Values returns each counter in the most bits that the port has for it.
func (r *Reading) Values() (values [mad.CounterCount]uint64) {
	for c, value := range &r.Basic {
		values[c] = uint64(value)
	}
	if r.ExtendedCount() > 0 {
		copy(values[mad.XmitData:mad.XmitWait], r.Extended[:])
	}
	if r.Additional != nil {
		copy(values[:mad.XmitData], r.Additional[:])
		values[mad.XmitWait] = r.Additional[mad.XmitWait.AdditionalIndex()]
	}
	return values
}

// Value returns one of Values.
func (r *Reading) Value(c mad.Counter) uint64 { return r.Values()[c] }

// Of addresses ports for Read.
func Of(f view.Fabric, ends []topology.End) []Reading {
	readings := make([]Reading, len(ends))
	for i, end := range ends {
		readings[i].LID, readings[i].Port = f.Graph.EndPort(end).LID, end.Port
	}
	return readings
}

// AskAgents learns the capabilities once for each run of readings with one LID.
// A dead switch so costs one timeout, and not one for each of its ports.
func AskAgents(ctx context.Context, client *mad.Client, readings []Reading) error {
	var firsts []int
	for i := range readings {
		if readings[i].LID == 0 {
			readings[i].Err = errNoLID
		} else if i == 0 || readings[i-1].LID != readings[i].LID {
			firsts = append(firsts, i)
		}
	}
	return client.Run(ctx, len(firsts), func(i int, request *mad.Packet) {
		request.Request(readings[firsts[i]].LID, mad.ClassPerformance, mad.Get, attrClassPortInfo, 0)
	}, func(i int, reply *mad.Packet, err error) {
		for j, lid := firsts[i], readings[firsts[i]].LID; j < len(readings) && readings[j].LID == lid; j++ {
			r := &readings[j]
			if r.Err = err; err == nil {
				r.Capabilities, r.Capabilities2 = binary.BigEndian.Uint16(reply.Data()[2:]), binary.BigEndian.Uint32(reply.Data()[4:])>>5
			}
		}
	})
}

// Read fills in the readings. A port that fails has its own Err.
func Read(ctx context.Context, client *mad.Client, readings []Reading) error {
	if err := AskAgents(ctx, client, readings); err != nil {
		return err
	}
	type job struct {
		reading int32
		attr    mad.Attr
	}
	jobs := make([]job, 0, 2*len(readings))
	for i := range readings {
		r := &readings[i]
		if r.Err == nil && (!r.WideOnly || !r.HasAdditional()) {
			jobs = append(jobs, job{int32(i), mad.AttrPortCounters})
		}
		if r.Err == nil && r.ExtendedCount() > 0 && (!r.ErrorsOnly || r.HasAdditional()) {
			jobs = append(jobs, job{int32(i), mad.AttrPortCountersExtended})
		}
	}
	const portSelectAt, qp1DroppedAt = 1, 20
	var basic mad.PortCounters
	var extended mad.ExtendedCounters
	var additional mad.AdditionalCounters
	return client.Run(ctx, len(jobs), func(i int, request *mad.Packet) {
		r := &readings[jobs[i].reading]
		request.Request(r.LID, mad.ClassPerformance, mad.Get, jobs[i].attr, 0)
		request.Data()[portSelectAt] = r.Port
	}, func(i int, reply *mad.Packet, err error) {
		switch r := &readings[jobs[i].reading]; {
		case err != nil:
			r.Err = err
		case jobs[i].attr == mad.AttrPortCounters:
			reply.Load(&basic)
			r.Basic, r.QP1Dropped, r.At = basic.Values, binary.BigEndian.Uint16(reply.Data()[qp1DroppedAt:]), time.Now()
			if r.Capabilities&mad.CapXmitWait == 0 {
				r.Basic[mad.XmitWait] = 0
			}
		default:
			reply.Load(&extended)
			r.Extended = extended.Values
			if r.HasAdditional() {
				reply.Load(&additional)
				r.Additional, r.At = new(additional.Values), time.Now()
			}
		}
	})
}

// Clearing is a wish to zero counters of a port that has been read. A failure ends up in its Err.
type Clearing struct {
	*Reading
	// Select is the mask of PortCounters, and the others are the two of PortCountersExtended.
	Select           mad.CounterSet
	SelectExtended   uint16
	SelectAdditional uint32
}

// Cleared returns what a counter held, in the most bits that are to be cleared, or 0 if it is to stay.
func (c Clearing) Cleared(counter mad.Counter) uint64 {
	switch {
	case dataCounters.Has(counter) && c.SelectExtended&(1<<(counter-mad.XmitData)) != 0,
		mad.AdditionalSet.Has(counter) && c.SelectAdditional&(1<<counter.AdditionalIndex()) != 0:
		return c.Value(counter)
	case c.Select.Has(counter):
		return uint64(c.Basic[counter])
	default:
		return 0
	}
}

// Clearing returns the wish to zero counters in both attributes.
func (r *Reading) Clearing(which mad.CounterSet) Clearing {
	c := Clearing{Reading: r, Select: which}
	if r.Capabilities&mad.CapXmitWait == 0 {
		c.Select &^= 1 << mad.XmitWait
	}
	if which&dataCounters != 0 {
		c.SelectExtended = 1<<r.ExtendedCount() - 1
	}
	for counter := range mad.Counter(mad.CounterCount) {
		if (c.Select & r.Wide() & mad.AdditionalSet).Has(counter) {
			c.SelectAdditional |= 1 << counter.AdditionalIndex()
		}
	}
	return c
}

// Clear zeroes counters, and leaves the readings' values as they were.
func Clear(ctx context.Context, client *mad.Client, clearings []Clearing) error {
	var jobs []Clearing // each for one attribute
	for _, c := range clearings {
		if c.Err == nil && c.Select != 0 {
			jobs = append(jobs, Clearing{Reading: c.Reading, Select: c.Select})
		}
		if c.Err == nil && (c.SelectExtended != 0 || c.SelectAdditional != 0) {
			c.Select = 0
			jobs = append(jobs, c)
		}
	}
	return client.Run(ctx, len(jobs), func(i int, request *mad.Packet) {
		if c := jobs[i]; c.Select != 0 {
			request.Request(c.LID, mad.ClassPerformance, mad.Set, mad.AttrPortCounters, 0)
			request.Store(&mad.PortCounters{Port: c.Port, Select: uint32(c.Select)})
		} else {
			request.Request(c.LID, mad.ClassPerformance, mad.Set, mad.AttrPortCountersExtended, 0)
			request.Store(&mad.ExtendedCounters{Port: c.Port, Select: c.SelectExtended})
			request.Store(&mad.AdditionalCounters{Select: c.SelectAdditional})
		}
	}, func(i int, _ *mad.Packet, err error) { jobs[i].Err = cmp.Or(jobs[i].Err, err) })
}

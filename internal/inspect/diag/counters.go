package diag

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"time"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

const (
	attrClassPortInfo mad.Attr = 0x01
	// capExtendedNoIETF announces PortCountersExtended without its unicast and multicast counters.
	capExtendedNoIETF = 1 << 10
)

// errUnrouted reports a fabric in which nothing can be reached by LID.
var errUnrouted = errors.New("counters are read by LID, and no subnet manager has configured this fabric")

var errNoLID = errors.New("it has no LID")

// Reading is the counters of the port that LID and Port name.
type Reading struct {
	LID  uint16
	Port uint8

	Capabilities  uint16
	capabilities2 uint32
	qp1Dropped    uint16
	Basic         [mad.CounterCount]uint32
	Extended      [8]uint64
	At            time.Time
	Err           error
}

// extendedCount is how many counters of PortCountersExtended the port has.
func (r *Reading) extendedCount() int {
	switch {
	case r.Capabilities&mad.CapExtendedCounters != 0:
		return len(r.Extended)
	case r.Capabilities&capExtendedNoIETF != 0:
		return len(r.Extended) / 2
	default:
		return 0
	}
}

// Wide returns the counters that the port keeps in 64 bits.
func (r *Reading) Wide() mad.CounterSet {
	if r.extendedCount() == 0 {
		return 0
	}
	return mad.TrafficCounters &^ (1 << mad.XmitWait)
}

// Value returns a counter in the most bits that the port has for it.
func (r *Reading) Value(c mad.Counter) uint64 {
	if r.Wide().Has(c) {
		return r.Extended[c-mad.XmitData]
	}
	return uint64(r.Basic[c])
}

// CheckRouted returns errUnrouted unless the local port has been given its addresses.
func (f Fabric) CheckRouted() error {
	if own := f.Subnet.Info(f.Subnet.Self); own.LID == 0 || own.SMLID == 0 {
		return errUnrouted
	}
	return nil
}

// Sockets lists a node's ports that take a cable and lie in the subnet.
func (f Fabric) Sockets(ends []topology.End, node int) []topology.End {
	for number := 1; number <= f.Graph.Nodes[node].PortCount(); number++ {
		if end := (topology.End{Node: node, Port: uint8(number)}); f.Subnet.Info(end).State != 0 {
			ends = append(ends, end)
		}
	}
	return ends
}

// Readings addresses ports for ReadCounters.
func (f Fabric) Readings(ends []topology.End) []Reading {
	readings := make([]Reading, len(ends))
	for i, end := range ends {
		readings[i].LID, readings[i].Port = f.Graph.EndPort(end).LID, end.Port
	}
	return readings
}

// askAgents learns the capabilities once for each run of readings with one LID.
// A dead switch so costs one timeout, and not one for each of its ports.
func askAgents(ctx context.Context, client *mad.Client, readings []Reading) error {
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
				r.Capabilities, r.capabilities2 = binary.BigEndian.Uint16(reply.Data()[2:]), binary.BigEndian.Uint32(reply.Data()[4:])>>5
			}
		}
	})
}

// ReadCounters fills in the readings. A port that fails has its own Err.
func ReadCounters(ctx context.Context, client *mad.Client, readings []Reading) error {
	if err := askAgents(ctx, client, readings); err != nil {
		return err
	}
	type job struct {
		reading int32
		attr    mad.Attr
	}
	jobs := make([]job, 0, 2*len(readings))
	for i := range readings {
		if r := &readings[i]; r.Err == nil {
			if jobs = append(jobs, job{int32(i), mad.AttrPortCounters}); r.extendedCount() > 0 {
				jobs = append(jobs, job{int32(i), mad.AttrPortCountersExtended})
			}
		}
	}
	const portSelectAt, qp1DroppedAt = 1, 20
	var basic mad.PortCounters
	var extended mad.ExtendedCounters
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
			r.Basic, r.qp1Dropped, r.At = basic.Values, binary.BigEndian.Uint16(reply.Data()[qp1DroppedAt:]), time.Now()
			if r.Capabilities&mad.CapXmitWait == 0 {
				r.Basic[mad.XmitWait] = 0
			}
		default:
			reply.Load(&extended)
			r.Extended = extended.Values
		}
	})
}

// Clearing is a wish to zero counters of a port that has been read. A failure ends up in its Err.
type Clearing struct {
	*Reading
	// Select and SelectExtended are the masks of the two attributes.
	Select         mad.CounterSet
	SelectExtended uint16
}

// Clearing returns the wish to zero counters in both attributes.
func (r *Reading) Clearing(which mad.CounterSet) Clearing {
	c := Clearing{Reading: r, Select: which}
	if r.Capabilities&mad.CapXmitWait == 0 {
		c.Select &^= 1 << mad.XmitWait
	}
	if which&r.Wide() != 0 {
		c.SelectExtended = 1<<r.extendedCount() - 1
	}
	return c
}

// ClearCounters zeroes counters, and leaves the readings' values as they were.
func ClearCounters(ctx context.Context, client *mad.Client, clearings []Clearing) error {
	var jobs []Clearing // each for one attribute
	for _, c := range clearings {
		if c.Err == nil && c.Select != 0 {
			jobs = append(jobs, Clearing{c.Reading, c.Select, 0})
		}
		if c.Err == nil && c.SelectExtended != 0 {
			jobs = append(jobs, Clearing{c.Reading, 0, c.SelectExtended})
		}
	}
	return client.Run(ctx, len(jobs), func(i int, request *mad.Packet) {
		if c := jobs[i]; c.Select != 0 {
			request.Request(c.LID, mad.ClassPerformance, mad.Set, mad.AttrPortCounters, 0)
			request.Store(&mad.PortCounters{Port: c.Port, Select: uint32(c.Select)})
		} else {
			request.Request(c.LID, mad.ClassPerformance, mad.Set, mad.AttrPortCountersExtended, 0)
			request.Store(&mad.ExtendedCounters{Port: c.Port, Select: c.SelectExtended})
		}
	}, func(i int, _ *mad.Packet, err error) { jobs[i].Err = cmp.Or(jobs[i].Err, err) })
}

// Shortfall says how a port's link runs below what both ends support, or returns "".
// A link at 1X is always short of something.
func (f Fabric) Shortfall(e topology.End) string {
	port := f.Graph.Port(e)
	peer, linked := port.Peer()
	if !linked {
		return ""
	}
	width, speed := f.Best(e, peer)
	switch {
	case width.Lanes() > port.Width.Lanes() || speed > port.Speed:
		return "runs at " + rateText(port.Width, port.Speed) + ", but both ends support " + rateText(width, max(speed, port.Speed))
	case port.Width == mad.Width1X:
		return "runs at " + rateText(port.Width, port.Speed)
	default:
		return ""
	}
}

func rateText(w mad.Width, s mad.Speed) string { return widthText(w) + " " + s.String() }

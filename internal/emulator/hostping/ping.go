// Package hostping is what emulated hosts do for an RDMA ping: they ask the subnet
// administrator for a path, connect, and move the payload there and back.
package hostping

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// Options are the same for all pairs.
type Options struct {
	Count, Size int
	// SL is negative for that of the path record, and PKey 0 for the administrator's choice.
	SL   int
	PKey uint16
	// NamesKey makes a host state a P_Key even if it is given none, as Linux does. A QoS policy may go by that.
	NamesKey bool
}

// The failures that are not the fabric's own.
const (
	HostDown  hardware.Loss = "the host does not run"
	NoManager hardware.Loss = "no subnet administrator answers"
	NoPath    hardware.Loss = "the subnet administrator knows no path"
)

// Result is how one pair fared.
type Result struct {
	Path mad.PathRecord
	// Times has the modelled round trip of each ping that was sent, and 0 for one that was lost.
	Times                 []time.Duration
	Received, Retransmits int
	// Loss is empty if all came back. At is where packets were last dropped.
	Loss hardware.Loss
	At   topology.End
}

// From pings each destination from one host, and gives done the results in their order. A result holds only during the call.
func From(ctx context.Context, f *hardware.Network, from topology.End, destinations []topology.End, o Options, done func(i int, r *Result)) error {
	paths, failures, err := lookUp(ctx, f, from, destinations, o)
	if err != nil {
		return err
	}
	p := pinger{fabric: f, Options: o, chance: rand.New(rand.NewPCG(uint64(from.Node), uint64(from.Port))).Float64}
	p.source, p.mirror, p.sink = make([]byte, o.Size), make([]byte, o.Size), make([]byte, o.Size)
	for i, to := range destinations {
		if p.result = (Result{Path: paths[i], Times: p.result.Times[:0], Loss: failures[i], At: to}); o.SL >= 0 {
			p.result.Path.SL = uint8(o.SL)
		}
		flow := hardware.Flow{From: from, To: to, SL: p.result.Path.SL, PKey: paths[i].PKey, MTU: paths[i].MTU.Value}
		switch failures[i] {
		case "":
			p.run(ctx, flow)
		case NoPath:
			flow.PKey = o.PKey
			p.findObstacle(flow)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		done(i, &p.result)
	}
	return nil
}

// lookUp asks for the paths from the host's own port, so that it learns only what the host may.
func lookUp(ctx context.Context, f *hardware.Network, from topology.End, destinations []topology.End, o Options) (paths []mad.PathRecord, failures []hardware.Loss, err error) {
	paths, failures = make([]mad.PathRecord, len(destinations)), make([]hardware.Loss, len(destinations))
	own := f.Host(from)
	var asked []int
	for i, to := range destinations {
		other := f.Host(to)
		switch paths[i] = (mad.PathRecord{SLID: own.LID, DLID: other.LID, Reversible: true, PKey: o.PKey, SL: uint8(max(o.SL, 0))}); {
		case !own.Running || !other.Running:
			failures[i] = HostDown
		case to == from: // within the adapter
		case !own.Active || !other.Active:
			failures[i] = hardware.NotActive
		default:
			asked = append(asked, i)
			if o.NamesKey && o.PKey == 0 {
				paths[i].PKey = f.SharedKey(from, to) | mad.FullMember
			}
		}
	}
	endpoint, err := f.AttachPort(from)
	if err != nil {
		return nil, nil, err
	}
	defer endpoint.Close()
	named := mad.PathBySLID | mad.PathByDLID | mad.PathByReversible
	if o.PKey != 0 || o.NamesKey {
		named |= mad.PathByPKey
	}
	if o.SL >= 0 {
		named |= mad.PathBySL
	}
	client, silent := mad.NewClient(endpoint), false
	// An administrator that is silent once is not waited for again.
	for _, batch := range [][]int{asked[:min(len(asked), 1)], asked[min(len(asked), 1):]} {
		for _, i := range batch {
			failures[i] = NoManager
		}
		if silent {
			break
		}
		err = client.Run(ctx, len(batch), func(i int, request *mad.Packet) {
			request.SARequest(own.SMLID, mad.Get, &paths[batch[i]], named)
		}, func(i int, reply *mad.Packet, err error) {
			switch _, refused := errors.AsType[mad.Status](err); {
			case err == nil:
				reply.Load(&paths[batch[i]])
				failures[batch[i]] = ""
			case refused:
				failures[batch[i]] = NoPath
			default:
				silent = true
			}
		})
	}
	return paths, failures, err
}

type pinger struct {
	connection
	Options
	fabric *hardware.Network
	chance func() float64
	result Result
}

// findObstacle sends nothing. It tells refused paths apart, so that they can be grouped.
func (p *pinger) findObstacle(flow hardware.Flow) {
	p.fabric.Between(flow, p.chance, func(w *hardware.Wire) {
		if loss, at := w.Loss(); loss != "" {
			p.result.Loss, p.result.At = loss, at
		}
	})
}

func (p *pinger) run(ctx context.Context, flow hardware.Flow) {
	const bytesAtOnce = 1 << 20 // so that the fabric is never held for long
	r, connected := &p.result, false
	for p.retransmits = 0; len(r.Times) < p.Count && ctx.Err() == nil; {
		p.fabric.Between(flow, p.chance, func(w *hardware.Wire) {
			r.Path.MTU.Value = w.MTU()
			p.wire, p.mtu = w, w.MTU().Bytes()
			for sent := 0; sent < bytesAtOnce && len(r.Times) < p.Count; sent += p.Size + managementSize {
				var took time.Duration
				// A connection that has spent its retries is broken, and the next ping makes a new one.
				if connected = connected || p.connect(); connected {
					took, connected = p.ping(len(r.Times))
				}
				if connected {
					r.Times, r.Received = append(r.Times, took), r.Received+1
					continue
				}
				loss, _ := w.Loss()
				if r.Times, r.Loss = append(r.Times, 0), cmp.Or(loss, hardware.Spoiled); loss != "" {
					r.Times = append(r.Times, make([]time.Duration, p.Count-len(r.Times))...)
				}
			}
		})
	}
	r.Retransmits, r.At = p.retransmits, p.droppedAt
}

package pm

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"isrsh/internal/config/settings"
	"isrsh/internal/ib/counters"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
)

// round is one poll under way. Ends, readings and the snapshot's ports are parallel.
type round struct {
	*Snapshot
	ends     []topology.End
	readings []counters.Reading
	// worthStoring is not set for a mere look, or a page that is open would fill the history.
	worthStoring bool
}

// Poll reads all ports now. It does so even while the manager is disabled, but then raises no alarm.
func (m *Manager) Poll(ctx context.Context) (*Snapshot, error) {
	return m.pollAndClear(ctx, false)
}

func (m *Manager) pollAndClear(ctx context.Context, scheduled bool) (*Snapshot, error) {
	return m.poll(ctx, func(r *round) error {
		r.worthStoring = scheduled
		if !m.Enabled() || !settings.AutoClear.Get(m.options.Config()) {
			return nil
		}
		_, err := m.clear(ctx, r, "auto-clear", func(i int) mad.CounterSet { return nearlyFull(&r.readings[i]) })
		return err
	})
}

// poll lets amend work on the new snapshot before that is published.
func (m *Manager) poll(ctx context.Context, amend func(*round) error) (*Snapshot, error) {
	select {
	case m.turn <- struct{}{}:
		defer func() { <-m.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	start := time.Now()
	f, err := m.options.View(ctx)
	if err == nil {
		err = f.CheckRouted()
	}
	if err != nil {
		return nil, err
	}
	r := &round{Snapshot: &Snapshot{Fabric: f}, ends: socketsInOrder(f)}
	r.readings = counters.Of(f, r.ends)
	r.markWide(m.Snapshot())
	if err := counters.Read(ctx, m.options.Client, r.readings); err != nil {
		return nil, err
	}
	m.absorb(r)
	err = amend(r) // even if that fails the snapshot stands, since the tallies have counted it
	r.Took = time.Since(start)

	m.mu.Lock()
	defer m.mu.Unlock()
	m.snapshot.Store(r.Snapshot)
	m.unrecorded = true
	m.judge()
	if m.unrecorded && (r.worthStoring || m.isDue(r.Snapshot)) {
		m.record()
	}
	return r.Snapshot, err
}

// markWide spares the narrow counters of the ports whose totals already follow the 64-bit ones.
func (r *round) markWide(before *Snapshot) {
	earlier := before.Ports
	for i, end := range r.ends {
		at := socketOf(r.Fabric.Graph, end)
		for len(earlier) > 0 && earlier[0].socket().Compare(at) < 0 {
			earlier = earlier[1:]
		}
		r.readings[i].WideOnly = len(earlier) > 0 && earlier[0].additional && earlier[0].socket() == at
	}
}

func socketsInOrder(f view.Fabric) []topology.End {
	nodes, room := make([]int, len(f.Graph.Nodes)), 0
	for i := range nodes {
		nodes[i], room = i, room+f.Graph.Nodes[i].PortCount()
	}
	slices.SortFunc(nodes, func(a, b int) int { return cmp.Compare(f.Graph.Nodes[a].GUID, f.Graph.Nodes[b].GUID) })
	ends := make([]topology.End, 0, room)
	for _, node := range nodes {
		ends = f.Sockets(ends, node)
	}
	return ends
}

func socketOf(g *topology.Graph, e topology.End) socket {
	return socket{Node: g.Nodes[e.Node].GUID, Port: e.Port}
}

// absorb makes the round's ports from the readings and from the ports of the poll before.
func (m *Manager) absorb(r *round) {
	m.mu.Lock()
	defer m.mu.Unlock()
	earlier, g, rules := m.Snapshot().Ports, r.Fabric.Graph, m.rules()
	r.Time, r.hostTime, r.Ports = m.options.Now(), time.Now(), make([]Port, len(r.ends))
	if m.unrecorded && r.Time.Round(0).Sub(m.Snapshot().Time).Abs() > 2*m.interval() {
		m.record() // the last look before a pause tells on which side of it something was counted
	}
	beyond := beyondRange(rules)
	for i, end := range r.ends {
		p, at := &r.Ports[i], socketOf(g, end)
		for ; len(earlier) > 0 && earlier[0].socket().Compare(at) < 0; earlier = earlier[1:] {
			m.keep(&earlier[0])
		}
		if len(earlier) > 0 && earlier[0].socket() == at {
			*p, earlier = earlier[0], earlier[1:]
		} else {
			*p = m.absent[at]
			p.Node, p.Number = at.Node, at.Port
			delete(m.absent, at)
		}
		if peer, linked := g.Port(end).Peer(); linked {
			p.peer = socketOf(g, peer)
		}
		if counted, took := p.advance(&r.readings[i]); took > 0 && counted != [mad.CounterCount]uint64{} || p.Saturated&beyond != 0 {
			m.tally(r, i, rules, &counted, took)
		}
	}
	for i := range earlier {
		m.keep(&earlier[i])
	}
	m.present = r.Ports
	m.trimAbsent()
}

// keep remembers a port that has left, so that its totals go on when it returns.
func (m *Manager) keep(p *Port) {
	if !p.readAt.IsZero() {
		m.absent[p.socket()] = *p
	}
}

const maxAbsent = 1 << 17

// trimAbsent forgets the ports that left longest ago.
func (m *Manager) trimAbsent() {
	if excess := len(m.absent) - maxAbsent; excess > 0 {
		byAge := func(a, b socket) int { return m.absent[a].readAt.Compare(m.absent[b].readAt) }
		for _, at := range slices.SortedFunc(maps.Keys(m.absent), byAge)[:excess] {
			delete(m.absent, at)
		}
	}
}

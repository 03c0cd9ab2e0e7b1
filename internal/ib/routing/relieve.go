package routing

import "slices"

// tolerance is how far above its goal a channel may be loaded before routes that are whole move for its sake.
const tolerance = 1.05

// grave is an overload that matters more than the time and the entries that it takes to relieve it.
const grave = 1.25

// patientWork bounds the moving of whole routes. It counts channels visited rather than time, so that every machine gets the same tables.
const patientWork = 20_000_000

// urgentWork is the bound after a failure. Traffic is being lost while the repair thinks, so a slight overload gets little.
func (m *mender) urgentWork() int {
	share := min(max(m.topRatio()-tolerance, 0)/(grave-tolerance), 1)
	return int(share * patientWork / 5)
}

// topRatio is the highest of any channel's load to its goal.
func (m *mender) topRatio() (top float64) {
	for c, pairs := range m.load {
		top = max(top, pairs/m.goal[c])
	}
	return top
}

// goals returns for each channel the load that a repair may be content with: what it has in a
// reference, what the busy channels have there, or what the hosts at one of its ends make unavoidable.
func (n *network) goals(reference *tally) []float64 {
	goals, busy := make([]float64, len(n.channels)), reference.busyLevel()
	for c, same := range reference.likenessIn(n).channels {
		if same != none {
			goals[same] = float64(reference.load[c])
		}
	}
	lids, allLIDs, allHosts := make([]float64, n.size()), 0.0, float64(n.hostCount())
	for _, p := range n.places {
		if p.host {
			lids[p.at]++
			allLIDs++
		}
	}
	for s := range int32(n.size()) {
		mbps, hosts := 0.0, float64(n.hosts[s])
		for _, c := range n.out(s) {
			mbps += float64(c.mbps)
		}
		for i, c := range n.out(s) {
			out, rate := n.first[s]+int32(i), float64(c.mbps)
			goals[out] = max(goals[out], 1, busy*rate, hosts*(allLIDs-lids[s])*rate/mbps)
			goals[c.reverse] = max(goals[c.reverse], (allHosts-hosts)*lids[s]*rate/mbps)
		}
	}
	return goals
}

// level is a channel's load for each Mb/s.
func (t *tally) level(c int) float64 { return float64(t.load[c]) / float64(t.channels[c].mbps) }

func (t *tally) topLevel() (top float64) {
	for c := range t.load {
		top = max(top, t.level(c))
	}
	return top
}

// busyLevel is the level at or above which a tenth of all traffic flows. The very
// highest would not do: one slow link would excuse any load on all others.
func (t *tally) busyLevel() float64 {
	const bins = 4096
	top, all := t.topLevel(), int64(0)
	if top == 0 {
		return 0
	}
	var inBin [bins + 1]int64
	for c, pairs := range t.load {
		inBin[int(t.level(c)/top*bins)] += pairs
		all += pairs
	}
	bin := bins
	for above := inBin[bin]; 10*above < all; above += inBin[bin] {
		bin--
	}
	return top * float64(bin) / bins
}

// relieve moves routes off the channels that are furthest above their goals, until none is or that gains nothing.
func (m *mender) relieve(maxWork int) {
	const firstDepth, pressure, entryShare, graveFactor = 0.02, 1.2, 25, 4
	maxChanged := max(m.size()*(m.topLID+1)/entryShare, 3*m.changed/2)
	m.work, m.allowed.work = 0, 0
	top := unusable
	spent := func() bool {
		return m.spent() > maxWork || m.changed > maxChanged && (top < grave || m.changed > graveFactor*maxChanged)
	}
	for depth := firstDepth; !spent(); {
		top = m.topRatio()
		m.work += len(m.load) / 4
		if top <= tolerance {
			return
		}
		floor, moved := max(top*(1-depth), tolerance), false
		m.scale = top / pressure
		for c := 0; c < len(m.load) && !spent(); c++ {
			moved = m.relieveChannel(int32(c), floor*m.goal[c], spent) || moved
		}
		if !moved {
			if floor == tolerance {
				return
			}
			depth *= 2
		}
	}
}

func (m *mender) relieveChannel(c int32, enough float64, spent func() bool) (moved bool) {
	ch := &m.channels[c]
	var behind []int32
	for lid := 0; lid <= m.topLID && m.load[c] > enough && !spent(); lid++ {
		if m.rows[ch.from][lid] != ch.port || !m.places[lid].host {
			continue
		}
		m.focus(lid)
		// The nearest switch moves most with one entry, and those behind it move smaller parts.
		behind = append(behind[:0], ch.from)
		for i := 0; i < len(behind) && m.load[c] > enough; i++ {
			s := behind[i]
			if m.flow[s] == 0 {
				continue
			}
			if m.improve(s) {
				moved = true
				continue
			}
			for _, in := range m.out(s) {
				if m.next[in.to] == in.reverse && !slices.Contains(behind, in.to) {
					behind = append(behind, in.to)
				}
			}
		}
	}
	return moved
}

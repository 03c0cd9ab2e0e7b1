// Package traffic works out how flows share links. It is a model of the steady
// state: max-min fair among the flows of a lane, and weighted among lanes.
package traffic

import (
	"cmp"
	"math"
	"slices"
)

// Lanes is the number of data VLs.
const Lanes = 15

// Link is one direction of a cable.
type Link struct {
	Mbps float64
	// Weights says how busy lanes share the link; a lane without one sends nothing. Nil treats all alike.
	Weights *[Lanes]float64
}

// Hop is a link, by its index, and the lane that a flow takes on it.
type Hop struct {
	Link int32
	VL   uint8
	// Strands is how many of the flow's AllStrands take the link; 0 for the whole flow.
	Strands uint8
	// Depth counts the links before it on the way. Only Waits needs it.
	Depth uint8
}

// AllStrands is into how many equal parts adaptive routing is taken to split a flow, each on the least busy way.
const AllStrands = 8

func (h Hop) share() float64 {
	if h.Strands == 0 {
		return 1
	}
	return float64(h.Strands) / AllStrands
}

// Flow wants Mbps, or with 0 all that it can get. One without hops gets nothing.
type Flow struct {
	Hops []Hop
	Mbps float64
}

const (
	// Each round settles at least one more bottleneck, and real patterns have few.
	maxRounds = 500
	tolerance = 1e-9
)

var unlimited = math.Inf(1)

type solver struct {
	links []Link
	flows []Flow
	// users lists the flows on each link, and levels what the link allows each flow of a lane.
	users  [][]user
	levels [][Lanes]float64
	wants  [Lanes][]want
}

type user struct {
	flow int32
	hop  Hop
}

// want is the rate that a flow could have elsewhere, and the share of it that crosses one link.
type want struct{ mbps, share float64 }

// Solve returns each flow's rate. Links take turns at sharing themselves out
// among what their flows could have elsewhere, until nothing moves.
func Solve(links []Link, flows []Flow) []float64 {
	s := &solver{links: links, flows: flows, users: make([][]user, len(links)), levels: make([][Lanes]float64, len(links))}
	for i, flow := range flows {
		for _, hop := range flow.Hops {
			s.users[hop.Link] = append(s.users[hop.Link], user{int32(i), hop})
			s.levels[hop.Link][hop.VL] = unlimited
		}
	}
	for round, moved := 0, true; moved && round < maxRounds; round++ {
		moved = false
		for link := range links {
			moved = s.shareOut(int32(link)) || moved
		}
	}
	rates := make([]float64, len(flows))
	for i := range flows {
		if len(flows[i].Hops) > 0 {
			rates[i] = s.allowed(&flows[i], -1)
		}
	}
	return rates
}

// allowed returns what a flow may have by all its links but one.
func (s *solver) allowed(flow *Flow, except int32) float64 {
	rate := unlimited
	if flow.Mbps > 0 {
		rate = flow.Mbps
	}
	for _, hop := range flow.Hops {
		if hop.Link != except {
			rate = min(rate, s.levels[hop.Link][hop.VL])
		}
	}
	return rate
}

// shareOut sets one link's levels, and reports whether any moved.
func (s *solver) shareOut(link int32) (moved bool) {
	var wanted [Lanes]float64
	for vl := range s.wants {
		s.wants[vl] = s.wants[vl][:0]
	}
	for _, u := range s.users[link] {
		w, vl := want{s.allowed(&s.flows[u.flow], link), u.hop.share()}, u.hop.VL
		s.wants[vl], wanted[vl] = append(s.wants[vl], w), wanted[vl]+w.mbps*w.share
	}
	granted := s.links[link].grant(wanted)
	for vl, wants := range s.wants {
		if len(wants) == 0 {
			continue
		}
		level, was := unlimited, s.levels[link][vl]
		if granted[vl] < wanted[vl]*(1-tolerance) || s.links[link].weight(vl) == 0 {
			level = waterLevel(wants, granted[vl])
		}
		moved = moved || level != was && !(math.Abs(level-was) <= tolerance*min(level, was))
		s.levels[link][vl] = level
	}
	return moved
}

func (l Link) weight(vl int) float64 {
	if l.Weights == nil {
		return 1
	}
	return l.Weights[vl]
}

// grant shares the link among lanes by weight. What one does not want goes to the others.
func (l Link) grant(wanted [Lanes]float64) (granted [Lanes]float64) {
	for left, again := l.Mbps, true; again; {
		weights := 0.0
		for vl := range wanted {
			if wanted[vl] > 0 {
				weights += l.weight(vl)
			}
		}
		each := left / weights
		again = false
		for vl, want := range wanted {
			if want == 0 || l.weight(vl) == 0 {
				continue
			}
			if granted[vl] = min(want, each*l.weight(vl)); granted[vl] == want {
				left, wanted[vl], again = max(left-want, 0), 0, true
			}
		}
	}
	return granted
}

// waterLevel returns the rate to which the greediest flows are held so that all together get total.
func waterLevel(wants []want, total float64) float64 {
	slices.SortFunc(wants, func(a, b want) int { return cmp.Compare(a.mbps, b.mbps) })
	shares := 0.0
	for _, w := range wants {
		shares += w.share
	}
	for _, w := range wants {
		if level := total / shares; level <= w.mbps {
			return level
		}
		total, shares = total-w.mbps*w.share, shares-w.share
	}
	return unlimited
}

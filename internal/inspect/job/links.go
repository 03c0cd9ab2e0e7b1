package job

import (
	"cmp"
	"maps"
	"slices"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/check"
)

// Links counts the cables that the job's traffic crosses.
type Links struct {
	OfHosts         int `json:"of_hosts"`
	BetweenSwitches int `json:"between_switches"`
	Slow            int `json:"slow"`
	Erring          int `json:"with_errors"`
	// Drained counts those that it could take, and that routes go round.
	Drained int `json:"drained"`
	// Unread counts their ports whose errors are unknown.
	Unread int `json:"ports_without_counters"`
}

func (q *inquiry) isSlow(e topology.End) bool {
	_, slow := q.shape.Slow[e]
	return slow
}

func (q *inquiry) whySlow(e topology.End) health.Finding {
	return q.shape.Findings[q.shape.Slow[e].Finding]
}

func (q *inquiry) soundMbps(e topology.End) float64 {
	return max(q.mbps(e), float64(q.shape.Slow[e].Mbps()))
}

// findCables lists one end of each link that the job crosses: a host's, if it has one.
func (q *inquiry) findCables() {
	for _, out := range q.crossed {
		far := q.peer(out)
		isFirst := out.Node < far.Node || out.Node == far.Node && out.Port < far.Port
		switch near, other := q.hostOf[out.Node] != nil, q.hostOf[far.Node] != nil; {
		case near != other:
			isFirst = near
		case !near && q.loads[allToAll].Mbps[q.network.At(far)] == 0:
			isFirst = true
		}
		if isFirst {
			q.cables = append(q.cables, out)
		}
	}
}

func (q *inquiry) checkLinks() {
	for _, end := range q.cables {
		if q.hostOf[end.Node] != nil {
			q.Links.OfHosts++
		} else {
			q.Links.BetweenSwitches++
		}
		if q.isSlow(end) {
			found := q.whySlow(end)
			q.Links.Slow++
			// One finding may be about several links.
			i := slices.IndexFunc(q.faults, func(f fault) bool { return f.Same(found) })
			if i < 0 {
				i = len(q.faults)
				q.find(found, 1)
			}
			f := &q.faults[i]
			f.pace, f.drop = min(f.pace, q.paceOver(end)), append(f.drop, q.hostsAt(end)...)
		}
	}
}

// checkSlowBeside takes the slow links that other routes than those followed could cross.
func (q *inquiry) checkSlowBeside() {
	for _, end := range slices.SortedFunc(maps.Keys(q.shape.Slow), func(a, b topology.End) int { return cmp.Or(a.Node-b.Node, cmp.Compare(a.Port, b.Port)) }) {
		if q.mayCross(end) && !slices.ContainsFunc(q.faults, func(f fault) bool { return f.Same(q.whySlow(end)) }) {
			q.find(q.whySlow(end), atRisk)
		}
	}
}

// paceOver is the pace to which one cable holds the job. One that holds back no pattern still slows a flow of its own.
func (q *inquiry) paceOver(end topology.End) float64 {
	pace := 0.9
	for _, load := range q.loads {
		pace = min(pace, q.mbps(end)/max(load.Mbps[q.network.At(end)], load.Mbps[q.network.At(q.peer(end))]))
	}
	return pace
}

const lostPackets = "an end to lost packets, each of which can stall a connection until it is sent again"

// Errors cost retransmissions, which no pattern counts.
const risingPace, standingPace = 0.5, 0.95

func (q *inquiry) checkErrors() {
	for _, end := range q.cables {
		near, far := q.checked.Errors(end), q.checked.Errors(q.peer(end))
		found, erring := check.LinkErrors(q.Sources, end, near, far)
		if !erring || found.Code.Severity == event.Info {
			continue
		}
		q.Links.Erring++
		pace := standingPace
		if slices.Max(near.Rise[:mad.XmitData])+slices.Max(far.Rise[:mad.XmitData]) > 0 {
			pace = risingPace
		}
		f := q.find(found, pace)
		f.drop, f.gain = q.hostsAt(end), lostPackets
	}
}

// ratesCompare is false if a twin's source gives the speed of only some of the job's links, so that the others would pass for slow.
func (q *inquiry) ratesCompare() bool {
	first := slices.IndexFunc(q.cables, q.IsUnrated)
	switch {
	case first < 0:
		return true
	case slices.ContainsFunc(q.cables, func(end topology.End) bool { return q.Graph.Port(end).Speed != mad.SDR }):
		q.skip("the job's rates", "the source gives no speed for the link from "+q.Link(q.cables[first]))
		return false
	default:
		q.skip("the real rates", "the source gives no speeds, so SDR is taken")
		return true
	}
}

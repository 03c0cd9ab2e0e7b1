package recap

import (
	"math"
	"slices"
	"time"

	"isrsh/internal/history"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
)

// reportedErrors leaves out the counters of what went wrong elsewhere, or is normal in multicast and discovery. Their alarms are still reported.
const reportedErrors = mad.ErrorCounters &^ (1<<mad.LinkDowned | 1<<mad.RcvRemotePhysicalErrors | 1<<mad.RcvSwitchRelayErrors | 1<<mad.VL15Dropped)

const watchedErrors = reportedErrors | 1<<mad.LinkDowned

// sweepLag is how far apart a poll and a sweep may see the same link go down.
const sweepLag = 5 * time.Second

func (l *ledger) addCounts(counted *history.Counted) {
	for i := range counted.Ports {
		p := &counted.Ports[i]
		at := survey.Port{Node: p.Node, Number: p.Number}
		for c := range mad.XmitData {
			if reportedErrors.Has(c) && p.Counts[c] > 0 {
				e := l.port(at, nil)
				if e.errors == nil {
					e.errors = map[string]uint64{}
				}
				e.errors[c.String()] += p.Counts[c]
			}
		}
		if downs := int(min(p.Counts[mad.LinkDowned], math.MaxInt32)); downs > 0 {
			e := l.port(at, l.toldPeer(at))
			unseen := downs - l.seenDowns(e, at, counted.Span)
			if isNew := len(e.episodes) > 0 && e.episodes[0].what() == cameUp; unseen > 0 && l.vacated[at.Node] > 0 && (len(e.Ports) == 1 || isNew) {
				l.vacated[at.Node]--
				unseen--
			}
			// Both ends count a flap, so the greater count is taken and not the sum.
			e.unseenDowns = max(e.unseenDowns, unseen)
		}
	}
	l.findRestarts()
	for _, e := range l.entries {
		e.isStillDown = e.unseenDowns > 0 && l.fabric.Subnet != nil && l.isAway(e) && !l.isSocketTaken(e)
	}
}

// findRestarts takes it for the switch's fault if all its links went down unseen.
func (l *ledger) findRestarts() {
	const fewestLinks = 3
	tried := map[mad.GUID]bool{}
	restarts, losses := map[mad.GUID]int{}, map[*Entry]int{}
	var switches []mad.GUID
	for _, e := range l.entries {
		for _, end := range e.Ports {
			if e.unseenDowns == 0 || tried[end.Node] {
				continue
			}
			tried[end.Node] = true
			cables := l.cablesOf(end.Node)
			if len(cables) < fewestLinks {
				continue
			}
			times := slices.MinFunc(cables, func(a, b *Entry) int { return a.unseenDowns - b.unseenDowns }).unseenDowns
			if times > 0 {
				switches, restarts[end.Node] = append(switches, end.Node), times
			}
			for _, cable := range cables {
				losses[cable] += times
			}
		}
	}
	for _, guid := range switches {
		l.node(guid).unseenDowns = restarts[guid]
	}
	for cable, times := range losses {
		cable.unseenDowns = max(cable.unseenDowns-times, 0)
	}
}

// cablesOf returns the entries of a switch's cables, or nil unless each has one.
func (l *ledger) cablesOf(guid mad.GUID) (cables []*Entry) {
	names, node := l.atlas.find(guid)
	if names == nil || !names.Graph.Nodes[node].IsSwitch() {
		return nil
	}
	for number := range names.Graph.Nodes[node].Links() {
		had := l.cablesAt[survey.Port{Node: guid, Number: number}]
		if had == nil {
			return nil
		}
		cables = append(cables, had[len(had)-1])
	}
	return cables
}

// toldPeer prefers the cable that events have told of: it is the one that went down, if the port has another now.
func (l *ledger) toldPeer(p survey.Port) []mad.GUID {
	if far, told := l.peers[p]; told {
		return []mad.GUID{far.Node}
	}
	return nil
}

// seenDowns counts the events for which a port's link went down: its own, and those of the switches at its ends.
func (l *ledger) seenDowns(cable *Entry, at survey.Port, polled history.Span) (seen int) {
	from, to := polled.From.Add(-sweepLag), polled.To.Add(sweepLag)
	entries := append([]*Entry{cable}, l.cablesAt[at]...)
	for _, end := range cable.Ports {
		entries = append(entries, l.byPlace[place{near: survey.Port{Node: end.Node}}])
	}
	counted := map[*Entry]bool{nil: true}
	for _, e := range entries {
		if counted[e] {
			continue
		}
		counted[e] = true
		var downs, changes int
		for _, p := range e.episodes {
			isWithin := !p.start.earliest.After(to) && !p.start.latest.Before(from)
			switch what := p.what(); {
			case !isWithin:
			case what == down:
				downs++
			case what == rerated:
				seen++
			case what == moved, what == replaced:
				changes++
			}
		}
		seen += max(downs, changes)
	}
	return seen
}

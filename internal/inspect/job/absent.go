package job

import (
	"slices"
	"strings"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/naming"
	"isrsh/internal/text/spelling"
)

// checkAbsent takes a list of which no name was ever heard of for a mistake, and not for a fault.
func (q *inquiry) checkAbsent(names []string) error {
	const maxAsked = 64
	var unknown []string
	for i, name := range names {
		var why *health.Finding
		if i < maxAsked {
			why = q.WhyAbsent(name)
		}
		if why == nil {
			unknown = append(unknown, name)
		} else if same := slices.IndexFunc(q.faults, func(f fault) bool { return haveOneCause(f.Finding, *why) }); same >= 0 {
			q.faults[same].drop = append(q.faults[same].drop, name)
		} else {
			q.find(*why, -0.5).drop = []string{name}
		}
	}
	q.Placement.Absent = naming.Hostlist(names)
	if unknown == nil {
		return nil
	}
	if len(q.hosts)+len(q.faults) == 0 {
		return q.Refuse(unknown)
	}
	list := naming.Abridged(unknown)
	place := health.Place{Subject: event.Subject{Key: list, Source: list}}
	found := health.NodeAbsent.At(place, "no adapter in the fabric has the name of %s: %s", spelling.Count(len(unknown), "host"), list).
		MendedBy("check that each is on and cabled, that its leaf is on, that it has set its adapters' descriptions, and the spelling")
	q.untraced = &found
	q.find(found, 0).drop = unknown
	return nil
}

// haveOneCause reports hosts that are absent for one reason, which a cause gives after the host's own state and a colon.
func haveOneCause(a, b health.Finding) bool {
	reason := func(f health.Finding) string { return f.Cause[strings.Index(f.Cause, ": ")+1:] }
	return a.Remedy == b.Remedy && reason(a) == reason(b)
}

// traceAbsent adds to the hosts of which nothing is known what the check sees of nodes that are gone. Their own names cannot be read.
func (q *inquiry) traceAbsent(findings []health.Finding) {
	at := slices.IndexFunc(q.faults, func(f fault) bool { return q.untraced != nil && f.Same(*q.untraced) })
	for _, code := range []health.Code{health.LinkSilent, health.SwitchLost, health.NodeUnread, health.FabricSplit, health.SourceIncomplete, health.PortDown} {
		if i := slices.IndexFunc(findings, func(f health.Finding) bool { return isAmong(f, code) && !q.tookNoHosts(f) }); at >= 0 && i >= 0 {
			absent, trace := &q.faults[at], findings[i]
			absent.Cause, absent.Remedy = absent.Cause+"; a possible cause is that "+trace.Cause, trace.Remedy+"; or else check the spelling"
			return
		}
	}
}

// tookNoHosts reports a lost switch that is known to be the only node of its finding that has left.
func (q *inquiry) tookNoHosts(f health.Finding) bool {
	left := 0
	for _, guid := range f.Nodes {
		if _, present := q.Graph.Find(guid); !present {
			left++
		}
	}
	return isAmong(f, health.SwitchLost) && left == 1
}

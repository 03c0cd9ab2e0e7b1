package shape

import (
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
)

// reportSlow makes one finding of links that are slow in the same way all over the fabric, or on most of a switch.
func (f *fabric) reportSlow(slow []slowLink) {
	const many = 4
	type way struct {
		runs, due rate
		hub       int
		doubtful  bool
	}
	reported := map[topology.End]bool{}
	f.slow = map[topology.End]SlowLink{}
	noteReported := func(l slowLink) {
		due := SlowLink{l.due.width, l.due.speed, len(f.findings) - 1}
		reported[l.end], f.slow[l.end], f.slow[f.peer(l.end)] = true, due, due
	}
	together := func(hub func(slowLink) int, enough func(hub, links int) bool) {
		rest := only(slow, func(l slowLink) bool { return !reported[l.end] })
		for _, group := range groupBy(rest, func(l slowLink) way { return way{f.rateAt(l.end), l.due, hub(l), l.doubtful} }) {
			if at := hub(group[0]); len(group) >= many && enough(at, len(group)) {
				f.reportGroup(group, at)
				for _, l := range group {
					noteReported(l)
				}
			}
		}
	}
	mostOfSwitch := func(hub, links int) bool { return 3*links >= sockets(&f.Graph.Nodes[hub])-len(f.emptyPorts(hub)) }
	together(func(l slowLink) int {
		if l.usual {
			return none
		}
		return l.end.Node
	}, func(hub, _ int) bool { return hub == none })
	together(func(l slowLink) int { return l.end.Node }, func(hub, links int) bool { return f.Graph.Nodes[hub].IsSwitch() && mostOfSwitch(hub, links) })
	together(func(l slowLink) int { return f.peer(l.end).Node }, mostOfSwitch)
	for _, l := range slow {
		if reported[l.end] {
			continue
		}
		remedy := "reseat that cable at both ends, and replace it if it stays slow"
		if l.like.inside && f.Layout.FrontPort(l.end) == 0 {
			remedy = "reseat or replace the board at either end; no cable is involved"
		}
		found := health.LinkSlow.At(health.AtLink(f.Directory, l.end), "the link from %s runs at %v, but %s %v", f.Link(l.end), f.rateAt(l.end), l.but, l.due)
		f.reportOrNote(found, l.doubtful, f.slowdown(l), remedy)
		noteReported(l)
	}
}

// slowdown is how many times too slow a link is. One between switches counts double, as it holds up many hosts.
func (f *fabric) slowdown(l slowLink) int {
	times := (l.due.mbps() + f.rateAt(l.end).mbps() - 1) / f.rateAt(l.end).mbps()
	if f.Graph.Nodes[l.end.Node].IsSwitch() {
		return 2 * times
	}
	return times
}

func (f *fabric) reportGroup(group []slowLink, hub int) {
	first, runs := group[0], f.rateAt(group[0].end)
	place, where := health.WholeSubnet, ""
	place.Key = fmt.Sprintf("%v for %v", runs, first.due)
	remedy := "check that these cables are made for " + first.due.String() + ", and that no setting of the ports or of the manager limits the rate"
	if hub != none {
		place.Key, place.Source, where = f.Graph.Nodes[hub].GUID.String()+" "+place.Key, f.Name(hub), " of "+f.Name(hub)
		remedy = "check the port settings and the firmware of that switch, and that these cables are made for " + first.due.String()
	}
	if first.doubtful {
		place.Key += ", perhaps"
	}
	links := each(group, func(l slowLink) []mad.GUID {
		return []mad.GUID{f.Graph.Nodes[l.end.Node].GUID, f.Graph.Nodes[f.peer(l.end).Node].GUID}
	})
	place.Nodes = distinct(slices.Concat(links...))
	found := health.LinkSlow.At(place, "%d links%s run at %v, but %s %v: %s", len(group), where, runs, strings.Replace(first.but, "its", "their", 1), first.due,
		spelling.Abridged(each(group, func(l slowLink) string { return f.Port(l.end) })))
	found.Parts = links
	f.reportOrNote(found, first.doubtful, sum(each(group, f.slowdown)), remedy)
}

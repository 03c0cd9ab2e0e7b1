package recap

import (
	"slices"
	"strings"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
)

// settle ends an episode that has neither an end nor an alarm, at an unknown time, unless the fabric shows that it goes on.
func (l *ledger) settle(e *Entry, p *episode) {
	isAway := p.what() == down || p.what() == silent
	switch {
	case isAway && l.isSocketTaken(e):
		p.endBy(l.now, len(l.events))
		p.isGone = true
		for _, other := range l.cablesAt[e.Ports[1]] {
			for _, q := range other.episodes {
				if other != e && q.start.order > p.start.order && q.start.order < p.end.order {
					p.end, p.untold = q.start, false
				}
			}
		}
	case !l.persists(e, p):
		p.endBy(l.now, len(l.events))
		p.isRepaired = isAway || p.what() == slowed && !l.isAway(e)
		// A cable that returns with its switch has no event of its own.
		for _, outage := range l.outages(e) {
			if p.what() == down && !outage.isOpen() && outage.end.order > p.start.order {
				p.end = moment{later(outage.start.earliest, p.start.latest), outage.end.latest, outage.end.order}
			}
		}
	}
}

// outages returns those of the switches at the ends of a cable, in the order of their ends.
func (l *ledger) outages(cable *Entry) (all []*episode) {
	for _, end := range cable.Ports {
		if e := l.byPlace[place{near: survey.Port{Node: end.Node}}]; e != nil && e.Kind == ofSwitch {
			for _, p := range e.episodes {
				if p.what() == down {
					all = append(all, p)
				}
			}
		}
	}
	slices.SortFunc(all, func(a, b *episode) int { return a.end.order - b.end.order })
	return all
}

// dropSwitchOutages leaves it to the switch's entry if a cable went and came with that.
func (l *ledger) dropSwitchOutages(e *Entry) {
	for _, outage := range l.outages(e) {
		e.episodes = slices.DeleteFunc(e.episodes, func(p *episode) bool {
			return p.kind == event.LinkDown && !p.isOpen() && !p.untold && !outage.isOpen() &&
				p.start.order > outage.start.order && p.start.order < outage.end.order && p.end.latest.Sub(outage.end.latest).Abs() < time.Second
		})
	}
}

// persists takes a fault for standing if the fabric cannot be seen.
func (l *ledger) persists(e *Entry, p *episode) bool {
	what := p.what()
	switch {
	case p.kind == event.ModuleRemoved && !p.hadAlarm:
		return l.fabric.Subnet == nil || l.isAway(e)
	case e.Kind == ofOther:
		return false
	case what != down && what != silent && what != slowed:
		return p.clearedAt.After(l.polled.Add(-time.Millisecond)) // the next poll raises it again, if its cause stands
	case l.fabric.Subnet == nil:
		return true
	case what != slowed:
		return l.isAway(e)
	case e.Ports == nil || l.isAway(e):
		return false
	}
	end, _ := e.Ports[0].In(l.fabric.Graph)
	port := l.fabric.Graph.Port(end)
	return l.fabric.Shortfall(end) != "" || strings.EqualFold(p.toRate, port.Width.String()+" "+port.Speed.String())
}

// isAway tells whether the present fabric lacks an entry's link, or all its nodes.
func (l *ledger) isAway(e *Entry) bool {
	g := l.fabric.Graph
	if e.Ports == nil {
		return !slices.ContainsFunc(e.Nodes, func(guid mad.GUID) bool { _, present := g.Find(guid); return present })
	}
	_, linked := peerIn(g, e.Ports[0])
	return !linked
}

// isSocketTaken tells whether a host is away, and its switch's port has another cable.
func (l *ledger) isSocketTaken(e *Entry) bool {
	if l.fabric.Subnet == nil || e.Kind != ofHost || len(e.Ports) < 2 || !l.isAway(e) {
		return false
	}
	_, linked := peerIn(l.fabric.Graph, e.Ports[1])
	return linked
}

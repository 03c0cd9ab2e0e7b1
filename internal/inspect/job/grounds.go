package job

import (
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/inspect/explain"
	"isrsh/internal/text/spelling"
)

func (s Placement) write(p *page) {
	text := spelling.Count(s.Hosts, "host")
	if s.Ports > s.Hosts {
		text += fmt.Sprintf(" with %d ports in %s", s.Ports, spelling.Count(s.Rails, "rail"))
	}
	if text += ", on " + s.Leaves.words("leaf", "leaves"); s.Pods.Used > 0 {
		text += " in " + s.Pods.words("pod", "pods")
	}
	p.line("Placement", "%s", text)
	for _, leaf := range s.ByLeaf {
		if p.verbose && leaf.others.size() > 0 {
			p.line("", "%s: %s, beside %s", leaf.Switch, leaf.Hosts, leaf.others.words(p.hosts))
		} else if p.verbose {
			p.line("", "%s: %s", leaf.Switch, leaf.Hosts)
		}
	}
}

func (s Spread) words(one, several string) string {
	text, notes := fmt.Sprintf("%d %s", s.Used, several), []string{}
	if s.Used == 1 {
		text = "1 " + one
	}
	if s.PerHost > 1 {
		notes = append(notes, fmt.Sprintf("each host is on %d", s.PerHost))
	}
	if s.Fewest < s.Used {
		notes = append(notes, fmt.Sprintf("%d could hold them", s.Fewest))
	}
	if len(notes) > 0 {
		text += " (" + strings.Join(notes, "; ") + ")"
	}
	return text
}

func (l Links) write(p *page) {
	errors := fmt.Sprintf("%d with errors", l.Erring)
	switch {
	case l.Unread > 0 && l.Erring == 0:
		errors = "errors unknown"
		if l.Unread < 2*(l.OfHosts+l.BetweenSwitches) {
			errors += " on " + spelling.Count(l.Unread, "port")
		}
	case l.Unread > 0:
		errors = "at least " + errors
	}
	if l.Drained > 0 {
		errors += fmt.Sprintf("; %d more drained", l.Drained)
	}
	p.line("Links", "%d of hosts and %d between switches: %d slow, %s", l.OfHosts, l.BetweenSwitches, l.Slow, errors)
}

func (e *Explanation) writeWaiting(p *page) {
	w, modelled := e.Waiting, ""
	if w.Modelled {
		modelled = " (modelled)"
	}
	switch {
	case w.Now > 0 && e.Span != nil:
		p.line("Waiting", "PortXmitWait rose on %s %s%s", spelling.Count(w.Now, "port"), w.when, modelled)
	case w.Now > 0:
		p.line("Waiting", "PortXmitWait rises on %s%s", spelling.Count(w.Now, "port"), modelled)
	case w.Earlier > 0:
		p.line("Waiting", "only totals are known, which do not tell when: %s", spelling.Count(w.Earlier, "port"))
	case e.Links.Unread > 0 || w.unknown:
		p.line("Waiting", "unknown")
	default:
		p.line("Waiting", "no port has waited")
	}
	for _, port := range first(p, w.Ports, 1) {
		switch {
		case port.Part > 0:
			p.line("", "%s: %s of the time, %.0f ticks a second", port.Port, percent(port.Part, 1), port.PerSecond)
		case port.PerSecond > 0:
			p.line("", "%s: %.0f ticks a second", port.Port, port.PerSecond)
		case port.Saturated:
			p.line("", "%s: %d ticks (saturated)", port.Port, port.Total)
		default:
			p.line("", "%s: %d ticks", port.Port, port.Total)
		}
	}
}

func (s *Partition) write(p *page) {
	if s == nil {
		return
	}
	text := strings.TrimSpace(s.Name + " " + s.PKey)
	if s.Lane != nil {
		text += fmt.Sprintf(", SL %d on VL %d, which has %s of a link while all lanes are busy", s.Lane.SL, s.Lane.VL, percent(s.Lane.Share, 1))
	}
	if len(s.Also) > 0 {
		text += "; they also share " + spelling.Abridged(s.Also)
	}
	p.line("Partition", "%s", text)
	for i, lane := range append([]*explain.Lane{s.Lane}, s.OtherLanes...) {
		if lane == nil || lane.Rule == nil {
			continue
		}
		text = fmt.Sprintf("%s gives that SL", lane.Rule.Name)
		if i > 0 {
			text = fmt.Sprintf("%s gives some pairs SL %d on VL %d, which has %s", lane.Rule.Name, lane.SL, lane.VL, percent(lane.Share, 1))
		}
		if lane.Rule.Gbps > 0 {
			text += fmt.Sprintf(", and limits a connection to %g Gb/s", lane.Rule.Gbps)
		}
		p.line("QoS policy", "%s", text)
	}
}

func (s Pattern) write(p *page) {
	kind := "modelled"
	if s.Adaptive {
		kind = "an estimate, as routing is adaptive"
	}
	if s.OwnRoutes {
		kind = "the most that the cabling allows"
	}
	text := fmt.Sprintf("%g of %g Gb/s a host (%s)", s.Gbps, s.LineGbps, kind)
	switch {
	case s.OwnRoutes && s.OwnGbps < s.Gbps:
		text += fmt.Sprintf("; our own routes, which are not the cluster's, would give %g", s.OwnGbps)
	case !s.OwnRoutes && s.Gbps < s.LineGbps:
		text += fmt.Sprintf("; no routes could give more than %g", s.BestGbps)
	}
	if s.OwnRoutes && !p.verbose {
		p.cut, s.Overloaded, s.HotLinks = p.cut || s.Overloaded > 0, 0, nil
	}
	if s.Overloaded > 0 {
		text += "; " + spelling.Count(s.Overloaded, "link") + " overloaded"
	}
	p.line(strings.ToUpper(s.Name[:1])+s.Name[1:], "%s", text)
	for _, hot := range first(p, s.HotLinks, 1) {
		flows := ""
		if len(hot.Flows) > 1 {
			flows = " by " + spelling.Abridged(hot.Flows)
		}
		p.line("", "%s has %g Gb/s, and is asked for %g%s", hot.Link, hot.Gbps, hot.WantedGbps, flows)
	}
}

func (o Others) write(p *page) {
	text := "no named host on these leaves"
	switch {
	case o.Count > 0:
		text = fmt.Sprintf("%d on these leaves: %s", o.Count, p.hosts(o.neighbours.names))
	case o.Unnamed == 0:
		text = "none on these leaves"
	}
	if o.Unnamed > 0 {
		text += fmt.Sprintf("; %s without a name, perhaps the job's own", spelling.Count(o.Unnamed, "adapter"))
	}
	if o.busy.size() > 0 {
		text += fmt.Sprintf("; busy %s, with %g Gb/s: %s", p.time, o.BusyGbps, o.busy.words(p.hosts))
	}
	p.line("Others", "%s", text)
	for _, link := range first(p, slices.DeleteFunc(slices.Clone(o.Links), func(s SharedLink) bool { return s.from.size()+s.senders.size() == 0 }), 1) {
		if link.senders.size() > 0 {
			p.line("", "%s carries %g Gb/s %s; %s can be sending over it", link.Link, link.Gbps, p.time, link.senders.words(p.hosts))
		} else {
			p.line("", "%s also has the routes from %s to %s", link.Link, link.from.words(p.hosts), link.to.words(p.hosts))
		}
	}
}

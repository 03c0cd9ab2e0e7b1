package recap

import (
	"cmp"
	"slices"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
)

// sumUp makes the entry's faults from the episodes that reach into the span, and from what its ports counted.
func (e *Entry) sumUp(k *known) {
	for _, p := range e.episodes {
		end := p.end.latest
		if p.isOpen() {
			end = k.span.To
		}
		if k.holds(p.start.earliest, end) {
			e.fault(p.what()).add(p, k)
		}
	}
	if e.unseenDowns > 0 {
		f := e.fault(down)
		f.Count, f.CounterOnly, f.Severity = f.Count+e.unseenDowns, e.unseenDowns, event.Warning
		f.Stands = f.Stands || e.isStillDown
	}
	if e.errors != nil {
		e.fault(erred).Errors = e.errors
	}
	isSlowed := slices.ContainsFunc(e.Faults, func(f *Fault) bool { return f.What == slowed })
	e.Faults = slices.DeleteFunc(e.Faults, func(f *Fault) bool { return isSlowed && f.What == rerated })
	e.Severity = event.Info
	for _, f := range e.Faults {
		switch {
		case f.What == down && f.Count > 1:
			f.What = flapped
		case f.What == erred:
			f.Count = 1
			if slices.ContainsFunc(e.Faults, isThreshold) {
				f.Severity = event.Warning
			}
		}
		if e.Stands = e.Stands || f.Stands; f.Severity.AtLeast(e.Severity) {
			e.Severity = f.Severity
		}
	}
	e.isOld = !slices.ContainsFunc(e.Faults, func(f *Fault) bool { return !f.Earlier || !f.Stands || f.Count > 1 })
	slices.SortStableFunc(e.Faults, func(a, b *Fault) int { return compareFaults(b, a) })
}

func isThreshold(f *Fault) bool {
	for counter, kind := range event.Thresholds {
		if kind.Name == f.What && counter.IsError() && counter != mad.LinkDowned {
			return true
		}
	}
	return false
}

func (e *Entry) fault(what string) *Fault {
	for _, f := range e.Faults {
		if f.What == what {
			return f
		}
	}
	e.Faults = append(e.Faults, &Fault{What: what, Severity: event.Info})
	return e.Faults[len(e.Faults)-1]
}

func (f *Fault) add(p *episode, k *known) {
	if f.Count++; f.Count == 1 {
		f.First, f.Earlier = p.start.latest, p.start.latest.Before(k.span.From.Truncate(time.Millisecond))
		if p.start.isUnseen() {
			f.Since = p.start.earliest
		}
	}
	if p.start.isUnseen() || p.end.isUnseen() {
		f.Unseen++
	}
	if p.kind.Severity.AtLeast(f.Severity) {
		f.Severity = p.kind.Severity
	}
	f.Reworded, f.Gone = p.reworded, p.isGone
	f.isUnconfirmed = p.clearedBy != "" && p.untold && !p.isRepaired
	f.Message, f.ClearedBy, f.Stands = p.message, cmp.Or(p.clearedBy, f.ClearedBy), f.Stands || p.isOpen()
	f.Last = later(f.Last, later(p.start.latest, p.end.latest))
	if p.start.order == p.end.order {
		return
	}
	end := p.end
	if p.isOpen() {
		end = moment{k.span.To, k.span.To, notYet}
	}
	within := func(from, to time.Time) float64 {
		return max(earlier(to, k.span.To).Sub(later(from, k.span.From)), 0).Round(time.Millisecond).Seconds()
	}
	f.lasts = true
	f.MinSeconds += within(p.start.latest, end.earliest)
	f.MaxSeconds += within(p.start.earliest, end.latest)
}

package fabricmap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"isrsh/internal/device"
	"isrsh/internal/event"
	"isrsh/internal/history"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/manager/lostlinks"
	"isrsh/internal/manager/pm"
)

// Span is the time that a map of the past covers.
type Span struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	// Notes say what is not known of it.
	Notes []string `json:"notes"`
}

// ErrNoHistory reports a span of which nothing is known.
var ErrNoHistory = errors.New("the history has nothing of that time")

// During returns the sources of a span: all that was there in it, in the state that it had at the end, with what it counted.
func During(ctx context.Context, d *device.Device, asked history.Span) (Sources, error) {
	now, zone := d.Clock.Now(), d.Clock.Zone()
	span, note := d.History.Cut(asked)
	if asked.From.After(now) {
		return Sources{}, fmt.Errorf("%w: it is yet to come", ErrNoHistory)
	} else if !asked.To.IsZero() && asked.To.Before(span.From) {
		return Sources{}, fmt.Errorf("%w: %s", ErrNoHistory, note)
	}
	last, found, err := d.History.FabricAt(span.To)
	if err != nil || !found {
		return Sources{}, cmp.Or(err, ErrNoHistory)
	}
	during, err := d.ViewDuring(ctx, span)
	if err != nil {
		return Sources{}, err
	}
	s := Sources{seen: during.Past(last.Graph, last.Self, last.Names, d.Names()), config: d.Config.Config(), counters: &pm.Snapshot{},
		span: &Span{From: span.From.In(zone), To: cmp.Or(span.To, now).In(zone), Notes: []string{}}}
	if note != "" && !asked.From.IsZero() {
		s.span.Notes = append(s.span.Notes, note)
	}
	if s.alarms, err = alarmsDuring(d.History, span); err != nil {
		return s, err
	}
	if s.known, err = withEarlierLosses(d, during, span, s.alarms); err != nil {
		return s, err
	}
	gaps, err := d.History.Gaps(span)
	if err != nil {
		return s, err
	} else if len(gaps) > 0 {
		s.span.Notes = append(s.span.Notes, "the fabric was not watched for some of this time")
	}
	counted, err := d.PM.Counted(span)
	if errors.Is(err, history.ErrNoPolls) {
		s.span.Notes = append(s.span.Notes, err.Error()+", so load and errors are unknown")
		return s, nil
	} else if err != nil {
		return s, err
	}
	s.counters = pm.SnapshotOf(counted, during)
	s.span.Notes = append(s.span.Notes, fmt.Sprintf("load and errors are those between the polls of %s and %s",
		counted.Span.From.In(zone).Format(time.DateTime), counted.Span.To.In(zone).Format(time.DateTime)))
	return s, nil
}

// alarmsDuring returns those that stood at some time in a span, each cause once.
func alarmsDuring(h *history.History, span history.Span) (alarms []event.Alarm, err error) {
	events, err := h.Events(history.Span{To: span.To})
	type cause struct{ name, key string }
	endedBefore, taken := map[uint64]bool{}, map[cause]bool{}
	for _, e := range slices.Backward(events) {
		if e.Time.Before(span.From) {
			endedBefore[e.Clears] = true
		}
		if of := (cause{e.Name, e.Key}); e.Raises && !endedBefore[e.Sequence] && !taken[of] {
			alarms, taken[of] = append(alarms, event.Alarm{Event: e}), true
		}
	}
	return alarms, err
}

// withEarlierLosses adds the links that were down for all of a span, and had an alarm.
func withEarlierLosses(d *device.Device, during view.Fabric, span history.Span, alarms []event.Alarm) (*naming.Directory, error) {
	keys := map[string]bool{}
	for _, a := range alarms {
		if a.IsLoss() && a.Time.Before(span.From) {
			keys[a.Key] = true
		}
	}
	if len(keys) == 0 {
		return during.Directory, nil
	}
	ever, found, err := d.History.FabricDuring(history.Span{To: span.To})
	if !found {
		return during.Directory, err
	}
	then := during.Past(ever.Graph, ever.Self, ever.Names, d.Names())
	g := withLinks(during.Graph, lostlinks.ToldBy(then.Directory, keys), func() *topology.Graph { return ever.Graph })
	return during.Past(g, ever.Self, ever.Names, d.Names()).Directory, nil
}

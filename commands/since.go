package commands

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"isrsh/shell"
)

// spanSyntax takes sinceArg and untilArg, and call.span reads it.
const spanSyntax = "[since TIME] [until END]"

var (
	sinceArg = shell.Arg{Name: "TIME", Help: "How long ago (90s, 10m, 2h, 7d), a time within the last day (13:45), or a date (2030-12-31, 2030-12-31T13:45)", Parse: parseMoment}
	untilArg = shell.Arg{Name: "END", Help: "When the span ends, written as after since; by default now", Parse: parseMoment}
)

// moment is a time that may be relative to the switch's clock.
type moment struct {
	// at takes a time of day for today's.
	at   func(now time.Time) time.Time
	form momentForm
}

type momentForm int

const (
	relative momentForm = iota + 1
	timeOfDay
	dated
)

func parseMoment(text string) (any, error) {
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		return moment{func(now time.Time) time.Time { return now.AddDate(0, 0, -int(days)) }, relative}, nil
	}
	if ago, err := time.ParseDuration(text); err == nil && ago >= 0 {
		return moment{func(now time.Time) time.Time { return now.Add(-ago) }, relative}, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly, time.TimeOnly, "15:04"} {
		t, err := time.Parse(layout, strings.Replace(text, " ", "T", 1))
		switch {
		case err != nil:
		case layout == time.RFC3339:
			return moment{func(time.Time) time.Time { return t }, dated}, nil
		case strings.HasPrefix(layout, time.DateOnly):
			return moment{func(now time.Time) time.Time { return inZone(t, now.Location()) }, dated}, nil
		default:
			return moment{func(now time.Time) time.Time {
				return time.Date(now.Year(), now.Month(), now.Day(), t.Hour(), t.Minute(), t.Second(), 0, now.Location())
			}, timeOfDay}, nil
		}
	}
	return nil, fmt.Errorf("%.40q is no time: give one such as 10m, 2h, 7d, 13:45 or 2030-12-31", text)
}

// before takes a time of day that has not come yet for yesterday's. A moment that was not given is the zero time.
func (m moment) before(now time.Time) time.Time {
	switch {
	case m.at == nil:
		return time.Time{}
	case m.form == timeOfDay && m.at(now).After(now):
		return m.at(now.AddDate(0, 0, -1))
	}
	return m.at(now)
}

// after counts a length of time forward, and takes a time of day for the next such.
func (m moment) after(now time.Time) time.Time {
	switch t := m.at(now); {
	case m.form == relative:
		return now.Add(now.Sub(t))
	case m.form == timeOfDay && t.Before(now):
		return m.at(now.AddDate(0, 0, 1))
	default:
		return t
	}
}

// span is a stretch of time. A zero From has no start, and a zero To is now.
type span struct{ From, To time.Time }

// span returns what spanSyntax gave. From is zero without since, and To without until or if that is yet to come.
func (c call) span() (span, error) {
	return spanOf(shell.Value[moment](c.Call, sinceArg.Name), shell.Value[moment](c.Call, untilArg.Name), c.Device.Clock.Now())
}

func spanOf(since, until moment, now time.Time) (span, error) {
	from, to := since.before(now), until.before(now)
	if until.form == timeOfDay {
		switch {
		case since.form == dated:
			to = until.after(from.In(now.Location()))
		case since.form == timeOfDay:
			if to = until.after(from); to.After(now) && to.Day() != now.Day() { // late in the evening, 22:00 until 02:00 is last night
				from, to = from.AddDate(0, 0, -1), to.AddDate(0, 0, -1)
			}
		case to.Before(from):
			to = until.at(now)
		}
	}
	if until.at != nil && to.Before(from) {
		return span{}, fmt.Errorf("the span would end (%s) before it starts (%s)", to.In(now.Location()).Format(timeLayout), from.In(now.Location()).Format(timeLayout))
	}
	if to.After(now) {
		to = time.Time{}
	}
	return span{from, to}, nil
}

// isWithin includes the whole of a span's last second, as times are shown in seconds.
func isWithin(s span, t time.Time) bool {
	return !t.Before(s.From) && (s.To.IsZero() || !t.Truncate(time.Second).After(s.To))
}

// inZone returns the time at which a zone's clocks read as t does.
func inZone(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
}

// when spells a time in the switch's zone.
func (c call) when(t time.Time) string { return t.In(c.Device.Clock.Zone()).Format(timeLayout) }

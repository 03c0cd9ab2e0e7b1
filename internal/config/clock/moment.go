package clock

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Moment is a time that may be relative to the switch's clock.
type Moment struct {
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

// ParseMoment takes a length of time, a time of day or a date.
func ParseMoment(text string) (Moment, error) {
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		return Moment{func(now time.Time) time.Time { return now.AddDate(0, 0, -int(days)) }, relative}, nil
	}
	if ago, err := time.ParseDuration(text); err == nil && ago >= 0 {
		return Moment{func(now time.Time) time.Time { return now.Add(-ago) }, relative}, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly, time.TimeOnly, "15:04"} {
		t, err := time.Parse(layout, strings.Replace(text, " ", "T", 1))
		switch {
		case err != nil:
		case layout == time.RFC3339:
			return Moment{func(time.Time) time.Time { return t }, dated}, nil
		case strings.HasPrefix(layout, time.DateOnly):
			return Moment{func(now time.Time) time.Time { return InZone(t, now.Location()) }, dated}, nil
		default:
			return Moment{func(now time.Time) time.Time {
				return time.Date(now.Year(), now.Month(), now.Day(), t.Hour(), t.Minute(), t.Second(), 0, now.Location())
			}, timeOfDay}, nil
		}
	}
	return Moment{}, fmt.Errorf("%.40q is no time: give one such as 10m, 2h, 7d, 13:45 or 2030-12-31", text)
}

// before takes a time of day that has not come yet for yesterday's. A moment that was not given is the zero time.
func (m Moment) before(now time.Time) time.Time {
	switch {
	case m.at == nil:
		return time.Time{}
	case m.form == timeOfDay && m.at(now).After(now):
		return m.at(now.AddDate(0, 0, -1))
	}
	return m.at(now)
}

// IsDated reports a moment that is the same whenever it is given.
func (m Moment) IsDated() bool { return m.form == dated }

// After counts a length of time forward, and takes a time of day for the next such.
func (m Moment) After(now time.Time) time.Time {
	switch t := m.at(now); {
	case m.form == relative:
		return now.Add(now.Sub(t))
	case m.form == timeOfDay && t.Before(now):
		return m.at(now.AddDate(0, 0, 1))
	default:
		return t
	}
}

// Between returns the ends of a span of the past. One that was not given is the zero time, and so is an end that is yet to come.
func Between(since, until Moment, now time.Time) (from, to time.Time, err error) {
	from, to = since.before(now), until.before(now)
	if until.form == timeOfDay {
		switch {
		case since.form == dated:
			to = until.After(from.In(now.Location()))
		case since.form == timeOfDay:
			if to = until.After(from); to.After(now) && to.Day() != now.Day() { // late in the evening, 22:00 until 02:00 is last night
				from, to = from.AddDate(0, 0, -1), to.AddDate(0, 0, -1)
			}
		case to.Before(from):
			to = until.at(now)
		}
	}
	if until.at != nil && to.Before(from) {
		return from, to, fmt.Errorf("the span would end (%s) before it starts (%s)", to.In(now.Location()).Format(time.DateTime), from.In(now.Location()).Format(time.DateTime))
	}
	if to.After(now) {
		to = time.Time{}
	}
	return from, to, nil
}

// InZone returns the time at which a zone's clocks read as t does.
func InZone(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
}

package commands

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"isrsh/shell"
)

// moment is a time that may be relative to the switch's clock.
type moment func(now time.Time) time.Time

var sinceArg = shell.Arg{Name: "TIME", Help: "How long ago (90s, 10m, 2h, 7d), a time of today (13:45), or a date (2030-12-31, 2030-12-31T13:45)", Parse: parseMoment}

func parseMoment(text string) (any, error) {
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		return moment(func(now time.Time) time.Time { return now.AddDate(0, 0, -int(days)) }), nil
	}
	if ago, err := time.ParseDuration(text); err == nil && ago >= 0 {
		return moment(func(now time.Time) time.Time { return now.Add(-ago) }), nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly, time.TimeOnly, "15:04"} {
		t, err := time.Parse(layout, strings.Replace(text, " ", "T", 1))
		if err != nil {
			continue
		}
		return moment(func(now time.Time) time.Time {
			if t.Year() == 0 {
				return time.Date(now.Year(), now.Month(), now.Day(), t.Hour(), t.Minute(), t.Second(), 0, now.Location())
			}
			if layout == time.RFC3339 {
				return t
			}
			return inZone(t, now.Location())
		}), nil
	}
	return nil, fmt.Errorf("%.40q is no time: give one such as 10m, 2h, 7d, 13:45 or 2030-12-31", text)
}

// parseFutureMoment counts a span of time forward, and takes a time of day for the next such.
func parseFutureMoment(text string) (any, error) {
	parsed, err := parseMoment(text)
	if err != nil {
		return nil, err
	}
	at := parsed.(moment)
	return moment(func(now time.Time) time.Time {
		switch t := at(now); {
		case !strings.ContainsAny(text, ":-"):
			return now.Add(now.Sub(t))
		case !strings.Contains(text, "-") && t.Before(now):
			return t.AddDate(0, 0, 1)
		default:
			return t
		}
	}), nil
}

// inZone returns the time at which a zone's clocks read as t does.
func inZone(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
}

// when spells a time in the switch's zone.
func (c call) when(t time.Time) string { return t.In(c.Device.Clock.Zone()).Format(timeLayout) }

// since returns TIME, or the zero time if it was not given.
func (c call) since() (t time.Time) {
	if c.Has(sinceArg.Name) {
		t = shell.Value[moment](c.Call, sinceArg.Name)(c.Device.Clock.Now())
	}
	return t
}

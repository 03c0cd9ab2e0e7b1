package commands

import (
	"time"

	"isrsh/internal/config/clock"
	"isrsh/shell"
)

// spanSyntax takes sinceArg and untilArg, and call.span reads it.
const spanSyntax = "[since TIME] [until END]"

var (
	sinceArg = shell.Arg{Name: "TIME", Help: "How long ago (90s, 10m, 2h, 7d), a time within the last day (13:45), or a date (2030-12-31, 2030-12-31T13:45)", Parse: parseMoment}
	untilArg = shell.Arg{Name: "END", Help: "When the span ends, written as after since; by default now", Parse: parseMoment}
)

func parseMoment(text string) (any, error) { return clock.ParseMoment(text) }

// span is a stretch of time. A zero From has no start, and a zero To is now.
type span struct{ From, To time.Time }

// span returns what spanSyntax gave. From is zero without since, and To without until or if that is yet to come.
func (c call) span() (span, error) {
	from, to, err := clock.Between(shell.Value[clock.Moment](c.Call, sinceArg.Name), shell.Value[clock.Moment](c.Call, untilArg.Name), c.Device.Clock.Now())
	return span{From: from, To: to}, err
}

// isWithin includes the whole of a span's last second, as times are shown in seconds.
func isWithin(s span, t time.Time) bool {
	return !t.Before(s.From) && (s.To.IsZero() || !t.Truncate(time.Second).After(s.To))
}

// when spells a time in the switch's zone.
func (c call) when(t time.Time) string { return t.In(c.Device.Clock.Zone()).Format(timeLayout) }

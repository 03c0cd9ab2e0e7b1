package clock

import (
	"testing"
	"time"
)

func TestSpans(t *testing.T) {
	parse := func(text string) Moment {
		m, _ := ParseMoment(text)
		return m
	}
	spell := func(t time.Time) string {
		if t.IsZero() {
			return "open"
		}
		return t.Format("01-02 15:04:05")
	}
	for _, c := range []struct {
		hour               int
		since, until, want string
	}{
		{8, "", "", "open, open"},
		{8, "90s", "", "06-15 07:58:30, open"},
		{8, "2d", "1d", "06-13 08:00:00, 06-14 08:00:00"},
		{8, "07:30", "", "06-15 07:30:00, open"},
		{8, "18:00", "", "06-14 18:00:00, open"},
		{8, "", "18:00", "open, 06-14 18:00:00"},
		{8, "22:00", "02:00", "06-14 22:00:00, 06-15 02:00:00"},
		{23, "22:00", "02:00", "06-14 22:00:00, 06-15 02:00:00"},
		{1, "22:00", "02:00", "06-14 22:00:00, open"},
		{8, "07:00", "09:00", "06-15 07:00:00, open"},
		{8, "09:00", "10:00", "06-14 09:00:00, 06-14 10:00:00"},
		{8, "2h", "09:00", "06-15 06:00:00, open"},
		{8, "3d", "18:00", "06-12 08:00:00, 06-14 18:00:00"},
		{8, "2030-01-02 22:04", "02:00", "01-02 22:04:00, 01-03 02:00:00"},
		{8, "2030-01-02", "2030-01-03", "01-02 00:00:00, 01-03 00:00:00"},
		{8, "1h", "2h", "the span would end (2030-06-15 06:00:00) before it starts (2030-06-15 07:00:00)"},
		{8, "1h", "05:00", "the span would end (2030-06-15 05:00:00) before it starts (2030-06-15 07:00:00)"},
	} {
		from, to, err := Between(parse(c.since), parse(c.until), time.Date(2030, 6, 15, c.hour, 0, 0, 0, time.FixedZone("", 7200)))
		got := spell(from) + ", " + spell(to)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("since %q until %q at %d o'clock: got %s, want %s", c.since, c.until, c.hour, got, c.want)
		}
	}
}

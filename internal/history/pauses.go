package history

import (
	"time"

	bolt "go.etcd.io/bbolt"
)

// Pauses returns the times that reach into a span and have no poll, although one was due and their age would have kept it.
func (h *History) Pauses(s Span) (pauses []Span, err error) {
	err = h.read(func(tx *bolt.Tx) error {
		frames, err := readFrames(tx)
		if len(frames) == 0 {
			return err
		}
		consider := func(pause Span, length, interval, kept time.Duration) {
			if length > max(3*interval, time.Minute)+kept && pause.overlaps(s) {
				pauses = append(pauses, pause)
			}
		}
		first, last, now := frames[0], frames[len(frames)-1], h.options.Now()
		consider(Span{s.From, first.Time}, first.Time.Sub(s.From), first.Interval, 0)
		for i, next := range frames[1:] {
			var kept time.Duration
			if i < len(frames)-recentPolls {
				kept = 2 * stepAt(last.HostTime.Sub(frames[i].HostTime))
			}
			consider(Span{frames[i].Time, next.Time}, next.HostTime.Sub(frames[i].HostTime), max(frames[i].Interval, next.Interval), kept)
		}
		consider(Span{last.Time, now}, now.Sub(last.Time), last.Interval, 0)
		return err
	})
	return pauses, err
}

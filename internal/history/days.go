package history

import (
	"sort"
	"time"

	bolt "go.etcd.io/bbolt"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
)

// Errors has a number for each error counter.
type Errors = [mad.XmitData]uint64

// Daily is the errors of some days in a row, of which the last is not over.
type Daily struct {
	// Polled counts those of the Days on which there was a poll.
	Days, Polled int
	// Ports has each day's errors of the ports that counted any, the oldest first.
	Ports map[survey.Port][]Errors
}

// DailyErrors returns those of today and of the days before it, at most so many in all. Days begin at midnight in the zone
// of now, and a poll counts for the day on which it was made. The day of the first poll is left out, since it is not whole.
func (h *History) DailyErrors(now time.Time, days int, latest Poll) (d Daily, err error) {
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	err = h.read(func(tx *bolt.Tx) error {
		frames, err := covering(tx, Span{From: today.AddDate(0, 0, 1-days).Add(-time.Millisecond)}, latest)
		for len(frames) > 0 && d.Days < days && frames[0].Time.Before(today.AddDate(0, 0, -d.Days)) {
			d.Days++
		}
		d.Ports = map[survey.Port][]Errors{}
		totals := map[survey.Port]Errors{}
		for day := -1; day < d.Days && d.Days > 0 && err == nil; day++ {
			end := today.AddDate(0, 0, day+2-d.Days)
			last := sort.Search(len(frames), func(i int) bool { return !frames[i].Time.Before(end) }) - 1
			if day >= 0 && frames[last].Time.Before(end.AddDate(0, 0, -1)) {
				continue
			}
			d.Polled += min(day+1, 1)
			err = frames[last].scan(tx, 0, func(r *Reading) bool {
				if total := Errors(r.Counts[:]); total != (Errors{}) {
					port := survey.Port{Node: r.Node, Number: r.Number}
					d.note(port, day, total, totals[port])
					totals[port] = total
				}
				return true
			})
		}
		return err
	})
	return d, err
}

// note takes a total that fell for one that began anew.
func (d Daily) note(port survey.Port, day int, total, before Errors) {
	if day < 0 || total == before {
		return
	}
	if d.Ports[port] == nil {
		d.Ports[port] = make([]Errors, d.Days)
	}
	for c, count := range before {
		if count <= total[c] {
			total[c] -= count
		}
	}
	d.Ports[port][day] = total
}

package history

import (
	"errors"
	"slices"
	"sort"
	"time"

	bolt "go.etcd.io/bbolt"

	"isrsh/internal/ib/mad"
)

// ErrNoPolls reports a span that no two polls reach into.
var ErrNoPolls = errors.New("the history has no two polls of the counters for that time")

// Counted is what the ports counted within a span.
type Counted struct {
	// Span runs from one poll to another. It holds the span that was asked for, as far as there are polls.
	Span Span
	// Seconds is its length by the host's clock, which setting the switch's does not change.
	Seconds float64
	// Ports are in the order of GUID and number. Saturated and Unread tell of either poll.
	Ports []Port
}

// Port returns what a port counted, or nil if it was never read.
func (c *Counted) Port(node mad.GUID, number uint8) *Port {
	i := sort.Search(len(c.Ports), func(i int) bool { return c.Ports[i].compare(node, number) >= 0 })
	if i == len(c.Ports) || c.Ports[i].compare(node, number) != 0 {
		return nil
	}
	return &c.Ports[i]
}

// covering returns the frames from the last before a span to the first after it. Latest, if it has readings, is a poll that may not be stored.
func covering(tx *bolt.Tx, s Span, latest Poll) ([]frame, error) {
	frames, err := readFrames(tx)
	all, _ := readJumps(tx) // readFrames has told of any damage
	all.redatePoll(&latest)
	if last := len(frames) - 1; latest.Readings != nil && (last < 0 || latest.HostTime.UnixMicro() > frames[last].HostTime.UnixMicro()) {
		frames = append(frames, frame{Poll: latest})
	}
	first := sort.Search(len(frames), func(i int) bool { return frames[i].Time.After(s.From) })
	last := sort.Search(len(frames), func(i int) bool { return !frames[i].Time.Before(s.end()) })
	first = max(first-1, 0)
	for first > 0 && frames[first-1].Time.Equal(s.From) { // the clock was set back then
		first--
	}
	return frames[first:max(min(last+1, len(frames)), first)], err
}

// subtract takes a count that fell for one that began anew.
func subtract(now, before *Counts) {
	for c, count := range before {
		if count <= now[c] {
			now[c] -= count
		}
	}
}

// Counted returns what was counted in a span, or ErrNoPolls. Latest is the poller's last poll, if it has one.
func (h *History) Counted(s Span, latest Poll) (*Counted, error) {
	var c *Counted
	err := h.read(func(tx *bolt.Tx) error {
		frames, err := covering(tx, s, latest)
		if err != nil || len(frames) < 2 {
			return err
		}
		first, last := frames[0], frames[len(frames)-1]
		c = &Counted{Span: Span{first.Time, last.Time}, Seconds: last.HostTime.Sub(first.HostTime).Seconds()}
		err = last.scan(tx, 0, func(r *Reading) bool {
			if len(c.Ports) == cap(c.Ports) {
				c.Ports = slices.Grow(c.Ports, len(c.Ports)+1)
			}
			c.Ports = append(c.Ports, r.Port)
			return true
		})
		if err != nil {
			return err
		}
		ports := c.Ports
		return first.scan(tx, 0, func(r *Reading) bool {
			for len(ports) > 0 && ports[0].compare(r.Node, r.Number) < 0 {
				ports = ports[1:]
			}
			if len(ports) > 0 && ports[0].compare(r.Node, r.Number) == 0 {
				subtract(&ports[0].Counts, &r.Counts)
				ports[0].Saturated |= r.Saturated
				ports[0].Unread, ports[0].Late = ports[0].Unread || r.Unread, r.Unread
			}
			return true
		})
	})
	if err == nil && c == nil {
		err = ErrNoPolls
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Sample is what a port counted from one poll to a later one.
type Sample struct {
	Span Span
	// Seconds is the time between the two readings.
	Seconds float64
	Counts  Counts
	// Saturated has the counters that stood at their maximum at the end.
	Saturated mad.CounterSet
}

// shortestSample is for the poll that a look has just made. A few errors in a shorter time give no rate worth showing.
const shortestSample = 5 * time.Second

// Samples returns a port's course through a span. Polls that are closer together than their interval share a sample.
func (h *History) Samples(node mad.GUID, number uint8, s Span, latest Poll) (samples []Sample, err error) {
	err = h.read(func(tx *bolt.Tx) error {
		frames, err := covering(tx, s, latest)
		var start Reading
		var from time.Time
		for i := 0; i < len(frames) && err == nil; i++ {
			shortest := frames[i].Interval * 9 / 10
			if i == len(frames)-1 {
				shortest = min(shortest, shortestSample)
			}
			err = frames[i].scan(tx, node, func(r *Reading) bool {
				if order := r.compare(node, number); order != 0 || r.Unread {
					return order < 0
				}
				if took := r.At.Sub(start.At); !from.IsZero() && took > 0 {
					if took < shortest && frames[i].Time.Sub(from) < frames[i].Interval {
						return false
					}
					sample := Sample{Span{from, frames[i].Time}, took.Seconds(), r.Counts, r.Saturated}
					subtract(&sample.Counts, &start.Counts)
					samples = append(samples, sample)
				}
				start, from = *r, frames[i].Time
				return false
			})
		}
		return err
	})
	return samples, err
}

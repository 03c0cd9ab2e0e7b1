package ibdiagnet

import (
	"fmt"
	"math"
	"path"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/text/spelling"
)

func errorCounters() []string { return mad.CounterNames()[:mad.XmitData] }

// counterColumns has each counter's narrow column, and the two names of its 64-bit one.
var counterColumns = func() (columns [mad.CounterCount][3]string) {
	for c, name := range mad.CounterNames() {
		name = strings.ToLower(name)
		columns[c] = [3]string{name, name + "ext", name + "extended"}
	}
	return columns
}()

// counters returns false for a port whose error counters ibdiagnet could not read.
func (r *row) counters() (all survey.Counters, read bool) {
	for c := range mad.Counter(mad.CounterCount) {
		narrow, hasNarrow := r.optional(counterColumns[c][0], math.MaxUint64)
		wide, hasWide := r.optional(counterColumns[c][1], math.MaxUint64)
		if !hasWide {
			wide, hasWide = r.optional(counterColumns[c][2], math.MaxUint64)
		}
		// The two are cleared apart, so either may be the greater.
		all.Held[c] = max(narrow, wide)
		if narrow == uint64(c.Max()) && wide < narrow {
			all.Saturated |= 1 << c
		}
		read = read || c.IsError() && (hasNarrow || hasWide)
	}
	return all, read && r.err == nil
}

func readCounters(d *database, r *row) {
	port := r.port()
	if all, read := r.counters(); read {
		put(&d.Survey.Counters, port, all)
	}
}

func readRise(d *database, r *row) {
	port := r.port()
	if all, read := r.counters(); read {
		put(&d.rise, port, all.Held)
	}
}

// noteUncounted keeps the links whose counters ibdiagnet could not read from passing for clean ones.
func (d *database) noteUncounted() {
	var unread []survey.Port
	for _, c := range d.Cables {
		for _, port := range []survey.Port{c.From, c.To} {
			if _, read := d.Survey.Counters[port]; !read {
				unread = append(unread, port)
			}
		}
	}
	if d.Survey.Counters != nil && unread != nil {
		d.Survey.Gaps = append(d.Survey.Gaps, fmt.Sprintf("%s has no counters of %s, such as port %d of %v",
			path.Base(d.Name), spelling.Count(len(unread), "port"), unread[0].Number, unread[0].Node))
	}
}

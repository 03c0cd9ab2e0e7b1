package check

import (
	"context"
	"maps"
	"slices"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/shape"
)

// Stages is Run for a caller that reads the counters itself, and takes the cabling from Cabling: Begin, then Count, then Findings.
type Stages struct{ r *reader }

// Begin reads all but the counters. It takes the routes from our manager while that is master.
func Begin(ctx context.Context, s Sources) (Stages, error) {
	s.dropModelledRates()
	r := newReader(s)
	r.Background = r.plan() != nil
	err := r.readRoutes(ctx)
	r.Background = false
	for _, read := range []func(context.Context) error{r.readFirmware, r.readKeys, r.readLanes, r.readMulticast, r.readDays, r.readStates} {
		if err == nil {
			err = read(ctx)
		}
	}
	return Stages{r}, err
}

// WithoutReading is Begin for a fabric that cannot be read, such as one of the past.
func WithoutReading(s Sources) Stages { return Stages{newReader(s)} }

// Tables returns the forwarding tables if they were read from the switches. One that gave none has nil.
func (s Stages) Tables() routing.Tables {
	if s.r.plan() != nil || s.r.e.routes == nil {
		return nil
	}
	return s.r.e.routes.tables
}

// ReadCounters reads those of the whole fabric after all. It comes before Count.
func (s Stages) ReadCounters(ctx context.Context) error { return s.r.readCounters(ctx) }

// Count enters the counters of some ports, and adds the rise that a twin's source or the performance manager has seen.
func (s Stages) Count(ctx context.Context, ports map[topology.End]survey.Counters) error {
	e := s.r.e
	if e.known.Counters = maps.Clone(e.known.Counters); e.known.Counters == nil {
		e.known.Counters = map[survey.Port]survey.Counters{}
	}
	for _, end := range slices.SortedFunc(maps.Keys(ports), compareEnds) {
		s.r.note(end, ports[end].Held, ports[end].Saturated)
		if counted, erring := e.known.Counters[survey.At(e.Graph, end)]; erring {
			for c := mad.Counter(0); c.IsError(); c++ {
				counted.Rise[c] = max(counted.Rise[c], ports[end].Rise[c])
			}
			e.known.Counters[survey.At(e.Graph, end)] = counted
		}
	}
	return s.r.readRise(ctx)
}

// Errors returns what is known of a port's error counters.
func (s Stages) Errors(end topology.End) survey.Counters {
	return s.r.e.known.Counters[survey.At(s.r.e.Graph, end)]
}

// FacesAHost guesses what is behind a switch's port that has no known link.
func (s Stages) FacesAHost(end topology.End) bool { return s.r.e.seemsToFaceAHost(end) }

// Findings returns what Run would, given the shape that Cabling gave.
func (s Stages) Findings(cabling *shape.Shape) []health.Finding {
	return withOthers(s.r.e, s.r.Whole, withLosses(s.r.e, cabling, cabling.Findings))
}

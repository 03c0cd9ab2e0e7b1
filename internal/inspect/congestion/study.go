package congestion

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"
	"sync"

	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/traffic"
)

// Study is a pattern to try on a network.
type Study struct {
	Network *Network
	Pattern Pattern
	// Groups has, by node, the ports among which switches choose. Without it the tables alone decide.
	Groups []routing.SwitchGroups
	Model  Model
	// EachFlow asks for Outcome.Each even without a Model.
	EachFlow bool
}

// Outcome is what becomes of one stage.
type Outcome struct {
	Stage       string
	Flows, Lost int
	// Degree is the most flows on one link. Hottest is the first such link, or Nobody, and HotLinks counts them.
	Degree   float64
	Hottest  Port
	HotLinks int
	Each     []Share

	faults []Fault
}

// Share is what one flow gets; nothing if it is lost.
type Share struct {
	Flow
	// Fraction is one over the most flows on any of its links.
	Fraction, Mbps float64
}

// Range describes a figure over the flows that arrive.
type Range struct{ Least, Mean, Most float64 }

// Summary is what becomes of a whole pattern.
type Summary struct {
	Stages, Flows, Lost int
	// Worst and Mean are over the stages' degrees.
	Worst, Mean    float64
	WorstStage     string
	Fraction, Mbps Range
	// Throughput is the Mb/s of all flows of a stage together, as a mean over the stages.
	Throughput float64
	// Faults has the first few.
	Faults []Fault

	study Study
	peaks []peak
}

// peak is a link's highest load, and the first stage that has it.
type peak struct{ load, stage int32 }

type worker struct {
	*placer
	peaks []peak
}

// batch is how many stages are worked out before they are handed over in order.
const batch = 64

// Run tries the stages on all cores, and passes their outcomes in order to visit, which may be nil.
func (s Study) Run(ctx context.Context, visit func(*Outcome) error) (*Summary, error) {
	workers := make([]worker, min(runtime.GOMAXPROCS(0), len(s.Pattern), batch))
	for i := range workers {
		workers[i] = worker{s.newPlacer(), make([]peak, len(s.Network.links))}
	}
	sum := &Summary{Stages: len(s.Pattern), study: s, peaks: make([]peak, len(s.Network.links))}
	for first := 0; first < len(s.Pattern); first += batch {
		outcomes := make([]Outcome, min(batch, len(s.Pattern)-first))
		var group sync.WaitGroup
		for w := range workers {
			group.Go(func() {
				for i := w * len(outcomes) / len(workers); i < (w+1)*len(outcomes)/len(workers); i++ {
					outcomes[i] = workers[w].try(ctx, s, first+i)
				}
			})
		}
		if group.Wait(); ctx.Err() != nil {
			return nil, ctx.Err()
		}
		for i := range outcomes {
			if sum.add(&outcomes[i]); visit == nil {
				continue
			}
			if err := visit(&outcomes[i]); err != nil {
				return nil, err
			}
		}
	}
	sum.finish(workers)
	return sum, nil
}

func (w worker) try(ctx context.Context, s Study, index int) Outcome {
	stage, detailed := s.Pattern[index], s.EachFlow || s.Model != 0
	o := Outcome{Stage: stage.Name, Hottest: Nobody}
	var paths [][]traffic.Hop
	var hops []traffic.Hop
	clear(w.load)
	for i := 0; i < stage.size && (i%4096 != 0 || ctx.Err() == nil); i++ {
		flow := stage.flow(i)
		if flow.From == Nobody || flow.To == Nobody {
			continue
		}
		o.Flows++
		start := len(hops)
		if fault := w.place(flow); fault.kind != 0 {
			o.Lost, o.faults = o.Lost+1, WithFaults(o.faults, fault)
		} else if detailed {
			hops = w.placed(hops)
		}
		if detailed {
			o.Each, paths = append(o.Each, Share{Flow: flow}), append(paths, hops[start:])
		}
	}
	w.survey(&o, int32(index))
	for i, path := range paths {
		most := int32(traffic.AllStrands)
		for _, hop := range path {
			most = max(most, w.load[hop.Link])
		}
		if len(path) > 0 {
			o.Each[i].Fraction = traffic.AllStrands / float64(most)
		}
	}
	if s.Model != 0 {
		for i, mbps := range s.Model.rates(w.mbps, paths) {
			o.Each[i].Mbps = mbps
		}
	}
	return o
}

// survey finds a stage's hottest links, and notes new peaks.
func (w worker) survey(o *Outcome, stage int32) {
	most, peaks := int32(0), w.peaks[:len(w.load)]
	for link, load := range w.load {
		if most = max(most, load); load > peaks[link].load {
			peaks[link] = peak{load, stage}
		}
	}
	if most == 0 {
		return
	}
	count := 0
	for _, load := range w.load {
		if load == most {
			count++
		}
	}
	o.Degree, o.Hottest, o.HotLinks = float64(most)/traffic.AllStrands, Port(slices.Index(w.load, most)), count
}

// add leaves sums in the means, for finish to divide.
func (s *Summary) add(o *Outcome) {
	s.Flows, s.Lost, s.Mean, s.Faults = s.Flows+o.Flows, s.Lost+o.Lost, s.Mean+o.Degree, WithFaults(s.Faults, o.faults...)
	if o.Degree > s.Worst {
		s.Worst, s.WorstStage = o.Degree, o.Stage
	}
	for _, share := range o.Each {
		if share.Fraction > 0 {
			s.Fraction.add(share.Fraction)
			s.Mbps.add(share.Mbps)
		}
	}
}

func (r *Range) add(value float64) {
	r.Least, r.Mean, r.Most = math.Min(cmp.Or(r.Least, value), value), r.Mean+value, max(r.Most, value)
}

func (s *Summary) finish(workers []worker) {
	stages, arrived := float64(max(s.Stages, 1)), float64(max(s.Flows-s.Lost, 1))
	s.Mean, s.Throughput = s.Mean/stages, s.Mbps.Mean/stages
	s.Fraction.Mean, s.Mbps.Mean = s.Fraction.Mean/arrived, s.Mbps.Mean/arrived
	for _, w := range workers {
		for link, p := range w.peaks {
			if known := s.peaks[link]; p.load > known.load || p.load == known.load && p.stage < known.stage {
				s.peaks[link] = p
			}
		}
	}
}

package congestion

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
)

// Flow is one port sending to another as fast as it may.
type Flow struct{ From, To Port }

// Stage is flows that run at the same time.
type Stage struct {
	Name string
	size int
	// flow makes the flows one by one, since all-to-all has too many to keep.
	flow func(i int) Flow
}

// Pattern is stages that run one after another.
type Pattern []Stage

var errTooFewHosts = errors.New("traffic takes at least two hosts")

// Shifts returns a stage for each distance from first to last, in which each host sends to the one so much further on.
func Shifts(order []Port, first, last int) (p Pattern, err error) {
	n := len(order)
	if n < 2 {
		return nil, errTooFewHosts
	}
	if first < 1 || last >= n || first > last {
		return nil, fmt.Errorf("with %d hosts, shifts run from 1 up to %d", n, n-1)
	}
	twice := slices.Concat(order, order)
	for distance := first; distance <= last; distance++ {
		p = append(p, Stage{fmt.Sprint("shift ", distance), n, func(i int) Flow { return Flow{twice[i], twice[i+distance]} }})
	}
	return p, nil
}

// Random returns a shuffled ring, the same each time: each host sends to one and hears from one.
func Random(order []Port) (Pattern, error) {
	order = slices.Clone(order)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	p, err := Shifts(order, 1, 1)
	if err == nil {
		p[0].Name = "random"
	}
	return p, err
}

// AllToAll returns one stage in which each host sends to all others.
func AllToAll(order []Port) (Pattern, error) {
	n := len(order)
	if n < 2 {
		return nil, errTooFewHosts
	}
	return Pattern{{"all-to-all", n * (n - 1), func(i int) Flow { return Flow{order[i/(n-1)], order[(i/(n-1)+1+i%(n-1))%n]} }}}, nil
}

// Size counts the flows of all stages.
func (p Pattern) Size() (flows int) {
	for _, stage := range p {
		flows += stage.size
	}
	return flows
}

// Sample returns evenly spaced stages with about so many flows at most. It is empty if one stage has more.
func (p Pattern) Sample(flows int) (sample Pattern) {
	size := p.Size()
	if size <= flows {
		return p
	}
	count := len(p) * flows / size
	for i := range count {
		sample = append(sample, p[(2*i+1)*len(p)/(2*count)])
	}
	return sample
}

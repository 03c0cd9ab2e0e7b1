package sa

import "isrsh/internal/ib/mad"

// demand is what a request asks of an MTU, a rate or a packet lifetime.
type demand[T ~uint8] struct {
	mad.Selected[T]
	// size orders the codes, and is 0 for one that is invalid.
	size func(T) int
}

// demandOf settles a component and its selector. A value without a selector is meant exactly.
func demandOf[T ~uint8](r *request, component mad.Components, asked mad.Selected[T], size func(T) int) demand[T] {
	switch valued, selected := r.settle(component), r.settle(component.WithSelector()); {
	case !valued:
		asked.Selector = mad.Best
	case !selected:
		asked.Selector = mad.Exactly
	}
	return demand[T]{asked, size}
}

func (d demand[T]) accepts(value T) bool {
	switch d.Selector {
	case mad.GreaterThan:
		return d.size(value) > d.size(d.Value)
	case mad.LessThan:
		return d.size(value) < d.size(d.Value)
	case mad.Exactly:
		return value == d.Value
	default:
		return true
	}
}

// codes is how many values fit beside a selector.
const codes = 64

// upTo returns the largest acceptable value that does not exceed most.
func (d demand[T]) upTo(most T) (best T, found bool) {
	if d.accepts(most) {
		return most, d.size(most) > 0
	}
	for code := range T(codes) {
		if size := d.size(code); size > d.size(best) && size <= d.size(most) && d.accepts(code) {
			best, found = code, true
		}
	}
	return best, found
}

// from returns the first acceptable code from least on. A lifetime may be overstated, but never understated.
func (d demand[T]) from(least T) (T, bool) {
	for code := least; code < codes; code++ {
		if d.accepts(code) {
			return code, true
		}
	}
	return 0, false
}

// demands are the three that a path or a group must meet.
type demands struct {
	mtu  demand[mad.MTU]
	rate demand[mad.Rate]
	life demand[uint8]
}

func lifeSize(code uint8) int { return int(code) + 1 }

func pathDemands(r *request, asked *mad.PathRecord) demands {
	return demands{
		demandOf(r, mad.PathByMTU, asked.MTU, mad.MTU.Bytes),
		demandOf(r, mad.PathByRate, asked.Rate, mad.Rate.Mbps),
		demandOf(r, mad.PathByLife, asked.Life, lifeSize),
	}
}

func groupDemands(r *request, asked *mad.MemberRecord) demands {
	return demands{
		demandOf(r, mad.MemberByMTU, asked.MTU, mad.MTU.Bytes),
		demandOf(r, mad.MemberByRate, asked.Rate, mad.Rate.Mbps),
		demandOf(r, mad.MemberByLife, asked.Life, lifeSize),
	}
}

func (d demands) metBy(group *mad.MemberRecord) bool {
	return d.mtu.accepts(group.MTU.Value) && d.rate.accepts(group.Rate.Value) && d.life.accepts(group.Life.Value)
}

// terms are what a path or a group is given.
type terms struct {
	mtu  mad.Selected[mad.MTU]
	rate mad.Selected[mad.Rate]
	life mad.Selected[uint8]
}

// within returns the best terms that meet the demands, if there are any.
func (d demands) within(c capacity, life uint8) (terms, bool) {
	mtu, hasMTU := d.mtu.upTo(c.mtu)
	rate, hasRate := d.rate.upTo(mad.RateUpTo(c.mbps))
	life, hasLife := d.life.from(life)
	return terms{mad.Exact(mtu), mad.Exact(rate), mad.Exact(life)}, hasMTU && hasRate && hasLife
}

package naming

import (
	"slices"

	"isrsh/internal/ib/topology"
)

// ResolveHost is Resolve for one end of a path: a host's name stands for all its adapters.
func (d *Directory) ResolveHost(text string) ([]topology.End, error) {
	if ends, err := d.LookUp(text); err == nil && len(ends) > 1 && d.HostName(ends[0].Node) != "" {
		return ends, nil
	}
	end, err := d.Resolve(text)
	if err != nil {
		return nil, err
	}
	return []topology.End{end}, nil
}

// Pairs joins the adapters of two hosts rail by rail, so that each is in a pair: those of the same name within their
// hosts, and the others in order. One adapter that was picked from several meets only its like, if it has one.
func (d *Directory) Pairs(from, to []topology.End) (pairs [][2]topology.End) {
	var spareFrom []topology.End
	spareTo := slices.Clone(to)
	for _, a := range from {
		device := d.Device(a.Node)
		if i := slices.IndexFunc(spareTo, func(b topology.End) bool { return device != "" && d.Device(b.Node) == device }); i >= 0 {
			pairs, spareTo = append(pairs, [2]topology.End{a, spareTo[i]}), slices.Delete(spareTo, i, i+1)
		} else {
			spareFrom = append(spareFrom, a)
		}
	}
	picked := func(ends []topology.End) bool { return len(ends) == 1 && len(d.Adapters(ends[0].Node)) > 1 }
	if pairs != nil && (picked(from) || picked(to)) {
		return pairs
	}
	next := func(spare, all []topology.End, i int) topology.End {
		if i < len(spare) {
			return spare[i]
		}
		return all[(i-len(spare))%len(all)]
	}
	for i := range max(len(spareFrom), len(spareTo)) {
		pairs = append(pairs, [2]topology.End{next(spareFrom, from, i), next(spareTo, to, i)})
	}
	return pairs
}

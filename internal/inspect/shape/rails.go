package shape

import (
	"fmt"
	"slices"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
)

// offRail is a host's cable that belongs on another leaf.
type offRail struct {
	plug
	host machine
	home int
}

// checkHosts reports the adapters that are missing or on the wrong rail, and returns the usual number of rails.
func (f *fabric) checkHosts() int {
	var off []offRail
	var counts []int
	var unjudged []string
	var unproven []unit
	for _, family := range f.families() {
		units := f.unitsOf(family)
		var astray []offRail
		plugs := 0
		for _, u := range units {
			if len(u.rails) < 2 {
				continue
			}
			wrong, others := f.checkUnit(u)
			unjudged = append(unjudged, others...)
			if u.leaves() > 1 && len(u.machines) > 1 {
				astray, plugs = append(astray, wrong...), plugs+len(u.machines)*len(u.rails)
				counts = append(counts, slices.Repeat([]int{u.leaves()}, len(u.machines))...)
			}
		}
		// With more astray than this, nobody meant to keep the adapters in order.
		if 4*len(astray) <= plugs {
			off = append(off, astray...)
		}
		unproven = append(unproven, f.checkAbsentRails(units)...)
	}
	f.checkCommonRails(unproven)
	f.reportRails(off)
	if unjudged != nil {
		f.skip("the rails of %s are unknown, as their neighbours number their adapters otherwise", spelling.Abridged(unjudged))
	}
	if 2*sum(counts) < len(only(f.named, func(named bool) bool { return named })) {
		return 0
	}
	rails, _ := commonest(counts)
	return rails
}

// checkUnit reports missing adapters, and returns those on a wrong leaf and the hosts that it cannot judge.
func (f *fabric) checkUnit(u unit) (off []offRail, unjudged []string) {
	var lacks []lack
	for _, m := range u.machines {
		rails, told := u.railsOf(m)
		if !told {
			if u.leaves() > 1 && len(m.plugs) > 1 {
				unjudged = append(unjudged, m.name)
			}
			continue
		}
		for i, p := range m.plugs {
			if home := u.rails[rails[i]].leaf; home != p.socket.Node {
				off = append(off, offRail{p, m, home})
			}
		}
		lacks = append(lacks, f.lacksOf(u, m, rails)...)
	}
	f.reportLacks(u, lacks)
	// Several hosts with the same thorough disorder are another model of machine.
	hosts := groupBy(off, func(o offRail) string { return o.host.name })
	disorder := func(wrong []offRail) string {
		return fmt.Sprint(each(wrong, func(o offRail) [2]int { return [2]int{o.socket.Node, o.home} }))
	}
	off = nil
	for _, alike := range groupBy(hosts, disorder) {
		if len(alike) > 1 && len(alike[0]) > 2 {
			unjudged = append(unjudged, each(alike, func(wrong []offRail) string { return wrong[0].host.name })...)
		} else {
			off = append(off, slices.Concat(alike...)...)
		}
	}
	return off, unjudged
}

// reportRails makes one finding of two cables that are swapped, and one of what else is wrong with a host.
func (f *fabric) reportRails(off []offRail) {
	done := map[topology.End]bool{}
	for _, sameHost := range []bool{true, false} {
		for i, a := range off {
			j := slices.IndexFunc(off[i+1:], func(b offRail) bool {
				return !done[b.own] && b.home == a.socket.Node && a.home == b.socket.Node && sameHost == (a.host.name == b.host.name)
			})
			if j < 0 || done[a.own] {
				continue
			}
			b := off[i+1+j]
			done[a.own], done[b.own] = true, true
			found := health.RailMismatch.At(f.placeOfPlugs(a.own, b.own), "the cables of %s and %s are swapped: they are on %s and %s",
				f.adapterName(a.plug), f.adapterName(b.plug), f.Port(a.socket), f.Port(b.socket))
			found.Collective = a.host.name != b.host.name
			f.report(found, 2, "swap the two plugs, at the adapters or at the leaves")
		}
	}
	for _, wrong := range groupBy(only(off, func(o offRail) bool { return !done[o.own] }), func(o offRail) string { return o.host.name }) {
		first := wrong[0]
		found := health.RailMismatch.At(f.placeOfPlugs(each(wrong, func(o offRail) topology.End { return o.own })...),
			"%s is on %s, but the same adapter of its neighbours is on %s", f.adapterName(first.plug), f.Name(first.socket.Node), f.Name(first.home))
		if len(wrong) > 1 {
			found.Cause = fmt.Sprintf("%s has %s on other leaves than its neighbours do", first.host.name, listOf(each(wrong, func(o offRail) string { return o.label })))
		}
		f.report(found, len(wrong), "move the plug in %s", steps(each(wrong, func(o offRail) string {
			if i := slices.IndexFunc(wrong, func(other offRail) bool { return other.socket.Node == o.home }); i >= 0 {
				return f.Port(o.socket) + " to " + f.Port(wrong[i].socket)
			}
			if socket, found := f.socketFor(o.host, o.home); found {
				return f.Port(o.socket) + " to " + f.freePort(socket)
			}
			return f.Port(o.socket) + " to " + f.Name(o.home)
		})))
	}
}

func (f *fabric) adapterName(p plug) string {
	if p.own.Port != f.Graph.Nodes[p.own.Node].FirstPort() {
		return f.Port(p.own)
	}
	return f.Name(p.own.Node)
}

func (f *fabric) placeOfPlugs(ends ...topology.End) health.Place {
	place := health.AtPort(f.Directory, ends[0])
	place.Nodes = distinct(each(ends, func(e topology.End) mad.GUID { return f.Graph.Nodes[e.Node].GUID }))
	return place
}

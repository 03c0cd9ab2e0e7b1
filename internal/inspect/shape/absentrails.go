package shape

import (
	"fmt"
	"math/bits"
	"slices"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/text/spelling"
)

// shortage is the hosts of a unit that have fewer rails than those of other units.
type shortage struct {
	hosts        []machine
	what, remedy string
	lacking      int
	// doubtful tells that they may as well be a smaller model.
	doubtful bool
}

// checkAbsentRails reports the units in which most hosts lack adapters that the hosts of other units have.
// If there are none, it returns those whose number of rails nothing bears out.
func (f *fabric) checkAbsentRails(units []unit) (unproven []unit) {
	units = only(units, func(u unit) bool { return len(u.machines) > 1 && len(u.rails) > 0 })
	var doubts []shortage
	short := false
	for _, u := range units {
		s, found := f.shortageOf(u, units)
		if short = short || found; found && s.doubtful {
			doubts = append(doubts, s)
		} else if found {
			f.reportHosts(s.hosts, s.what, false, s.lacking, s.remedy)
		}
	}
	for _, alike := range groupBy(doubts, func(s shortage) string { return s.what }) {
		hosts := slices.Concat(each(alike, func(s shortage) []machine { return s.hosts })...)
		f.reportHosts(hosts, alike[0].what, true, alike[0].lacking, alike[0].remedy)
	}
	return only(units, func(u unit) bool {
		return !short && u.leaves() > 1 && u.leaves() == len(u.rails) && (len(units) == 1 || bits.OnesCount(uint(len(u.rails))) > 1)
	})
}

// checkCommonRails looks for rails that are off in every unit, which leave only gaps on the spines.
func (f *fabric) checkCommonRails(unproven []unit) {
	gapped := only(unproven, func(u unit) bool { return f.hasRoomBeside(u.rails) })
	if hosts := slices.Concat(each(gapped, func(u unit) []machine { return u.machines })...); 2*len(hosts) > len(f.Hosts()) {
		what := fmt.Sprintf("have %d rails, and the spines have gaps among their cables", len(gapped[0].rails))
		f.reportHosts(hosts, what, true, 1, "power on or cable the leaves of the absent rails")
	}
}

func (f *fabric) shortageOf(u unit, units []unit) (s shortage, found bool) {
	fuller := only(units, func(other unit) bool { return len(other.rails) > len(u.rails) })
	if fuller == nil {
		return s, false
	}
	// The model is a unit of the commonest size, and if possible one under the same spines that calls its adapters the same.
	size, _ := commonest(each(fuller, func(other unit) int { return len(other.rails) }))
	outnumbered := 2*len(fuller) >= len(units)
	fuller = only(fuller, func(other unit) bool { return len(other.rails) == size })
	if near := only(fuller, func(other unit) bool { return f.isBeside(u, other) }); slices.ContainsFunc(near, u.isPartOf) {
		fuller = near
	}
	i := slices.IndexFunc(fuller, u.isPartOf)
	full := fuller[max(i, 0)]
	s.hosts, s.lacking = only(u.machines, func(m machine) bool { return len(m.plugs) <= len(u.rails) }), size-len(u.rails)
	if len(s.hosts) < 2 || f.mayBeUnnamed(u, len(s.hosts)) {
		return s, false
	}
	s.remedy = "power on or cable the leaf that belongs beside "
	if s.lacking > 1 {
		s.remedy = "power on or cable the leaves that belong beside "
	}
	s.remedy += spelling.Abridged(distinct(each(u.rails, func(r rail) string { return f.Name(r.leaf) })))
	if i < 0 {
		s.what = fmt.Sprintf("have %s where their like have %d", spelling.Count(len(u.rails), "adapter"), size)
		s.doubtful = !outnumbered || full.leaves() < size || !f.hasRoomBeside(full.rails)
		return s, true
	}
	absent := only(full.rails, func(r rail) bool { return u.homeOf(r.label) == none })
	s.what = "lack " + listOf(each(absent, func(r rail) string { return r.label }))
	few := 3*s.lacking <= size
	if full.leaves() == u.leaves() || len(s.hosts) < len(u.machines) {
		s.what, s.remedy = s.what+", unlike other such hosts", "check in the hosts that these adapters are up, and their cables"
		s.doubtful = !outnumbered || !few || full.leaves() == u.leaves()
		return s, true
	}
	if s.lacking == 1 {
		s.what += ", and no leaf serves that rail"
	} else {
		s.what += ", and no leaf serves those rails"
	}
	// A smaller model would number its adapters from the first, and have no ports kept for it on the spines.
	skips, room := absent[0] != full.rails[len(u.rails)], f.hasRoomBeside(absent)
	sure := outnumbered && (few || skips || room) || skips && room
	s.doubtful = !sure
	return s, true
}

// isPartOf reports whether another unit has all of this one's adapters.
func (u unit) isPartOf(other unit) bool {
	return !slices.ContainsFunc(u.rails, func(r rail) bool { return other.homeOf(r.label) == none })
}

// isBeside reports whether the first leaf of a unit has a spine in common with a leaf of another.
func (f *fabric) isBeside(u, other unit) bool {
	for _, above := range f.Graph.Nodes[u.rails[0].leaf].Links() {
		if !f.Graph.Nodes[above.Node].IsSwitch() {
			continue
		}
		for _, below := range f.Graph.Nodes[above.Node].Links() {
			if slices.ContainsFunc(other.rails, func(r rail) bool { return r.leaf == below.Node }) {
				return true
			}
		}
	}
	return false
}

// hasRoomBeside reports whether most of the switches above some leaves have a free port amid their cables to other switches.
func (f *fabric) hasRoomBeside(rails []rail) bool {
	balance := 0
	for _, r := range rails {
		for _, above := range f.Graph.Nodes[r.leaf].Links() {
			if !f.Graph.Nodes[above.Node].IsSwitch() {
				continue
			}
			if balance--; f.hasGap(above.Node) {
				balance += 2
			}
		}
	}
	return balance > 0
}

func (f *fabric) hasGap(chip int) bool {
	last, step := 0, 1
	if isSplit(&f.Graph.Nodes[chip]) {
		step = 2
	}
	for port, peer := range f.Graph.Nodes[chip].Links() {
		if !f.Graph.Nodes[peer.Node].IsSwitch() {
			last = 0
			continue
		}
		if last != 0 && int(port) > last+step {
			return true
		}
		last = int(port)
	}
	return false
}

// mayBeUnnamed reports whether adapters with factory names may be those that so many hosts of a unit seem to lack.
func (f *fabric) mayBeUnnamed(u unit, hosts int) bool {
	own := map[int]bool{}
	for _, m := range u.machines {
		for _, p := range m.plugs {
			own[p.socket.Node] = true
		}
	}
	return slices.ContainsFunc(f.switches, func(chip int) bool {
		if f.unnamedOn(chip) < hosts {
			return false
		}
		for _, peer := range f.Graph.Nodes[chip].Links() {
			if f.named[peer.Node] {
				return own[chip] && !slices.ContainsFunc(u.rails, func(r rail) bool { return r.leaf == chip })
			}
		}
		return true
	})
}

// reportHosts makes one finding of many hosts that each lack so many adapters.
func (f *fabric) reportHosts(hosts []machine, what string, doubtful bool, lacking int, remedy string) {
	found := health.AdapterMissing.At(f.placeOfHosts(hosts...), "%d hosts %s: %s", len(hosts), what, naming.Abridged(each(hosts, func(m machine) string { return m.name })))
	found.Key = "rail of " + found.Key
	found.Parts = each(hosts, func(m machine) (nodes []mad.GUID) {
		for _, p := range m.plugs {
			nodes = append(nodes, f.Graph.Nodes[p.own.Node].GUID, f.Graph.Nodes[p.socket.Node].GUID)
		}
		return nodes
	})
	f.reportOrNote(found, doubtful, len(hosts)*lacking, remedy)
}

package shape

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// habit counts the switches beside v that use a port for their cable to another switch.
func (m *mesh) habit(v int, port uint8, to int) (count int) {
	for _, l := range m.vertices[to].links {
		if l.to == v || m.vertices[l.to].level != m.vertices[v].level {
			continue
		}
		if slices.ContainsFunc(l.ends, func(e topology.End) bool { return m.peer(e).Port == port }) {
			count++
		}
	}
	return count
}

// isSilent reports a port that has a cable, although the graph shows none. Another check names what is at its far end.
func (f *fabric) isSilent(e topology.End) bool {
	return slices.Contains(f.Subnet.Silent, e) ||
		slices.ContainsFunc(f.Subnet.Duplicates, func(d discover.Duplicate) bool { return d.Second == e })
}

// silentToward counts the silent ports of v on which its like have a cable to another switch.
func (m *mesh) silentToward(v, to int) int {
	return len(only(m.Subnet.Silent, func(e topology.End) bool {
		return slices.Contains(m.vertices[v].chips, e.Node) && m.habit(v, e.Port, to) > 0
	}))
}

// emptyPorts returns the ports of a chip that have no link.
func (f *fabric) emptyPorts(chip int) (ends []topology.End) {
	for port := 1; port <= sockets(&f.Graph.Nodes[chip]); port++ {
		if end := (topology.End{Node: chip, Port: uint8(port)}); !f.Graph.Port(end).Linked() {
			ends = append(ends, end)
		}
	}
	return ends
}

// portFor words the free port of v at which a cable to another switch most likely belongs.
func (d *departures) portFor(v, to int) string { return d.portsFor(v, to, 1) }

// portsFor does that for several cables.
func (d *departures) portsFor(v, to, count int) string {
	switch ends := d.promise(v, to, count); {
	case len(d.vertices[v].chips) > 1:
		return someFreePorts(count) + " of " + d.name(v)
	case len(ends) == 0:
		return d.name(v) + " (which has no free port)"
	default:
		return d.name(v) + " " + d.freePorts(ends)
	}
}

func someFreePorts(count int) string {
	if count == 1 {
		return "a free port"
	}
	return fmt.Sprintf("%d free ports", count)
}

// promise picks up to so many free ports of v for cables to another switch, and keeps them from other remedies.
func (d *departures) promise(v, to, count int) []topology.End {
	if len(d.vertices[v].chips) > 1 {
		return nil
	}
	free := only(d.emptyPorts(d.vertices[v].chips[0]), func(e topology.End) bool { return !d.promised[e] && !d.isSilent(e) })
	scores := map[topology.End]int{}
	for _, end := range free {
		scores[end] = d.likelihood(v, end, to)
	}
	slices.SortStableFunc(free, func(a, b topology.End) int { return scores[b] - scores[a] })
	free = free[:min(count, len(free))]
	slices.SortFunc(free, func(a, b topology.End) int { return int(a.Port) - int(b.Port) })
	for _, end := range free {
		d.promised[end] = true
	}
	return free
}

// cablesFor words the cables from v that would fill some gaps, which are explained by that.
func (d *departures) cablesFor(v int, gaps []*gap) string {
	const most = 5
	var words []string
	bundles, rest := groupBy(gaps, func(g *gap) int { return g.across(v) }), 0
	for i, bundle := range bundles {
		for _, g := range bundle {
			g.explained = true
		}
		to, near, far := bundle[0].across(v), someFreePorts(len(bundle)), "one of the "+d.plural(d.vertices[v].level+1)
		switch ends := d.promise(v, to, len(bundle)); {
		case len(ends) == 0 && len(d.vertices[v].chips) == 1:
			near = "it (though it has no free port)"
		case len(ends) == 0:
		case i == 0:
			near = "its " + d.freePorts(ends)
		default:
			_, near, _ = strings.Cut(d.freePorts(ends), " ")
		}
		if to != none {
			far = d.portsFor(to, v, len(bundle))
		}
		if len(bundles) > most && i >= most-1 {
			rest += len(bundle)
		} else {
			words = append(words, near+" to "+far)
		}
	}
	if rest > 0 {
		words = append(words, fmt.Sprintf("%d more cables", rest))
	}
	if last := len(words) - 1; last > 0 {
		words[last] = "and " + words[last]
	}
	return strings.Join(words, ", ")
}

// likelihood prefers the port that a switch's like use, and then one beside a cable to the same level.
func (m *mesh) likelihood(v int, end topology.End, to int) int {
	level, score := m.vertices[v].level+1, 0
	if to != none {
		level, score = m.vertices[to].level, 4*m.habit(v, end.Port, to)
	}
	for _, l := range m.vertices[v].links {
		for _, used := range l.ends {
			if m.vertices[l.to].level == level && (used.Port == end.Port+1 || used.Port == end.Port-1) {
				score++
			}
		}
	}
	return score
}

func (f *fabric) freePort(e topology.End) string {
	return f.Name(e.Node) + " " + f.freePorts([]topology.End{e})
}

// freePorts words some ports of one chip, with what its front panel calls them.
func (f *fabric) freePorts(ends []topology.End) string {
	numbers := func(ends []topology.End) string {
		return portList(each(ends, func(e topology.End) uint8 { return e.Port }))
	}
	words := numbers(ends)
	if labelled := only(ends, func(e topology.End) bool { return f.Layout.FrontPort(e) != 0 || f.Label(e) != "" }); labelled != nil {
		words += " (" + strings.Join(each(labelled, f.Panel), ", ") + ")"
	}
	switch off := only(ends, func(e topology.End) bool { return f.Subnet.Info(e).Phys == mad.Disabled }); {
	case off == nil:
		return words
	case len(ends) == 1:
		return words + " (which is disabled)"
	default:
		return words + " (disabled: " + numbers(off) + ")"
	}
}

// portList words port numbers in their order, such as "ports 3-5,9".
func portList(ports []uint8) string {
	var runs []string
	for first := 0; first < len(ports); {
		last := first
		for last+1 < len(ports) && ports[last+1] == ports[last]+1 {
			last++
		}
		run := strconv.Itoa(int(ports[first]))
		if last > first {
			run += fmt.Sprintf("-%d", ports[last])
		}
		runs, first = append(runs, run), last+1
	}
	if len(ports) == 1 {
		return "port " + runs[0]
	}
	return "ports " + strings.Join(runs, ",")
}

// steps joins the steps of a remedy, and counts those past a screenful.
func steps(list []string) string {
	const most = 6
	if len(list) > most {
		return fmt.Sprintf("%s; and %d more", strings.Join(list[:most-1], "; "), len(list)-most+1)
	}
	return strings.Join(list, "; ")
}

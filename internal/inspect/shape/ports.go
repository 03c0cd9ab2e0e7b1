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

// portFor picks the free port of v at which a cable to another switch most likely belongs, and words it.
func (d *departures) portFor(v, to int) string {
	if len(d.vertices[v].chips) > 1 {
		return "a free port of " + d.name(v)
	}
	var best topology.End
	most := none
	for _, end := range d.emptyPorts(d.vertices[v].chips[0]) {
		if score := d.likelihood(v, end, to); score > most && !d.promised[end] && !d.isSilent(end) {
			best, most = end, score
		}
	}
	if most == none {
		return d.name(v) + " (which has no free port)"
	}
	d.promised[best] = true
	return d.freePort(best)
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
	if f.Subnet.Info(e).Phys == mad.Disabled {
		return f.Port(e) + " (which is disabled)"
	}
	return f.Port(e)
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

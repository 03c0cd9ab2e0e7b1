package shape

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
)

func (m *mesh) mbps(ends []topology.End) float64 {
	return float64(sum(each(ends, func(e topology.End) int { return m.Graph.Port(e).DataMbps() })))
}

// bandwidth returns what all hosts can send, and the bisection bandwidth. That is half of what
// reaches the top when all send at once, and each switch spreads its share evenly over its uplinks.
func (m *mesh) bandwidth(kind string) (hosts, bisection float64) {
	offered := each(m.vertices, func(s vertex) float64 { return float64(s.hostMbps) })
	for _, mbps := range offered {
		hosts += mbps
	}
	if kind == SwitchPair {
		joint := m.mbps(m.between(0, 1))
		// The larger side's surplus stays at home.
		return hosts, min(hosts/2, joint+math.Abs(offered[0]-offered[1])/2)
	}
	arrived := 0.0
	for level := range m.top + 1 {
		for v, s := range m.vertices {
			if s.level != level {
				continue
			}
			up, room := m.toward(v, 1), 0.0
			for _, l := range up {
				room += m.mbps(l.ends)
			}
			switch {
			case room > 0 && (kind != Dragonfly || level == 0):
				for _, l := range up {
					offered[l.to] += min(offered[v], room) * m.mbps(l.ends) / room
				}
			case level == m.top || kind == Dragonfly:
				arrived += offered[v]
			default:
				arrived += min(offered[v], m.sidewaysMbps(v))
			}
		}
	}
	if kind != Dragonfly {
		return hosts, arrived / 2
	}
	groups, global := len(m.tiers[0]), 0.0
	pairs := m.groupPairs()
	for _, p := range pairs {
		global += m.mbps(p.ends)
	}
	return hosts, min(arrived/2, global*float64(groups/2*(groups-groups/2))/float64(len(pairs)))
}

func (m *mesh) sidewaysMbps(v int) (total float64) {
	for _, l := range m.toward(v, 0) {
		total += m.mbps(l.ends)
	}
	return total
}

// summarize words the shape of a mesh.
func (s *Shape) summarize(m *mesh, rails int) {
	words := s.Kind
	switch s.Kind {
	case "":
		s.Summary = "no pattern"
		return
	case Dragonfly:
		words = fmt.Sprintf("dragonfly+ of %d groups, with %s", len(m.tiers[0]), m.census())
	case FatTree:
		words = fmt.Sprintf("fat tree of %d levels, with %s", m.top+1, m.census())
		if m.top > 1 && len(m.tiers[0]) > 1 {
			words += fmt.Sprintf(", in %d pods", len(m.tiers[0]))
		}
	}
	switch {
	case len(m.directors) == 1 && len(m.directors[0].chips) == len(m.switches):
		words = "one director, whose chips form a " + words
	case len(m.directors) > 0:
		words += "; " + spelling.Count(len(m.directors), "director")
	}
	if rails > 1 {
		words += fmt.Sprintf("; %d rails", rails)
	}
	s.Summary = words
	if hosts, bisection := m.bandwidth(s.Kind); bisection > 0 {
		s.Oversubscription, s.BisectionGbps = math.Round(100*hosts/2/bisection)/100, math.Round(bisection/100)/10
		s.Summary += fmt.Sprintf("; oversubscription %s:1, bisection %s", number(s.Oversubscription), bandwidthText(s.BisectionGbps))
	}
}

// census counts the switches of each level, such as "8 leaves and 4 spines".
func (m *mesh) census() string {
	counts := make([]int, min(m.top, 2)+1)
	for _, s := range m.vertices {
		counts[min(s.level, 2)]++
	}
	var parts []string
	for level, count := range counts {
		noun := m.plural(level)
		if count == 1 {
			noun = []string{"leaf", "spine", "core switch"}[level]
		}
		parts = append(parts, fmt.Sprintf("%d %s", count, noun))
	}
	return listOf(parts)
}

func listOf(parts []string) string {
	if len(parts) < 2 {
		return strings.Join(parts, "")
	}
	return strings.Join(parts[:len(parts)-1], ", ") + " and " + parts[len(parts)-1]
}

func number(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

func bandwidthText(gbps float64) string {
	if gbps >= 10_000 {
		return number(math.Round(gbps/100)/10) + " Tb/s"
	}
	return number(gbps) + " Gb/s"
}

package congestion

import (
	"fmt"
	"strings"
)

// String has a line for each figure that the study asked for.
func (s *Summary) String() string {
	text := fmt.Sprintf("Traffic: stages %d, flows %d, lost %d\nWorst hot-spot degree: %g\nMean hot-spot degree: %.2f\n", s.Stages, s.Flows, s.Lost, s.Worst, s.Mean)
	if s.Worst > 1 {
		text += "Worst stage: " + s.WorstStage + "\n"
	}
	if s.study.EachFlow {
		text += fmt.Sprintf("Flow fraction, estimated: least %.3f, mean %.3f, most %.3f\n", s.Fraction.Least, s.Fraction.Mean, s.Fraction.Most)
	}
	if s.study.Model != 0 {
		text += s.Bandwidth()
	}
	return text
}

// Bandwidth is the line for what the flows get.
func (s *Summary) Bandwidth() string {
	return fmt.Sprintf("Gb/s of a flow, modelled with %v: least %.3f, mean %.3f, most %.3f\n", s.study.Model, s.Mbps.Least/1000, s.Mbps.Mean/1000, s.Mbps.Most/1000)
}

func (m Model) String() string {
	if m == Fair {
		return "fair shares"
	}
	return "back-pressure"
}

// String has a line for the link, and one for each flow that it names.
func (h HotSpot) String() string {
	text := fmt.Sprintf("%s: %g flows in %s\n    %s\n", h.Link, h.Degree, h.Stage, strings.Join(h.Flows, "\n    "))
	if h.MoreFlows > 0 {
		text += fmt.Sprintf("    and %d more\n", h.MoreFlows)
	}
	return text
}

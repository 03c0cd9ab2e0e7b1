package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// The limits in degrees Celsius. Those of chips are our own choice; those of cables hold unless a module states its own.
const (
	chipWarning, chipAlarm   = 95, 105
	cableWarning, cableAlarm = 70, 80
)

// The highest bit error rates that pass: after all correction, and after forward error correction but before retransmission.
const (
	symbolRateLimit    = 5e-12
	effectiveRateLimit = 1e-8
)

func rateHeat(f health.Finding, celsius, alarm int) health.Finding {
	if celsius >= alarm {
		return f.Rated(event.Critical)
	}
	return f
}

func judgeTemperatures(e *evidence) (findings []health.Finding) {
	for node := range e.Graph.Nodes {
		described := &e.Graph.Nodes[node]
		if celsius := e.known.Temperatures[described.GUID]; celsius >= chipWarning && hasFirmware(described) {
			f := health.TemperatureHigh.At(health.AtNode(e.Directory, node), "the chip of %s is at %d °C", e.Name(node), celsius)
			findings = append(findings, rateHeat(cured(f, e.hostsOn(node), "see to its fans, its filters and the direction of its airflow"), celsius, chipAlarm))
		}
	}
	return findings
}

// worstEnds returns of each link the end with the highest score, if that is above zero.
func worstEnds[T any](e *evidence, ports map[survey.Port]T, score func(T) float64) (ends []topology.End) {
	for port, value := range ports {
		end, present := port.In(e.Graph)
		if !present || score(value) <= 0 {
			continue
		}
		peer, linked := e.Graph.Port(end).Peer()
		if !linked || cmp.Or(cmp.Compare(score(value), score(ports[survey.At(e.Graph, peer)])), compareEnds(peer, end)) > 0 {
			ends = append(ends, end)
		}
	}
	slices.SortFunc(ends, compareEnds)
	return ends
}

func judgeCables(e *evidence) (findings []health.Finding) {
	warningOf := func(c survey.Cable) int {
		return cmp.Or(c.WarningCelsius, min(cmp.Or(c.AlarmCelsius, cableWarning), cableWarning))
	}
	for _, end := range worstEnds(e, e.known.Cables, func(c survey.Cable) float64 { return float64(c.Celsius - warningOf(c) + 1) }) {
		cable := e.known.Cables[survey.At(e.Graph, end)]
		label := strings.Join(strings.Fields(cable.Vendor+" "+cable.Part+" "+cable.Serial), " ")
		if label != "" {
			label = fmt.Sprintf(" (%q)", label)
		}
		f := health.TemperatureHigh.At(health.AtLink(e.Directory, end), "the cable's module at %s%s is at %d °C, and its limit is %d", e.Port(end), label, cable.Celsius, warningOf(cable))
		findings = append(findings, rateHeat(cured(f, e.hostsOver(end), "clear the airflow at that port, and replace the cable if it stays hot"), cable.Celsius, cmp.Or(cable.AlarmCelsius, cableAlarm)))
	}
	return findings
}

// judgeBitErrors passes over the raw rate, which is high on every sound link that has error correction.
func judgeBitErrors(e *evidence) (findings []health.Finding) {
	excess := func(b survey.BitErrors) float64 {
		return max(b.Symbol/symbolRateLimit, b.Effective/effectiveRateLimit) - 1
	}
	for _, end := range worstEnds(e, e.known.BitErrors, excess) {
		rates := e.known.BitErrors[survey.At(e.Graph, end)]
		kind, rate, limit := "a symbol", rates.Symbol, symbolRateLimit
		if rate <= limit {
			kind, rate, limit = "an effective", rates.Effective, effectiveRateLimit
		}
		findings = append(findings, cured(health.BitErrorRateHigh.At(health.AtLink(e.Directory, end), "the link from %s has %s bit error rate of %.2g, and the limit is %g",
			e.Link(end), kind, rate, limit), e.hostsOver(end), cableCure))
	}
	return findings
}

package check

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

func (e *evidence) isDisabled(end topology.End) bool {
	return e.link(end).Phys == mad.Disabled || e.Subnet.Info(end).Phys == mad.Disabled
}

func (e *evidence) enable(end topology.End) string { return "utilities port-manage -e " + e.Spell(end) }

func (e *evidence) disabledPorts() (ends []topology.End) {
	for _, node := range e.Subnet.Switches() {
		for number := 1; number < len(e.Graph.Nodes[node].Ports); number++ {
			if end := (topology.End{Node: node, Port: uint8(number)}); !e.Graph.Port(end).Linked() && e.isDisabled(end) {
				ends = append(ends, end)
			}
		}
	}
	return ends
}

// disabledNote is how a shape's remedy marks such a port.
var disabledNote = regexp.MustCompile(` \((which is disabled|disabled: [^)]*)\)`)

// withDisabled mends the cure for uplinks that are missing because their ports are disabled.
func withDisabled(e *evidence, findings []health.Finding) []health.Finding {
	disabled := sync.OnceValue(e.disabledPorts)
	for i, f := range findings {
		if f.Code.Name != health.UplinksMissing.Name || !disabledNote.MatchString(f.Remedy) {
			continue
		}
		ends := slices.DeleteFunc(slices.Clone(disabled()), func(end topology.End) bool {
			isNamed := slices.Contains(f.Nodes, e.Graph.Nodes[end.Node].GUID) || strings.Contains(f.Remedy, " "+e.Name(end.Node)+" port")
			return !isNamed || e.seemsToFaceAHost(end)
		})
		if len(ends) > 0 {
			e.tell(ends...)
			findings[i].Cause += "; " + e.listPorts(ends) + pick(len(ends), " is", " are") + " disabled"
			findings[i].Remedy = pick(len(ends), "enable it: ", "enable each, as by ") + e.enable(ends[0]) + "; if that is not enough, " + disabledNote.ReplaceAllString(f.Remedy, "")
		}
	}
	return findings
}

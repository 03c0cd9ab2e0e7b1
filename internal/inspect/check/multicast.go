package check

import (
	"fmt"
	"slices"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
)

// judgeMulticast has one finding for all the groups that fail at one place.
func judgeMulticast(e *evidence) (findings []health.Finding) {
	type fault struct {
		at    topology.End
		loops bool
	}
	// The tables were read in no order, and the first fault of a group depends on that.
	for _, ports := range e.trees {
		slices.SortFunc(ports, compareEnds)
	}
	var firsts []routing.MulticastFault
	mlids := map[fault][]string{}
	faultOf := func(f routing.MulticastFault) fault {
		if f.Loop != nil {
			return fault{slices.MinFunc(f.Loop, compareEnds), true}
		}
		return fault{at: f.Missed}
	}
	for _, f := range routing.VerifyMulticast(e.Graph, e.trees, e.groups) {
		if mlids[faultOf(f)] == nil {
			firsts = append(firsts, f)
		}
		mlids[faultOf(f)] = append(mlids[faultOf(f)], fmt.Sprintf("%#04x", f.MLID))
	}
	for _, f := range firsts {
		groups := spelling.Abridged(mlids[faultOf(f)])
		if f.Loop != nil {
			place := e.atSeveral("loop "+health.AtPort(e.Directory, faultOf(f).at).Key, nodesOf(f.Loop))
			findings = append(findings, cured(health.MulticastBroken.At(place, "packets to the multicast LID %s run in a circle through %s", groups, e.listPorts(f.Loop)), e.hostPorts(), e.sweepAgain()))
			continue
		}
		from := ""
		if f.Sender != f.Missed {
			from = " from " + e.Name(f.Sender.Node)
		}
		findings = append(findings, cured(health.MulticastBroken.At(health.AtPort(e.Directory, f.Missed), "packets to the multicast LID %s do not reach its member %s%s", groups, e.Port(f.Missed), from), 1, e.sweepAgain()))
	}
	return findings
}

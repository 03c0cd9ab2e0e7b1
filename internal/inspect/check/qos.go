package check

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
	"isrsh/qos"
)

// portKind is what ports have in common that should have the same tables.
type portKind struct {
	qos.Port
	device     uint16
	facesAHost bool
	// hasMap is false for an adapter that sends all on one lane.
	hasMap bool
}

func (e *evidence) kindOf(end topology.End, port qos.Port) portKind {
	peer, _ := e.Graph.Port(end).Peer()
	node := &e.Graph.Nodes[end.Node]
	return portKind{port, node.DeviceID, e.Graph.Nodes[peer.Node].IsHost(), node.IsSwitch() || e.Subnet.Info(end).Capabilities&mad.CapSLMapping != 0}
}

// laneGroup is the ports of one kind that have the same tables.
type laneGroup struct {
	kind      portKind
	slToVL    mad.SLToVL
	low, high qos.Table
	ends      []topology.End
}

func (e *evidence) laneGroups() (groups []*laneGroup) {
	type asRead struct {
		kind    portKind
		slToVL  mad.SLToVL
		weights [4]*mad.ArbitrationBlock
	}
	index := map[asRead]*laneGroup{}
	for i := range e.lanes {
		p := &e.lanes[i]
		key := asRead{e.kindOf(p.end, p.Port), p.slToVL, p.weights}
		if index[key] == nil {
			// Blocks that differ only in entries without a weight are the same table.
			fresh := &laneGroup{kind: key.kind, slToVL: p.slToVL, low: p.table(false), high: p.table(true)}
			same := slices.IndexFunc(groups, func(g *laneGroup) bool { return g.kind == key.kind && g.holds(fresh.slToVL, fresh.low, fresh.high) })
			if same < 0 {
				same, groups = len(groups), append(groups, fresh)
			}
			index[key] = groups[same]
		}
		index[key].ends = append(index[key].ends, p.end)
	}
	return groups
}

func (g *laneGroup) holds(slToVL mad.SLToVL, low, high qos.Table) bool {
	return g.slToVL == slToVL && slices.Equal(g.low, low) && slices.Equal(g.high, high)
}

// blocked words what keeps some of the given service levels from being sent, or returns "".
func (g *laneGroup) blocked(levels uint16) string {
	var dropped, starved []string
	for sl, vl := range g.slToVL {
		hasTurn := func(entry qos.Entry) bool { return entry.VL == vl }
		switch {
		case levels&(1<<sl) == 0:
		case int(vl) >= g.kind.VLs:
			dropped = append(dropped, strconv.Itoa(sl))
		case g.kind.VLs > 1 && g.kind.LowCap > 0 && !slices.ContainsFunc(g.low, hasTurn) && !slices.ContainsFunc(g.high, hasTurn):
			starved = append(starved, strconv.Itoa(sl))
		}
	}
	var parts []string
	if dropped != nil {
		parts = append(parts, "SL "+strings.Join(dropped, ",")+" to a lane that drops its packets")
	}
	if starved != nil {
		parts = append(parts, "SL "+strings.Join(starved, ",")+" to a lane without a weight")
	}
	return strings.Join(parts, ", and ")
}

func judgeQoS(e *evidence) (findings []health.Finding) {
	groups, policy := e.laneGroups(), settings.QoSPolicy(e.config)
	commonest := map[portKind]*laneGroup{}
	for _, g := range groups {
		if best := commonest[g.kind]; best == nil || len(g.ends) > len(best.ends) {
			commonest[g.kind] = g
		}
	}
	inUse := uint16(1)
	for _, p := range e.policy {
		inUse |= 1 << p.Flags.SL
	}
	if matcher := settings.PathMatcher(e.config); matcher != nil && e.ownQoS {
		for _, m := range matcher.Matches {
			inUse |= 1 << max(m.Level.SL, 0)
		}
	}
	var odd []topology.End
	urgent, latent := map[string][]topology.End{}, map[string][]topology.End{}
	for _, g := range groups {
		// Ports that split more evenly than three to one are taken to differ on purpose.
		differs := 3*len(g.ends) <= len(commonest[g.kind].ends)
		if e.ownQoS {
			wanted := policy.Compile(g.kind.Port)
			if !g.kind.hasMap {
				clear(wanted.SLToVL[:])
			}
			unweighted := func(entry qos.Entry) bool { return entry.Weight == 0 }
			differs = !g.holds(wanted.SLToVL, slices.DeleteFunc(wanted.Low, unweighted), slices.DeleteFunc(wanted.High, unweighted))
		}
		if how := g.blocked(inUse); how != "" {
			urgent[how] = append(urgent[how], g.ends...)
		} else if differs {
			odd = append(odd, g.ends...)
		} else if how := g.blocked(^inUse); how != "" {
			latent[how] = append(latent[how], g.ends...)
		}
	}
	cure := "in the subnet manager's settings, map it to a lane that the links run, and give that a weight (qos_sl2vl, qos_vlarb_low)"
	if e.ownQoS {
		cure = "map it to a data lane, and give that a weight: config qos sl2vl set, config qos vlarb low set"
	}
	blocked := func(how string, ends []topology.End) health.Finding {
		return health.LaneBlocked.At(e.atSeveral(how, nodesOf(ends)), "%s %s %s", e.somePorts(ends), pick(len(ends), "maps", "map"), how)
	}
	for _, how := range sortedKeys(urgent) {
		findings = append(findings, collective(blocked(how, urgent[how]), cure))
	}
	for _, how := range sortedKeys(latent) {
		findings = append(findings, collective(blocked(how, latent[how]), "none is needed unless an application uses such a level").Rated(event.Info))
	}
	if odd != nil {
		than, cure := "most ports of that kind", e.byManager("config qos enable, so that all ports get the same", "turn QoS on in the subnet manager (qos TRUE), so that all ports get the same; if it is on, "+theirSweep)
		if e.ownQoS {
			than, cure = "the settings give", ourSweep
		}
		findings = append(findings, collective(health.QoSDiffers.At(e.atSeveral("subnet", nodesOf(odd)), "%s %s other lanes or weights than %s", e.somePorts(odd), pick(len(odd), "has", "have"), than), cure))
	}
	return findings
}

// somePorts names a few ports, or of many the first.
func (e *evidence) somePorts(ends []topology.End) string {
	const few = 3
	if len(ends) <= few {
		return e.listPorts(ends)
	}
	return fmt.Sprintf("%s, such as %s,", spelling.Count(len(ends), "port"), e.Port(slices.MinFunc(ends, compareEnds)))
}

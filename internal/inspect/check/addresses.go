package check

import (
	"fmt"
	"slices"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
)

const guidCure = "burn the GUID on its label into one of them (flint -guid GUID sg), or unplug it"

func judgeGUIDs(e *evidence) (findings []health.Finding) {
	places := map[mad.GUID][]topology.End{}
	for _, d := range e.Subnet.Duplicates {
		places[d.GUID] = append(places[d.GUID], d.First, d.Second)
	}
	for _, guid := range sortedKeys(places) {
		// A switch's double answers on all its links.
		slices.SortFunc(places[guid], compareEnds)
		behind := slices.Compact(places[guid])
		place := e.atSeveral(guid.String(), nodesOf(behind))
		place.Nodes = append(place.Nodes, guid)
		findings = append(findings, cured(health.GUIDDuplicate.At(place, "different nodes with the GUID %v answer behind %s", guid, e.listPorts(behind)), len(behind), guidCure))
	}
	owners, first := map[mad.GUID][]int{}, make(map[mad.GUID]int, len(e.Graph.Nodes))
	for end, port := range e.Graph.EndPorts() {
		if node, taken := first[port.GUID]; !taken {
			first[port.GUID] = end.Node
		} else if port.GUID != 0 {
			owners[port.GUID] = append(owners[port.GUID], node, end.Node)
		}
	}
	for _, d := range e.known.Duplicates {
		for _, guid := range d.Nodes {
			if node, present := e.Graph.Find(guid); present {
				owners[d.GUID] = append(owners[d.GUID], node)
			}
		}
	}
	for _, guid := range sortedKeys(owners) {
		nodes := owners[guid]
		findings = append(findings, cured(health.GUIDDuplicate.At(e.atSeveral(guid.String(), nodes), "the GUID %v is repeated, at %s", guid, e.list(nodes)), len(nodes), guidCure))
	}
	return findings
}

// sharedLIDs returns the ports whose LIDs overlap, by the first LID that they share.
func sharedLIDs(g *topology.Graph, withLMC bool) map[int][]topology.End {
	shared, owners := map[int][]topology.End{}, slices.Repeat([]topology.End{{Node: -1}}, g.TopLID()+1)
	for end, port := range g.EndPorts() {
		last, clashed := int(port.LID), false
		if withLMC {
			last += port.LIDs() - 1
		}
		for lid := int(port.LID); lid != 0 && lid <= min(last, len(owners)-1); lid++ {
			switch {
			case owners[lid].Node < 0:
				owners[lid] = end
			case clashed:
			case shared[lid] == nil:
				shared[lid], clashed = []topology.End{owners[lid], end}, true
			default:
				shared[lid], clashed = append(shared[lid], end), true
			}
		}
	}
	return shared
}

// judgeLIDs goes by a twin's source, since the twin's own LIDs are sound whatever that has.
func judgeLIDs(e *evidence) (findings []health.Finding) {
	g := e.known.Graph
	if e.lacking[lids] != "" {
		return nil
	}
	here := func(ends []topology.End) (present []topology.End) {
		for _, end := range ends {
			if at, found := survey.At(g, end).In(e.Graph); found {
				present = append(present, at)
			}
		}
		return present
	}
	// A port that is not in service may have an old LID or none, and is a finding of its own.
	waits := func(end topology.End) bool { return end.Port != 0 && (isInactive(e.link(end).State) || e.settled[end]) }
	shared := sharedLIDs(g, e.known.HasLMC)
	for _, lid := range sortedKeys(shared) {
		if ports := slices.DeleteFunc(here(shared[lid]), waits); len(ports) > 1 {
			findings = append(findings, cured(health.LIDDuplicate.At(e.atSeveral(fmt.Sprint("LID ", lid), nodesOf(ports)), "LID %d belongs to %d ports: %s", lid, len(ports), e.listPorts(ports)),
				len(ports), e.byManager(ourSweep, "see that one manager runs, remove that LID from its guid2lid file, and restart it")))
		}
	}
	var without []topology.End
	for end, port := range g.EndPorts() {
		if (port.LID == 0 || port.LID > mad.MaxUnicastLID) && !e.known.UnknownLIDs[survey.At(g, end)] {
			without = append(without, end)
		}
	}
	without = slices.DeleteFunc(here(without), func(end topology.End) bool { return waits(end) || end.Port == 0 && e.isJoining(end.Node) })
	if n := len(without); n > 0 {
		findings = append(findings, collective(health.NoLID.At(e.atSeveral("no LID", nodesOf(without)), "%s %s no valid LID: %s",
			spelling.Count(n, "port"), pick(n, "has", "have"), e.listPorts(without)), e.sweepAgain()))
	}
	return findings
}

// isJoining reports a switch none of whose links was in service when it was read.
func (e *evidence) isJoining(node int) (joining bool) {
	for port := range e.Graph.Nodes[node].Links() {
		end := topology.End{Node: node, Port: port}
		if joining = isInactive(e.link(end).State) || e.settled[end]; !joining {
			break
		}
	}
	return joining
}

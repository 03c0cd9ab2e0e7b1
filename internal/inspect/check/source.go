package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/shape"
	"isrsh/internal/text/spelling"
)

// inferShape is shape.Infer without the findings that may be mere effects of what a twin's source lacks.
func inferShape(s Sources) *shape.Shape {
	inferred := shape.InferKnowing(s.Fabric, func(e topology.End) bool {
		return !s.ratesModelled && (s.Twin == nil || s.Twin.Links[survey.At(s.Fabric.Graph, e)].WidthSupported != 0)
	})
	if s.Twin == nil {
		return inferred
	}
	if s.Twin.LacksCabling() {
		inferred.KeepOnlyRates()
		inferred.Unchecked = []string{"the source is incomplete, so missing and misplaced cables cannot be told, and the shape may be wrong"}
	}
	unrated, first := 0, ""
	for end := range s.Fabric.Graph.Cables() {
		if !s.Fabric.IsUnrated(end) {
			continue
		}
		if unrated++; unrated == 1 {
			first = s.Fabric.Port(end)
		}
	}
	if unrated > 0 {
		inferred.Unchecked = append(inferred.Unchecked, fmt.Sprintf("the source gives no speed for %s, as at %s; the shape counts %s as SDR",
			spelling.Count(unrated, "link"), first, pick(unrated, "it", "them")))
	}
	return inferred
}

// judgeSource says why a twin is less than the cluster.
func judgeSource(e *evidence, whole *naming.Directory) (findings []health.Finding) {
	if len(e.known.Losses) > 0 {
		var texts []string
		for _, loss := range e.known.Losses {
			texts = append(texts, loss.Text)
		}
		findings = append(findings, cured(health.SourceIncomplete.At(health.WholeSubnet, "%s", strings.Join(texts, "; ")), e.hostPorts(),
			"take the dump again, and copy all of it; what this one lacks was not checked"))
	}
	if whole == nil {
		return findings
	}
	cause, way, adapters := e.otherSubnets(whole)
	switch {
	case cause == "":
	case e.known.LacksCabling():
		e.gaps = append(e.gaps, Skipped{"part of the source", cause + "; " + way})
	default:
		findings = append(findings, cured(health.FabricSplit.At(health.WholeSubnet, "%s", cause), adapters, "if they should be one, see to the cables between them; "+way))
	}
	return findings
}

// otherSubnets tells of the parts of a twin's wiring that no cable joins to this one, and of the way to check them. A pulled cable still joins.
func (e *evidence) otherSubnets(whole *naming.Directory) (cause, way string, leftOut int) {
	g := whole.Graph
	inSight := func(node int) bool {
		_, present := e.Graph.Find(g.Nodes[node].GUID)
		return present
	}
	others := slices.DeleteFunc(g.Subnets(), func(switches []int) bool { return slices.ContainsFunc(switches, inSight) })
	if len(others) == 0 {
		return "", "", 0
	}
	slices.SortStableFunc(others, func(a, b []int) int { return len(b) - len(a) })
	var switches, hosts, entries []string
	var adapters []int
	for _, subnet := range others {
		entries = append(entries, "--attach "+spelling.Quote(whole.Handle(subnet[0])))
		for _, node := range subnet {
			switches = append(switches, whole.Name(node))
			for _, peer := range g.Nodes[node].Links() {
				if g.Nodes[peer.Node].IsHost() {
					adapters = append(adapters, peer.Node)
				}
			}
		}
	}
	adapters = distinct(adapters)
	for _, node := range adapters {
		hosts = append(hosts, cmp.Or(whole.Machine(node), whole.Name(node)))
	}
	slices.SortFunc(switches, naming.CompareNames)
	slices.SortFunc(hosts, naming.CompareNames)
	hosts = slices.Compact(hosts)
	left := fmt.Sprintf("%s (%s)", spelling.Count(len(switches), "switch"), spelling.Abridged(switches))
	if len(hosts) > 0 {
		left += fmt.Sprintf(" with %s of %s (%s)", spelling.Count(len(adapters), "adapter"), spelling.Count(len(hosts), "host"), spelling.Abridged(hosts))
	}
	return fmt.Sprintf("the source has %d subnets with no link between them, and this check leaves out %s", len(others)+1, left),
		"check " + pick(len(others), "the other", "each other one") + " with " + spelling.Abridged(entries), len(adapters)
}

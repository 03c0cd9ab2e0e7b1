package check

import (
	"fmt"
	"iter"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
)

// members yields the end ports in service, with what they were told of their subnet.
func (e *evidence) members() iter.Seq2[topology.End, survey.Subnet] {
	return func(yield func(topology.End, survey.Subnet) bool) {
		for end, port := range e.Graph.EndPorts() {
			told, known := e.known.Subnets[survey.At(e.Graph, end)]
			inService := e.link(end).State == mad.Active
			if !e.isTwin {
				info := e.Subnet.Info(end)
				told, known, inService = survey.Subnet{MasterLID: info.SMLID, Prefix: info.Prefix}, true, e.isUp(end)
			}
			if known && (inService || end.Port == 0 && port.LID != 0 && !e.isJoining(end.Node)) && !yield(end, told) {
				return
			}
		}
	}
}

// strangers finds the ports that would send their traps and queries to another LID than the master's.
func (e *evidence) strangers(master survey.Manager) []health.Finding {
	at, present := e.ResolveGUID(master.PortGUID)
	if !present || e.known.Graph == nil || e.known.ModelledLIDs {
		return nil
	}
	// A twin's master may have another LID than it had in the source.
	if at, present = survey.At(e.Graph, at).In(e.known.Graph); !present {
		return nil
	}
	own := e.known.Graph.Port(at)
	var ports []topology.End
	for end, told := range e.members() {
		if told.MasterLID>>own.LMC != own.LID>>own.LMC {
			ports = append(ports, end)
		}
	}
	if ports == nil {
		return nil
	}
	return []health.Finding{collective(health.MasterUnknown.At(e.atSeveral("subnet", nodesOf(ports)), "%s %s another LID than %d for the master's: %s",
		spelling.Count(len(ports), "port"), pick(len(ports), "takes", "take"), own.LID, e.listPorts(ports)), e.sweepAgain())}
}

// judgePrefixes finds the ports whose GIDs are of another subnet than most.
func judgePrefixes(e *evidence) (findings []health.Finding) {
	counts := map[uint64]int{}
	for _, told := range e.members() {
		if told.Prefix != 0 {
			counts[told.Prefix]++
		}
	}
	if len(counts) < 2 {
		return nil
	}
	usual, odd := commonestOf(counts), map[uint64][]topology.End{}
	for end, told := range e.members() {
		if told.Prefix != 0 && told.Prefix != usual {
			odd[told.Prefix] = append(odd[told.Prefix], end)
		}
	}
	for _, prefix := range sortedKeys(odd) {
		ports := odd[prefix]
		findings = append(findings, collective(health.PrefixMismatch.At(e.atSeveral(fmt.Sprintf("%#016x", prefix), nodesOf(ports)), "%s %s the subnet prefix %#016x, but most ports have %#016x",
			e.listPorts(ports), pick(len(ports), "has", "have"), prefix, usual), e.byManager(ourSweep, "give all subnet managers one subnet_prefix; then "+theirSweep)))
	}
	return findings
}

// commonestOf prefers the greater of two that are as common.
func commonestOf[K uint64 | mad.MTU](counts map[K]int) (best K) {
	for _, key := range sortedKeys(counts) {
		if counts[key] >= counts[best] {
			best = key
		}
	}
	return best
}

// judgeMTUs finds the links with a smaller MTU than both ends support, and than their like have. A manager may limit all alike.
func judgeMTUs(e *evidence) (findings []health.Finding) {
	const fewest = 3
	type likeness struct {
		supported mad.MTU
		ofHost    bool
	}
	links := func(visit func(end topology.End, mtu mad.MTU, like likeness)) {
		for a, b := range e.Graph.Cables() {
			near, far := e.link(a), e.link(b)
			// A net_dump has only the switch's end.
			if near == (survey.Link{}) {
				near = far
			} else if far == (survey.Link{}) {
				far = near
			}
			if near.State == mad.Active && far.State == mad.Active && near.MTU == far.MTU && near.MTU.Bytes() > 0 {
				visit(a, near.MTU, likeness{min(near.MTUSupported, far.MTUSupported), !e.Graph.Nodes[a.Node].IsSwitch() || !e.Graph.Nodes[b.Node].IsSwitch()})
			}
		}
	}
	all, alike, sizes := map[mad.MTU]int{}, map[likeness]map[mad.MTU]int{}, map[likeness]int{}
	links(func(_ topology.End, mtu mad.MTU, like likeness) {
		if sizes[like]++; alike[like] == nil {
			alike[like] = map[mad.MTU]int{}
		}
		all[mtu]++
		alike[like][mtu]++
	})
	if len(all) < 2 {
		return nil
	}
	due := map[likeness]mad.MTU{}
	for like, counts := range alike {
		if due[like] = commonestOf(counts); sizes[like] < fewest {
			due[like] = max(due[like], min(commonestOf(all), mad.MTU2048))
		}
		if like.supported != 0 {
			due[like] = min(due[like], like.supported)
		}
	}
	links(func(end topology.End, mtu mad.MTU, like likeness) {
		// Where the source does not say what a port supports, it may be an old one, but those too reach 1,024 bytes.
		if mtu < due[like] && (like.supported != 0 || mtu.Bytes() < 1024) {
			findings = append(findings, cured(health.MTULow.At(health.AtLink(e.Directory, end), "the link from %s has an MTU of %d bytes, but its like have %d",
				e.Link(end), mtu.Bytes(), due[like].Bytes()), e.hostsOver(end), e.resetCure(end)))
		}
	})
	return findings
}

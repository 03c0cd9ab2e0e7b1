package check

import (
	"slices"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
)

func isInactive(state mad.PortState) bool { return state == mad.Init || state == mad.Armed }

func judgePorts(e *evidence) (findings []health.Finding) {
	findings = judgeMTUs(e)
	var inactive []topology.End
	links := 0
	for a, b := range e.Graph.Cables() {
		near, far := e.link(a), e.link(b)
		links++
		switch {
		case near.Phys.IsTraining() || far.Phys.IsTraining():
			findings = append(findings, cured(health.LinkUnstable.At(health.AtLink(e.Directory, a), "the link from %s is recovering from errors", e.Link(a)), e.hostsOver(a), cableCure))
		case isInactive(near.State) || isInactive(far.State):
			inactive = append(inactive, a)
		case near.State != mad.Active || far.State != mad.Active:
		case near.MTU != far.MTU && near.MTU != 0 && far.MTU != 0:
			findings = append(findings, cured(health.MTUMismatch.At(health.AtLink(e.Directory, a), "%s sends packets of up to %d bytes, but %s expects %d",
				e.Port(a), near.MTU.Bytes(), e.Port(b), far.MTU.Bytes()), e.hostsOver(a), e.resetCure(a)))
		case near.OperationalVLs != far.OperationalVLs && near.OperationalVLs != 0 && far.OperationalVLs != 0:
			findings = append(findings, cured(health.LanesMismatch.At(health.AtLink(e.Directory, a), "%s runs %s, but %s runs %d",
				e.Port(a), spelling.Count(mad.DataVLs(near.OperationalVLs), "data lane"), e.Port(b), mad.DataVLs(far.OperationalVLs)), e.hostsOver(a), e.resetCure(a)))
		}
	}
	// Without a master, that is the one cause of every link that waits for it.
	if e.known.Managers == nil || len(e.managersIn(mad.SMMaster)) > 0 || len(inactive) < links {
		findings = append(findings, e.inactiveLinks(inactive, links)...)
	}
	return append(findings, e.portsWithoutLink()...)
}

// resetCure names a link's end at a switch, which alone can be reset from afar.
func (e *evidence) resetCure(end topology.End) string {
	if peer, linked := e.Graph.Port(end).Peer(); linked && !e.Graph.Nodes[end.Node].IsSwitch() {
		end = peer
	}
	return "reset the link, so that the subnet manager sets up both ends anew: utilities port-manage -r " + e.Spell(end)
}

// inactiveLinks makes one finding of a whole fabric, or a whole switch, that waits for the manager.
func (e *evidence) inactiveLinks(ends []topology.End, links int) (findings []health.Finding) {
	if len(ends) > 1 && len(ends) == links {
		return []health.Finding{cured(health.LinkInactive.At(health.WholeSubnet, "none of the %d links is Active", links), e.hostPorts(), e.sweepAgain())}
	}
	reported := map[int]bool{}
	for _, a := range ends {
		b, _ := e.Graph.Port(a).Peer()
		whole := false
		for _, node := range []int{a.Node, b.Node} {
			if !e.Graph.Nodes[node].IsSwitch() || !reported[node] && !e.isJoining(node) {
				continue
			}
			if whole = true; !reported[node] {
				reported[node] = true
				findings = append(findings, cured(health.LinkInactive.At(health.AtNode(e.Directory, node), "no link of %s is Active", e.Name(node)), e.hostsOn(node), e.sweepAgain()))
			}
		}
		state := e.link(a).State
		if !isInactive(state) {
			state = e.link(b).State
		}
		if !whole {
			findings = append(findings, cured(health.LinkInactive.At(health.AtLink(e.Directory, a), "the link from %s is up, but stuck in the state %v", e.Link(a), state), e.hostsOver(a), e.sweepAgain()))
		}
	}
	return findings
}

// portsWithoutLink tells of what is no fault by itself: ports are disabled on purpose, and hosts are switched off.
func (e *evidence) portsWithoutLink() (findings []health.Finding) {
	var lost []topology.End
	for _, node := range e.Subnet.Switches() {
		lost = append(lost, e.lostPorts(node)...)
		for number := 1; number < len(e.Graph.Nodes[node].Ports); number++ {
			if end := (topology.End{Node: node, Port: uint8(number)}); !e.Graph.Port(end).Linked() && !e.isDisabled(end) && e.link(end).Phys.IsTraining() {
				findings = append(findings, cured(health.LinkUnstable.At(health.AtPort(e.Directory, end), "%s has a signal, but its link does not finish training", e.Port(end)), 1, cableCure))
			}
		}
	}
	isTold := func(end topology.End) bool { return e.told[end] }
	disabled, lost := slices.DeleteFunc(e.disabledPorts(), isTold), slices.DeleteFunc(lost, isTold)
	if n := len(disabled); n > 0 {
		findings = append(findings, collective(health.PortDown.At(e.atSeveral("disabled", nodesOf(disabled)), "%s %s disabled", e.listPorts(disabled), pick(n, "is", "are")),
			"enable a port that should be in use: "+e.enable(disabled[0])))
	}
	if n := len(lost); n > 0 {
		findings = append(findings, collective(health.PortDown.At(e.atSeveral("lost", nodesOf(lost)), "%s %s had a link, and %s none now", e.listPorts(lost), pick(n, "has", "have"), pick(n, "has", "have")),
			"if the far end should be running, see to its power and its cable"))
	}
	return findings
}

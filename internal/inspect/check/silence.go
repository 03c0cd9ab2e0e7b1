package check

import (
	"fmt"
	"slices"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
)

// judgeSilence makes one finding of the silent links that seem to lead to switches, since one that hangs is silent on all its links.
func judgeSilence(e *evidence) (findings []health.Finding) {
	route := func(end topology.End) mad.Path { return e.Subnet.Route(end).Path.Then(end.Port) }
	findings = judgeTimeouts(e)
	var toSwitches []topology.End
	single := func(end topology.End) {
		findings = append(findings, cured(health.LinkSilent.At(health.AtPort(e.Directory, end), "the link at %s is up, but nothing answers behind it (directed route %v)", e.Port(end), route(end)),
			1, "restart the node at the far end of that cable, or its driver; if it is well, its M_Key is not ours"))
	}
	for _, end := range e.Subnet.Silent {
		if e.seemsToFaceAHost(end) {
			single(end)
		} else {
			toSwitches = append(toSwitches, end)
		}
	}
	if len(toSwitches) == 1 {
		single(toSwitches[0])
	} else if len(toSwitches) > 1 {
		var words []string
		for _, end := range toSwitches {
			words = append(words, fmt.Sprintf("%s (directed route %v)", e.Port(end), route(end)))
		}
		findings = append(findings, collective(health.LinkSilent.At(e.atSeveral("switches", nodesOf(toSwitches)), "nothing answers behind %d links that are up: %s", len(words), spelling.Abridged(words)),
			"power-cycle the switch to which those cables lead; nothing behind it could be checked"))
	}
	var reported []int
	for _, unread := range e.Subnet.Unread {
		if slices.Contains(reported, unread.Node) {
			continue
		}
		reported = append(reported, unread.Node)
		what := map[mad.Attr]string{mad.AttrNodeDescription: "its description", mad.AttrSwitchInfo: "its SwitchInfo", mad.AttrPortInfo: fmt.Sprint("the state of port ", unread.Port)}[unread.Attr]
		findings = append(findings, cured(health.NodeUnread.At(health.AtNode(e.Directory, unread.Node), "%s does not give %s: %v", e.Name(unread.Node), what, unread.Err),
			e.hostsOn(unread.Node), "restart that node, and update its firmware if this returns"))
	}
	return findings
}

// seemsToFaceAHost goes by the nearest ports that have a known link: hosts are cabled side by side.
func (e *evidence) seemsToFaceAHost(end topology.End) (host bool) {
	nearest := topology.MaxPorts
	for port, peer := range e.Graph.Nodes[end.Node].Links() {
		distance, isHost := max(int(port)-int(end.Port), int(end.Port)-int(port)), e.Graph.Nodes[peer.Node].IsHost()
		if distance < nearest {
			nearest, host = distance, isHost
		} else if distance == nearest {
			host = host && isHost
		}
	}
	return host
}

package check

import (
	"isrsh/internal/config"
	"isrsh/internal/event"
	"isrsh/internal/history"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/manager/pkeys"
	"isrsh/partition"
)

// evidence is all that the checks judge. It holds nothing that is modelled in a twin.
type evidence struct {
	view.Fabric
	// known is what datagrams read or a twin's source recorded. Its Links are only a source's: see link.
	known  survey.Survey
	config config.Config
	alarms []event.Alarm
	isTwin bool
	// manages tells that our manager is master, so that the settings are those in force.
	manages bool

	// settled has the ports that were caught on their way up, and have since arrived.
	settled map[topology.End]bool
	// silentManagers announce a manager and do not answer as one.
	silentManagers []topology.End
	// keys has the end ports whose tables are known, and policy is nil unless they should follow it.
	keys   []pkeys.Port
	policy partition.Policy
	// lanes has the ports whose QoS tables are known, and ownQoS tells that they should follow the settings.
	lanes  []portLanes
	ownQoS bool
	routes *routeEvidence
	trees  map[uint16][]topology.End
	groups []routing.Group
	daily  history.Daily

	// told has the ports without a link that some finding accounts for.
	told map[topology.End]bool

	// lacking has the reason for each check that has no evidence, and gaps the parts that others lack.
	lacking map[string]string
	gaps    []Skipped
}

// The reasons for a lack that several checks share, and so print on one line.
const (
	notRecorded     = "not in the source; check the live fabric, with --fabric umad:"
	vendorsOnly     = "only NVIDIA's own datagrams tell; check the folder of a full ibdiagnet2 run"
	unconfigured    = "no subnet manager has configured the fabric"
	historyTooShort = "it takes 3 days of history after the first"
	inBackground    = "the background check does not read those tables; fabric check does"
)

func (e *evidence) lack(reason string, checks ...string) {
	for _, name := range checks {
		if e.lacking[name] == "" {
			e.lacking[name] = reason
		}
	}
}

func (e *evidence) lackIf(absent bool, reason, check string) {
	if absent {
		e.lack(reason, check)
	}
}

func (e *evidence) tell(ends ...topology.End) {
	if e.told == nil {
		e.told = map[topology.End]bool{}
	}
	for _, end := range ends {
		e.told[end] = true
	}
}

// unread notes the nodes that a check has to do without.
func (e *evidence) unread(check, what string, nodes []int) {
	if len(nodes) > 0 {
		e.gaps = append(e.gaps, Skipped{check, what + " " + e.list(nodes)})
	}
}

// link returns a port's state and abilities, which are zero where they are unknown.
func (e *evidence) link(end topology.End) survey.Link {
	switch {
	case e.isTwin:
		return e.known.Links[survey.At(e.Graph, end)]
	case e.settled[end] || e.Subnet.IsUnread(end, mad.AttrPortInfo):
		return survey.Link{}
	default:
		return linkOf(e.Subnet.Info(end), e.Subnet.EndInfo(end))
	}
}

// isUp reports whether a port's link carries data in the fabric that the datagrams see.
func (e *evidence) isUp(end topology.End) bool {
	peer, linked := e.Graph.Port(end).Peer()
	return linked && e.Subnet.Info(end).State == mad.Active && e.Subnet.Info(peer).State == mad.Active
}

// isConfigured reports whether some manager has brought a link up, or there is none to bring up.
func (e *evidence) isConfigured() bool {
	configured := true
	for end := range e.Graph.Cables() {
		if configured = e.isUp(end); configured {
			break
		}
	}
	return configured
}

// hostsOn returns how many host ports depend on a node: its own, or those cabled to it.
func (e *evidence) hostsOn(node int) (hosts int) {
	for _, peer := range e.Graph.Nodes[node].Links() {
		if e.Graph.Nodes[node].IsHost() || e.Graph.Nodes[peer.Node].IsHost() {
			hosts++
		}
	}
	return hosts
}

// hostsOver estimates how many hosts a link's fault hurts.
func (e *evidence) hostsOver(end topology.End) int {
	peer, linked := e.Graph.Port(end).Peer()
	if !linked || !e.Graph.Nodes[end.Node].IsSwitch() || !e.Graph.Nodes[peer.Node].IsSwitch() {
		return 1
	}
	if hosts := max(e.hostsOn(end.Node), e.hostsOn(peer.Node)); hosts > 0 {
		return hosts
	}
	return e.Graph.Nodes[end.Node].PortCount() / 2
}

func (e *evidence) hostPorts() (hosts int) {
	for end := range e.Graph.EndPorts() {
		if e.Graph.Nodes[end.Node].IsHost() {
			hosts++
		}
	}
	return hosts
}

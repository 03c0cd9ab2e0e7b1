package explain

import (
	"fmt"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/check"
)

// These tell a fault of one link from one of the settings, which hold for all links.

// soundRate returns the rate at which a port's link would run if nothing were wrong with it.
func (q *inquiry) soundRate(e topology.End) (mad.Width, mad.Speed) {
	if q.slow == nil {
		q.slow = check.Cabling(check.Sources{Fabric: q.Fabric, Twin: q.Twin}).Slow
	}
	if link, slow := q.slow[e]; slow {
		return link.Width, link.Speed
	}
	return q.Graph.Port(e).Width, q.Graph.Port(e).Speed
}

// mendSlowLink is the remedy for a link that should run at the given rate.
func (q *inquiry) mendSlowLink(e topology.End, width mad.Width, speed mad.Speed) string {
	port := q.Graph.Port(e)
	peer, _ := port.Peer()
	for _, end := range []topology.End{e, peer} {
		info := q.Subnet.Info(end)
		if width != port.Width && info.WidthSupported&^info.WidthEnabled&width != 0 || speed != port.Speed && info.SpeedSupported&^info.SpeedEnabled > info.SpeedEnabled {
			return fmt.Sprintf("%s is set to run no faster; enable all its widths and speeds with ibportstate, and reset it", q.Port(end))
		}
	}
	r := q.remedies
	r.Emulates = r.Emulates && !q.isSlowInSource(e)
	return r.mendLink(e, width, speed)
}

// lacksLane reports a link that could run a lane and does not, while most others at its switch do.
func (q *inquiry) lacksLane(e topology.End, vl uint8) bool {
	peer, _ := q.Graph.Port(e).Peer()
	if int(vl) >= mad.DataVLs(min(q.Subnet.Info(e).VLCap, q.Subnet.Info(peer).VLCap)) {
		return false
	}
	if !q.Graph.Nodes[e.Node].IsSwitch() {
		e = peer
	}
	majority := 0
	for port := range q.Graph.Nodes[e.Node].Links() {
		if int(vl) < mad.DataVLs(q.Subnet.Info(topology.End{Node: e.Node, Port: port}).OperationalVLs) {
			majority++
		} else {
			majority--
		}
	}
	return majority > 0
}

// Activate is the remedy for a port that no manager has configured. Starting one is no cure where one runs.
func (q Question) Activate(e topology.End) string {
	others := q.Subnet.Claimants(0)
	switch r := (remedies{q.Switch, q.Directory}); {
	case r.Manages:
		return r.resetLink(e)
	case len(others) > 0:
		return "make the subnet manager on " + q.Name(others[0].Node) + " sweep fully (SIGHUP for OpenSM), and read its log if this stays"
	case r.Observes && q.CheckRouted() == nil:
		return "if the fabric's subnet manager runs, " + r.resetLink(e) + "; if not, " + r.StartManager()
	default:
		return r.StartManager()
	}
}

package changes

import (
	"time"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// trainingTime is how long a link may take to come up, as after a power cut, before it counts as down.
const trainingTime = time.Minute

// carryOverDoubts adds to the look what the last one had behind the ports that may merely hide it.
// It reports whether all doubts are old ones.
//
// A scan may have lost datagrams, so a node is gone only if it is silent in two. What lies beyond it may be well, and stays.
// A master's sweep has no such doubts: it routes round whatever it does not reach.
func (c *comparison) carryOverDoubts(from source) (isSure bool) {
	was, g := c.last.Graph, c.Subnet.Graph
	earlier := c.doubts
	c.doubts, isSure = map[socket]time.Time{}, true
	var hiding []topology.End
	// doubt notes a port that has lost its link, and hides it if that is news or lasts says so.
	doubt := func(end topology.End, lasts func(before topology.End, began time.Time) bool) {
		at := survey.At(g, end)
		before, wasLinked := linkedEnd(was, at)
		if !wasLinked || g.Port(end).Linked() {
			return
		}
		began, isOld := earlier[at]
		if !isOld {
			began, isSure = time.Now(), false
		}
		if !isOld || lasts(before, began) {
			c.doubts[at], hiding = began, append(hiding, before)
		}
	}
	if from == scan {
		for _, end := range c.Subnet.Silent {
			doubt(end, func(before topology.End, _ time.Time) bool { return c.leadsOn(before) })
		}
		for _, unread := range c.Subnet.Unread {
			if unread.Attr == mad.AttrPortInfo {
				doubt(unread.End, func(topology.End, time.Time) bool { return true })
			}
		}
	}
	if from != watchedSweep || len(earlier) > 0 {
		for end := range c.trainingPorts {
			if _, isOld := earlier[survey.At(g, end)]; isOld || from != watchedSweep {
				doubt(end, func(_ topology.End, began time.Time) bool {
					lasts := time.Since(began) < trainingTime
					isSure = isSure && !lasts
					return lasts
				})
			}
		}
	}
	if len(hiding) > 0 {
		c.now = carryOver(was, g, hiding)
	}
	return isSure
}

func (c *comparison) trainingPorts(yield func(topology.End) bool) {
	for node := range c.Subnet.Nodes {
		for number := range c.Subnet.Nodes[node].Ports {
			if c.Subnet.Nodes[node].Ports[number].Phys.IsTraining() && !yield(topology.End{Node: node, Port: uint8(number)}) {
				return
			}
		}
	}
}

// leadsOn reports whether a port of the last look led to a switch that is missing, and had another such beside it.
func (c *comparison) leadsOn(before topology.End) bool {
	was := c.last.Graph
	isMissingSwitch := func(node int) bool { return was.Nodes[node].IsSwitch() && !has(c.Subnet.Graph, was.Nodes[node].GUID) }
	if far, _ := was.Port(before).Peer(); isMissingSwitch(far.Node) {
		for _, next := range was.Nodes[far.Node].Links() {
			if isMissingSwitch(next.Node) {
				return true
			}
		}
	}
	return false
}

// carryOver returns a copy of now with the cables that was has at some ports, and the missing nodes that those lead to.
func carryOver(was, now *topology.Graph, ends []topology.End) *topology.Graph {
	g := now.Clone()
	for ; len(ends) > 0; ends = ends[1:] {
		port := was.Port(ends[0])
		peer, _ := port.Peer()
		if node := &was.Nodes[peer.Node]; !has(g, node.GUID) {
			added := g.Nodes[g.Add(*node, node.PortCount())].Ports
			for i, p := range node.Ports {
				added[i] = topology.Port{GUID: p.GUID, LID: p.LID, LMC: p.LMC}
				if node.IsSwitch() && p.Linked() {
					ends = append(ends, topology.End{Node: peer.Node, Port: uint8(i)})
				}
			}
		}
		near, hasNear := survey.At(was, ends[0]).In(g)
		far, hasFar := survey.At(was, peer).In(g)
		if hasNear && hasFar && !g.Port(near).Linked() && !g.Port(far).Linked() {
			g.Connect(near, far, port.Width, port.Speed)
		}
	}
	return g
}

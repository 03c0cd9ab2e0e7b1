package changes

import (
	"fmt"
	"maps"

	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// formerPeers has the far end of each port that has lost its link, until it has one again.
type formerPeers map[socket]formerPeer

type formerPeer struct {
	socket
	isSwitch bool
	// name and words are those of its node and of the port, which may have left the fabric.
	name, words string
}

func peerAt(names *naming.Directory, e topology.End) formerPeer {
	return formerPeer{survey.At(names.Graph, e), names.Graph.Nodes[e.Node].IsSwitch(), names.Name(e.Node), names.Port(e)}
}

func (former formerPeers) noteLosses(was *naming.Directory, now *topology.Graph) {
	for a, b := range was.Graph.Cables() {
		if sameCable(now, was.Graph, a) == nil {
			former[survey.At(was.Graph, a)], former[survey.At(was.Graph, b)] = peerAt(was, b), peerAt(was, a)
		}
	}
}

// recall takes the adapters that left in an earlier run from the alarms of their links.
func (former formerPeers) recall(alarms []event.Alarm, last *topology.Graph, names func() *naming.Directory) {
	for _, a := range alarms {
		ends := linkSockets(a.Key)
		if a.Kind != event.LinkDown || ends == nil {
			continue
		}
		for i, at := range ends {
			if end, present := at.In(last); present && !has(last, ends[1-i].Node) {
				gone := ends[1-i]
				former[at], former[gone] = formerPeer{socket: gone, name: gone.Node.String(), words: fmt.Sprintf("%v port %d", gone.Node, gone.Number)}, peerAt(names(), end)
			}
		}
	}
}

func (former formerPeers) dropLinked(g *topology.Graph) {
	maps.DeleteFunc(former, func(at socket, _ formerPeer) bool { _, linked := linkedEnd(g, at); return linked })
}

type replacement struct {
	about   event.Subject
	message string
	nodes   []mad.GUID
}

// findReplacements returns the new nodes that have the cables of one that is gone.
func (c *comparison) findReplacements(was *topology.Graph, now *naming.Directory) (found []replacement) {
	g := now.Graph
	for node := range g.Nodes {
		guid := g.Nodes[node].GUID
		if has(was, guid) {
			continue
		}
		old, isReplaced := c.predecessor(g, node)
		if !isReplaced {
			continue
		}
		for port, peer := range g.Nodes[node].Links() {
			if before := c.former[survey.At(g, peer)]; !old.isSwitch && before.Node == old.Node && has(was, old.Node) {
				c.explained[before.socket], c.explained[socket{Node: guid, Number: port}] = true, true
			}
		}
		// What hung on the old one has not moved when it comes back on the new.
		for at, peer := range c.former {
			if at.Node == old.Node {
				delete(c.former, at)
			} else if peer.Node == old.Node {
				peer.Node = guid
				c.former[at] = peer
			}
		}
		message := fmt.Sprintf("%s (%v) has replaced %s (%v)", now.Name(node), guid, old.name, old.Node)
		if old.name == old.Node.String() {
			message = fmt.Sprintf("%s (%v) has replaced %v", now.Name(node), guid, old.Node)
		}
		found = append(found, replacement{event.Subject{Key: old.Node.String(), Source: now.Formal().Name(node)}, message, []mad.GUID{guid, old.Node}})
	}
	return found
}

// predecessor returns the absent node that most of a node's cables led to, of those that led anywhere.
func (c *comparison) predecessor(g *topology.Graph, node int) (old formerPeer, found bool) {
	n, votes, known := &g.Nodes[node], map[mad.GUID]int{}, 0
	for port, peer := range n.Links() {
		if own, wasAway := c.former[socket{Node: n.GUID, Number: port}]; wasAway && own.socket != survey.At(g, peer) {
			return old, false // it has been here before, and has moved
		}
		before, hadLink := c.former[survey.At(g, peer)]
		if !hadLink {
			continue
		}
		known++
		if before.isSwitch == n.IsSwitch() && !has(g, before.Node) {
			if votes[before.Node]++; votes[before.Node] > votes[old.Node] {
				old = before
			}
		}
	}
	return old, 2*votes[old.Node] > known
}

// reportMoves reports the adapter ports that are now cabled elsewhere.
func (c *comparison) reportMoves(was *topology.Graph, now *naming.Directory) {
	g := now.Graph
	for end, port := range g.EndPorts() {
		at := survey.At(g, end)
		peer, _ := port.Peer()
		last, wasAway := c.former[at]
		if !wasAway || last.socket == survey.At(g, peer) {
			continue
		}
		if _, wasLinked := linkedEnd(was, at); wasLinked {
			c.explained[at] = true
		}
		if c.former[last.socket].socket == at {
			delete(c.former, last.socket) // whatever comes there next replaces nothing
		}
		c.tell(event.PortMoved, event.Subject{Source: now.Formal().Port(end)}, fmt.Sprintf("%s moved from %s to %s and has LID %d", now.Port(end), last.words, now.Port(peer), port.LID),
			at.Node, last.Node, g.Nodes[peer.Node].GUID)
	}
}

package check

import (
	"fmt"
	"slices"
	"sync"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/view"
)

// Lookout keeps the node-down alarms of switches while no manager of ours does. It remembers only the last scan.
type Lookout struct {
	mu   sync.Mutex
	last view.Fabric
}

// Forget is for a time in which our manager keeps those alarms.
func (l *Lookout) Forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.last = view.Fabric{}
}

// See raises an alarm for each switch that has left since the last scan, and clears those of the switches that are back.
func (l *Lookout) See(log *event.Log, now view.Fabric) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(now.Subnet.Switches()) == 0 {
		return // our own link is down, which tells nothing of the others
	}
	for _, a := range log.Alarms() {
		if a.Kind != event.NodeDown || len(a.Nodes) == 0 {
			continue
		}
		if node, back := now.Graph.Find(a.Nodes[0]); back {
			log.Clear(a.Kind, a.Key, fmt.Sprintf("switch %s is up", now.Name(node)))
		}
	}
	was := l.last
	if l.last = now; was.Subnet == nil {
		return
	}
	isGone := func(node int) bool {
		_, present := now.Graph.Find(was.Graph.Nodes[node].GUID)
		return !present
	}
	hidden := behindSilence(was, now, isGone)
	for _, node := range was.Subnet.Switches() {
		if !isGone(node) || hidden[node] {
			continue
		}
		links, nodes := 0, []mad.GUID{was.Graph.Nodes[node].GUID}
		for _, peer := range was.Graph.Nodes[node].Links() {
			if links++; isGone(peer.Node) && !was.Graph.Nodes[peer.Node].IsSwitch() {
				nodes = append(nodes, was.Graph.Nodes[peer.Node].GUID)
			}
		}
		log.Raise(event.NodeDown, health.AtNode(was.Directory, node).Subject,
			fmt.Sprintf("switch %s is down, and with it links: %d, hosts: %d", was.Name(node), links, len(nodes)-1), nodes...)
	}
}

// behindSilence returns the nodes that may still be there, behind a port that is up or could not be read.
func behindSilence(was, now view.Fabric, isGone func(int) bool) map[int]bool {
	doubtful := slices.Clone(now.Subnet.Silent)
	for _, unread := range now.Subnet.Unread {
		if unread.Attr == mad.AttrPortInfo {
			doubtful = append(doubtful, unread.End)
		}
	}
	hidden := map[int]bool{}
	var hide func(node int)
	hide = func(node int) {
		if isGone(node) && !hidden[node] && was.Graph.Nodes[node].IsSwitch() {
			hidden[node] = true
			for _, peer := range was.Graph.Nodes[node].Links() {
				hide(peer.Node)
			}
		}
	}
	for _, end := range doubtful {
		if before, present := survey.At(now.Graph, end).In(was.Graph); present {
			if peer, linked := was.Graph.Port(before).Peer(); linked {
				hide(peer.Node)
			}
		}
	}
	return hidden
}

package lostlinks

import (
	"cmp"
	"fmt"

	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// End is one end of a link, in words that outlast the fabric which had it.
type End struct {
	Node  mad.GUID `json:"node"`
	Port  uint8    `json:"port"`
	Name  string   `json:"name"`
	Panel string   `json:"panel,omitzero"`
	// Type is "switch", "adapter", "router" or "unknown".
	Type string `json:"type"`
}

// Describe names a port of a fabric.
func Describe(names *naming.Directory, e topology.End) End {
	node := &names.Graph.Nodes[e.Node]
	kind, _ := node.Type.MarshalText() // it cannot fail
	return End{node.GUID, e.Port, names.Formal().Name(e.Node), names.Panel(e), string(kind)}
}

// IsSwitch tells a switch from a host or a router.
func (e End) IsSwitch() bool { return e.Type == "switch" }

// Compare orders ends by GUID and port.
func (e End) Compare(other End) int {
	return cmp.Or(cmp.Compare(e.Node, other.Node), cmp.Compare(e.Port, other.Port))
}

func (e End) socket() survey.Port { return survey.Port{Node: e.Node, Number: e.Port} }

// Link is a link's ends, in the order of Compare.
type Link [2]End

func join(a, b End) Link {
	if a.Compare(b) > 0 {
		return Link{b, a}
	}
	return Link{a, b}
}

// key is that of the link's link-down alarm.
func (l Link) key() string {
	return fmt.Sprintf(event.LinkKey, uint64(l[0].Node), l[0].Port, uint64(l[1].Node), l[1].Port)
}

// isToldBy reports whether the keys of some alarms have the link itself, or the switch at one of its ends.
func (l Link) isToldBy(keys map[string]bool) bool {
	return keys[l.key()] || keys[l[0].Node.String()] || keys[l[1].Node.String()]
}

// ToldBy returns the links of a fabric that the keys of some alarms tell of.
func ToldBy(names *naming.Directory, keys map[string]bool) (links []Link) {
	for a, b := range names.Graph.Cables() {
		if link := join(Describe(names, a), Describe(names, b)); link.isToldBy(keys) {
			links = append(links, link)
		}
	}
	return links
}

// isFreeIn is false once the link is back, or one of its ports is cabled elsewhere.
func isFreeIn(g *topology.Graph, a, b survey.Port) bool {
	return !isLinkedIn(g, a) && !isLinkedIn(g, b)
}

func isLinkedIn(g *topology.Graph, at survey.Port) bool {
	end, present := at.In(g)
	return present && g.Port(end).Linked()
}

// linkOf makes a link from its alarm alone. A node that has left is then known only by its GUID.
func linkOf(a event.Alarm, names *naming.Directory) (link Link, ok bool) {
	if _, err := fmt.Sscanf(a.Key, event.LinkKey, &link[0].Node, &link[0].Port, &link[1].Node, &link[1].Port); err != nil {
		return link, false
	}
	for i := range link {
		link[i].Name, link[i].Type = link[i].Node.String(), "unknown"
		if end, present := link[i].socket().In(names.Graph); present {
			link[i] = Describe(names, end)
		}
	}
	return link, true
}

// Package fabricmap is a fabric as a map needs it: nodes with their levels and groups, and links with their state and load.
package fabricmap

import (
	"fmt"
	"math"
	"slices"
	"time"

	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// Map is the whole fabric.
type Map struct {
	Nodes []Node `json:"nodes"`
	Links []Link `json:"links"`
	// Polled is the time of the counters.
	Polled time.Time `json:"polled,omitzero"`
	// Gaps say what could not be seen of the present.
	Gaps []string `json:"gaps,omitempty"`
	// Span is nil for the present.
	Span *Span `json:"span,omitempty"`
}

// Node is a switch, a host, or another adapter such as a router.
type Node struct {
	GUID mad.GUID `json:"guid"`
	Name string   `json:"name"`
	// Handle is what a command takes for it.
	Handle      string `json:"handle"`
	Description string `json:"description"`
	Kind        string `json:"kind"`
	LID         uint16 `json:"lid"`
	Ports       int    `json:"ports"`
	Present     bool   `json:"present"`
	Home        bool   `json:"home,omitempty"`
	// Level and Group are a switch's place on the map.
	Level int    `json:"level"`
	Group string `json:"group,omitempty"`
	Rack  string `json:"rack,omitempty"`
	Apart bool   `json:"apart,omitempty"`
	// Machine is the host or the NVIDIA switch that it is part of.
	Machine string `json:"machine,omitempty"`
	Drained bool   `json:"drained,omitempty"`
	// Uncabled has the ports that are in no link, but have counted errors.
	Uncabled []End `json:"uncabled,omitempty"`
}

// End is one end of a link. Node is an index into Nodes.
type End struct {
	Node  int    `json:"node"`
	Port  uint8  `json:"port"`
	Panel string `json:"panel,omitempty"`
	// GUID and LID are those of an adapter's port. A switch's ports have none of their own.
	GUID mad.GUID `json:"guid,omitzero"`
	LID  uint16   `json:"lid,omitzero"`
	// Sends is in bytes a second, and Errors the sum of the error counters.
	Sends  float64 `json:"sends,omitempty"`
	Errors uint64  `json:"errors,omitempty"`
	// Drained tells that the link was drained by this port's name.
	Drained bool `json:"drained,omitempty"`
}

// Link is a cable.
type Link struct {
	Ends [2]End `json:"ends"`
	// State is active, inactive or down.
	State string    `json:"state"`
	Width mad.Width `json:"width,omitempty"`
	Speed mad.Speed `json:"speed,omitempty"`
	// Load is the share of its rate that the busier direction uses.
	Load    float64  `json:"load,omitempty"`
	Drained bool     `json:"drained,omitempty"`
	Faults  []string `json:"faults,omitempty"`
	// Causes say what keeps an emulated link down, and Pulled whether its cable is one of them.
	Causes []string `json:"causes,omitempty"`
	Pulled bool     `json:"pulled,omitempty"`
}

// Build draws the sources together.
func Build(s Sources) Map {
	g := s.known.Graph
	m, levels := Map{Nodes: make([]Node, len(g.Nodes)), Links: []Link{}, Polled: s.counters.Time, Span: s.span}, routing.Levels(g)
	if s.span == nil {
		m.Gaps = s.seen.Gaps()
	}
	formal := s.known.Formal()
	groups := groupsOf(formal, levels)
	for i := range g.Nodes {
		node := &g.Nodes[i]
		place, _ := settings.RackMembers.Get(s.config, node.GUID)
		lid := node.LID()
		seen, present := s.seen.Graph.Find(node.GUID)
		if present {
			lid = s.seen.Graph.Nodes[seen].LID()
		}
		m.Nodes[i] = Node{node.GUID, formal.Name(i), formal.Handle(i), node.Description, kindOf(node), lid, node.PortCount(),
			present, i == s.known.Home, levels[i], groups[i], place.Rack, place.Apart, s.known.Machine(i),
			s.span == nil && settings.IsDrainedSwitch(s.config, node.GUID), s.uncabled(i)}
	}
	troubled := map[mad.GUID][]event.Alarm{}
	for _, a := range s.alarms {
		// The state of now tells of a loss, but that at the end of a span may not.
		if len(a.Nodes) > 0 && (s.span != nil || !a.IsLoss()) {
			troubled[a.Nodes[0]] = append(troubled[a.Nodes[0]], a)
		}
	}
	for a, b := range g.Cables() {
		m.Links = append(m.Links, s.link([2]topology.End{a, b}, troubled))
	}
	return m
}

func kindOf(node *topology.Node) string {
	switch {
	case node.IsSwitch():
		return "switch"
	case node.IsHost():
		return "host"
	case node.Type == mad.Router:
		return "router"
	default:
		return "aggregation node"
	}
}

func (s Sources) socket(at topology.End) settings.Socket {
	return settings.Socket{Node: s.known.Graph.Nodes[at.Node].GUID, Port: at.Port}
}

func (s Sources) end(at topology.End) End {
	socket := s.socket(at)
	end := End{Node: at.Node, Port: at.Port, Panel: s.known.Panel(at)}
	if !s.known.Graph.Nodes[at.Node].IsSwitch() {
		end.GUID = s.known.Graph.Port(at).GUID
		if seen, present := survey.At(s.known.Graph, at).In(s.seen.Graph); present {
			end.LID = s.seen.Graph.Port(seen).LID
		}
	}
	if s.span == nil {
		end.Drained, _ = settings.Drained.Get(s.config, socket)
	}
	counters := s.counters.Port(socket.Node, socket.Port)
	if counters != nil {
		end.Sends = math.Round(4 * counters.Rates[mad.XmitData])
	} else if old, isAway := s.away[socket]; isAway {
		counters = &old
	} else {
		return end
	}
	end.Errors = counters.Errors()
	return end
}

func (s Sources) uncabled(node int) (ends []End) {
	for number := 1; number <= s.known.Graph.Nodes[node].PortCount(); number++ {
		if at := (topology.End{Node: node, Port: uint8(number)}); !s.known.Graph.Port(at).Linked() {
			if end := s.end(at); end.Errors > 0 {
				ends = append(ends, end)
			}
		}
	}
	return ends
}

func (s Sources) faults(end topology.End, alarms []event.Alarm) (messages []string) {
	for _, a := range alarms {
		// An alarm may be older than a label or a short name.
		at := fmt.Sprint(" port ", end.Port)
		switch isAbout := a.Kind == event.NodeDown || a.Mentions(s.known.Name(end.Node)+at) || a.Mentions(s.known.Formal().Name(end.Node)+at); {
		case isAbout && s.span != nil:
			messages = append(messages, a.Time.In(s.span.To.Location()).Format(time.DateTime)+": "+a.Message)
		case isAbout:
			messages = append(messages, a.Message)
		}
	}
	return messages
}

func (s Sources) link(ends [2]topology.End, troubled map[mad.GUID][]event.Alarm) Link {
	g, l := s.known.Graph, Link{State: "down"}
	for i, end := range ends {
		socket := s.socket(end)
		l.Ends[i] = s.end(end)
		_, between := g.SwitchPeer(end)
		l.Drained = l.Drained || l.Ends[i].Drained || between && s.span == nil && settings.IsDrainedSwitch(s.config, socket.Node) ||
			slices.Contains(s.badLinks, socket)
		l.Faults = append(l.Faults, s.faults(end, troubled[socket.Node])...)
	}
	if seen, present := survey.At(g, ends[0]).In(s.seen.Graph); present && s.leadsTo(seen, survey.At(g, ends[1])) {
		port := s.seen.Graph.Port(seen)
		if l.State, l.Width, l.Speed = "inactive", port.Width, port.Speed; s.seen.Subnet.Info(seen).State == mad.Active {
			l.State = "active"
		}
		l.Load = math.Round(min(max(l.Ends[0].Sends, l.Ends[1].Sends)*8/1e6/float64(max(port.DataMbps(), 1)), 1)*1000) / 1000
	} else if s.obstacles != nil {
		for _, obstacle := range s.obstacles(ends[0]) {
			l.Pulled, l.Causes = l.Pulled || obstacle.IsPull, append(l.Causes, obstacle.Cause)
		}
	}
	return l
}

func (s Sources) leadsTo(seen topology.End, far survey.Port) bool {
	peer, linked := s.seen.Graph.Port(seen).Peer()
	return linked && survey.At(s.seen.Graph, peer) == far
}

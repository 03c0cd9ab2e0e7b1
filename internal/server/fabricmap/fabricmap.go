// Package fabricmap is a fabric as a map needs it: nodes with their levels and groups, and links with their state and load.
package fabricmap

import (
	"fmt"
	"math"
	"slices"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/manager/pm"
)

// Map is the whole fabric.
type Map struct {
	Nodes []Node `json:"nodes"`
	Links []Link `json:"links"`
	// Polled is the time of the counters.
	Polled time.Time `json:"polled,omitzero"`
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
}

// End is one end of a link. Node is an index into Nodes.
type End struct {
	Node  int    `json:"node"`
	Port  uint8  `json:"port"`
	Panel string `json:"panel,omitempty"`
	// Sends is in bytes a second, and Errors the sum of the error counters.
	Sends  float64 `json:"sends,omitempty"`
	Errors uint64  `json:"errors,omitempty"`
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
}

// Sources are what a map is made of.
type Sources struct {
	Seen view.Fabric
	// Known has all of Seen, and may have nodes and cables that are down.
	Known  *naming.Directory
	Config config.Config
	// BadLinks are shown as drained.
	BadLinks []settings.Socket
	Counters *pm.Snapshot
	Alarms   []event.Alarm
}

// Build draws the sources together.
func Build(s Sources) Map {
	g := s.Known.Graph
	m, levels := Map{Nodes: make([]Node, len(g.Nodes)), Links: []Link{}, Polled: s.Counters.Time}, routing.Levels(g)
	formal := s.Known.Formal()
	groups := groupsOf(formal, levels)
	for i := range g.Nodes {
		node := &g.Nodes[i]
		place, _ := settings.RackMembers.Get(s.Config, node.GUID)
		_, present := s.Seen.Graph.Find(node.GUID)
		m.Nodes[i] = Node{node.GUID, formal.Name(i), formal.Handle(i), node.Description, kindOf(node), node.LID(), node.PortCount(),
			present, i == s.Known.Home, levels[i], groups[i], place.Rack, place.Apart, s.Known.Machine(i)}
	}
	troubled := map[mad.GUID][]event.Alarm{}
	for _, a := range s.Alarms {
		if len(a.Nodes) > 0 && a.Kind != event.LinkDown && a.Kind != event.NodeDown {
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

func (s Sources) link(ends [2]topology.End, troubled map[mad.GUID][]event.Alarm) Link {
	l := Link{State: "down"}
	for i, end := range ends {
		guid := s.Known.Graph.Nodes[end.Node].GUID
		l.Ends[i] = End{Node: end.Node, Port: end.Port, Panel: s.Known.Panel(end)}
		socket := settings.Socket{Node: guid, Port: end.Port}
		drained, _ := settings.Drained.Get(s.Config, socket)
		_, between := s.Known.Graph.SwitchPeer(end)
		l.Drained = l.Drained || drained || between && settings.IsDrainedSwitch(s.Config, guid) || slices.Contains(s.BadLinks, socket)
		if counters := s.Counters.Port(guid, end.Port); counters != nil {
			l.Ends[i].Sends = math.Round(4 * counters.Rates[mad.XmitData])
			for counter := range mad.XmitData {
				l.Ends[i].Errors += counters.Count(counter)
			}
		}
		for _, a := range troubled[guid] {
			// An alarm may be older than a label or a short name.
			if at := fmt.Sprint(" port ", end.Port); a.Mentions(s.Known.Name(end.Node)+at) || a.Mentions(s.Known.Formal().Name(end.Node)+at) {
				l.Faults = append(l.Faults, a.Message)
			}
		}
	}
	node, present := s.Seen.Graph.Find(s.Known.Graph.Nodes[ends[0].Node].GUID)
	if seen := (topology.End{Node: node, Port: ends[0].Port}); present && s.Seen.Graph.Port(seen).Linked() {
		port := s.Seen.Graph.Port(seen)
		if l.State, l.Width, l.Speed = "inactive", port.Width, port.Speed; s.Seen.Subnet.Info(seen).State == mad.Active {
			l.State = "active"
		}
		l.Load = math.Round(min(max(l.Ends[0].Sends, l.Ends[1].Sends)*8/1e6/float64(max(port.DataMbps(), 1)), 1)*1000) / 1000
	}
	return l
}

// Package drain says whether links and switches can be taken out of the routes, and how those that are stand.
package drain

import (
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
)

// CheckLinks says why hosts cannot do without the link of one of some ports, if so.
func CheckLinks(names *naming.Directory, c config.Config, ends []topology.End) error {
	g := names.Graph
	for _, end := range ends {
		if _, between := g.SwitchPeer(end); !between && (g.Port(end).Linked() || !g.Nodes[end.Node].IsSwitch()) {
			return fmt.Errorf("the link from %s is a host's own, and its routes have no other way", names.Link(end))
		}
	}
	// The links come last, so that one of them is kept if any must be.
	drained := settings.DrainedIn(g, c)
	if needed := routing.Needed(g, slices.Concat(drained, ends)); len(needed) > len(routing.Needed(g, drained)) {
		return fmt.Errorf("the link from %s is the last between two parts of the fabric", names.Link(needed[0]))
	}
	return nil
}

// CheckSwitches says why hosts cannot do without some switches, if so. With force their own hosts do not count.
func CheckSwitches(names *naming.Directory, c config.Config, switches []int, force bool) error {
	g := names.Graph.Clone()
	for _, node := range switches {
		if !g.Nodes[node].IsSwitch() {
			return fmt.Errorf("%s is no switch", names.Name(node))
		}
		if hosts := HostsOn(names, node); hosts != nil && !force {
			return fmt.Errorf("%s has hosts, whose traffic has no other way: %s; with force they share one link, and all other routes leave the switch",
				names.Name(node), naming.Abridged(hosts))
		}
	}
	switches = slices.Concat(switches, settings.DrainedSwitchesIn(g, c))
	for _, node := range switches {
		for port, peer := range g.Nodes[node].Links() {
			if !g.Nodes[peer.Node].IsSwitch() {
				g.Disconnect(topology.End{Node: node, Port: port})
			}
		}
	}
	drained := settings.DrainedIn(g, c)
	if needed := routing.Needed(g, slices.Concat(drained, g.SwitchLinks(switches))); len(needed) > len(routing.Needed(g, drained)) {
		return fmt.Errorf("hosts would have no way left between them: the link from %s is the last between two parts of the fabric", names.Link(needed[0]))
	}
	return nil
}

// HostsOn names the hosts and adapters that are cabled to a switch.
func HostsOn(names *naming.Directory, node int) []string {
	var hosts []int
	for _, peer := range names.Graph.Nodes[node].Links() {
		if names.Graph.Nodes[peer.Node].IsHost() {
			hosts = append(hosts, peer.Node)
		}
	}
	return Machines(names, hosts)
}

// Machines names the host of each adapter, each once.
func Machines(names *naming.Directory, adapters []int) (hosts []string) {
	for _, node := range adapters {
		if host := names.HostName(node); host != "" {
			hosts = append(hosts, host)
		} else {
			hosts = append(hosts, names.Handle(node))
		}
	}
	slices.SortFunc(hosts, naming.CompareNames)
	return slices.Compact(hosts)
}

// Switch is a drained one.
type Switch struct {
	GUID mad.GUID `json:"guid"`
	// Name is the GUID if the switch is away and nothing remembers it.
	Name    string `json:"name"`
	Present bool   `json:"present"`
	// InUse tells that some hosts have no way but through it.
	InUse bool `json:"in_use"`
}

// Switches lists the drained ones. The alarms know the names of those that have left the fabric.
func Switches(names *naming.Directory, c config.Config, alarms []event.Alarm) []Switch {
	g, switches := names.Graph, []Switch{}
	needed := routing.Needed(g, settings.DrainedIn(g, c))
	for guid := range settings.DrainedSwitches.All(c) {
		s := Switch{GUID: guid, Name: guid.String()}
		if node, present := g.Find(guid); present {
			s.Name, s.Present = names.Formal().Name(node), true
			s.InUse = slices.ContainsFunc(needed, func(end topology.End) bool {
				peer, _ := g.Port(end).Peer()
				return end.Node == node || peer.Node == node
			})
		} else if given, named := settings.NodeNames.Get(c, guid); named {
			s.Name = given
		} else if i := slices.IndexFunc(alarms, func(a event.Alarm) bool { return a.Kind == event.NodeDown && a.Key == s.Name }); i >= 0 {
			s.Name = alarms[i].Source
		}
		switches = append(switches, s)
	}
	return switches
}

func (s Switch) String() string {
	switch {
	case s.InUse:
		return s.Name + ", but in use: some hosts have no other way"
	case s.Present:
		return s.Name
	case s.Name == s.GUID.String():
		return s.Name + ", not in the fabric"
	default:
		return fmt.Sprintf("%s (%v), not in the fabric", s.Name, s.GUID)
	}
}

// IsCalled reports whether a word is the GUID or the name of a switch that is away.
func (s Switch) IsCalled(word string) bool {
	if guid, err := mad.ParseGUID(word); err == nil && guid == s.GUID {
		return true
	}
	name := strings.TrimSuffix(s.Name, " "+s.GUID.String())
	return strings.EqualFold(word, name) || strings.EqualFold(word, naming.MachineCalled(name))
}

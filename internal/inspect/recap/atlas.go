package recap

import (
	"cmp"
	"slices"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// atlas knows nodes by their GUIDs, including those that have left. The first of its fabrics that has an answer gives it.
type atlas struct {
	fabrics []*naming.Directory
	// lostSwitches are known by their alarms, even if they left before the history began.
	lostSwitches map[mad.GUID]bool
	// hostSets are shared, since all uplinks of a leaf have the same.
	hostSets map[[2]mad.GUID]*hostSet
}

func newAtlas(fabrics ...*naming.Directory) *atlas {
	return &atlas{fabrics, map[mad.GUID]bool{}, map[[2]mad.GUID]*hostSet{}}
}

// find returns nil for a node that no fabric has.
func (a *atlas) find(guid mad.GUID) (*naming.Directory, int) {
	for _, names := range a.fabrics {
		if node, found := names.Graph.Find(guid); found {
			return names, node
		}
	}
	return nil, 0
}

func (a *atlas) isSwitch(guid mad.GUID) bool {
	names, node := a.find(guid)
	return a.lostSwitches[guid] || names != nil && names.Graph.Nodes[node].IsSwitch()
}

func (a *atlas) isAdapter(guid mad.GUID) bool { return guid != 0 && !a.isSwitch(guid) }

// peer returns the far end of a port's cable, or the zero port.
func (a *atlas) peer(p survey.Port) survey.Port {
	for _, names := range a.fabrics {
		if far, linked := peerIn(names.Graph, p); linked {
			return far
		}
	}
	return survey.Port{}
}

func peerIn(g *topology.Graph, p survey.Port) (survey.Port, bool) {
	if end, present := p.In(g); present {
		if far, linked := g.Port(end).Peer(); linked {
			return survey.At(g, far), true
		}
	}
	return survey.Port{}, false
}

// hostSet is some hosts, by their adapters and by their names.
type hostSet struct {
	adapters []mad.GUID
	names    []string
	list     string
}

func (a *atlas) hostsOf(nodes []mad.GUID, descriptions string) *hostSet {
	s, isAnyUnknown := &hostSet{}, false
	for _, guid := range nodes {
		switch names, node := a.find(guid); {
		case names == nil:
			isAnyUnknown = true
		case names.Graph.Nodes[node].IsHost():
			s.adapters, s.names = append(s.adapters, guid), append(s.names, hostName(names, node))
		}
	}
	if isAnyUnknown && descriptions != "" { // they left before the history began
		for description := range strings.SplitSeq(descriptions, ", ") {
			s.names = append(s.names, cmp.Or(naming.MachineCalled(description), description))
		}
	}
	s.names, s.list = hostlist(s.names)
	return s
}

// hostName is the GUID of an adapter whose description names no host.
func hostName(names *naming.Directory, node int) string {
	if host := names.HostName(node); host != "" {
		return host
	}
	if names.HasFactoryName(node) {
		return names.Graph.Nodes[node].GUID.String()
	}
	return names.Name(node)
}

// hostlist has the GUIDs last, where a list that is cut short loses them first.
func hostlist(names []string) (distinct []string, list string) {
	if len(names) == 1 {
		return names, names[0]
	}
	slices.Sort(names)
	names = slices.Compact(names)
	isGUID := func(name string) bool { return strings.HasPrefix(name, "0x") }
	named := slices.DeleteFunc(slices.Clone(names), isGUID)
	slices.SortFunc(named, naming.CompareNames)
	parts := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isGUID(name) })
	if len(named) > 0 {
		parts = slices.Insert(parts, 0, naming.Hostlist(named))
	}
	return names, strings.Join(parts, ",")
}

// hostsOn returns those that are cabled to one or two switches.
func (a *atlas) hostsOn(switches ...mad.GUID) *hostSet {
	var key [2]mad.GUID
	var adapters []mad.GUID
	for i, guid := range switches {
		if names, node := a.find(guid); names != nil {
			for _, far := range names.Graph.Nodes[node].Links() {
				if host := &names.Graph.Nodes[far.Node]; host.IsHost() {
					key[i], adapters = guid, append(adapters, host.GUID)
				}
			}
		}
	}
	if a.hostSets[key] == nil {
		a.hostSets[key] = a.hostsOf(adapters, "")
	}
	return a.hostSets[key]
}

// describe gives an entry its hosts, and its present names in place of those of its events.
func (a *atlas) describe(e *Entry) {
	switch {
	case e.Kind == ofCable:
		e.hosts = a.hostsOn(e.Nodes[:min(len(e.Nodes), 2)]...)
	case e.Kind == ofSwitch && e.behind == nil:
		e.hosts = a.hostsOn(e.Nodes[0])
	case e.Kind == ofSwitch:
		e.hosts = a.hostsOf(e.behind, e.cutOff)
	default:
		e.hosts = a.hostsOf(e.Nodes, "")
	}
	e.Hosts, e.words = e.hosts.list, e.Where
	var short, formal []string
	for _, p := range e.Ports {
		names, node := a.find(p.Node)
		if names == nil || int(p.Number) > names.Graph.Nodes[node].PortCount() {
			return
		}
		end := topology.End{Node: node, Port: p.Number}
		short, formal = append(short, names.Port(end)), append(formal, names.Formal().Port(end))
	}
	if short != nil {
		e.words, e.Where = strings.Join(short, " to "), strings.Join(formal, " to ")
	} else if e.Kind != ofOther {
		if names, node := a.find(e.Nodes[0]); names != nil {
			e.words, e.Where = names.Name(node), names.Formal().Name(node)
		}
	}
}

package recap

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
)

// ledger gives each cable and node one entry, by whichever key an event or a counter names it.
type ledger struct {
	*known
	entries []*Entry
	byPlace map[place]*Entry
	// peers and cabled are from the events, which know the cables that have gone.
	peers  map[survey.Port]survey.Port
	cabled map[mad.GUID]survey.Port
	// cablesAt has all that a port has had.
	cablesAt map[survey.Port][]*Entry
	// vacated counts for each switch the hosts that have moved away from it.
	vacated map[mad.GUID]int
	// successors lets a node share the entry of the one that it has replaced.
	successors map[mad.GUID]mad.GUID
}

// place is a cable by both ends, a host's cable by the adapter's port wherever that is plugged in, a switch by its port 0, or a name.
type place struct {
	near, far survey.Port
	name      string
}

func newLedger(k *known) *ledger {
	l := &ledger{known: k, byPlace: map[place]*Entry{}, peers: map[survey.Port]survey.Port{}, cabled: map[mad.GUID]survey.Port{},
		cablesAt: map[survey.Port][]*Entry{}, vacated: map[mad.GUID]int{}, successors: map[mad.GUID]mad.GUID{}}
	for _, a := range k.alarms {
		if a.Kind == event.NodeDown && len(a.Nodes) > 0 {
			k.atlas.lostSwitches[a.Nodes[0]] = true
		}
	}
	for i := range k.events {
		switch e := &k.events[i]; {
		case len(e.Nodes) > 0 && (e.Raises && e.Kind == event.NodeDown || e.Cleared == event.NodeDown):
			k.atlas.lostSwitches[e.Nodes[0]] = true
		case len(e.Nodes) > 1 && e.Kind == event.NodeReplaced:
			delete(l.successors, e.Nodes[0]) // it may have been put back
			if e.Nodes[0] != e.Nodes[1] {
				l.successors[e.Nodes[1]] = e.Nodes[0]
			}
		}
	}
	return l
}

func (l *ledger) latest(guid mad.GUID) mad.GUID {
	for l.successors[guid] != 0 {
		guid = l.successors[guid]
	}
	return guid
}

func (l *ledger) entry(at place, kind string, nodes ...mad.GUID) *Entry {
	e := l.byPlace[at]
	if e == nil {
		e = &Entry{Kind: kind}
		l.byPlace[at], l.entries = e, append(l.entries, e)
	}
	for _, guid := range nodes {
		if guid != 0 && !slices.Contains(e.Nodes, guid) {
			e.Nodes = append(e.Nodes, guid)
		}
	}
	return e
}

func comparePorts(a, b survey.Port) int {
	return cmp.Or(cmp.Compare(a.Node, b.Node), cmp.Compare(a.Number, b.Number))
}

// cable takes a far end that is zero for unknown.
func (l *ledger) cable(near, far survey.Port) *Entry {
	nodes := []mad.GUID{near.Node, far.Node}
	near.Node, far.Node = l.latest(near.Node), l.latest(far.Node)
	if nearIs, farIs := l.atlas.isAdapter(near.Node), l.atlas.isAdapter(far.Node); farIs && !nearIs || farIs == nearIs && far.Node != 0 && comparePorts(far, near) < 0 {
		near, far = far, near
	}
	at, kind := place{near: near, far: far}, ofCable
	if l.atlas.isAdapter(near.Node) {
		at.far, kind, l.cabled[near.Node] = survey.Port{}, ofHost, near
	}
	e := l.entry(at, kind, append([]mad.GUID{near.Node, far.Node}, nodes...)...)
	if far.Node != 0 {
		e.Ports, l.peers[near], l.peers[far] = []survey.Port{near, far}, far, near
	} else if e.Ports == nil {
		e.Ports = []survey.Port{near}
	}
	for _, p := range e.Ports {
		if !slices.Contains(l.cablesAt[p], e) {
			l.cablesAt[p] = append(l.cablesAt[p], e)
		}
	}
	return e
}

// port returns the entry of a port's cable. Of several that it has had, that is the one to a node among some.
func (l *ledger) port(p survey.Port, among []mad.GUID) *Entry {
	successor := survey.Port{Node: l.latest(p.Node), Number: p.Number}
	far, told := l.atlas.peer(successor), l.peers[successor]
	if far.Node == 0 || slices.Contains(among, told.Node) {
		far = told
	}
	return l.cable(p, far)
}

func (l *ledger) node(guid mad.GUID) *Entry {
	latest := l.latest(guid)
	names, node := l.atlas.find(latest)
	if p, isCabled := l.cabled[latest]; isCabled {
		return l.entry(place{near: p}, ofHost, guid)
	} else if names != nil && !names.Graph.Nodes[node].IsSwitch() {
		return l.port(survey.Port{Node: guid, Number: names.Graph.Nodes[node].FirstPort()}, nil)
	}
	kind := ofSwitch
	if l.atlas.isAdapter(latest) {
		kind = ofHost
	}
	return l.entry(place{near: survey.Port{Node: latest}}, kind, latest, guid)
}

// entryOf returns the entry for an event of a kind, or for the one that ends an alarm of that kind.
func (l *ledger) entryOf(kind event.Kind, e *event.Event) (entry *Entry) {
	var near, far survey.Port
	switch at, isAtPort := portInKey(e.Key); {
	case len(e.Nodes) == 0:
	case kind == event.LinkDown, kind == event.LinkUp, kind == event.RateChanged:
		if _, err := fmt.Sscanf(e.Key, event.LinkKey, &near.Node, &near.Number, &far.Node, &far.Number); err == nil {
			entry = l.cable(near, far)
		}
	case kind == event.NodeDown, kind == event.NodeUp, kind == event.NodeReplaced:
		entry = l.node(e.Nodes[0])
		if kind == event.NodeDown && len(e.Nodes)-1 > len(entry.behind) {
			entry.behind, entry.cutOff = e.Nodes[1:], e.CutOff
		}
	case kind == event.PortMoved:
		entry = l.node(e.Nodes[0])
		if len(e.Nodes) > 1 && !e.Time.Before(l.span.From.Add(-sweepLag)) {
			l.vacated[e.Nodes[1]]++
		}
		if len(entry.Ports) > 0 {
			entry = l.port(entry.Ports[0], nil)
		}
		entry.Nodes = append(entry.Nodes, slices.DeleteFunc(slices.Clone(e.Nodes), func(guid mad.GUID) bool { return slices.Contains(entry.Nodes, guid) })...)
	case isAtPort:
		if i := slices.IndexFunc(e.Nodes[1:], l.atlas.isSwitch); kind == event.SilentNode && i >= 0 {
			entry = l.node(e.Nodes[1+i]) // one hung switch is silent on all its links
		} else {
			entry = l.port(at, e.Nodes)
		}
	}
	if entry == nil {
		entry = l.other(kind, e)
	}
	entry.Where = cmp.Or(entry.Where, e.Source)
	return entry
}

func (l *ledger) other(kind event.Kind, e *event.Event) *Entry {
	name := kind.Name + " " + cmp.Or(e.Key, e.Source)
	if kind.IsNoise() && len(e.Nodes) == 0 {
		name = kind.Name // a stranger has any number of addresses
	}
	entry := l.entry(place{name: name}, ofOther)
	if len(entry.Nodes) == 0 {
		entry.Nodes = slices.Clone(e.Nodes)
	} else if !slices.Equal(entry.Nodes, e.Nodes) {
		entry.Nodes = slices.Compact(slices.Sorted(slices.Values(append(entry.Nodes, e.Nodes...))))
	}
	return entry
}

// portInKey reads the key of a finding at a port, which may follow its code.
func portInKey(key string) (survey.Port, bool) {
	words := strings.Fields(key)
	if len(words) < 2 {
		return survey.Port{}, false
	}
	guid, notGUID := mad.ParseGUID(words[len(words)-2])
	number, notNumber := strconv.ParseUint(words[len(words)-1], 10, 8)
	return survey.Port{Node: guid, Number: uint8(number)}, notGUID == nil && notNumber == nil && number > 0
}

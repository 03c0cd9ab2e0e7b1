package partition

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Membership is a port's standing in a partition.
type Membership string

// Two limited members cannot talk to each other. Both counts as Full, as in OpenSM without allow_both_pkeys.
const (
	None    Membership = ""
	Limited Membership = "limited"
	Full    Membership = "full"
	Both    Membership = "both"
)

// Selector chooses ports. It is one of the constants, a port GUID, "match " and a regular expression, or "rack " and a name.
type Selector string

// The selectors that stand for a kind of port.
const (
	All      Selector = "all"
	Adapters Selector = "all-hosts"
	Switches Selector = "all-switches"
	Routers  Selector = "all-routers"
	Self     Selector = "self"
)

// kinds has the wider ones first.
var kinds = []Selector{All, Adapters, Switches, Routers, Self}

const matchPrefix, rackPrefix = "match ", "rack "

// Rack returns the rack that the selector names, if it names one.
func (s Selector) Rack() (name string, isRack bool) { return strings.CutPrefix(string(s), rackPrefix) }

// ParseSelector returns the one spelling of a selector.
func ParseSelector(text string) (Selector, error) {
	if pattern, found := strings.CutPrefix(text, matchPrefix); found {
		if _, err := regexp.Compile(pattern); err != nil || pattern == "" || strings.ContainsFunc(pattern, unicode.IsControl) {
			return "", fmt.Errorf("%.60q is no regular expression, such as ^node0[0-4]", pattern)
		}
		return Selector(text), nil
	}
	if rack, isRack := Selector(text).Rack(); isRack && rack != "" || slices.Contains(kinds, Selector(text)) {
		return Selector(text), nil
	}
	guid, err := parseNumber(text, 64)
	if err != nil || guid == 0 {
		return "", fmt.Errorf("%.40q is no port GUID", text)
	}
	return selectorOf(guid), nil
}

func selectorOf(guid uint64) Selector { return Selector(fmt.Sprintf("0x%016x", guid)) }

// Port is an end port, as far as a policy cares.
type Port struct {
	// Node is the GUID of its node.
	GUID, Node uint64
	// Kind is Adapters, Switches or Routers.
	Kind Selector
	// Self marks the manager's port, and those of its peers.
	Self bool
	// Names are what patterns are tried on.
	Names []string
}

// Members says who belongs to a partition. The narrowest selector decides: a
// GUID, Self, a pattern or rack, a kind of port, All. Among patterns and racks, full beats limited.
type Members struct {
	// Racks has the rack of each node.
	Racks map[uint64]string

	ports    map[uint64]Membership
	kinds    map[Selector]Membership
	patterns map[Selector]pattern
}

type pattern struct {
	// Regexp is nil for a rack.
	*regexp.Regexp
	membership Membership
}

// Set gives a selector a membership, in the place of any that it had.
func (m *Members) Set(who Selector, membership Membership) error {
	if membership != Limited && membership != Full && membership != Both {
		return fmt.Errorf("%.40q is none of full, limited, both", membership)
	}
	if m.ports == nil {
		*m = Members{m.Racks, map[uint64]Membership{}, map[Selector]Membership{}, map[Selector]pattern{}}
	}
	if guid, err := parseNumber(string(who), 64); err == nil && guid != 0 {
		m.ports[guid] = membership
		return nil
	}
	if _, err := ParseSelector(string(who)); err != nil {
		return err
	}
	if text, found := strings.CutPrefix(string(who), matchPrefix); found {
		m.patterns[who] = pattern{regexp.MustCompile(text), membership}
	} else if _, isRack := who.Rack(); isRack {
		m.patterns[who] = pattern{nil, membership}
	} else {
		m.kinds[who] = membership
	}
	return nil
}

// All yields the selectors, the widest first.
func (m *Members) All() iter.Seq2[Selector, Membership] {
	return func(yield func(Selector, Membership) bool) {
		for _, who := range kinds {
			if m.kinds[who] != None && !yield(who, m.kinds[who]) {
				return
			}
		}
		for _, who := range slices.Sorted(maps.Keys(m.patterns)) {
			if !yield(who, m.patterns[who].membership) {
				return
			}
		}
		for _, guid := range slices.Sorted(maps.Keys(m.ports)) {
			if !yield(selectorOf(guid), m.ports[guid]) {
				return
			}
		}
	}
}

func (m *Members) matched(port Port) (best Membership) {
	for who, p := range m.patterns {
		rack, isRack := who.Rack()
		if best != None && best != Limited || port.Kind == Switches {
			break
		}
		if isRack && m.Racks[port.Node] == rack || !isRack && slices.ContainsFunc(port.Names, p.MatchString) {
			best = p.membership
		}
	}
	return best
}

// Membership returns None, Limited or Full.
func (p *Partition) Membership(port Port) Membership {
	m := &p.Members
	found := m.ports[port.GUID]
	if found == None && port.Self {
		found = m.kinds[Self]
	}
	if found == None && len(m.patterns)+len(m.kinds) > 0 {
		found = cmp.Or(m.matched(port), m.kinds[port.Kind], m.kinds[All])
	}
	switch {
	case found == Both, p.Key == DefaultKey && port.Self:
		return Full
	case found == None && p.Key == DefaultKey:
		return Limited
	default:
		return found
	}
}

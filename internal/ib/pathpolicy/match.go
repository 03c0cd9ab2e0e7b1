package pathpolicy

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"isrsh/internal/ib/mad"
)

// Port is all that a group can ask of an end port.
type Port struct {
	GUID   mad.GUID
	Type   mad.NodeType
	Number uint8
	// Names are its node's description, and the name that it has been given.
	Names []string
	// Self marks the subnet manager's.
	Self       bool
	Partitions []Partition
}

// Partition is one that a port is a full or a limited member of.
type Partition struct {
	Name string
	PKey uint16
}

// Has reports whether a port is in the group.
func (g *Group) Has(port *Port) bool {
	return g.GUIDs.Has(uint64(port.GUID)) ||
		slices.ContainsFunc(g.NodeTypes, port.isOfType) ||
		slices.ContainsFunc(port.Names, func(node string) bool { return g.hasPortName(node, port.Number) }) ||
		slices.ContainsFunc(port.Partitions, func(p Partition) bool {
			_, named := slices.BinarySearch(g.Partitions, p.Name)
			return named || g.PKeys.Has(uint64(p.PKey&^mad.FullMember))
		})
}

// hasPortName takes any port of a switch for its port 0.
func (g *Group) hasPortName(node string, number uint8) bool {
	if g.PortNames == nil {
		return false
	}
	if number != 0 {
		_, found := slices.BinarySearch(g.PortNames, fmt.Sprintf("%s/P%d", node, number))
		return found
	}
	i, _ := slices.BinarySearch(g.PortNames, node+"/P")
	return i < len(g.PortNames) && nodeOf(g.PortNames[i]) == node
}

// NamesNotAmong returns the group's port names that none of the ports has.
func (g *Group) NamesNotAmong(ports []*Port) (absent []string) {
	present := map[string]bool{}
	for _, port := range ports {
		for _, node := range port.Names {
			present[fmt.Sprintf("%s/P%d", node, port.Number)] = true
		}
	}
	for _, name := range g.PortNames {
		if !present[name] && !present[nodeOf(name)+"/P0"] {
			absent = append(absent, name)
		}
	}
	return absent
}

func nodeOf(portName string) string { return portName[:strings.LastIndexByte(portName, '/')] }

func (p *Port) isOfType(name string) bool {
	switch name {
	case "CA":
		return p.Type == mad.Adapter
	case "SWITCH":
		return p.Type == mad.Switch
	case "ROUTER":
		return p.Type == mad.Router
	case "SELF":
		return p.Self
	default:
		return true
	}
}

// Query is what a host states when it asks for a path. A rule on something that it leaves out does not match.
type Query struct {
	Service                       uint64
	Class, PKey                   uint16
	HasService, HasClass, HasPKey bool
}

// criteria are those of a rule of either form. What is nil is no criterion.
type criteria struct {
	sources, destinations    []*Group
	services, classes, pkeys Ranges
}

func (c *criteria) metBy(q Query) bool {
	return (c.services == nil || q.HasService && c.services.Has(q.Service)) &&
		(c.classes == nil || q.HasClass && c.classes.Has(uint64(q.Class))) &&
		(c.pkeys == nil || q.HasPKey && c.pkeys.Has(uint64(q.PKey&^mad.FullMember)))
}

// Match is a rule of either form, or the default.
type Match struct {
	criteria
	// Name is such as "rule 2", "ulp 1" or "default".
	Name string
	// Use is the rule's description, and Criteria what it asks.
	Use, Criteria string
	// Level has no name if the rule is in the short form.
	Level Level
}

// Matcher finds the rule for a path. Many goroutines may use it.
type Matcher struct {
	// Matches are in the order in which they are tried. The last is the default.
	Matches []Match
}

// Matcher returns nil for an empty policy. It leaves out the rules that Check would refuse.
func (p Policy) Matcher() *Matcher {
	if p.IsEmpty() {
		return nil
	}
	groups, levels := map[string]*Group{}, map[string]Level{}
	for i, g := range slices.Backward(p.Groups) {
		groups[Key(g.Name)] = &p.Groups[i]
	}
	for _, l := range slices.Backward(p.Levels) {
		levels[Key(l.Name)] = l
	}
	find := func(names []string) (found []*Group) {
		for _, name := range names {
			found = append(found, groups[Key(name)])
		}
		return found
	}
	m, fallback := &Matcher{}, Match{Name: "default", Level: Level{SL: Unset, Life: Unset}}
	for _, r := range p.Rules {
		c := criteria{find(r.Sources), find(r.Destinations), r.Services, r.Classes, r.PKeys}
		if level, found := levels[Key(r.Level)]; found && !slices.Contains(c.sources, nil) && !slices.Contains(c.destinations, nil) {
			asked := slices.DeleteFunc(r.Fields(), func(f Field) bool { return f.Key == "use" || f.Key == "qos-level-name" })
			criteria := "anything"
			if len(asked) > 0 {
				criteria = asked.String()
			}
			m.Matches = append(m.Matches, Match{c, fmt.Sprintf("rule %d", r.Number), r.Use, criteria, level})
		}
	}
	for _, u := range p.ULPs {
		if level := (Level{SL: u.SL, Life: Unset}); u.IsDefault() {
			fallback.Level = level
		} else {
			m.Matches = append(m.Matches, Match{u.criteria(), fmt.Sprintf("ulp %d", u.Number), "", u.subject(), level})
		}
	}
	if level, found := levels[Key(DefaultLevel)]; found {
		fallback.Level = level
	}
	m.Matches = append(m.Matches, fallback)
	return m
}

// Place has a bit for each rule that accepts a port as the source, and as the destination.
type Place struct{ source, destination []uint64 }

// Equal reports that two ports of one matcher fit the same rules.
func (p *Place) Equal(other *Place) bool {
	return slices.Equal(p.source, other.source) && slices.Equal(p.destination, other.destination)
}

// Place does all the work that depends on one port alone.
func (m *Matcher) Place(port *Port) *Place {
	words := (len(m.Matches) + 63) / 64
	place, known := &Place{make([]uint64, words), make([]uint64, words)}, map[*Group]bool{}
	has := func(g *Group) bool {
		if _, asked := known[g]; !asked {
			known[g] = g.Has(port)
		}
		return known[g]
	}
	for i := range m.Matches {
		c := &m.Matches[i].criteria
		if c.sources == nil || slices.ContainsFunc(c.sources, has) {
			place.source[i/64] |= 1 << (i % 64)
		}
		if c.destinations == nil || slices.ContainsFunc(c.destinations, has) {
			place.destination[i/64] |= 1 << (i % 64)
		}
	}
	return place
}

// Match returns the first rule whose criteria all hold, or else the default.
func (m *Matcher) Match(from, to *Place, q Query) *Match {
	for word := range from.source {
		for candidates := from.source[word] & to.destination[word]; candidates != 0; candidates &= candidates - 1 {
			if match := &m.Matches[word*64+bits.TrailingZeros64(candidates)]; match.metBy(q) {
				return match
			}
		}
	}
	return m.Default()
}

// Default is what holds for a path that no rule matches.
func (m *Matcher) Default() *Match { return &m.Matches[len(m.Matches)-1] }

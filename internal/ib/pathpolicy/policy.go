// Package pathpolicy has the rules by which a path gets its SL, MTU, rate and
// lifetime, as plain values. Their terms are those of OpenSM's qos-policy.conf.
package pathpolicy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/ib/mad"
)

// MaxEntries is the most port groups, levels, match rules and ULP rules, of each.
const MaxEntries = 1024

// DefaultLevel names the level of a path that no rule matches.
const DefaultLevel = "DEFAULT"

// Policy is a whole policy. The zero value leaves every path as it is.
type Policy struct {
	Groups []Group
	Levels []Level
	// Rules are tried in order, and then the ULPs.
	Rules []Rule
	ULPs  []ULP
}

// Group has the ports that meet any of its criteria.
type Group struct {
	Name, Use    string
	GUIDs, PKeys Ranges
	// PortNames are spelt NODE/P1.
	PortNames, Partitions, NodeTypes []string
}

// Unset is the lifetime of a level that states none, and the SL of a path that gets no level.
const Unset = -1

// Level is what a rule gives a path.
type Level struct {
	Name, Use string
	SL, Life  int
	// MTU and Rate are limits, or 0.
	MTU  mad.MTU
	Rate mad.Rate
	// PKeys, if there are any, are the only partitions that the path may use.
	PKeys Ranges
}

// Allows reports whether a path of the level may use a partition.
func (l *Level) Allows(pkey uint16) bool {
	return l.PKeys == nil || l.PKeys.Has(uint64(pkey&^mad.FullMember))
}

// Rule gives a level to the queries that meet all its criteria.
type Rule struct {
	Number                   int
	Use, Level               string
	Sources, Destinations    []string
	Services, Classes, PKeys Ranges
}

// IsEmpty reports whether there is no policy.
func (p Policy) IsEmpty() bool { return len(p.Groups)+len(p.Levels)+len(p.Rules)+len(p.ULPs) == 0 }

// Key is the same for two spellings of a name. Like OpenSM, it minds neither case nor spaces.
func Key(name string) string { return strings.ToLower(strings.ReplaceAll(name, " ", "")) }

// Names has the names of groups or of levels by their Key.
type Names map[string]string

// Names returns those of the groups and of the levels.
func (p Policy) Names() (groups, levels Names) {
	groups, levels = Names{}, Names{}
	for _, g := range slices.Backward(p.Groups) {
		groups[Key(g.Name)] = g.Name
	}
	for _, l := range slices.Backward(p.Levels) {
		levels[Key(l.Name)] = l.Name
	}
	return groups, levels
}

// Resolve returns the rule with names spelt as they are defined. It fails if one is not.
func (r Rule) Resolve(groups, levels Names) (Rule, error) {
	var err error
	find := func(names Names, kind, name string) string {
		if names[Key(name)] == "" && err == nil {
			err = fmt.Errorf("rule %d names the %s %q, which is not defined", r.Number, kind, name)
		}
		return cmp.Or(names[Key(name)], name)
	}
	r.Level, r.Sources, r.Destinations = find(levels, "qos-level", r.Level), slices.Clone(r.Sources), slices.Clone(r.Destinations)
	for _, side := range [][]string{r.Sources, r.Destinations} {
		for i := range side {
			side[i] = find(groups, "port-group", side[i])
		}
	}
	return r, err
}

// HasDefault reports whether the policy says what a path gets that no rule matches.
func (p Policy) HasDefault() bool {
	return slices.ContainsFunc(p.Levels, func(l Level) bool { return Key(l.Name) == Key(DefaultLevel) }) || slices.ContainsFunc(p.ULPs, ULP.IsDefault)
}

// Check reports a name that is ambiguous or undefined, or that there is no default.
func (p Policy) Check() error {
	if max(len(p.Groups), len(p.Levels)) > MaxEntries {
		return fmt.Errorf("a QoS policy has at most %d port groups and %[1]d levels", MaxEntries)
	}
	groups, levels := p.Names()
	for _, g := range p.Groups {
		if other := groups[Key(g.Name)]; other != g.Name {
			return fmt.Errorf("the port groups %q and %q differ only in case or spaces", other, g.Name)
		}
	}
	for _, l := range p.Levels {
		if other := levels[Key(l.Name)]; other != l.Name {
			return fmt.Errorf("the levels %q and %q differ only in case or spaces", other, l.Name)
		}
	}
	for _, r := range p.Rules {
		if _, err := r.Resolve(groups, levels); err != nil {
			return fmt.Errorf("in the QoS policy, %w", err)
		}
	}
	if !p.IsEmpty() && !p.HasDefault() {
		return errors.New(`the QoS policy needs a default, such as config qos policy level set DEFAULT "sl: 0"`)
	}
	return nil
}

// Join returns one group with the ports of all the parts.
func Join(parts ...Group) (g Group) {
	for _, part := range parts {
		g.Name, g.Use = cmp.Or(g.Name, part.Name), cmp.Or(g.Use, part.Use)
		g.GUIDs, g.PKeys = append(g.GUIDs, part.GUIDs...), append(g.PKeys, part.PKeys...)
		g.PortNames, g.Partitions, g.NodeTypes = append(g.PortNames, part.PortNames...), append(g.Partitions, part.Partitions...), append(g.NodeTypes, part.NodeTypes...)
	}
	g.GUIDs, g.PKeys = g.GUIDs.merged(), g.PKeys.merged()
	g.PortNames, g.Partitions, g.NodeTypes = sortedSet(g.PortNames), sortedSet(g.Partitions), sortedSet(g.NodeTypes)
	return g
}

func sortedSet(list []string) []string {
	slices.Sort(list)
	return slices.Compact(list)
}

// Split cuts a group into parts that each fit a command line.
func (g Group) Split() []Group {
	const numbers, names = 24, 6
	parts := []Group{{Use: g.Use, NodeTypes: g.NodeTypes}}
	part := func(i int) *Group {
		if i == len(parts) {
			parts = append(parts, Group{})
		}
		return &parts[i]
	}
	for i, chunk := range slices.Collect(slices.Chunk(g.GUIDs, numbers)) {
		part(i).GUIDs = chunk
	}
	for i, chunk := range slices.Collect(slices.Chunk(g.PKeys, numbers)) {
		part(i).PKeys = chunk
	}
	for i, chunk := range slices.Collect(slices.Chunk(g.PortNames, names)) {
		part(i).PortNames = chunk
	}
	for i, chunk := range slices.Collect(slices.Chunk(g.Partitions, names)) {
		part(i).Partitions = chunk
	}
	return parts
}

package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Config is a value for every setting. It never changes; the zero Config is the factory's.
type Config struct {
	// values holds what differs from the default, a single value under the index "". Lookups have their trees here too.
	values map[*Decl]*tree
	// size is that of the entries' lines in the stored file.
	size int
}

// Text returns a single setting's value as a user would spell it.
func (c Config) Text(d *Decl) string { return cmp.Or(c.values[d].text(""), d.Default) }

// Holds reports whether an edit would make no difference.
func (c Config) Holds(e Edit) bool { return c.values[e.Decl].text(e.Index) == e.Value }

// With returns c with edits made, in order. Its cost follows the edits, and not the tables that they touch.
func (c Config) With(edits ...Edit) Config {
	if len(edits) == 0 {
		return c
	}
	values := make(map[*Decl]*tree, len(c.values)+1)
	maps.Copy(values, c.values)
	c.values = values
	for _, edit := range edits {
		c.edit(edit)
	}
	return c
}

func (c *Config) edit(e Edit) {
	d, old := e.Decl, c.values[e.Decl].find(e.Index)
	if old.text() == e.Value {
		return
	}
	var made *entry
	if e.Value == "" {
		c.values[d] = c.values[d].without(e.Index)
	} else {
		made = newEntry(e.Index, e.Value, storedLine(e))
		c.values[d] = c.values[d].with(made)
		c.size += len(made.line)
	}
	if old != nil {
		c.size -= len(old.line)
	}
	for _, l := range d.lookups {
		c.values[l.slot] = l.follow(c.values[l.slot], old, made)
	}
}

// Change is an edit together with the value that it replaces.
type Change struct {
	Edit
	Old string
}

// Name identifies what is changed, such as "sm.priority" or "sm.spines.1".
func (e Edit) Name() string { return strings.TrimSuffix(e.Decl.Key+"."+e.Index, ".") }

// Diff lists what differs, in the order of declaration.
func Diff(from, to Config) []Change {
	var changes []Change
	for _, d := range declared {
		differences(from.values[d], to.values[d], func(before, after *entry) bool {
			changes = append(changes, Change{Edit{d, cmp.Or(before, after).index, after.text()}, before.text()})
			return true
		})
	}
	return changes
}

// sharing returns c made of other's entries where they agree, which saves their memory and their comparison.
func (c Config) sharing(other Config) Config {
	var edits []Edit
	for _, change := range Diff(other, c) {
		edits = append(edits, change.Edit)
	}
	return other.With(edits...)
}

// Same reports whether two configurations agree on the given settings.
func Same(a, b Config, decls ...*Decl) bool {
	return !slices.ContainsFunc(decls, func(d *Decl) bool {
		return !differences(a.values[d], b.values[d], func(_, _ *entry) bool { return false })
	})
}

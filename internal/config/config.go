package config

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
)

// Config is a value for every setting. It never changes; the zero Config is the factory's.
type Config struct {
	// values holds what differs from the default, a single value under the index "".
	values map[*Decl]map[string]string
}

// Text returns a single setting's value as a user would spell it.
func (c Config) Text(d *Decl) string { return cmp.Or(c.values[d][""], d.Default) }

// With returns c with edits made, in order.
func (c Config) With(edits ...Edit) Config {
	values := make(map[*Decl]map[string]string, len(c.values)+1)
	maps.Copy(values, c.values)
	copied := map[*Decl]bool{}
	for _, edit := range edits {
		if !copied[edit.Decl] {
			entries := map[string]string{}
			maps.Copy(entries, values[edit.Decl])
			values[edit.Decl], copied[edit.Decl] = entries, true
		}
		if values[edit.Decl][edit.Index] = edit.Value; edit.Value == "" {
			delete(values[edit.Decl], edit.Index)
		}
	}
	return Config{values}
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
		before, after := from.values[d], to.values[d]
		if maps.Equal(before, after) {
			continue
		}
		either := map[string]string{}
		maps.Copy(either, before)
		maps.Copy(either, after)
		for _, index := range sortedIndexes(either) {
			if before[index] != after[index] {
				changes = append(changes, Change{Edit{d, index, after[index]}, before[index]})
			}
		}
	}
	return changes
}

// Same reports whether two configurations agree on the given settings.
func Same(a, b Config, decls ...*Decl) bool {
	return !slices.ContainsFunc(decls, func(d *Decl) bool { return !maps.Equal(a.values[d], b.values[d]) })
}

// sortedIndexes puts numbers in their order, and then words in theirs.
func sortedIndexes(entries map[string]string) []string {
	digits := func(index string) int {
		if strings.Trim(index, "0123456789") != "" {
			return math.MaxInt
		}
		return len(index)
	}
	return slices.SortedFunc(maps.Keys(entries), func(a, b string) int {
		return cmp.Or(cmp.Compare(digits(a), digits(b)), strings.Compare(a, b))
	})
}

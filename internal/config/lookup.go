package config

import (
	"iter"
	"strings"
)

// Lookup finds the entries of a table by something other than their index, without reading them all.
type Lookup[K comparable, V any] struct {
	table Table[K, V]
	slot  *Decl
}

// lookupTree keeps a Lookup's tree, whose indexes are a key, keyEnd and the table's index.
type lookupTree struct {
	// slot is the tree's place in a Config. It is no setting.
	slot *Decl
	key  func(*entry) string
}

const keyEnd = "\x00"

// By declares a lookup. An entry whose key is "" is left out of it. Call it only to initialize a package variable.
func (t Table[K, V]) By(key func(index K, value V) string) Lookup[K, V] {
	slot := &Decl{}
	t.lookups = append(t.lookups, lookupTree{slot, func(e *entry) string { return key(t.parse(e)) }})
	return Lookup[K, V]{t, slot}
}

// follow returns the tree once made has replaced old in the table. Either may be nil.
func (l lookupTree) follow(t *tree, old, made *entry) *tree {
	if old != nil {
		t = t.without(l.key(old) + keyEnd + old.index)
	}
	if made != nil {
		if key := l.key(made); key != "" {
			t = t.with(newEntry(key+keyEnd+made.index, made.index, ""))
		}
	}
	return t
}

// All yields the entries that have a key.
func (l Lookup[K, V]) All(c Config, key string) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		prefix := key + keyEnd
		_, _, rest := c.values[l.slot].split(prefix)
		rest.each(func(e *entry) bool {
			return strings.HasPrefix(e.index, prefix) && yield(l.table.parse(c.values[l.table.Decl].find(e.value)))
		})
	}
}

// First returns an entry that has a key.
func (l Lookup[K, V]) First(c Config, key string) (index K, value V, found bool) {
	for index, value := range l.All(c, key) {
		return index, value, true
	}
	return index, value, false
}

// IsEmpty reports whether no entry has a key.
func (l Lookup[K, V]) IsEmpty(c Config) bool { return c.values[l.slot] == nil }

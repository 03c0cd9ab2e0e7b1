// Package config is the machinery of settings: how one is declared, immutable
// sets of values, their differences, and a store of numbered revisions. The
// settings themselves are in package settings.
package config

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
)

// Decl declares a setting. Its commands, its place in running-config and in
// the stored file, and its comparison all follow from this.
type Decl struct {
	// Key is "section.name" in the stored file.
	Key string
	// Mode is the submode of config that holds the command, which is
	// "NOUN set VALUE" unless Spell gives its words for an index and a value.
	// Without a Mode, Spell gives them from the privileged mode.
	Mode, Noun string
	Spell      func(index, value string) []string
	// Label names the setting in its show command.
	Label string
	// Alias is a second spelling of Noun.
	Alias string
	Help  string
	// Default is spelt as a user would. Tables have none.
	Default string
	// Scope says whether the managers of a pair share it.
	Scope Scope
	// Secret values are never shown.
	Secret bool
	// Unit, if set, names what an entry belongs to, such as an account. A guard holds back the undoing of a whole unit.
	Unit func(index string) string
	// Generation counts the releases before the setting was added.
	Generation int

	// Parts has the shapes of what a compound value or index is made of, for forms.
	Parts map[string]Shape

	// Value and Index are filled in from the kinds. Only a table has an Index.
	Value Shape
	Index *Shape

	lookups []lookupTree
}

var declared []*Decl

// Declared lists all settings in the order of their declaration.
func Declared() []*Decl { return declared }

func lookup(key string) *Decl {
	if i := slices.IndexFunc(declared, func(d *Decl) bool { return d.Key == key }); i >= 0 {
		return declared[i]
	}
	return nil
}

func declare(d Decl) *Decl {
	if lookup(d.Key) != nil {
		panic("setting declared twice: " + d.Key)
	}
	declared = append(declared, &d)
	return &d
}

// Edit is a wish to give one setting, or one entry of a table, a value.
type Edit struct {
	Decl  *Decl
	Index string
	// Value is normalized. Empty stands for the default, or for no entry.
	Value string
}

// Edit checks an index and a value, both as typed.
func (d *Decl) Edit(index, value string) (edit Edit, err error) {
	edit.Decl = d
	if d.Index != nil {
		if edit.Index, err = d.Index.Normalize(index); err != nil {
			return edit, err
		}
	}
	if edit.Value, err = d.Value.Normalize(value); edit.Value == d.Default {
		edit.Value = ""
	}
	return edit, err
}

// Setting is a single typed value.
type Setting[T any] struct {
	*Decl
	kind Kind[T]
}

// NewSetting declares a setting. Call it only to initialize a package variable.
func NewSetting[T any](d Decl, kind Kind[T]) Setting[T] {
	d.Value = kind.Shape()
	if normal, err := d.Value.Normalize(d.Default); d.Default != "" && (err != nil || normal != d.Default) {
		panic(fmt.Sprintf("the default of %s is not a normalized value", d.Key))
	}
	return Setting[T]{declare(d), kind}
}

// Get returns the setting's value, or the zero value if it has neither that nor a default.
func (s Setting[T]) Get(c Config) T {
	value, _ := s.kind.Parse(c.Text(s.Decl)) // checked when it was set
	return value
}

// Table is a setting with any number of entries. All readers share its values, and must not change them.
type Table[K comparable, V any] struct {
	*Decl
	index Kind[K]
	value Kind[V]
}

// NewTable declares a table. Call it only to initialize a package variable.
func NewTable[K comparable, V any](d Decl, index Kind[K], value Kind[V]) Table[K, V] {
	indexShape := index.Shape()
	d.Value, d.Index = value.Shape(), &indexShape
	return Table[K, V]{declare(d), index, value}
}

func (t Table[K, V]) parse(e *entry) (K, V) {
	type pair struct {
		index K
		value V
	}
	p, known := e.parsed.Load().(pair)
	if !known {
		p.index, _ = t.index.Parse(e.index) // checked when it was set
		p.value, _ = t.value.Parse(e.value)
		e.parsed.Store(p)
	}
	return p.index, p.value
}

// Get returns one entry.
func (t Table[K, V]) Get(c Config, index K) (value V, found bool) {
	e := c.values[t.Decl].find(t.index.Format(index))
	if e != nil {
		_, value = t.parse(e)
	}
	return value, e != nil
}

// All yields the entries in the order of their indexes.
func (t Table[K, V]) All(c Config) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		c.values[t.Decl].each(func(e *entry) bool { return yield(t.parse(e)) })
	}
}

// Changed yields the indexes at which two configurations differ. Its cost follows their number.
func (t Table[K, V]) Changed(from, to Config) iter.Seq[K] {
	return func(yield func(K) bool) {
		differences(from.values[t.Decl], to.values[t.Decl], func(before, after *entry) bool {
			index, _ := t.parse(cmp.Or(after, before))
			return yield(index)
		})
	}
}

// Set returns the edit that gives an entry a value.
func (t Table[K, V]) Set(index K, value V) (Edit, error) {
	return t.Edit(t.index.Format(index), t.value.Format(value))
}

// Delete returns the edit that removes an entry.
func (t Table[K, V]) Delete(index K) Edit { return Edit{Decl: t.Decl, Index: t.index.Format(index)} }

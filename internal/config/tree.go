package config

import (
	"cmp"
	"hash/maphash"
	"math"
	"strings"
	"sync/atomic"
)

// entry is one value. All configurations that have not changed it since share it.
type entry struct {
	index, value string
	// line is the entry in the stored file.
	line     string
	priority uint64
	// parsed caches the index and the value in the types of their table.
	parsed atomic.Value
}

var prioritySeed = maphash.MakeSeed()

func newEntry(index, value, line string) *entry {
	return &entry{index: index, value: value, line: line, priority: maphash.String(prioritySeed, index)}
}

// tree is an immutable treap of entries; nil is the empty one. A change copies
// one path and shares the rest. Since the shape follows from the indexes alone,
// comparing two trees skips all that they share, which B-tree libraries cannot.
type tree struct {
	*entry
	left, right *tree
}

// compareIndexes puts numbers in their order, and then words in theirs.
func compareIndexes(a, b string) int {
	return cmp.Or(cmp.Compare(digits(a), digits(b)), strings.Compare(a, b))
}

func digits(index string) int {
	for i := range len(index) {
		if index[i] < '0' || index[i] > '9' {
			return math.MaxInt
		}
	}
	return len(index)
}

func (t *tree) find(index string) *entry {
	for t != nil {
		switch order := compareIndexes(index, t.index); {
		case order < 0:
			t = t.left
		case order > 0:
			t = t.right
		default:
			return t.entry
		}
	}
	return nil
}

// text returns the value at an index, or "".
func (t *tree) text(index string) string { return t.find(index).text() }

func (e *entry) text() string {
	if e == nil {
		return ""
	}
	return e.value
}

func (t *tree) with(e *entry) *tree {
	if t == nil || e.priority > t.priority {
		left, _, right := t.split(e.index)
		return &tree{e, left, right}
	}
	switch order := compareIndexes(e.index, t.index); {
	case order < 0:
		return &tree{t.entry, t.left.with(e), t.right}
	case order > 0:
		return &tree{t.entry, t.left, t.right.with(e)}
	default:
		return &tree{e, t.left, t.right}
	}
}

func (t *tree) without(index string) *tree {
	left, _, right := t.split(index)
	return join(left, right)
}

// split returns what comes before an index, its entry if there is one, and what comes after.
func (t *tree) split(index string) (left *tree, found *entry, right *tree) {
	if t == nil {
		return nil, nil, nil
	}
	switch order := compareIndexes(index, t.index); {
	case order < 0:
		left, found, right = t.left.split(index)
		return left, found, t.over(right, t.right)
	case order > 0:
		left, found, right = t.right.split(index)
		return t.over(t.left, left), found, right
	default:
		return t.left, t.entry, t.right
	}
}

// over returns t's entry over two subtrees, which is t itself if they are its own.
func (t *tree) over(left, right *tree) *tree {
	if left == t.left && right == t.right {
		return t
	}
	return &tree{t.entry, left, right}
}

func join(left, right *tree) *tree {
	switch {
	case left == nil || right == nil:
		return cmp.Or(left, right)
	case left.priority > right.priority:
		return left.over(left.left, join(left.right, right))
	default:
		return right.over(join(left, right.left), right.right)
	}
}

// each yields the entries in order, and reports whether yield wants more.
func (t *tree) each(yield func(*entry) bool) bool {
	return t == nil || t.left.each(yield) && yield(t.entry) && t.right.each(yield)
}

// differences yields in order the entries whose values differ, with nil for one that is missing.
func differences(a, b *tree, yield func(before, after *entry) bool) bool {
	if a == b {
		return true
	}
	top := a
	if a == nil || b != nil && b.priority > a.priority {
		top = b
	}
	aLeft, before, aRight := a.split(top.index)
	bLeft, after, bRight := b.split(top.index)
	return differences(aLeft, bLeft, yield) && (before.text() == after.text() || yield(before, after)) && differences(aRight, bRight, yield)
}

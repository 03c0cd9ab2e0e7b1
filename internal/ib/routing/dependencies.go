package routing

import "slices"

// dependencies is a set of turns that grows only while it makes no credit loop.
type dependencies struct {
	turnIndex
	taken []bool
	// order lists the channels so that every turn leads forward, and position is its inverse.
	// Most repairs need no new turn, so they are made for the first.
	order, position []int32
	// work counts the turns that searches have looked at.
	work int

	reached      []bool
	stack, moved []int32
	added        []int32
}

func newDependencies(x turnIndex) *dependencies {
	return &dependencies{turnIndex: x, taken: make([]bool, x.turns)}
}

// include adds a tally's turns unchecked.
func (d *dependencies) include(t *tally) {
	if t.network == d.network {
		markTaken(d.taken, t.turning)
		return
	}
	t.eachRunOfTurns(&d.turnIndex, t.likenessIn(d.network), func(first int32, pairs []uint32) { markTaken(d.taken[first:], pairs) })
}

// markTaken has no branch, since none could be predicted.
func markTaken(taken []bool, pairs []uint32) {
	taken = taken[:len(pairs)]
	for i, count := range pairs {
		var was uint32
		if taken[i] {
			was = 1
		}
		taken[i] = count|was != 0
	}
}

func (d *dependencies) hasLoop() bool { return findLoop(&d.turnIndex, d.taken) != nil }

// admit adds all of the turns, or none if they would close a loop: it then returns the one that does.
// The set must have no loop yet.
func (d *dependencies) admit(turns []turn) (closing turn, admitted bool) {
	d.added = d.added[:0]
	for _, t := range turns {
		i := d.at(t.in, t.out)
		if d.taken[i] {
			continue
		}
		if !d.makeForward(t) {
			for _, i := range d.added {
				d.taken[i] = false
			}
			return t, false
		}
		d.taken[i], d.added = true, append(d.added, i)
	}
	return turn{}, true
}

// makeForward reorders the channels so that a turn leads forward, unless its first channel
// waits for its second already. Only what lies between the two can be on such a path.
func (d *dependencies) makeForward(t turn) bool {
	if d.order == nil {
		d.sort()
	}
	low, high := d.position[t.out], d.position[t.in]
	if high < low {
		return true
	}
	d.reached[t.out], d.stack = true, append(d.stack[:0], t.out)
	for i := 0; i < len(d.stack) && !d.reached[t.in]; i++ {
		after, first := turnsAfter(&d.turnIndex, d.taken, d.stack[i])
		d.work += len(after)
		for j, taken := range after {
			if next := first + int32(j); taken && !d.reached[next] && d.position[next] <= high {
				d.reached[next], d.stack = true, append(d.stack, next)
			}
		}
	}
	closes := d.reached[t.in]
	if !closes {
		d.moveReachedBehind(low, high)
	}
	for _, c := range d.stack {
		d.reached[c] = false
	}
	return !closes
}

func (d *dependencies) moveReachedBehind(low, high int32) {
	d.moved = d.moved[:0]
	at := low
	for _, c := range d.order[low : high+1] {
		if d.reached[c] {
			d.moved = append(d.moved, c)
			continue
		}
		d.order[at], d.position[c] = c, at
		at++
	}
	for i, c := range d.moved {
		d.order[at+int32(i)], d.position[c] = c, at+int32(i)
	}
}

// sort orders the channels in layers, so that a new turn like those taken mostly leads forward as it is.
func (d *dependencies) sort() {
	eachAfter := func(c int32, visit func(next int32)) {
		after, first := turnsAfter(&d.turnIndex, d.taken, c)
		for i, taken := range after {
			if taken {
				visit(first + int32(i))
			}
		}
	}
	waiting := make([]int32, len(d.channels))
	for c := range int32(len(d.channels)) {
		eachAfter(c, func(next int32) { waiting[next]++ })
	}
	d.order = slices.Grow(d.order, len(d.channels))
	for c, count := range waiting {
		if count == 0 {
			d.order = append(d.order, int32(c))
		}
	}
	d.position, d.reached = make([]int32, len(d.channels)), make([]bool, len(d.channels))
	for i := 0; i < len(d.order); i++ {
		d.position[d.order[i]] = int32(i)
		eachAfter(d.order[i], func(next int32) {
			if waiting[next]--; waiting[next] == 0 {
				d.order = append(d.order, next)
			}
		})
	}
}

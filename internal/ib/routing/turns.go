package routing

import "slices"

// turn is a channel and one out of the switch that it leads to. A packet that takes
// both holds a buffer of the first while it waits for the second, so a circle of turns is a credit loop.
type turn struct{ in, out int32 }

// turnIndex numbers a network's turns.
type turnIndex struct {
	*network
	base  []int32
	turns int
}

func (n *network) indexTurns() turnIndex {
	x := turnIndex{network: n, base: make([]int32, len(n.channels))}
	for c := range n.channels {
		to := n.channels[c].to
		x.base[c] = int32(x.turns) - n.first[to]
		x.turns += len(n.out(to))
	}
	return x
}

func (x *turnIndex) at(in, out int32) int32 { return x.base[in] + out }

// turnsAfter returns the values of the turns that start with a channel, and the channel with which the first ends.
func turnsAfter[T any](x *turnIndex, values []T, c int32) (after []T, first int32) {
	to := x.channels[c].to
	return values[x.base[c]+x.first[to] : x.base[c]+x.first[to+1]], x.first[to]
}

// findLoop searches the turns whose value is not zero, depth first, for a circle of channels.
func findLoop[T bool | uint32](x *turnIndex, taken []T) []int32 {
	const unseen, onPath, cleared = 0, 1, 2
	state := make([]uint8, len(x.channels))
	var path []int32
	var unused T
	var visit func(c int32) bool
	visit = func(c int32) bool {
		state[c], path = onPath, append(path, c)
		after, first := turnsAfter(x, taken, c)
		for i, value := range after {
			switch next := first + int32(i); {
			case value == unused || state[next] == cleared:
			case state[next] == onPath:
				path = path[slices.Index(path, next):]
				return true
			case visit(next):
				return true
			}
		}
		state[c], path = cleared, path[:len(path)-1]
		return false
	}
	for c := range int32(len(x.channels)) {
		if state[c] == unseen && visit(c) {
			return path
		}
	}
	return nil
}

// likeness says what the switches and channels of one network are in another, or none.
type likeness struct{ switches, channels []int32 }

func (n *network) likenessIn(other *network) likeness {
	l := likeness{make([]int32, n.size()), make([]int32, len(n.channels))}
	there := int32(0)
	for s := range int32(n.size()) {
		guid := n.node(s).GUID
		for int(there) < other.size() && other.node(there).GUID < guid {
			there++
		}
		if l.switches[s] = none; int(there) < other.size() && other.node(there).GUID == guid {
			l.switches[s] = there
			there++
		}
	}
	for i := range n.channels {
		c := &n.channels[i]
		from, to, same := l.switches[c.from], l.switches[c.to], int32(none)
		if from != none && to != none {
			if way := other.wayOut(from, c.port); way.to == to {
				same = way.channel
			}
		}
		l.channels[i] = same
	}
	return l
}

// carryTurns returns a tally's pairs for each turn of another network.
func (t *tally) carryTurns(into *turnIndex, l likeness) []uint32 {
	pairs := make([]uint32, into.turns)
	t.eachRunOfTurns(into, l, func(first int32, run []uint32) { copy(pairs[first:], run) })
	return pairs
}

// eachRunOfTurns passes on a tally's pairs for runs of turns that another network has too, with the number that the first has there.
func (t *tally) eachRunOfTurns(into *turnIndex, l likeness, visit func(first int32, pairs []uint32)) {
	// A switch is intact if it has just the channels that it had, so that its turns are laid out alike.
	intact := make([]bool, t.size())
	for s, now := range l.switches {
		intact[s] = now != none && len(into.out(now)) == len(t.out(int32(s))) && !slices.Contains(l.channels[t.first[s]:t.first[s+1]], none)
	}
	for c, in := range l.channels {
		if in == none {
			continue
		}
		after, first := turnsAfter(&t.turnIndex, t.turning, int32(c))
		if to := t.channels[c].to; intact[to] {
			visit(into.at(in, into.first[l.switches[to]]), after)
			continue
		}
		for i := range after {
			if out := l.channels[first+int32(i)]; out != none {
				visit(into.at(in, out), after[i:i+1])
			}
		}
	}
}

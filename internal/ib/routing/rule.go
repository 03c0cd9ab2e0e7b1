package routing

// rule says which routes between hosts are allowed, by giving each channel a
// leg. A route takes its legs in rising order, and the channels of one leg
// cannot wait on each other in a circle. So no routes within a rule make a credit loop.
type rule interface {
	legs(n *network) []leg
}

// leg is a channel's place in a rule. Numbers start at 1.
type leg struct {
	number uint8
	// after is the highest leg from which a route may enter the channel.
	after uint8
}

// ranking is a total order of the switches, lowest rank at the top. A hop to a
// lower rank goes up, and as a rule it lets no route go up after going down.
type ranking []int32

const upward, downward = 1, 2

func (rank ranking) legs(n *network) []leg {
	legs := make([]leg, len(n.channels))
	for i, c := range n.channels {
		legs[i] = leg{upward, upward}
		if rank[c.to] > rank[c.from] {
			legs[i] = leg{downward, downward}
		}
	}
	return legs
}

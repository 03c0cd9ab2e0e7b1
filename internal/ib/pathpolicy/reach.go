package pathpolicy

import (
	"fmt"
	"math/big"
	"slices"
)

// kind stands for the ports that all rules treat alike.
type kind struct {
	*Place
	first, last int
}

func kindsOf(places []*Place) (kinds []kind) {
	index := map[string]int{}
	for i, place := range places {
		key := fmt.Sprint(place.source, place.destination)
		if _, known := index[key]; !known {
			index[key], kinds = len(kinds), append(kinds, kind{Place: place, first: i})
		}
		kinds[index[key]].last = i
	}
	return kinds
}

// Among returns, for each rule that a query gets between two of some ports, the indexes of such a pair.
func (m *Matcher) Among(places []*Place, q Query) map[*Match][2]int {
	kinds, pairs := kindsOf(places), map[*Match][2]int{}
	for _, from := range kinds {
		for _, to := range kinds {
			if from.first != to.last {
				pairs[m.Match(from.Place, to.Place, q)] = [2]int{from.first, to.last}
			}
		}
	}
	return pairs
}

// Obstacles says of each rule why no query between the ports can match it, or has "".
// It does not see that several earlier rules hide one between them.
func (m *Matcher) Obstacles(places []*Place) []string {
	type reach struct{ sources, destinations big.Int }
	reaches := make([]reach, len(m.Matches))
	for k, each := range kindsOf(places) {
		for i := range reaches {
			reaches[i].sources.SetBit(&reaches[i].sources, k, uint(each.source[i/64]>>(i%64)&1))
			reaches[i].destinations.SetBit(&reaches[i].destinations, k, uint(each.destination[i/64]>>(i%64)&1))
		}
	}
	var rest big.Int
	within := func(part, whole *big.Int) bool { return rest.AndNot(part, whole).Sign() == 0 }
	obstacles := make([]string, len(m.Matches))
	for i := range m.Matches {
		own := &reaches[i]
		switch {
		case own.sources.Sign() == 0:
			obstacles[i] = "its source has no port of this fabric"
		case own.destinations.Sign() == 0:
			obstacles[i] = "its destination has no port of this fabric"
		}
		for j := 0; j < i && obstacles[i] == ""; j++ {
			if m.Matches[j].covers(&m.Matches[i].criteria) && within(&own.sources, &reaches[j].sources) && within(&own.destinations, &reaches[j].destinations) {
				obstacles[i] = m.Matches[j].Name + " comes first and matches all that it would"
			}
		}
	}
	return obstacles
}

// covers reports whether c is met by every query that meets other, ports aside.
func (c *criteria) covers(other *criteria) bool {
	covers := func(whole, part Ranges) bool {
		return whole == nil || part != nil && !slices.ContainsFunc(part, func(r Range) bool { return !whole.holds(r) })
	}
	return covers(c.services, other.services) && covers(c.classes, other.classes) && covers(c.pkeys, other.pkeys)
}

// PKeys returns those of which a query must name one, or nil.
func (m *Match) PKeys() Ranges { return m.pkeys }

// NeedsMore reports a rule that only a query with a service ID or a QoS class can match.
func (m *Match) NeedsMore() bool { return m.services != nil || m.classes != nil }

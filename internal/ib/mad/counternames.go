package mad

import (
	"fmt"
	"strings"
)

// CounterNames lists the names of all counters, in their order.
func CounterNames() (names []string) {
	for c := range Counter(CounterCount) {
		names = append(names, c.String())
	}
	return names
}

// ParseCounter reads a name as perfquery prints it, in any letter case.
func ParseCounter(text string) (Counter, error) {
	for c := range Counter(CounterCount) {
		if strings.EqualFold(text, c.String()) {
			return c, nil
		}
	}
	return 0, fmt.Errorf("%.40q is no counter: give one of %s", text, strings.Join(CounterNames(), ", "))
}

// CounterSet has a bit for each counter, as the select mask of PortCounters does.
type CounterSet uint32

// The counters of faults, and all others.
const (
	ErrorCounters   CounterSet = 1<<XmitData - 1
	TrafficCounters CounterSet = 1<<CounterCount - 1<<XmitData
)

// Has reports whether the set holds a counter.
func (s CounterSet) Has(c Counter) bool { return s&(1<<c) != 0 }

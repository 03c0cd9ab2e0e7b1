package shape

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
)

// fabric is a view, what all the checks need to know of it, and what they have found.
type fabric struct {
	view.Fabric
	// switches are in the order of their names, so that no result depends on the order of discovery.
	switches   []int
	directors  []*director
	directorOf map[int]*director
	// familyOf gives the same number to adapters of one device whose hosts' names differ only in their digits. It is 0 for other nodes.
	familyOf []int
	named    []bool
	// isTold reports whether what a port supports is known of the real one.
	isTold func(topology.End) bool

	findings  []health.Finding
	unchecked []string
	slow      map[topology.End]SlowLink
}

// director is a chassis whose chips are joined by a midplane.
type director struct {
	name  string
	chips []int
}

func newFabric(v view.Fabric, isTold func(topology.End) bool) *fabric {
	f := &fabric{Fabric: v, isTold: isTold, switches: v.Subnet.Switches(), directorOf: map[int]*director{}}
	slices.SortFunc(f.switches, func(a, b int) int {
		return cmp.Or(naming.CompareNames(f.Description(a), f.Description(b)), cmp.Compare(f.Graph.Nodes[a].GUID, f.Graph.Nodes[b].GUID))
	})
	f.findFamilies()
	f.findDirectors()
	return f
}

func (f *fabric) report(finding health.Finding, impact int, remedy string, args ...any) {
	finding.Impact = max(impact, 1)
	f.findings = append(f.findings, finding.MendedBy(fmt.Sprintf(remedy, args...)))
}

// reportOrNote makes only a note of a finding that may as well be the design.
func (f *fabric) reportOrNote(finding health.Finding, doubtful bool, impact int, remedy string) {
	if doubtful {
		finding, remedy = finding.Rated(event.Info), "none is needed if that is meant; otherwise "+remedy
	}
	f.report(finding, impact, "%s", remedy)
}

func (f *fabric) skip(reason string, args ...any) {
	f.unchecked = append(f.unchecked, fmt.Sprintf(reason, args...))
}

func (f *fabric) isAggregator(node int) bool {
	return !f.named[node] && !f.Graph.Nodes[node].IsSwitch() && !f.Graph.Nodes[node].IsHost()
}

func (f *fabric) peer(e topology.End) topology.End {
	peer, _ := f.Graph.Port(e).Peer()
	return peer
}

func (f *fabric) findFamilies() {
	type family struct {
		stem   string
		device uint16
	}
	numbers := map[family]int{}
	f.familyOf, f.named = make([]int, len(f.Graph.Nodes)), make([]bool, len(f.Graph.Nodes))
	enter := func(node int, stem string) {
		key := family{stem, f.Graph.Nodes[node].DeviceID}
		if numbers[key] == 0 {
			numbers[key] = len(numbers) + 1
		}
		f.familyOf[node] = numbers[key]
	}
	for _, host := range f.Hosts() {
		stem := stemOf(host.Name)
		for _, node := range host.Nodes {
			f.named[node] = true
			enter(node, stem)
		}
	}
	for _, chip := range f.switches {
		for _, peer := range f.Graph.Nodes[chip].Links() {
			if !f.named[peer.Node] && f.Graph.Nodes[peer.Node].IsHost() {
				enter(peer.Node, "")
			}
		}
	}
}

// stemOf returns a name with "#" for each of its numbers.
func stemOf(name string) string {
	stem := make([]byte, 0, len(name))
	for _, c := range []byte(strings.ToLower(name)) {
		switch {
		case c < '0' || c > '9':
			stem = append(stem, c)
		case len(stem) == 0 || stem[len(stem)-1] != '#':
			stem = append(stem, '#')
		}
	}
	return string(stem)
}

// boxes groups the chips by the switch that one would point at.
func (f *fabric) boxes() (groups [][]int) {
	for i, chip := range f.switches {
		switch d := f.directorOf[chip]; {
		case d == nil:
			groups = append(groups, f.switches[i:i+1])
		case d.chips[0] == chip:
			groups = append(groups, d.chips)
		}
	}
	return groups
}

func singly(chips []int) [][]int { return slices.Collect(slices.Chunk(chips, 1)) }

// sockets returns how many ports of a switch take a cable. The last of a Quantum's is its aggregation node's.
func sockets(chip *topology.Node) int {
	if count := chip.PortCount(); slices.Contains([]int{41, 65, 81, 129, 145}, count) {
		return count - 1
	}
	return chip.PortCount()
}

// isSplit reports a Quantum that has two port numbers for each socket, so that its cables may be split in two.
func isSplit(chip *topology.Node) bool { return sockets(chip) == 80 || sockets(chip) == 128 }

// hasSeveralAdaptersEach reports whether most hosts have more than one adapter.
func (f *fabric) hasSeveralAdaptersEach() bool {
	return median(each(f.Hosts(), func(h naming.Host) int { return len(h.Nodes) })) > 1
}

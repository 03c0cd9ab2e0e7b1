package job

import (
	"maps"
	"slices"

	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
)

// Placement is where a job's hosts are.
type Placement struct {
	Hosts int `json:"hosts"`
	Ports int `json:"ports"`
	Rails int `json:"rails"`
	// Absent is a hostlist of those that are not in the fabric.
	Absent string `json:"absent,omitempty"`
	Leaves Spread `json:"leaves"`
	// Pods is zero if the fabric has only one, or no known pattern.
	Pods   Spread `json:"pods,omitzero"`
	ByLeaf []Leaf `json:"by_leaf"`
}

// Spread counts the leaves or pods that a job is on.
type Spread struct {
	Used int `json:"used"`
	// Fewest of their size could hold the job, if each host is to be on as many as most are now: PerHost.
	Fewest  int `json:"fewest"`
	PerHost int `json:"per_host"`
}

// Leaf is a switch with some of the job's hosts. Hosts and Others are hostlists.
type Leaf struct {
	Switch string `json:"switch"`
	Pod    int    `json:"pod"`
	Hosts  string `json:"hosts"`
	Others string `json:"others"`
	// Unnamed counts the other adapters that name no host.
	Unnamed int `json:"unnamed_adapters"`

	others party
}

func (q *inquiry) place() {
	p := &q.Placement
	p.Hosts, p.ByLeaf = len(q.hosts), []Leaf{}
	leaves := map[int]bool{}
	for _, r := range q.rails {
		if p.Ports += len(r.ports); len(r.ports) > 1 || len(q.hosts) == 1 {
			p.Rails++
		}
		for _, port := range r.ports {
			if leaf := q.peer(port).Node; q.Graph.Nodes[leaf].IsSwitch() {
				leaves[leaf] = true
			}
		}
	}
	for leaf := range maps.Keys(leaves) {
		var own []string
		var beside []topology.End
		for _, peer := range q.Graph.Nodes[leaf].Links() {
			if h := q.hostOf[peer.Node]; h != nil {
				own = append(own, h.name)
			} else if q.isOther(peer.Node) {
				beside = append(beside, peer)
			}
		}
		others := q.partyOf(beside)
		p.ByLeaf = append(p.ByLeaf, Leaf{q.Name(leaf), q.shape.Pods[leaf], naming.Hostlist(own), others.hostlist(), others.unnamed, others})
	}
	slices.SortFunc(p.ByLeaf, func(a, b Leaf) int { return naming.CompareNames(a.Switch, b.Switch) })
	p.Leaves, _ = q.spread(func(leaf int) int { return leaf })
	if pods, all := q.spread(func(leaf int) int { return q.shape.Pods[leaf] }); all > 1 && q.shape.Kind != "" {
		p.Pods = pods
	}
}

// spread also counts all groups with hosts. A switch whose group is negative is in none.
func (q *inquiry) spread(groupOf func(leaf int) int) (s Spread, all int) {
	room, used := map[int]int{}, map[int]bool{}
	for end, port := range q.Graph.EndPorts() {
		if peer, linked := port.Peer(); linked && q.Graph.Nodes[end.Node].IsHost() && q.Graph.Nodes[peer.Node].IsSwitch() && groupOf(peer.Node) >= 0 {
			room[groupOf(peer.Node)]++
		}
	}
	var perHost []int
	ports, largest := 0, 0
	for _, h := range q.hosts {
		var own []int
		for _, port := range h.ports {
			if leaf := q.peer(port).Node; q.Graph.Nodes[leaf].IsSwitch() && groupOf(leaf) >= 0 {
				own, used[groupOf(leaf)], largest = append(own, groupOf(leaf)), true, max(largest, room[groupOf(leaf)])
			}
		}
		ports += len(own)
		slices.Sort(own)
		perHost = append(perHost, len(slices.Compact(own)))
	}
	if s.Used, s.PerHost = len(used), commonest(perHost); s.PerHost > 0 {
		s.Fewest = min(s.Used, s.PerHost*((ports-1)/(s.PerHost*largest)+1))
	}
	return s, len(room)
}

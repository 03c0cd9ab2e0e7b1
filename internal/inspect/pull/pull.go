// Package pull says whether cables or nodes can be pulled now, whom that cuts off and what it costs. It only reads.
package pull

import (
	"context"
	"fmt"
	"slices"

	"isrsh/internal/config"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/resilience"
	"isrsh/internal/text/spelling"
	"isrsh/sm"
)

// Question is about either whole nodes, or the cables at some ports of one node.
type Question struct {
	Client  *mad.Client
	Fabric  view.Fabric
	Config  config.Config
	Manager *sm.Snapshot
	// Live marks real hardware, and Twin an emulation of some.
	Live, Twin bool

	Nodes []int
	Ports []topology.End
}

// Verdict is the answer in a word.
type Verdict string

// The verdicts. Unknown has found no harm, but could not look at all that it must.
const (
	Safe    Verdict = "safe"
	Unsafe  Verdict = "unsafe"
	Unknown Verdict = "unknown"
)

// Answer is the result of pull check.
type Answer struct {
	What    string  `json:"what"`
	Cables  int     `json:"cables"`
	Safe    bool    `json:"safe"`
	Verdict Verdict `json:"verdict"`
	// Reasons say why it is unsafe.
	Reasons []string `json:"reasons"`

	// LostHosts lose all their links, and Hostlist is the same as Slurm spells it. LostAdapters are those of hosts that keep others.
	LostHosts    []string `json:"hosts_cut_off"`
	Hostlist     string   `json:"hostlist"`
	LostAdapters []string `json:"adapters_cut_off"`
	// Switches leaves out those that are pulled.
	Switches []string `json:"switches_cut_off"`
	Managers []string `json:"managers_cut_off"`

	// HostPairs, MulticastLIDs and AdaptiveGroups count what the tables in the switches send over the cables.
	HostPairs      int64 `json:"pairs_crossing"`
	MulticastLIDs  int   `json:"multicast_lids_crossing"`
	AdaptiveGroups int   `json:"adaptive_groups_crossing"`

	LoadNow int64 `json:"max_load_now"`
	*Cost
	// NoCost says why Cost is nil.
	NoCost string `json:"cost_unknown,omitempty"`

	// Command would make it safe. Remedy is advice where none does.
	Command string `json:"command,omitempty"`
	Remedy  string `json:"remedy,omitempty"`
	// Unchecked is what could not be looked at, and bars the verdict Safe. Notes bar nothing.
	Unchecked []string `json:"unchecked"`
	Notes     []string `json:"notes"`

	// weakened names the hosts of LostAdapters.
	weakened []string
}

// Cost is what our manager's repair would come to.
type Cost struct {
	LoadAfter int64 `json:"max_load_after"`
	// Moved counts the entries that get another port, and Cleared those of the LIDs that are gone.
	Moved   int `json:"entries_moved"`
	Cleared int `json:"entries_cleared"`
}

// inquiry is one check under way.
type inquiry struct {
	Question
	*naming.Directory
	Answer
	// pulled has both ends of each cable, and after is the fabric without those.
	pulled map[topology.End]bool
	after  *topology.Graph
	// stays marks the nodes of the part that is the fabric afterwards.
	stays  []bool
	tables routing.Tables

	losesMaster bool
}

// Check fails only if the fabric cannot be read at all.
func Check(ctx context.Context, question Question) (*Answer, error) {
	q := &inquiry{Question: question, Directory: question.Fabric.Directory}
	q.Answer = Answer{Reasons: []string{}, LostHosts: []string{}, LostAdapters: []string{}, Switches: []string{}, Managers: []string{}, Unchecked: []string{}, Notes: []string{}}
	q.disconnect()
	q.findCutOff()
	for _, step := range []func(context.Context) error{q.findManagers, q.readUnicast, q.readMulticast, q.readAdaptive} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	q.checkTwin()
	q.foresee()
	switch {
	case len(q.Reasons) > 0:
		q.Verdict = Unsafe
		q.advise()
	case len(q.Unchecked) > 0:
		q.Verdict = Unknown
	default:
		q.Verdict, q.Safe = Safe, true
	}
	return &q.Answer, nil
}

func add(list *[]string, format string, args ...any) {
	*list = append(*list, fmt.Sprintf(format, args...))
}

func (q *inquiry) manages() bool { return q.Manager.Subnet != nil }

// sockets returns the ports whose cables are pulled, whether or not they have one.
func (q *inquiry) sockets() []topology.End {
	ends := slices.Clone(q.Ports)
	for _, node := range q.Nodes {
		for port := range q.Graph.Nodes[node].PortCount() {
			ends = append(ends, topology.End{Node: node, Port: uint8(port + 1)})
		}
	}
	return ends
}

func (q *inquiry) disconnect() {
	q.pulled, q.after = map[topology.End]bool{}, q.Graph.Clone()
	for _, end := range q.sockets() {
		if peer, linked := q.after.Port(end).Peer(); linked {
			q.pulled[end], q.pulled[peer] = true, true
			q.after.Disconnect(end)
			q.Cables++
		}
	}
	q.stays = resilience.MainPart(q.after, q.Fabric.Subnet.Self.Node)
	for _, node := range q.Nodes {
		q.stays[node] = false
	}
	switch {
	case q.Nodes != nil:
		q.What = naming.Abridged(q.Names(q.Nodes))
	case len(q.Ports) == 1:
		q.What = "the cable from " + q.Link(q.Ports[0])
	default:
		q.What = fmt.Sprintf("the cables at %s ports %s", q.Name(q.Ports[0].Node), spellPorts(q.Ports))
	}
	for _, end := range q.Ports {
		switch {
		case q.pulled[end]:
		case !q.Graph.Nodes[end.Node].IsSwitch():
			add(&q.Unchecked, "%s has no link in this subnet, but may have one in another", q.Port(end))
		case len(q.Ports) == 1 && q.Fabric.Subnet.Info(end).State == mad.Down:
			add(&q.Notes, "that port has no link; make sure that it is the one you mean")
		}
	}
}

// isCutOff reports whether an end port would be out of the fabric.
func (q *inquiry) isCutOff(end topology.End) bool {
	if q.Graph.Nodes[end.Node].IsSwitch() {
		return !q.stays[end.Node]
	}
	peer, linked := q.after.Port(end).Peer()
	return !linked || !q.stays[peer.Node]
}

func (q *inquiry) foresee() {
	switch {
	case !q.manages():
		return // findManagers has said why
	case q.losesMaster:
		q.NoCost = "the master would be cut off, and could repair nothing"
		return
	}
	left := q.after.Subgraph(q.stays)
	routes := sm.Reroute(left, q.Config, q.Manager.Routing)
	if routes.Refusal != "" && q.Manager.Routing.Refusal == "" {
		add(&q.Notes, "afterwards %s", routes.Refusal)
	}
	if routes.Plan == nil {
		q.NoCost = "no engine would route what is left, so the tables would stay"
		return
	}
	q.Cost = &Cost{LoadAfter: routes.Report.MaxLoad}
	installed := make(routing.Tables, len(left.Nodes))
	for node, row := range routes.Plan.Tables {
		was, _ := q.Graph.Find(left.Nodes[node].GUID)
		installed[node] = q.tables[was]
		for lid := 1; lid < max(len(row), len(q.tables[was])) && q.tables[was] != nil; lid++ {
			switch port := routes.Plan.Tables.Port(node, lid); port {
			case q.tables.Port(was, lid):
			case mad.NoRoute:
				q.Cleared++
			default:
				q.Moved++
			}
		}
	}
	if paused := routes.Plan.Transition(installed).Paused; paused > 0 {
		add(&q.Notes, "the repair would pause the traffic to %s, to rule out a credit loop", spelling.Count(paused, "LID"))
	}
	if q.Moved > 0 && q.HostPairs == 0 && q.Manager.Routing.Plan.Origin() != routes.Plan.Origin() {
		add(&q.Notes, "all routes would then be computed anew, by %s", routes.Plan.Origin())
	}
}

// checkTwin says what a twin cannot know of its cluster.
func (q *inquiry) checkTwin() {
	if !q.Twin {
		return
	}
	if q.Fabric.Recorded.LacksCabling() {
		add(&q.Unchecked, "the twin's source is incomplete, so there may be cables and hosts that it lacks")
	}
	if plan := q.Manager.Routing.Plan; plan != nil && plan.Engine != "" || !q.Fabric.Recorded.LoadedRoutes {
		add(&q.Notes, "this holds for the twin, whose tables are modelled; ask the cluster itself with --fabric umad:")
	} else if q.linksSwitches() {
		add(&q.Unchecked, "the twin has the cluster's unicast tables, but not its multicast trees or adaptive groups")
	}
}

// linksSwitches reports whether any of the cables is one between switches.
func (q *inquiry) linksSwitches() bool {
	for end := range q.pulled {
		if _, between := q.Graph.SwitchPeer(end); between {
			return true
		}
	}
	return false
}

func count[T int | int64](n T, noun string) string { return spelling.Count(n, noun) }

package diag

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
)

// Verdict is the result of route verify: what the tables in the switches do.
type Verdict struct {
	topology.Census
	Hosts       int   `json:"hosts"`
	Pairs       int64 `json:"pairs"`
	Unreachable int64 `json:"unreachable_pairs"`
	// ManagementUnreachable counts missing routes from or to switches and aggregation nodes.
	ManagementUnreachable int64 `json:"unreachable_management_routes"`
	// BetweenSwitches counts those of them that concern no host at all, and so are no failure.
	BetweenSwitches int64 `json:"unreachable_between_switches"`
	// Hops has the number of pairs for each number of switches passed.
	Hops     map[int]int64 `json:"pairs_by_switches_passed"`
	MaxLoad  int64         `json:"max_load"`
	MeanLoad float64       `json:"mean_load"`
	Busiest  string        `json:"busiest_link,omitempty"`
	// LoadBound is for the caller to set, who knows what is drained.
	LoadBound
	// CreditLoop lists the output ports that routes between hosts make wait on each other.
	CreditLoop     []LoopStep `json:"credit_loop"`
	ManagementLoop []LoopStep `json:"management_loop"`
	// MulticastLIDs counts those in the tables, and BrokenMulticastLIDs those with a loop or a member left out.
	MulticastLIDs       int `json:"multicast_lids"`
	BrokenMulticastLIDs int `json:"broken_multicast_lids"`
	// MembersKnown tells that the members came from the master, and not from the tables alone.
	MembersKnown bool `json:"multicast_members_known"`
	// Unjoined counts the ports that have returned to the fabric, but not to the groups that they were in.
	Unjoined int `json:"hosts_not_rejoined"`
	// Faults has the first few of each kind, in words.
	Faults []string `json:"faults"`
	OK     bool     `json:"ok"`

	failure error
}

// LoopStep is one buffer of a credit loop.
type LoopStep struct {
	view.Port
	VL int `json:"vl"`
}

// maxFaults is how many faults of one kind are spelt out.
const maxFaults = 10

// VerifyRoutes reads every switch's tables and follows them between all end ports.
// With an SM_Key other than 0 it also asks the master who the multicast members are.
func VerifyRoutes(ctx context.Context, client *mad.Client, f view.Fabric, smKey uint64) (*Verdict, error) {
	tables, err := f.Subnet.LinearTables(ctx, client, f.Subnet.Switches())
	if err != nil {
		return nil, err
	}
	report := routing.Verify(f.Graph, tables)
	v := &Verdict{
		Census: f.Graph.Census(), Hosts: report.Hosts, Pairs: report.Pairs, Unreachable: report.Unreachable,
		ManagementUnreachable: report.ManagementUnreachable, Hops: map[int]int64{}, MaxLoad: report.MaxLoad, MeanLoad: report.MeanLoad,
		CreditLoop: loop(f, report.CreditLoop), ManagementLoop: loop(f, report.ManagementLoop), Faults: []string{},
	}
	v.BetweenSwitches = report.BetweenSwitches
	report.ManagementUnreachable -= report.BetweenSwitches
	for passed, pairs := range report.Hops {
		if pairs > 0 {
			v.Hops[passed] = pairs
		}
	}
	if report.MaxLoad > 0 {
		v.Busiest = f.Formal().Link(report.Busiest)
	}
	for _, broken := range report.Broken {
		v.Faults = append(v.Faults, describeBroken(f, broken))
	}
	v.failure = cmp.Or(v.checkPorts(f), report.Err())
	if err := v.checkMulticast(ctx, SA{Client: client, Key: smKey}, f); err != nil {
		return nil, err
	}
	v.OK = v.failure == nil
	return v, nil
}

func loop(f view.Fabric, ports []topology.End) []LoopStep {
	steps := []LoopStep{}
	for _, end := range ports {
		steps = append(steps, LoopStep{Port: view.Identify(f.Directory, end)})
	}
	return steps
}

func describeBroken(f view.Fabric, b routing.Broken) string {
	to, _ := f.LIDs.Owner(b.LID)
	fate := "ends at"
	if b.Loops {
		fate = "runs in a loop through"
	}
	return fmt.Sprintf("the route from %s to %s (LID %d) %s %s", f.Name(b.From), f.Name(to.Node), b.LID, fate, f.Name(b.At))
}

// checkPorts finds what keeps traffic from a sound table: a port without a LID
// of its own, a link that is not Active, and a part that could not be read.
func (v *Verdict) checkPorts(f view.Fabric) error {
	var unaddressed, inactive, silent, unread []string
	for end, port := range f.Graph.EndPorts() {
		if owner, found := f.LIDs.Owner(int(port.LID)); !found || owner != end {
			unaddressed = append(unaddressed, f.Port(end)+" has no LID of its own")
		}
	}
	for a, b := range f.Graph.Cables() {
		if state := min(f.Subnet.Info(a).State, f.Subnet.Info(b).State); state != mad.Active {
			inactive = append(inactive, fmt.Sprintf("the link from %s is in state %v", f.Link(a), state))
		}
	}
	for _, end := range f.Subnet.Silent {
		silent = append(silent, "nothing answers behind "+f.Port(end))
	}
	for _, kept := range f.Subnet.Unread {
		if kept.Attr == mad.AttrPortInfo {
			unread = append(unread, fmt.Sprintf("the state of %s cannot be read: %v", f.Port(kept.End), kept.Err))
		}
	}
	var failure error
	for _, kind := range []struct {
		faults  []string
		summary string
	}{{unaddressed, "ports without a LID of their own"}, {inactive, "links that are not Active"}, {silent, "links whose far end does not answer"},
		{unread, "ports that could not be checked"}} {
		if len(kind.faults) > 0 {
			v.Faults = append(v.Faults, kind.faults[:min(len(kind.faults), maxFaults)]...)
			failure = cmp.Or(failure, fmt.Errorf("%s: %d", kind.summary, len(kind.faults)))
		}
	}
	return failure
}

// ExpectBack fails the check for ports that the master awaits in their multicast groups. No table can tell of those.
func (v *Verdict) ExpectBack(f view.Fabric, ports []uint64) {
	for _, guid := range ports {
		end, present := f.ResolveGUID(mad.GUID(guid))
		if !present {
			continue
		}
		v.Unjoined++
		if v.Unjoined <= maxFaults {
			v.Faults = append(v.Faults, f.Port(end)+" has returned to the fabric, but has not rejoined its multicast groups")
		}
	}
	if v.Unjoined > 0 {
		v.OK, v.failure = false, cmp.Or(v.failure, fmt.Errorf("hosts that have not rejoined their multicast groups: %d", v.Unjoined))
	}
}

// Err says why the fabric fails the check, or is nil.
func (v *Verdict) Err() error {
	if v.failure == nil {
		return nil
	}
	return fmt.Errorf("the routes fail the check: %w", v.failure)
}

// WriteText implements shell.Result.
func (v *Verdict) WriteText(w io.Writer) {
	line := func(label, format string, args ...any) {
		fmt.Fprintf(w, "%-14s%s\n", label+":", fmt.Sprintf(format, args...))
	}
	line("Fabric", "%d switches, %d adapters, %d links; %d host ports", v.Switches, v.Adapters+v.Routers, v.Links, v.Hosts)
	switch {
	case v.Unreachable > 0:
		line("Reachability", "%d of %d host pairs have no route", v.Unreachable, v.Pairs)
	case v.Pairs == 0:
		line("Reachability", "there are no two hosts with a LID")
	default:
		line("Reachability", "all %d host pairs are reachable", v.Pairs)
	}
	var hops []string
	for passed := 0; len(hops) < len(v.Hops); passed++ {
		if pairs, found := v.Hops[passed]; found {
			hops = append(hops, fmt.Sprintf("%d pairs pass %d", pairs, passed))
		}
	}
	if hops != nil {
		line("Switch hops", "%s", strings.Join(hops, ", "))
	}
	if v.Busiest != "" {
		line("Link load", "mean %.0f pairs, most %d, from %s", v.MeanLoad, v.MaxLoad, v.Busiest)
	}
	if v.LowerBound > 0 {
		line("Lower bound", "%s", v.Beside(v.MaxLoad))
	}
	if len(v.CreditLoop) == 0 {
		line("Credit loops", "none between hosts")
	} else {
		line("Credit loops", "FOUND; each of these ports waits for the next, and the last for the first")
	}
	for _, step := range v.CreditLoop {
		fmt.Fprintf(w, "  switch %s port %d VL %d\n", step.Node, step.Port.Port, step.VL)
	}
	if v.BetweenSwitches > 0 {
		line("Management", "%d routes from switches without hosts to other switches are missing; no host needs them", v.BetweenSwitches)
	}
	if len(v.ManagementLoop) > 0 {
		line("Management", "routes from or to switches close a cycle of %d links; they carry too little to block it", len(v.ManagementLoop))
	}
	if v.Unjoined > 0 && v.BrokenMulticastLIDs == 0 {
		line("Multicast", "hosts that have returned and not rejoined: %d", v.Unjoined)
	} else {
		line("Multicast", "%s", v.multicastSummary())
	}
	for _, fault := range v.Faults {
		line("Fault", "%s", fault)
	}
}

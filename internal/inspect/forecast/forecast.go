// Package forecast works out what a configuration would do to a fabric. It only reads.
package forecast

import (
	"context"
	"fmt"
	"io"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/isolation"
	"isrsh/internal/manager/pkeys"
	"isrsh/internal/text/spelling"
	"isrsh/sm"
)

// Forecast is what a configuration would do to the fabric.
type Forecast struct {
	// Idle says why the manager would write nothing.
	Idle     string `json:"idle,omitempty"`
	Engine   string `json:"engine,omitempty"`
	Refusal  string `json:"refusal,omitempty"`
	Entries  int    `json:"entries_changed"`
	LIDs     int    `json:"lids_changed"`
	Prefixes int    `json:"prefixes_changed"`
	Keys     int    `json:"m_keys_changed"`
	Links    int    `json:"link_settings_changed"`
	Resets   int    `json:"links_reset"`
	// Kept counts the links in service that keep other lanes or another MTU than they would come up with.
	Kept       int   `json:"links_keeping_settings"`
	QoS        int   `json:"qos_tables_changed"`
	Lost       int64 `json:"pairs_losing_their_path"`
	CreditLoop bool  `json:"credit_loop"`
	LoadNow    int64 `json:"max_load_now"`
	LoadAfter  int64 `json:"max_load_after"`
	// Paused and MayLoop are about the time in which the tables are half written.
	Paused  int  `json:"lids_paused"`
	MayLoop bool `json:"credit_loop_while_written"`
	// DrainsInUse counts the drained links that hosts would use for want of another way.
	DrainsInUse int `json:"drained_links_in_use"`
	// Policy tells that new paths would follow another QoS policy, or none, or other rules of it.
	Policy bool `json:"qos_policy_changed"`
	// Levels counts the partitions that would give new paths another SL.
	Levels int `json:"partitions_with_another_sl"`
	// Stale tells that the tables would stay as they are, and follow no failure, since no engine may serve.
	Stale     bool `json:"tables_stale"`
	Lifetimes int  `json:"switch_lifetimes_changed"`
	isolation.Change
	IPoIB
	Adaptive

	comes *sm.Snapshot
}

// Snapshot returns the subnet, the routes and the problems that the manager would publish.
func (f Forecast) Snapshot() *sm.Snapshot { return f.comes }

// Question is a configuration, and the manager that would bring a fabric in line with it.
type Question struct {
	Client         *mad.Client
	Manager        *sm.Manager
	Fabric         view.Fabric
	Stored, Wanted config.Config
	// InForce is what the manager follows now, or zero while it is not the master.
	InForce config.Config
	// Names are those that nodes would have under Wanted, and OldNames those that they have.
	Names, OldNames map[mad.GUID]string
	// Live tells a real fabric.
	Live bool
}

// Of reads the fabric's tables and compares them with those that the manager would write.
func Of(ctx context.Context, q Question) (Forecast, error) {
	f := q.Fabric
	installed, err := f.Subnet.LinearTables(ctx, q.Client, f.Subnet.Switches())
	if err != nil {
		return Forecast{}, err
	}
	qosPorts, err := q.Manager.PreviewQoS(ctx, f.Subnet, q.Wanted)
	if err != nil {
		return Forecast{}, err
	}
	keys, err := q.keys(ctx)
	if err != nil {
		return Forecast{}, err
	}
	coming := q.Manager.Preview(f.Subnet, installed, q.Wanted)
	before, after := routing.Verify(f.Graph, installed), coming.Routing.Report
	if coming.Routing.Plan == nil || coming.Routing.Stale {
		after = routing.Verify(coming.Graph, installed)
	}
	adaptive, err := q.adaptive(ctx, coming.InForce.Serves(coming.Graph))
	if err != nil {
		return Forecast{}, err
	}
	addressed, ports := *f.Subnet, pkeys.Ports(f.Subnet, q.Names)
	addressed.Graph = coming.Graph
	comes := &sm.Snapshot{Subnet: &addressed, Routing: coming.InForce, Problems: coming.Problems}
	if full := pkeys.Overflowing(ports, settings.Policy(q.Wanted)); full != nil {
		comes.Problems = append(comes.Problems, pkeys.Overflow(f.Renamed(q.Names).Directory, full))
	}
	return Forecast{
		comes: comes, Adaptive: adaptive, IPoIB: foreseeIPoIB(f.Subnet, ports, q.Stored, q.Wanted), Stale: coming.InForce.Stale, Lifetimes: coming.Lifetimes,
		Change: keys, Engine: coming.InForce.Plan.Origin(), Refusal: coming.Routing.Refusal,
		Entries: coming.Entries, LIDs: coming.LIDs, Prefixes: coming.Prefixes, Keys: coming.Keys, Links: coming.Links, Resets: coming.Resets, Kept: coming.Kept, QoS: qosPorts,
		Lost: max(after.Unreachable-before.Unreachable, 0), CreditLoop: after.CreditLoop != nil, LoadNow: before.MaxLoad, LoadAfter: after.MaxLoad,
		Policy: q.changesPolicy(), Levels: changedLevels(q.Stored, q.Wanted),
		Paused: coming.Paused, MayLoop: coming.MayLoop, DrainsInUse: len(routing.Needed(f.Graph, settings.DrainedIn(f.Graph, q.Wanted))),
	}, nil
}

// keys foresees no change to tables that were loaded, while no partition is configured.
func (q Question) keys(ctx context.Context) (isolation.Change, error) {
	if q.Manager.Snapshot().LoadedKeys && config.Same(config.Config{}, q.Wanted, settings.PartitionSettings...) {
		return isolation.Change{}, nil
	}
	return isolation.Foresee(ctx, q.Client, q.Fabric, pkeys.Intent{Policy: settings.Policy(q.Wanted), Names: q.Names})
}

// WriteText implements shell.Result.
func (f Forecast) WriteText(w io.Writer) {
	if f.Idle != "" {
		fmt.Fprintf(w, "Nothing would be written: %s.\n", f.Idle)
		return
	}
	line := func(label string, value any) { fmt.Fprintf(w, "%-30s%v\n", label+":", value) }
	line("Routing engine", f.Engine)
	if f.Stale {
		line("Tables", "stay as they are; until an engine serves, no failure is repaired and no new drain takes effect")
	}
	line("Table entries changed", f.Entries)
	line("Pairs that lose their path", f.Lost)
	line("Credit loop", spelling.YesOrNo(f.CreditLoop))
	if f.MayLoop {
		line("While the tables are written", "old and new routes can make a credit loop, which stalls traffic until packets time out")
	}
	if f.Paused > 0 {
		line("While the tables are written", "traffic to "+spelling.Count(f.Paused, "LID")+" pauses, to rule out a credit loop")
	}
	if f.DrainsInUse > 0 {
		line("Drained links still in use", fmt.Sprintf("%d, since some hosts have no other way", f.DrainsInUse))
	}
	line("Most pairs on one link", fmt.Sprintf("%d, now %d", f.LoadAfter, f.LoadNow))
	line("Ports with another LID", f.LIDs)
	line("Ports with another prefix", f.Prefixes)
	line("Ports with another M_Key", f.Keys)
	line("Ports with new link settings", f.Links)
	if f.Resets > 0 {
		line("Host links that are reset", fmt.Sprintf("%d, for other lanes or another MTU; their traffic stops meanwhile", f.Resets))
	}
	if f.Kept > 0 {
		line("Links keeping lanes and MTU", fmt.Sprintf("%d, until they next come up", f.Kept))
	}
	if f.Lifetimes > 0 {
		line("Switches with a new lifetime", f.Lifetimes)
	}
	if f.Masks > 0 {
		line("Switches routing adaptively", fmt.Sprintf("%d, now %d; the SLs change in %d", f.AdaptingAfter, f.AdaptingNow, f.Masks))
	}
	f.Change.WriteText(w)
	if f.Groups > 0 {
		line("Multicast groups change in", spelling.Count(f.Groups, "partition"))
	}
	if f.ShutOut > 0 {
		line("Ports shut out of IPoIB", f.ShutOut)
	}
	line("Ports with new QoS tables", f.QoS)
	if f.Levels > 0 {
		line("Another SL for new paths in", spelling.Count(f.Levels, "partition"))
	}
	if f.Policy {
		line("QoS policy", "changes for new paths; open connections keep their SL, MTU and rate")
	}
}

package forecast

import (
	"context"
	"slices"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/routing"
	"isrsh/internal/inspect/diag"
	"isrsh/internal/inspect/drain"
	"isrsh/internal/inspect/resilience"
	"isrsh/internal/text/spelling"
)

// entered returns the indexes at which a step sets a table.
func entered[K comparable, V any](r *review, table config.Table[K, V]) (indexes []K) {
	for index := range table.Changed(r.Before, r.After) {
		if _, stays := table.Get(r.After, index); stays {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

func (r *review) reviewNodeLists() {
	guids, places := entered(r, settings.NonCompute), entered(r, settings.Spines)
	for _, place := range places {
		guid, _ := settings.Spines.Get(r.After, place)
		guids = append(guids, guid)
	}
	if guids == nil {
		return
	}
	if f, known := r.fabric(); known {
		r.warnOfAbsent(slices.DeleteFunc(guids, func(guid mad.GUID) bool {
			_, present := f.Graph.Find(guid)
			return present
		}))
	}
	if engine := settings.Algorithm.Get(r.After); places != nil && engine != routing.UpDown {
		r.warnf("the spine list takes effect with up-down; the algorithm is now %s", engine)
	}
}

func (r *review) warnOfAbsent(guids []mad.GUID) {
	var words []string
	for _, guid := range guids {
		words = append(words, guid.String())
	}
	if len(words) == 1 {
		r.warnf("%s is not in the fabric now", words[0])
	} else if words != nil {
		r.warnf("%s are not in the fabric now", spelling.Abridged(words))
	}
}

func (r *review) reviewDrains() {
	sockets, switches := entered(r, settings.Drained), entered(r, settings.DrainedSwitches)
	if sockets == nil && switches == nil {
		return
	}
	f, known := r.fabric()
	if !known {
		return
	}
	spared := routing.Avoidable(f.Graph, settings.DrainedIn(f.Graph, r.After))
	for _, socket := range sockets {
		if end, present := socket.In(f.Graph); present && f.Graph.Port(end).Linked() && !slices.Contains(spared, end) {
			r.warnf("the link from %s stays in use, as the last to some switch; utilities pull check says what crosses it", f.Link(end))
		}
	}
	for _, guid := range switches {
		node, present := f.Graph.Find(guid)
		if !present {
			continue
		}
		if hosts := drain.HostsOn(f.Directory, node); hosts != nil {
			r.warnf("the hosts on %s share one link while it is drained: %s", f.Name(node), naming.Abridged(hosts))
		}
		if node == f.Subnet.Self.Node {
			r.warnf("this switch's management sits on %s: it goes on working over one link, but pulling that switch would cut it off", f.Name(node))
		}
	}
	before, now := r.Was.Routing.Report, r.Comes.Routing
	if now.Stale {
		r.warnf("the drain is not in effect, and traffic still crosses it: %s", now.Refusal)
	}
	if !r.reroutes() {
		return
	}
	if needed := len(routing.Needed(now.Request.Graph, now.Request.Avoid)); needed > 0 {
		r.warnf("hosts have no other way than %s; utilities fabric check says where", spelling.Count(needed, "drained link"))
	}
	if resilience.IsNotable(before.MaxLoad, now.Report.MaxLoad) {
		r.warnf("the drain raises the load on the busiest link from %d to %d host pairs", before.MaxLoad, now.Report.MaxLoad)
	}
}

func (r *review) reroutes() bool {
	before, now := r.Was.Routing.Report, r.Comes.Routing.Report
	return before != nil && now != nil && now != before
}

func (r *review) reviewRoutes() {
	if paused := r.Comes.Routing.Paused; r.reroutes() && paused > 0 {
		r.warnf("traffic to %s pauses while the routes move, to rule out a credit loop", spelling.Count(paused, "LID"))
	}
}

func (r *review) reviewLIDs() {
	guids := entered(r, settings.ReservedLIDs)
	if guids == nil || r.Comes.Subnet == nil {
		return
	}
	has, portOf := map[mad.GUID]uint16{}, map[mad.GUID]mad.GUID{}
	for end, port := range r.Comes.Subnet.Graph.EndPorts() {
		has[port.GUID], portOf[r.Comes.Subnet.Graph.Nodes[end.Node].GUID] = port.LID, port.GUID
	}
	const most = 10
	var absent []mad.GUID
	first := len(r.warnings)
	for _, guid := range guids {
		wanted, _ := settings.ReservedLIDs.Get(r.After, guid)
		switch lid, present := has[guid]; {
		case !present && portOf[guid] == 0:
			absent = append(absent, guid)
		case !present:
			r.warnf("%v is a node's GUID, and has no effect: that of its port is %v", guid, portOf[guid])
		case lid == wanted.LID:
		case wanted.Force:
			r.warnf("the port keeps LID %d: %d does not fit the LMC, the switches' tables or the other forced LIDs", lid, wanted.LID)
		default:
			r.warnf("the port keeps LID %d while it has that; force changes it now", lid)
		}
		if len(r.warnings) > first+most {
			r.warnings[first+most] = "more ports lack the LID that is reserved for them; lid show lists them"
			break
		}
	}
	r.warnOfAbsent(absent)
}

func (r *review) reviewAdaptive(ctx context.Context) {
	if r.Live || !r.touches(settings.AdaptiveMask.Decl) || settings.AdaptiveMask.Get(r.After) == 0 {
		return
	}
	f, known := r.fabric()
	if !known {
		return
	}
	switch a, err := diag.AskAdaptive(ctx, r.Client, f); {
	case err != nil:
		r.warnf("the switches were not asked whether they can route adaptively: %v", err)
	case a.Capable == 0:
		r.warnf("no switch of this fabric can route adaptively; the ISR's own chips cannot, nor can ibsim's")
	case r.Comes.Subnet != nil && !r.Comes.Routing.Serves(r.Comes.Subnet.Graph):
		r.warnf("adaptive routing takes effect once this switch's manager has routed the fabric itself")
	}
}

// Adaptive is what a configuration would do to adaptive routing.
type Adaptive struct {
	AdaptingNow   int `json:"switches_adapting_now"`
	AdaptingAfter int `json:"switches_adapting_after"`
	// Masks counts the switches that would adapt on other SLs than now, or begin or cease to.
	Masks int `json:"adaptive_masks_changed"`
}

// adaptive asks the switches only where the manager would: the attributes mean nothing to real hardware.
func (q Question) adaptive(ctx context.Context, routed bool) (Adaptive, error) {
	mask := settings.AdaptiveMask.Get(q.Wanted)
	if q.Live || mask == 0 && settings.AdaptiveMask.Get(q.Stored) == 0 {
		return Adaptive{}, nil
	}
	now, err := diag.AskAdaptive(ctx, q.Client, q.Fabric)
	switch {
	case mask == 0 || !routed:
		return Adaptive{now.Enabled, 0, now.Enabled}, err
	case mask == now.SLMask:
		return Adaptive{now.Enabled, now.Capable, now.Capable - now.Enabled}, err
	default:
		return Adaptive{now.Enabled, now.Capable, now.Capable}, err
	}
}

package forecast

import (
	"slices"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/inspect/lanes"
	"isrsh/internal/manager/pathqos"
)

func (r *review) reviewQoS() {
	var arbitrates, setsTables bool
	for _, rules := range settings.QoSClasses {
		arbitrates = arbitrates || r.touches(rules.High.Decl, rules.Low.Decl)
		setsTables = setsTables || arbitrates || r.touches(rules.SLToVL.Decl, rules.HighLimit.Decl)
		for sl := range rules.SLToVL.Changed(r.Before, r.After) {
			if vl, _ := rules.SLToVL.Get(r.After, sl); vl == mad.ManagementVL {
				r.warnf("VL 15 carries no data: packets of SL %d are dropped", sl)
			}
		}
	}
	if setsTables && settings.QoSIsIdle(r.After) {
		r.warnf(lanes.Idle)
	}
	if arbitrates {
		if f, known := r.fabric(); known {
			for _, cut := range lanes.CutTables(f.Subnet, r.After) {
				r.warnf("%s", cut)
			}
		}
	}
	r.reviewPolicy(setsTables)
}

// reviewPolicy gives all faults of a policy that is edited, and the new ones of a policy whose ground changes.
func (r *review) reviewPolicy(setsTables bool) {
	edited := r.touches(settings.PolicySettings...) || r.touches(settings.QoSMode.Decl)
	if !settings.HasPathPolicy(r.After) || !edited && !setsTables && !r.touches(settings.MaxVLs.Decl, settings.NodeNames.Decl) && settings.SameMemberships(r.Before, r.After) {
		return
	}
	f, known := r.fabric()
	if !known {
		return
	}
	faults := lanes.ReviewPolicy(f.Subnet, r.After, r.Names()).Warnings
	if !edited {
		old := lanes.ReviewPolicy(f.Subnet, r.Before, r.OldNames()).Warnings
		faults = slices.DeleteFunc(faults, func(fault string) bool { return slices.Contains(old, fault) })
	}
	for _, fault := range lanes.FirstFaults(faults) {
		r.warnf("%s", fault)
	}
}

// changesPolicy also reports a policy that stays, while a name or a membership puts a port under other rules.
func (q Question) changesPolicy() bool {
	if !settings.SamePathPolicy(q.InForce, q.Wanted) {
		return true
	}
	subnet := q.Fabric.Subnet
	now, after := pathqos.InForce(subnet, q.InForce, q.OldNames), pathqos.InForce(subnet, q.Wanted, q.Names)
	if now == nil || after == nil {
		return false
	}
	for end := range subnet.Graph.EndPorts() {
		if !after.Place(now.Port(end)).Equal(after.Place(after.Port(end))) {
			return true
		}
	}
	return false
}

func changedLevels(now, wanted config.Config) (count int) {
	before := settings.Policy(now)
	for _, p := range settings.Definitions(wanted) {
		if was := before.Find(p.Key); was != nil && was.Flags.SL != p.Flags.SL {
			count++
		}
	}
	return count
}

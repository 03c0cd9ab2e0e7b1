package forecast

import (
	"slices"

	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/inspect/lanes"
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
	if !settings.HasPathPolicy(r.After) || !edited && !setsTables && !r.touches(settings.MaxVLs.Decl) && !r.touches(settings.PartitionSettings...) {
		return
	}
	f, known := r.fabric()
	if !known {
		return
	}
	faults := lanes.ReviewPolicy(f.Subnet, r.After, r.Names()).Warnings
	if !edited {
		old := lanes.ReviewPolicy(f.Subnet, r.Before, r.Names()).Warnings
		faults = slices.DeleteFunc(faults, func(fault string) bool { return slices.Contains(old, fault) })
	}
	for _, fault := range lanes.FirstFaults(faults) {
		r.warnf("%s", fault)
	}
}

package job

import (
	"context"
	"slices"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/check"
	"isrsh/internal/inspect/explain"
	"isrsh/internal/inspect/report"
)

// atRisk is the pace of a fault that is not seen to slow the job.
const atRisk = 1

// paces has what a fault on one of the job's adapters or links leaves of its speed. Any other code puts it at risk.
var paces = map[string]float64{
	health.LinkInactive.Name: -1, health.GUIDDuplicate.Name: -0.8, health.LIDDuplicate.Name: -0.7, health.NoLID.Name: 0, health.MTUMismatch.Name: 0,
	health.LinkUnstable.Name: 0.5, health.BitErrorRateHigh.Name: 0.9, health.LinkSlow.Name: 0.9, health.PortErrors.Name: 0.95,
}

// countErrors hands the check the counters that were read.
func (q *inquiry) countErrors(ctx context.Context) error {
	// Only the counters of ports without a link tell where a host has left from.
	if q.untraced != nil && q.Sources.Twin == nil {
		if err := q.checked.ReadCounters(ctx); err != nil {
			return err
		}
	}
	erring := map[topology.End]survey.Counters{}
	for end, c := range q.counted {
		if !c.isClean() {
			erring[end] = c.Counters
		}
	}
	return q.checked.Count(ctx, erring)
}

// takeFindings adds what the fabric check finds on the job's hosts, on its way or in the whole subnet, unless that is told already.
func (q *inquiry) takeFindings(ctx context.Context, findings []health.Finding) error {
	if q.CheckRouted() != nil {
		return nil
	}
	own, probes := len(q.faults), 0
	for _, found := range findings {
		if found.Code.Severity == event.Info || slices.ContainsFunc(q.faults[:own], func(f fault) bool { return f.tells(found) }) {
			continue
		}
		pace, hosts, meets := q.weigh(found)
		if !meets {
			continue
		}
		// Whether a wrong table stops the job depends on its key and level.
		const maxProbes = 16
		if hosts != nil && probes < maxProbes && isAmong(found, health.PKeyTableWrong, health.LaneBlocked) {
			if probes++; q.isBlocked(ctx, found) {
				pace = 0
			}
		}
		f := q.find(found, pace)
		if pace < atRisk {
			f.drop = hosts
		}
		if pace > 0 && pace < atRisk && found.Code.Name != health.LinkSlow.Name {
			f.gain = lostPackets
		}
		if isAmong(found, health.LinkSilent, health.SwitchLost, health.LinkDown) {
			q.weighUplinks(f)
		}
	}
	q.waiveRisks()
	return ctx.Err()
}

func isAmong(found health.Finding, codes ...health.Code) bool {
	return slices.ContainsFunc(codes, func(code health.Code) bool { return code.Name == found.Code.Name })
}

// tells reports a finding of the check that says no more than this fault.
func (f fault) tells(found health.Finding) bool {
	switch {
	case f.Same(found):
		return true
	case f.Code.Name != found.Code.Name:
		return false
	default:
		return isAmong(found, health.Unreachable, health.NotMember, health.LaneBlocked, health.NoLID) ||
			f.Code.Name == health.LinkInactive.Name && len(found.Nodes) < 2
	}
}

// isBlocked follows the job's key and level between a port that a finding names and another host, both ways.
func (q *inquiry) isBlocked(ctx context.Context, found health.Finding) bool {
	if q.Partition == nil {
		return false
	}
	nodes := q.nodesOf(found)
	for _, r := range q.rails {
		i := slices.IndexFunc(r.ports, func(port topology.End) bool { return slices.Contains(nodes, port.Node) })
		if i < 0 || len(r.ports) < 2 {
			continue
		}
		path := q.Path
		path.From, path.To, path.PKey = r.ports[i], r.ports[(i+1)%len(r.ports)], q.Partition.key
		for range 2 {
			if lane := explain.LaneOf(ctx, path); lane != nil && slices.ContainsFunc(lane.Faults, func(f health.Finding) bool { return f.Code.Name == found.Code.Name }) {
				return true
			}
			path.From, path.To = path.To, path.From
		}
	}
	return false
}

// waiveRisks leaves out the accepted faults that do not slow the job. A waived cable is still slow.
func (q *inquiry) waiveRisks() {
	risks := check.Outcome{Shape: q.shape}
	for _, f := range q.faults {
		if f.pace >= atRisk {
			risks.Findings = append(risks.Findings, f.Finding)
		}
	}
	if risks.Findings == nil {
		return
	}
	for _, waived := range report.New("", q.Fabric, risks, q.Sources.Config, q.Now).Waived {
		q.faults = slices.DeleteFunc(q.faults, func(f fault) bool { return f.pace >= atRisk && f.Same(waived.Finding) })
	}
}

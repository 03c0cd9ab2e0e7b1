package sm

import (
	"context"
	"slices"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/manager/changes"
)

// readinessPause spaces a standby's looks at its own port. Each is a violation if it lacks the key.
const readinessPause = 15 * time.Second

// readiness is what a standby watches beside its master's answers.
type readiness struct {
	*Manager
	due time.Time
	// unclaimed tells that the last look found this port naming itself as master.
	unclaimed bool
	// lockedWith are the M_Keys with which the last look failed, if it did. Others are tried at once.
	lockedWith *[]uint64
}

// leaveAlarmsToMaster ends those that only a sweep could clear.
func (m *Manager) leaveAlarmsToMaster() {
	left := []health.Alarms{sweepAlarms, rejoinAlarms}
	if !m.isScanned {
		left = append(left, changes.FaultAlarms)
	}
	for _, alarms := range left {
		alarms.Cleared = func(a event.Alarm) string { return "left to the master: " + a.Message }
		alarms.Follow(m.events, nil)
	}
}

// run raises an alarm if this manager could not take over, or if the master has not taken the fabric back from it.
func (r *readiness) run(ctx context.Context, master mad.Route) {
	if time.Now().Before(r.due) && (r.lockedWith == nil || slices.Equal(*r.lockedWith, r.client.MKeys())) {
		return
	}
	r.due, r.lockedWith = time.Now().Add(readinessPause), nil
	var own mad.PortInfo
	var findings []health.Finding
	err := r.client.Get(ctx, mad.Route{}, mad.AttrPortInfo, 0, &own)
	if ctx.Err() != nil {
		return
	}
	if err != nil || !r.client.HoldsMKey(own.MKey) || own.MKey == 0 && own.ProtectBits == 1 {
		r.lockedWith = new(r.client.MKeys())
		findings = append(findings, health.StandbyLocked.At(health.WholeSubnet, "this standby cannot manage its own port, and could not take over; its m-key must be the master's"))
	}
	unclaimed := own.LID != 0 && own.SMLID == own.LID
	if unclaimed && r.unclaimed {
		findings = append(findings, health.MasterIdle.At(health.WholeSubnet, "the master answers, but has not swept: the ports still send their requests to this standby"))
		// A handover makes a master sweep everything.
		_ = r.client.Set(ctx, master, mad.AttrSMInfo, mad.SMHandover, new(r.info())) // the alarm stands until it works
	}
	r.unclaimed = unclaimed
	r.report(findings)
}

package device

import (
	"context"
	"sync"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
)

var portAlarms = health.Alarms{
	Kinds: []event.Kind{event.PortLost}, Restated: true,
	Cleared: func(event.Alarm) string { return "the port to the fabric is open again" },
}

// portAlarm keeps the alarm's cause, for when it is cleared by hand.
type portAlarm struct {
	mu   sync.Mutex
	lost []health.Finding
}

func (a *portAlarm) set(log *event.Log, lost ...health.Finding) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.lost = lost
	portAlarms.Follow(log, lost)
}

func (a *portAlarm) remind(log *event.Log) {
	a.mu.Lock()
	defer a.mu.Unlock()
	portAlarms.Follow(log, a.lost)
}

// PortError says why the fabric cannot be reached at all, or is nil.
func (d *Device) PortError() error {
	if d.port == nil {
		return nil
	}
	return d.port.Err()
}

func (d *Device) watchPort(ctx context.Context, _ Options) error {
	if d.port == nil {
		return nil
	}
	portAlarms.Follow(d.Events, nil) // the last run may have ended without its port
	d.runUntilClosed(ctx, func(ctx context.Context) {
		d.port.Maintain(ctx, func(lost error) { d.followPort(ctx, lost) })
	})
	return nil
}

// followPort keeps the manager inactive and an alarm standing while the port is lost.
func (d *Device) followPort(ctx context.Context, lost error) {
	if lost == nil {
		d.changes.Interrupt()
	}
	d.steerManager(func(c *control) { c.portLost = lost != nil })
	if lost == nil {
		d.portAlarm.set(d.Events)
		return
	}
	d.portAlarm.set(d.Events, health.PortLost.At(health.WholeSubnet, "%v", lost))
	// A master that got its port back before it had stepped down would go on without an election.
	for ctx.Err() == nil {
		_ = d.Manager.Sweep(ctx, 0) // one that was under way fails
		if now := d.Manager.Snapshot(); now.State == mad.SMNotActive && now.Master == 0 {
			break
		}
	}
	// Only a master's sweep would clear this one, and the manager may come back as a standby.
	d.Events.Clear(event.SweepFailed, health.SweepFailed.At(health.WholeSubnet, "").AlarmKey(), "no sweep is tried while the port is lost")
}

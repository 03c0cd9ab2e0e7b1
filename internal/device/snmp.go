package device

import (
	"context"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/notify/traplog"
	"isrsh/internal/snmp"
	"isrsh/traps"
)

// SNMP is the trap sender, and what the SNMP listeners share.
type SNMP struct {
	Sender      *traps.Sender
	TrapLog     *traplog.Log
	Engine      func() (snmp.Clock, error)
	Credentials func() snmp.Credentials

	AgentStats, ReceiverStats snmp.Stats
}

// startSNMP comes before the managers, so that it hears their first event and sends their last.
func (d *Device) startSNMP(context.Context, Options) (err error) {
	s := &d.SNMP
	s.Credentials = settings.SNMPCredentials(d.Config.Current)
	if s.Engine, err = snmp.OpenEngine(d.Folder, d.Identity().GUID); err != nil {
		return err
	}
	if s.TrapLog, err = traplog.Open(d.Folder); err != nil {
		return err
	}
	s.TrapLog.OnGap(d.Events.GapMarker("the stored trap log"))
	s.Sender = traps.NewSender(traps.Origin{Name: d.Name, Now: d.Clock.Now, Uptime: d.Uptime, Engine: s.Engine})
	s.Sender.Configure(d.Config.Config())
	d.Config.Watch(func(a config.Applied) {
		d.Events.Flush() // a manager that is removed is still told of that
		s.Sender.Configure(a.Revision.Config)
	})
	d.Events.Subscribe(s.Sender.Send)
	d.closers = append(d.closers, s.TrapLog.Close, s.Sender.Close)
	return nil
}

package device

import (
	"errors"
	"slices"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/port/dial"
)

// Observes reports whether the switch is on a real fabric that it has not been told to take over.
func (d *Device) Observes() bool {
	d.control.mu.Lock()
	defer d.control.mu.Unlock()
	return d.control.observes
}

// CheckTakeover says why TakeOver would be refused.
func (d *Device) CheckTakeover() error {
	switch {
	case !d.IsLive():
		return errors.New(`only a real fabric needs a takeover; here "sm-info mode set enable" starts the manager`)
	case !d.Observes():
		return errors.New("this fabric has been taken over already")
	case !d.control.mayTakeOver:
		return errors.New("a real fabric needs a manager that stays: it runs only under isrsh serve, with --state")
	default:
		return nil
	}
}

// TakeOver lets the manager run on a real fabric, now and after a restart on the same port.
func (d *Device) TakeOver() error {
	if err := d.CheckTakeover(); err != nil {
		return err
	}
	if err := (dial.Record{Fabric: d.external, TakenOverAt: d.Identity().PortGUID}).Store(d.Folder); err != nil {
		return err
	}
	d.steerManager(func(c *control) { c.observes, c.override = false, nil })
	return nil
}

// endTakeover makes disabling the manager final: only another takeover starts it again.
func (d *Device) endTakeover(a config.Applied) {
	if d.IsLive() && !settings.SMMode.Get(a.Revision.Config) {
		d.steerManager(func(c *control) { c.observes = true })
		dial.Record{Fabric: d.external}.Keep(d.Folder) // until that is stored, the stored mode still keeps it off
	}
}

// KeepProtection takes out of edits that are made wholesale, as by a rollback,
// the one that would clear the M_Key of a real fabric. It reports whether there was one.
func (d *Device) KeepProtection(edits []config.Edit) ([]config.Edit, bool) {
	kept := slices.DeleteFunc(slices.Clone(edits), func(e config.Edit) bool { return d.IsLive() && e.Decl == settings.MKey.Decl && e.Value == "" })
	return kept, len(kept) < len(edits)
}

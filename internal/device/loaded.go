package device

import (
	"context"

	"isrsh/internal/emulator"
	"isrsh/internal/event"
	"isrsh/internal/format/capture"
	"isrsh/sm"
)

func (d *Device) forgetTablesOnceReplaced(e event.Event) {
	if e.Kind == event.Rerouted && d.Emulator != nil {
		d.Emulator.ForgetTables()
	}
}

// ReplaceFabric swaps the emulated fabric.
func (d *Device) ReplaceFabric(ctx context.Context, source *emulator.Source) error {
	return d.whileResting(ctx, func() error {
		earlier := d.Emulator.Survey()
		if err := d.Emulator.Replace(source); err != nil {
			return err
		}
		d.Emulator.ForgetTables()
		d.PM.Forget()
		d.LostLinks.Forget()
		d.identify(d.Emulator.Directory(nil))
		d.Chassis.Judge()
		if err := <-d.Manager.Order(sm.NewFabric); err != nil {
			return err
		}
		if err := d.adoptLMC(source, earlier); err != nil {
			return err
		}
		if source.Tables == nil {
			return <-d.Manager.Order(d.keptKeys())
		}
		return d.keepTables(ctx, source.Tables)
	})
}

// LoadTables puts tables into the emulated fabric, and has the manager keep them until something changes.
func (d *Device) LoadTables(ctx context.Context, tables *capture.Tables) error {
	return d.whileResting(ctx, func() error { return d.keepTables(ctx, tables) })
}

func (d *Device) keepTables(ctx context.Context, tables *capture.Tables) error {
	if err := d.installTables(ctx, tables); err != nil {
		return err
	}
	return <-d.Manager.Order(sm.KeepTables)
}

func (d *Device) installTables(ctx context.Context, tables *capture.Tables) error {
	d.Events.Flush() // an earlier rerouting must not discard these
	if err := d.Emulator.StoreTables(tables); err != nil {
		return err
	}
	return d.install(ctx, tables)
}

func (d *Device) reinstallTables(ctx context.Context) error {
	tables, err := d.Emulator.StoredTables()
	if tables == nil || err != nil {
		return err
	}
	return d.install(ctx, tables)
}

func (d *Device) install(ctx context.Context, tables *capture.Tables) error {
	d.firstDepth = sm.KeepTables
	if err := tables.Install(ctx, d.Client); err != nil {
		return err
	}
	d.Emulator.NoteInstalled()
	return nil
}

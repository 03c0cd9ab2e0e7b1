package device

import (
	"context"
	"errors"
	"path"

	"isrsh/internal/emulator"
	"isrsh/internal/event"
	"isrsh/internal/format/capture"
	"isrsh/internal/store/files"
	"isrsh/sm"
)

// loadedFolder keeps the tables that were loaded into an emulated fabric, until the manager replaces them.
const loadedFolder = "loaded"

func (d *Device) installTables(ctx context.Context, tables *capture.Tables) error {
	if d.forgetTables(); d.Folder != nil {
		if err := tables.Write(files.Confined(d.Folder.Path("")), loadedFolder); err != nil {
			return err
		}
	}
	d.firstDepth = sm.KeepTables
	return tables.Install(ctx, d.Client)
}

func (d *Device) reinstallTables(ctx context.Context) error {
	if !d.Folder.Has(path.Join(loadedFolder, capture.PortsFile)) {
		return nil
	}
	tables, _, err := capture.Load(files.Local(""), d.Folder.Path(loadedFolder))
	if err != nil {
		return err
	}
	d.firstDepth = sm.KeepTables
	return tables.Install(ctx, d.Client)
}

func (d *Device) forgetTables() { d.Folder.Discard(path.Join(loadedFolder, capture.PortsFile)) }

func (d *Device) forgetTablesOnceReplaced(e event.Event) {
	if e.Kind == event.Rerouted {
		d.forgetTables()
	}
}

// whileResting lets the manager rest during change, which it would otherwise take for a great many faults to mend.
func (d *Device) whileResting(ctx context.Context, change func() error) error {
	d.swapping.Lock()
	defer d.swapping.Unlock()
	d.steerManager(func(c *control) { c.resting = true })
	err := d.Manager.Sweep(ctx, 0)
	if err == nil {
		err = change()
	}
	d.steerManager(func(c *control) { c.resting = false })
	return errors.Join(err, d.Manager.Sweep(ctx, 0))
}

// ReplaceFabric swaps the emulated fabric.
func (d *Device) ReplaceFabric(ctx context.Context, source *emulator.Source) error {
	return d.whileResting(ctx, func() error {
		if err := d.Emulator.Replace(source); err != nil {
			return err
		}
		d.forgetTables()
		d.PM.Forget()
		d.identify(d.Emulator.Directory(nil))
		d.judgeChassis()
		if err := <-d.Manager.Order(sm.NewFabric); err != nil || source.Tables == nil {
			return err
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

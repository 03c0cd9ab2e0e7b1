package device

import (
	"context"

	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/check"
)

// CheckSources returns what a check of a view of the fabric works from.
func (d *Device) CheckSources(f view.Fabric) check.Sources {
	sources := check.Sources{Client: d.Client, Fabric: f, Config: d.Config.Config(), Manager: d.Manager.Snapshot(), PM: d.PM}
	if d.Emulator != nil {
		sources.Twin = d.Emulator.Survey()
	}
	return sources
}

// Inspect checks the fabric as it is now.
func (d *Device) Inspect(ctx context.Context) (view.Fabric, check.Outcome, error) {
	f, err := d.Scan(ctx)
	if err != nil {
		return f, check.Outcome{}, err
	}
	outcome, err := check.Run(ctx, d.CheckSources(f))
	return f, outcome, err
}

package device

import (
	"context"
	"time"

	"isrsh/internal/config/settings"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/check"
	"isrsh/internal/inspect/report"
)

// CheckSources returns what a check of a view of the fabric works from.
func (d *Device) CheckSources(f view.Fabric) check.Sources {
	sources := check.Sources{Client: d.Client, Fabric: f, Config: d.Config.Config(), Names: d.Names(), Manager: d.Manager.Snapshot(), PM: d.PM}
	sources.Alarms = d.Events.Alarms()
	// A built-in model or a generated tree stands for no other fabric, and so is checked as a live one.
	if d.Emulator != nil && d.Emulator.IsTwin() {
		sources.Twin, sources.Captured = d.Emulator.Survey(), d.Emulator.IsCapture()
		if d.Emulator.Hardware().NodeCount() > len(f.Graph.Nodes) {
			sources.Whole = d.Emulator.Directory(sources.Names)
		}
	}
	return sources
}

// Check reports on the fabric as it is now.
func (d *Device) Check(ctx context.Context) (*report.Report, error) {
	d.Health.Order() // so that the alarms do not contradict it for long
	return d.check(ctx, d.Scan, false)
}

func (d *Device) check(ctx context.Context, look func(context.Context) (view.Fabric, error), background bool) (*report.Report, error) {
	f, err := look(ctx)
	if err != nil {
		return nil, err
	}
	sources := d.CheckSources(f)
	sources.Background = background
	outcome, err := check.Run(ctx, sources)
	if err != nil {
		return nil, err
	}
	return report.New(d.FabricLabel(), f, outcome, sources.Config, d.Clock.Now().In(d.Clock.Zone())), nil
}

// IsChecking reports whether the background check runs.
func (d *Device) IsChecking() bool { return d.serving && d.Health.Enabled() }

func (d *Device) watchHealth(ctx context.Context, options Options) error {
	d.Health = &report.Watcher{
		Events: d.Events,
		Polled: func() time.Time {
			if d.Manager.Snapshot().Subnet != nil {
				return time.Time{}
			}
			return d.PM.Snapshot().Time
		},
		Enabled: func() bool { return settings.BackgroundCheck.Get(d.Config.Config()) },
		Check: func(ctx context.Context) (*report.Report, error) {
			// A fabric whose sweep is under way would show faults that it does not have.
			if err := d.Manager.Sweep(ctx, 0); err != nil && ctx.Err() != nil {
				return nil, err
			}
			r, err := d.check(ctx, d.View, true)
			if err == nil {
				d.recordFindings(r)
			}
			return r, err
		},
	}
	d.serving = options.Serving
	if d.serving {
		d.runUntilClosed(ctx, d.Health.Run)
	}
	return nil
}

package device

import (
	"context"
	"time"

	"isrsh/internal/config/settings"
	"isrsh/internal/event/health"
	"isrsh/internal/history"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/inspect/report"
)

func (d *Device) openHistory(context.Context, Options) error {
	limits := func() history.Limits {
		c := d.Config.Config()
		return history.Limits{Days: settings.RetentionDays.Get(c), Bytes: int64(settings.RetentionSize.Get(c)) << 20}
	}
	d.History = history.Open(history.Options{Folder: d.Folder, Events: d.Events, Now: d.Clock.Now, Limits: limits})
	d.closers = append(d.closers, d.History.Close)
	return nil
}

// tableRecorder stores the routes with the polls and not with the sweeps, whose cores it would take in a reroute.
func (d *Device) tableRecorder() func(time.Time) {
	last := &routing.Plan{}
	return func(t time.Time) {
		plan := d.Manager.Snapshot().Routing.Plan
		if plan == last {
			return
		}
		bySwitch := map[mad.GUID][]byte{}
		if last = plan; plan != nil {
			for node, table := range plan.Tables {
				if len(table) > 0 {
					bySwitch[plan.Graph.Nodes[node].GUID] = table
				}
			}
		}
		d.History.RecordTables(t, bySwitch)
	}
}

func (d *Device) recordFindings(r *report.Report) {
	found := make([]health.Finding, len(r.Findings))
	for i, f := range r.Findings {
		found[i] = f.Finding
	}
	d.History.RecordFindings(r.Time, found)
}

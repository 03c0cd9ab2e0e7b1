package commands

import (
	"errors"
	"fmt"
	"time"

	"isrsh/internal/history"
	"isrsh/internal/ib/naming"
	"isrsh/internal/inspect/recap"
	"isrsh/shell"
)

const (
	defaultReportSpan = 24 * time.Hour
	// freshPoll is how old a poll may be for a report to make none.
	freshPoll = 30 * time.Second
)

func reportViews() []*shell.Command {
	return list(
		public("report "+spanSyntax+" [full] [NODES]", "Show on one screen what happened to cables and nodes, by default in the last 24 hours; full shows all",
			showReport, sinceArg, untilArg, narrowingArg).since(1),
		public("report NODES since TIME [until END] [full]", "The same, in the order of job explain", showReport, sinceArg, untilArg, narrowingArg).since(1),
	)
}

func showReport(c call) (shell.Result, error) {
	asked, err := c.span()
	if err != nil {
		return nil, err
	}
	d := c.Device
	switch now := d.Clock.Now(); {
	case asked.From.After(now):
		return nil, fmt.Errorf("%s is yet to come", c.when(asked.From))
	case !c.Has(sinceArg.Name) && asked.To.IsZero():
		asked.From = now.Add(-defaultReportSpan)
	case !c.Has(sinceArg.Name):
		asked.From = asked.To.Add(-defaultReportSpan)
	}
	if cut, note := d.History.Cut(history.Span(asked)); note != "" && cut.From.Equal(cut.To) {
		return nil, errors.New(note)
	}
	sources := recap.Sources{History: d.History, Events: d.Events, PM: d.PM, Checking: d.IsChecking()}
	if sources.Fabric, err = c.fabric(); err != nil {
		sources.Faults = append(sources.Faults, fmt.Errorf("the fabric cannot be read now: %w", err))
	} else if d.Clock.Now().Sub(d.PM.Snapshot().Time).Abs() > freshPoll {
		if _, err := c.poll(); err != nil {
			sources.Faults = append(sources.Faults, fmt.Errorf("the counters cannot be read now: %w", err))
		}
	}
	if err := c.Context().Err(); err != nil {
		return nil, err
	}
	sources.Now = d.Clock.Now()
	report := recap.Make(sources, history.Span(asked))
	if report.Full = c.Has("full"); c.Has("NODES") {
		unknown, err := report.Narrow(c.text("NODES"))
		if err != nil {
			return nil, err
		}
		if len(unknown) > 0 {
			c.Warnf("neither the fabric nor the history has %s", naming.Abridged(unknown))
		}
	}
	report.AddWords()
	return report, nil
}

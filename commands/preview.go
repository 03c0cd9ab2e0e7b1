package commands

import (
	"cmp"
	"fmt"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/forecast"
	"isrsh/shell"
)

func preview(c call) (shell.Result, error) {
	if c.candidate == nil {
		return nil, errNoCandidate
	}
	wanted := c.wanted()
	if err := c.checkWanted(wanted); err != nil {
		return nil, fmt.Errorf("commit would be refused: %w", err)
	}
	return c.previewOf(wanted)
}

// checkWanted says why a configuration could not be made the current one.
func (c call) checkWanted(wanted config.Config) error {
	return cmp.Or(c.Device.Pair.CheckChange(c.Device.Config.Config(), wanted), c.Device.Config.Check(wanted))
}

func (c call) previewOf(wanted config.Config) (shell.Result, error) {
	now, runs := c.Device.Config.Config(), c.Device.SMEnabled()
	if !config.Same(now, wanted, settings.SMMode.Decl) || c.endsOverride() {
		runs = settings.SMMode.Get(wanted)
	}
	switch {
	case c.Device.Observes():
		return forecast.Forecast{Idle: "this switch only observes the fabric; sm-info takeover preview shows what its manager would do"}, nil
	case !runs:
		return forecast.Forecast{Idle: "the subnet manager would be disabled, so the fabric would stay as it is"}, nil
	case c.Device.Manager.Snapshot().State == mad.SMStandby && config.Same(now, wanted, settings.Priority.Decl):
		return forecast.Forecast{Idle: "the subnet manager is standby, and writes nothing until it is master"}, nil
	}
	f, err := c.scan()
	if err != nil {
		return nil, err
	}
	coming, err := forecast.Of(c.Context(), c.forecastQuestion(f, wanted))
	if err != nil {
		return nil, err
	}
	return coming, nil
}

func (c call) forecastQuestion(f view.Fabric, wanted config.Config) forecast.Question {
	d := c.Device
	q := forecast.Question{Client: d.Client, Manager: d.Manager, Fabric: f, Wanted: wanted, Names: d.NamesUnder(wanted)}
	if c.manages() {
		q.InForce = d.Config.Config()
	}
	return q
}

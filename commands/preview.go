package commands

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/diag"
	"isrsh/internal/inspect/forecast"
	"isrsh/shell"
	"isrsh/sm"
)

func preview(c call) (shell.Result, error) {
	if c.candidate == nil {
		return nil, errNoCandidate
	}
	wanted := c.wanted()
	if err := c.checkWanted(wanted); err != nil {
		return nil, fmt.Errorf("commit would be refused: %w", err)
	}
	return c.previewOf(wanted, c.candidate.edits)
}

// checkWanted says why a configuration could not be made the current one.
func (c call) checkWanted(wanted config.Config) error {
	return cmp.Or(c.Device.Pair.CheckChange(c.Device.Config.Config(), wanted), c.Device.Config.Check(wanted))
}

// previewOf gives the warnings that a commit of the edits would give, and returns the forecast.
func (c call) previewOf(wanted config.Config, edits []config.Edit) (shell.Result, error) {
	now, runs, was := c.Device.Config.Config(), c.Device.SMEnabled(), c.Device.Manager.Snapshot()
	if !config.Same(now, wanted, settings.SMMode.Decl) || c.endsOverride() {
		runs = settings.SMMode.Get(wanted)
	}
	scan := sync.OnceValues(c.scan)
	state, err := c.stateUnder(wanted, runs, scan)
	if err != nil {
		return nil, err
	}
	step := c.stepTo(now, wanted, was, &sm.Snapshot{})
	if fabric := step.Fabric; !config.Same(now, wanted, settings.NodeNames.Decl) {
		step.Fabric = func() (view.Fabric, error) {
			f, err := fabric()
			if err != nil {
				return f, err
			}
			return f.Renamed(step.Names()), nil
		}
	}
	step.Idle = c.idleReason(runs, state)
	coming := forecast.Forecast{Idle: step.Idle}
	switch {
	case step.Idle == "":
		f, err := scan()
		if err != nil {
			return nil, err
		}
		if coming, err = forecast.Of(c.Context(), c.forecastQuestion(f, wanted)); err != nil {
			return nil, err
		}
		step.Comes = coming.Snapshot()
	case !runs && !c.Device.Observes():
		coming.Idle = "the subnet manager would be disabled, so the fabric would stay as it is"
	case runs && state == mad.SMStandby && was.State != state:
		coming.Idle = "another manager would outrank this one, which would be standby"
	}
	defer c.warnOnce(nil)()
	c.warnOfStep(step, edits)
	return coming, nil
}

// stateUnder holds the election that a start of the manager, or another priority, would bring about.
func (c call) stateUnder(wanted config.Config, runs bool, scan func() (view.Fabric, error)) (mad.SMState, error) {
	d := c.Device
	if !runs || d.Observes() || d.SMEnabled() && config.Same(d.Config.Config(), wanted, settings.Priority.Decl) {
		return d.Manager.Snapshot().State, nil
	}
	f, err := scan()
	if err != nil {
		return 0, err
	}
	managers, silent, err := diag.ListManagers(c.Context(), d.Client, f)
	own := mad.SMInfo{GUID: d.Identity().PortGUID, Priority: uint8(settings.Priority.Get(wanted))}
	rivals := slices.DeleteFunc(managers, func(m diag.Manager) bool { return m.GUID == own.GUID || m.State == mad.SMNotActive })
	if slices.ContainsFunc(rivals, func(m diag.Manager) bool {
		return discover.Outranks(mad.SMInfo{GUID: m.GUID, Priority: m.Priority}, own)
	}) {
		return mad.SMStandby, err
	}
	for _, unheard := range silent {
		c.Warnf("%s, and may keep this one standby", unheard.Cause)
	}
	if len(rivals) > 0 && rivals[0].State == mad.SMMaster {
		c.Warnf("the master at %s hands over only if it has the same SM_Key, which it does not show", rivals[0].Description)
	}
	return mad.SMMaster, err
}

func (c call) forecastQuestion(f view.Fabric, wanted config.Config) forecast.Question {
	d := c.Device
	q := forecast.Question{Client: d.Client, Manager: d.Manager, Fabric: f, Stored: d.Config.Config(), Wanted: wanted, Names: d.NamesUnder(wanted), OldNames: d.Names(), Live: d.IsLive()}
	if c.manages() {
		q.InForce = q.Stored
	}
	return q
}

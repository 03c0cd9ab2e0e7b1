package commands

import (
	"fmt"
	"io"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/view"
	"isrsh/shell"
)

// forecast is what a configuration would do to the fabric.
type forecast struct {
	// Idle says why the manager would write nothing.
	Idle       string `json:"idle,omitempty"`
	Engine     string `json:"engine,omitempty"`
	Refusal    string `json:"refusal,omitempty"`
	Entries    int    `json:"entries_changed"`
	LIDs       int    `json:"lids_changed"`
	Prefixes   int    `json:"prefixes_changed"`
	Keys       int    `json:"m_keys_changed"`
	Links      int    `json:"link_settings_changed"`
	QoS        int    `json:"qos_tables_changed"`
	Lost       int64  `json:"pairs_losing_their_path"`
	CreditLoop bool   `json:"credit_loop"`
	LoadNow    int64  `json:"max_load_now"`
	LoadAfter  int64  `json:"max_load_after"`
	keyForecast
}

func preview(c call) (shell.Result, error) {
	if c.candidate == nil {
		return nil, errNoCandidate
	}
	now, wanted := c.Device.Config.Config(), c.wanted()
	if err := c.Device.Config.Check(wanted); err != nil {
		return nil, fmt.Errorf("commit would be refused: %w", err)
	}
	runs := c.Device.SMEnabled()
	if !config.Same(now, wanted, settings.SMMode.Decl) || c.endsOverride() {
		runs = settings.SMMode.Get(wanted)
	}
	switch {
	case c.Device.Observes():
		return forecast{Idle: "this switch only observes the fabric; sm-info takeover preview shows what its manager would do"}, nil
	case !runs:
		return forecast{Idle: "the subnet manager would be disabled, so the fabric would stay as it is"}, nil
	case c.Device.Manager.Snapshot().State == mad.SMStandby && config.Same(now, wanted, settings.Priority.Decl):
		return forecast{Idle: "the subnet manager is standby, and writes nothing until it is master"}, nil
	}
	f, err := c.scan()
	if err != nil {
		return nil, err
	}
	coming, err := c.forecast(f, wanted)
	if err != nil {
		return nil, err
	}
	return coming, nil
}

func (c call) forecast(f view.Fabric, wanted config.Config) (forecast, error) {
	installed, err := f.Subnet.LinearTables(c.Context(), c.Device.Client, f.Subnet.Switches())
	if err != nil {
		return forecast{}, err
	}
	qosPorts, err := c.Device.Manager.PreviewQoS(c.Context(), f.Subnet, wanted)
	if err != nil {
		return forecast{}, err
	}
	keys, err := c.forecastKeys(f, wanted)
	if err != nil {
		return forecast{}, err
	}
	coming := c.Device.Manager.Preview(f.Subnet, installed, c.Device.WithBadLinks(wanted))
	before, after := routing.Verify(f.Graph, installed), coming.Routing.Report
	if coming.Routing.Plan == nil {
		after = routing.Verify(coming.Graph, installed)
	}
	return forecast{
		keyForecast: keys, Engine: engineText(coming.Routing.Plan), Refusal: coming.Routing.Refusal,
		Entries: coming.Entries, LIDs: coming.LIDs, Prefixes: coming.Prefixes, Keys: coming.Keys, Links: coming.Links, QoS: qosPorts,
		Lost: max(after.Unreachable-before.Unreachable, 0), CreditLoop: after.CreditLoop != nil, LoadNow: before.MaxLoad, LoadAfter: after.MaxLoad,
	}, nil
}

func (f forecast) WriteText(w io.Writer) {
	if f.Idle != "" {
		fmt.Fprintf(w, "Nothing would be written: %s.\n", f.Idle)
		return
	}
	line := func(label string, value any) { fmt.Fprintf(w, "%-30s%v\n", label+":", value) }
	line("Routing engine", f.Engine)
	if f.Refusal != "" {
		line("Warning", f.Refusal)
	}
	line("Table entries changed", f.Entries)
	line("Pairs that lose their path", f.Lost)
	line("Credit loop", yesOrNo(f.CreditLoop))
	line("Most pairs on one link", fmt.Sprintf("%d, now %d", f.LoadAfter, f.LoadNow))
	line("Ports with another LID", f.LIDs)
	line("Ports with another prefix", f.Prefixes)
	line("Ports with another M_Key", f.Keys)
	line("Ports with new link settings", f.Links)
	f.writeKeys(w)
	line("Ports with new QoS tables", f.QoS)
}

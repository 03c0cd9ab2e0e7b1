package commands

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/config/settings"
	"isrsh/internal/inspect/lanes"
	"isrsh/shell"
)

func laneCells(l lanes.Lane) []any {
	var levels []string
	for _, sl := range l.SLs {
		levels = append(levels, strconv.Itoa(sl))
	}
	share := fmt.Sprintf("%.1f%%", 100*l.Share)
	if l.VL == dropVL {
		share = "dropped"
	} else if l.Share == 0 {
		share = "starved"
	}
	return []any{strings.Join(levels, ","), l.VL, share}
}

type qosReport struct {
	Enabled bool `json:"enabled"`
	// InForce tells that the manager has written the configured tables to every port. If not, NotInForce says why.
	InForce    bool   `json:"in_force"`
	NotInForce string `json:"not_in_force,omitempty"`
	// Notes say why the ports may hold something else.
	Notes   []string        `json:"notes,omitempty"`
	Shares  []lanes.Group   `json:"shares"`
	Classes []classSettings `json:"classes"`
}

func showQoS(c call) (shell.Result, error) {
	now := c.Device.Config.Config()
	report := qosReport{Enabled: settings.QoSMode.Get(now), Shares: []lanes.Group{}, Classes: settingsByClass(now)}
	switch snapshot := c.Device.Manager.Snapshot(); {
	case snapshot.Subnet == nil:
		report.Notes = []string{fmt.Sprintf("the subnet manager is %v, so the ports may hold other tables", snapshot.State)}
	case snapshot.LoadedQoS:
		report.Notes = []string{"the ports keep the tables they had when tables were loaded, until a QoS setting changes"}
	case snapshot.UnwrittenQoS > 0:
		report.Notes = []string{fmt.Sprintf("the tables could not be written to %s; routing show lists the problems", count(snapshot.UnwrittenQoS, "port"))}
	}
	switch {
	case report.Notes != nil:
		report.NotInForce = report.Notes[0]
	case !report.Enabled:
		report.NotInForce = "QoS is disabled"
	default:
		report.InForce = true
	}
	if settings.QoSIsIdle(now) {
		c.Warnf(lanes.Idle)
	} else if !report.Enabled {
		return report, nil
	}
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	report.Notes, report.Shares = append(report.Notes, lanes.CutTables(f.Subnet, now)...), lanes.Shares(f.Subnet, now)
	return report, nil
}

func (r qosReport) WriteText(w io.Writer) {
	switch {
	case r.Enabled:
		fmt.Fprintln(w, "QoS is enabled.")
	case len(r.Shares) > 0:
		fmt.Fprintln(w, "QoS is disabled. These would be the shares:")
	default:
		fmt.Fprintln(w, "QoS is disabled.")
	}
	for _, note := range r.Notes {
		fmt.Fprintf(w, "Note: %s.\n", note)
	}
	for _, group := range r.Shares {
		var ports []string
		for _, class := range slices.Sorted(maps.Keys(group.Ports)) {
			ports = append(ports, fmt.Sprintf("%d %s", group.Ports[class], class))
		}
		fmt.Fprintf(w, "\nPorts with %s and MTU %d: %s\n", count(group.VLs, "VL"), group.MTU, strings.Join(ports, ", "))
		table(group.Lanes, "SL\tVL\tShare of a full link", "", laneCells).WriteText(w)
	}
}

package forecast

import (
	"context"
	"fmt"
	"io"
	"slices"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/inspect/diag"
	"isrsh/internal/inspect/lanes"
	"isrsh/internal/text/spelling"
)

// Takeover is a forecast for a manager that is not yet running, and who runs the fabric now.
type Takeover struct {
	Forecast
	Managers diag.Managers `json:"managers"`
	// Silent has the ports that announce a manager which does not answer. It may be the master.
	Silent health.Causes `json:"silent_managers"`
	// MayAdapt counts the switches in which the last manager may have left adaptive routing on.
	MayAdapt int `json:"switches_that_may_adapt"`
	// Locked counts the switches that show an M_Key which this switch does not hold.
	Locked int `json:"switches_with_unknown_m_key"`
	// Warnings are the problems that the manager would have, and the faults of its QoS policy.
	Warnings []string `json:"warnings,omitempty"`
}

// OfTakeover only reads, as Of does.
func OfTakeover(ctx context.Context, q Question) (t Takeover, err error) {
	f := q.Fabric
	if t.Managers, t.Silent, err = diag.ListManagers(ctx, q.Client, f); err != nil {
		return t, err
	}
	for _, node := range f.Subnet.Switches() {
		// A switch without a table has had no manager since it was reset.
		if chassis.CanAdapt(&f.Graph.Nodes[node]) && f.Subnet.Nodes[node].Switch.LinearTop != 0 {
			t.MayAdapt++
		}
		if !q.Client.HoldsMKey(f.Subnet.Nodes[node].Ports[0].MKey) {
			t.Locked++
		}
	}
	if t.Forecast, err = Of(ctx, q); err != nil {
		return t, err
	}
	t.Warnings = slices.Concat(t.comes.Problems, lanes.FirstFaults(lanes.ReviewPolicy(f.Subnet, q.Wanted, q.Names).Warnings))
	return t, nil
}

// WriteText implements shell.Result.
func (t Takeover) WriteText(w io.Writer) {
	if len(t.Managers) > 0 || len(t.Silent) == 0 {
		t.Managers.WriteText(w)
	}
	for _, silent := range t.Silent {
		fmt.Fprintf(w, "Warning: %s, and may be the master.\n", silent.Cause)
	}
	if t.Locked > 0 {
		fmt.Fprintf(w, "Warning: %s with an M_Key other than the m-key setting would be left out.\n", spelling.Count(t.Locked, "switch"))
	}
	if t.MayAdapt > 0 {
		fmt.Fprintf(w, "Warning: the last manager may have left adaptive routing on in %s. This one can neither see that nor turn it off, "+
			"and stale port groups would override its routes. Turn it off with that manager first.\n", spelling.Count(t.MayAdapt, "switch"))
	}
	if len(t.Managers) > 0 {
		fmt.Fprintln(w, "This manager stays standby unless it outranks the master and has its SM_Key. As master it would do this:")
	}
	t.Forecast.WriteText(w)
	for _, warning := range t.Warnings {
		fmt.Fprintf(w, "%-30s%s\n", "Warning:", warning)
	}
}

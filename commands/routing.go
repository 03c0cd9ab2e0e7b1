package commands

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"isrsh/internal/diag"
	"isrsh/internal/mad"
	"isrsh/internal/routing"
	"isrsh/internal/settings"
	"isrsh/shell"
)

type routingStatus struct {
	State     mad.SMState    `json:"sm_state"`
	Requested routing.Engine `json:"requested_engine"`
	Active    string         `json:"active_engine"`
	Reason    string         `json:"reason,omitempty"`
	Topology  string         `json:"topology"`
	Roots     []string       `json:"roots"`
	Pairs     int64          `json:"pairs"`
	MaxLoad   int64          `json:"max_load"`
	Entries   int            `json:"last_change_entries"`
	Blocks    int            `json:"last_change_blocks"`
	Problems  []string       `json:"problems"`
}

func showRouting(c call) (shell.Result, error) {
	snapshot := c.Device.Manager.Snapshot()
	routes := snapshot.Routing
	status := routingStatus{
		State: snapshot.State, Requested: settings.Algorithm.Get(c.Device.Config.Config()), Active: engineText(routes.Plan),
		Reason: routes.Refusal, Topology: topologyText(routes.Plan), Roots: []string{},
		Entries: routes.Written.Entries, Blocks: routes.Written.Blocks,
		Problems: slices.DeleteFunc(append([]string{}, snapshot.Problems...), func(p string) bool { return p == routes.Refusal }),
	}
	if snapshot.State != mad.SMMaster {
		status.Reason = fmt.Sprintf("this switch's subnet manager is %v", snapshot.State)
	}
	if plan := routes.Plan; plan != nil {
		f, err := c.fabric()
		if err != nil {
			return nil, err
		}
		for _, root := range plan.Roots {
			if node, present := f.Graph.Find(plan.Graph.Nodes[root].GUID); present {
				status.Roots = append(status.Roots, f.Name(node))
			}
		}
		slices.Sort(status.Roots)
		status.Pairs, status.MaxLoad = routes.Report.Pairs, routes.Report.MaxLoad
	}
	return status, nil
}

func (s routingStatus) WriteText(w io.Writer) {
	const mostRoots = 16
	line := func(label string, value any) { fmt.Fprintf(w, "%-18s%v\n", label+":", value) }
	line("Requested engine", s.Requested)
	line("Active engine", s.Active)
	if s.Reason != "" {
		line("Reason", s.Reason)
	}
	if len(s.Roots) > 0 {
		roots := strings.Join(s.Roots[:min(len(s.Roots), mostRoots)], ", ")
		if len(s.Roots) > mostRoots {
			roots += fmt.Sprintf(", and %d more", len(s.Roots)-mostRoots)
		}
		line("Topology", s.Topology)
		line("Roots", roots)
		line("Load", fmt.Sprintf("at most %d of %d host pairs on one link", s.MaxLoad, s.Pairs))
		line("Last change", fmt.Sprintf("%s in %s", count(s.Entries, "entry"), count(s.Blocks, "block")))
	}
	for _, problem := range s.Problems {
		line("Problem", problem)
	}
}

func verifyRoutes(c call) (shell.Result, error) {
	f, err := c.scan()
	if err != nil {
		return nil, err
	}
	// Another master may not share the key, and then answers nothing.
	var key uint64
	if c.Device.Manager.Snapshot().Subnet != nil {
		key = settings.SMKey.Get(c.Device.Config.Config())
	}
	verdict, err := diag.VerifyRoutes(c.Context(), c.Device.Client, f, key)
	if err != nil {
		return nil, err
	}
	return verdict, verdict.Err()
}

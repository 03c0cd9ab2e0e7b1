package commands

import (
	"errors"
	"sync"
	"time"

	"isrsh/internal/config/settings"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/job"
	"isrsh/shell"
)

func jobCommands() []*shell.Command {
	return list(query("job explain NODES [sl SL] [pkey PKEY] "+spanSyntax, "Say why the traffic between a job's hosts fails or is slow, or was so in a span of time, and which host to drop or cable to mend", explainJob,
		nodeArg("NODES", "The job's hosts, such as gpu[001-064]"), levelArg, pkeyArg, sinceArg, untilArg).
		flags(shell.Flag{Short: "-v", Long: "--verbose", Help: "List every fault and leaf, and more ports and links"}).since(1))
}

func explainJob(c call) (shell.Result, error) {
	explain := c.explainJobNow
	if c.hasSpan() {
		explain = c.explainJobThen
	}
	explanation, err := explain()
	if err != nil {
		return nil, err
	}
	explanation.Verbose = c.Has("-v")
	return explanation, explanation.Err()
}

func (c call) explainJobThen() (*job.Explanation, error) {
	if c.Has("SL") || c.Has("PKEY") {
		return nil, errors.New("the history has no partitions or lanes, so sl and pkey cannot be given with a span of time")
	}
	span, err := c.historySpan()
	if err != nil {
		return nil, err
	}
	today, err := c.fabric()
	if err != nil {
		return nil, err
	}
	return job.ExplainPast(c.Context(), job.Question{
		Sources: c.Device.CheckSources(today), Now: c.Device.Clock.Now().In(c.Device.Clock.Zone()), Nodes: c.text("NODES"), Path: c.question(today, topology.End{}, topology.End{}),
	}, c.Device.History, span)
}

func (c call) explainJobNow() (*job.Explanation, error) {
	f, err := c.Device.FreshView(c.Context())
	if err != nil {
		return nil, err
	}
	explanation, err := c.explainJobIn(f, f.Subnet == c.Device.Manager.Snapshot().Subnet)
	if errors.Is(err, job.ErrStale) {
		if f, err = c.Device.Scan(c.Context()); err == nil {
			explanation, err = c.explainJobIn(f, false)
		}
	}
	return explanation, err
}

func (c call) explainJobIn(f view.Fabric, swept bool) (*job.Explanation, error) {
	sources, wiring := c.Device.CheckSources(f), sync.OnceValue(func() *naming.Directory { return emulated(c.login) })
	return job.Explain(c.Context(), job.Question{
		Sources: sources, Swept: swept, Now: c.Device.Clock.Now(), Nodes: c.text("NODES"), Path: c.question(f, topology.End{}, topology.End{}),
		Counters: job.Sample(sources.Client, f, func() error { return c.pause(rateSpan) }),
		Groups: func(sl uint8) []routing.SwitchGroups {
			if settings.AdaptiveMask.Get(sources.Config)>>sl&1 == 0 {
				return nil
			}
			if groups, able := adaptiveGroups(f, sources.Manager.Routing.Plan); able > 0 {
				return groups
			}
			return nil
		},
		WhyAbsent: func(name string) *health.Finding {
			if names := wiring(); names != nil {
				if known, _ := names.Select(name); known.Ends != nil {
					return new(c.Device.Emulator.WhyCutOff(f, names, known.Ends[0]))
				}
			} else if absent := c.explainAbsent(f, name); absent != nil {
				return absent.Verdict.Fault
			}
			return nil
		},
	})
}

// pause lets other commands have their turn meanwhile.
func (c call) pause(span time.Duration) error {
	resume := c.Idle()
	select {
	case <-time.After(span):
		resume()
		return nil
	case <-c.Context().Done():
		return c.Context().Err()
	}
}

package commands

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"time"

	"isrsh/internal/format/topofile"
	"isrsh/internal/history"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/topodiff"
	"isrsh/shell"
)

func topologyCommands() []*shell.Command {
	return list(
		action("topology save FILE", "Write the fabric as it is now, for topology diff to compare with later", saveTopology, fileArg("The file to write")),
		query("topology diff FILE", "Compare the fabric with a saved topology or a plan, and list the cables and nodes that differ", diffTopology,
			fileArg("A topology file in any format, or the folder of a capture or of ibdiagnet2")),
		query("topology diff since TIME [until END]", "List the cables and nodes that differ from what the history has for that time", diffSince, sinceArg, untilArg).since(1),
	)
}

func saveTopology(c call) (shell.Result, error) {
	f, err := c.scan()
	if err != nil {
		return nil, err
	}
	if err := c.writeFile(c.topologyWriter(f.Graph)); err != nil {
		return nil, err
	}
	census := f.Graph.Census()
	return say(census, "Saved %s, %s and %s.", count(census.Switches, "switch"), count(census.Adapters, "adapter"), count(census.Links, "link")), nil
}

// topologyWriter lets no file pass off as a cluster's what a twin has made up.
func (c call) topologyWriter(g *topology.Graph) func(io.Writer) error {
	return func(w io.Writer) error { return topofile.WriteTwin(w, g, c.provenance(g)) }
}

func (c call) provenance(g *topology.Graph) *survey.Survey {
	if c.Device.Emulator == nil {
		return nil
	}
	return c.Device.Emulator.Provenance(g)
}

func diffTopology(c call) (shell.Result, error) {
	name := c.text("FILE")
	plan, err := topofile.Load(c.Files, name)
	if err != nil {
		return nil, err
	}
	c.warnOf(plan.Warnings)
	f, err := c.scan()
	if err != nil {
		return nil, err
	}
	given := map[mad.GUID]string{}
	for node := range f.Graph.Nodes {
		if name := f.Given(node); name != "" {
			given[f.Graph.Nodes[node].GUID] = name
		}
	}
	report, err := topodiff.Compare(plan, &topofile.Contents{Graph: f.Graph}, topodiff.Options{Names: given})
	if err != nil {
		return nil, err
	}
	if len(report.Differences) > 0 {
		err = fmt.Errorf("the fabric differs from %s", name)
	}
	return report, err
}

func diffSince(c call) (shell.Result, error) {
	asked, err := c.span()
	if err != nil {
		return nil, err
	}
	if asked.From.After(c.Device.Clock.Now()) {
		return nil, fmt.Errorf("%s is yet to come", c.when(asked.From))
	}
	cut, note := c.Device.History.Cut(history.Span(asked))
	if note != "" && cut.From.Equal(cut.To) {
		return nil, errors.New(note)
	} else if note != "" {
		c.Warnf("%s", note)
	}
	after := history.Fabric{Names: c.Device.Names()}
	if cut.To.IsZero() {
		f, err := c.scan()
		if err != nil {
			return nil, err
		}
		after.Graph = f.Graph
	} else if after, err = c.fabricAt(cut.To); err != nil {
		return nil, err
	}
	before, err := c.fabricAt(cut.From)
	if err != nil {
		return nil, err
	}
	names := map[mad.GUID]string{}
	maps.Copy(names, before.Names)
	maps.Copy(names, after.Names)
	report, err := topodiff.Compare(&topofile.Contents{Graph: before.Graph}, &topofile.Contents{Graph: after.Graph}, topodiff.Options{Names: names})
	if err != nil {
		return nil, err
	}
	report.OfThePast = true
	if len(report.Differences) > 0 {
		err = fmt.Errorf("the fabric differs from that of %s", c.when(cut.From))
	}
	return report, err
}

// fabricAt warns if nobody was looking at that time.
func (c call) fabricAt(t time.Time) (history.Fabric, error) {
	f, found, err := c.Device.History.FabricAt(t)
	if !found {
		return f, cmp.Or(err, errors.New("the history has no nodes and cables yet"))
	}
	gaps, err := c.Device.History.Gaps(history.Span{From: t, To: t})
	if len(gaps) > 0 {
		c.Warnf("nobody was looking at %s, so the fabric is taken as it was last seen, at %s", c.when(t), c.when(gaps[0].From))
	}
	return f, err
}

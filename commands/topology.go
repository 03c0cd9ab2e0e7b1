package commands

import (
	"fmt"
	"io"

	"isrsh/internal/format/topofile"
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

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"isrsh/internal/device"
	"isrsh/internal/format/topofile"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/topodiff"
	"isrsh/internal/server/login"
	"isrsh/internal/store/files"
	"isrsh/shell"
)

// topodiffFlags are those of ibutils' ibtopodiff, and --json.
type topodiffFlags struct {
	plan, discovered, start, guid string
	port                          uint8
	hasPort                       bool
	edge, verbose, asJSON         bool
}

func newTopodiffCommand(switchFlags *switchFlags) *cobra.Command {
	var f topodiffFlags
	command := &cobra.Command{
		Use: "ibtopodiff -t PLAN -d DISCOVERED [-e | -s NODE -p PORT -g GUID]", Args: cobra.NoArgs, DisableFlagsInUseLine: true,
		Short: "Compare the plan of a fabric with what was discovered",
		Long: `Compare the plan of a fabric with what was discovered. Both may be in any topology format.

Nodes are matched by GUID, then by name, then by their cables; no start node is needed.
Instead of -d, --fabric or --model names a fabric to discover now.
Exit status: 0 no difference, 1 a difference, 2 wrong usage or unreadable input.`,
		Example: `  isrsh ibtopodiff -t plan.topo -d subnet.lst
  ibnetdiscover | isrsh ibtopodiff -t yesterday.txt -d -`,
		RunE: func(command *cobra.Command, _ []string) error {
			f.hasPort = command.Flags().Changed("port-num")
			return f.run(command.Context(), switchFlags)
		},
	}
	flags := command.Flags()
	flags.StringVarP(&f.plan, "topology", "t", "", "the `PLAN`; - is standard input")
	flags.StringVarP(&f.discovered, "discovered", "d", "", "the `FILE` with what was discovered; - is standard input")
	flags.BoolVarP(&f.edge, "edge", "e", false, "match only hosts by GUID or name, and switches by their cables from there")
	flags.StringVarP(&f.start, "start-node", "s", "", "the `NODE` of the plan to start from, such as H-1/U1 (with -g, default the first host)")
	flags.Uint8VarP(&f.port, "port-num", "p", 0, "the `PORT` of the start node that has the GUID")
	flags.StringVarP(&f.guid, "port-guid", "g", "", "the discovered `GUID` of the start port (default that of the node with the same name)")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "also list which node was taken for which")
	flags.BoolVar(&f.asJSON, "json", false, "print one line of JSON")
	_ = command.MarkFlagRequired("topology") // fails only for a flag that is not declared
	return command
}

func (f *topodiffFlags) check(s *switchFlags) error {
	switch {
	case s.state != "", f.discovered == "" && s.fabric == "" && s.model == "":
		return errors.New(`give -d FILE, --fabric or --model, and no --state; for a stored or running switch use "utilities topology diff FILE"`)
	case f.discovered != "" && s.fabric+s.model+s.attach+s.sm != "":
		return errors.New("with -d no switch is started, so --fabric, --model, --attach and --sm do not apply")
	case f.plan == "-" && (f.discovered == "-" || s.fabric == "-"):
		return errors.New("only one of the two can be standard input")
	case f.edge && (f.start != "" || f.guid != "" || f.hasPort):
		return errors.New("give -e or a start (-s, -p, -g), not both")
	case f.hasPort && f.start == "" && f.guid == "":
		return errors.New("-p needs -s or -g")
	default:
		return nil
	}
}

func (f *topodiffFlags) run(ctx context.Context, s *switchFlags) error {
	if err := f.check(s); err != nil {
		return err
	}
	plan, err := loadTopology(f.plan)
	if err != nil {
		return err
	}
	found, names, err := f.discover(ctx, s)
	if err != nil {
		return err
	}
	options := topodiff.Options{FromEdges: f.edge, Names: names}
	if options.Start, err = f.findStart(plan.Graph, found.Graph); err != nil {
		return err
	}
	report, err := topodiff.Compare(plan, found, options)
	if err != nil {
		return err
	}
	if f.verbose {
		report.ListPairs()
	}
	if f.asJSON {
		err = json.NewEncoder(os.Stdout).Encode(report)
	} else {
		var text strings.Builder
		report.WriteText(&text)
		_, err = fmt.Print(shell.Printable(text.String()))
	}
	if err == nil && len(report.Differences) > 0 {
		return exitStatus(login.StatusFailed)
	}
	return err
}

func loadTopology(name string) (f *topofile.Contents, err error) {
	if name == "-" {
		f = &topofile.Contents{}
		f.Graph, f.Warnings, err = topofile.Read("standard input", os.Stdin)
	} else {
		f, err = topofile.Load(files.Local(""), name)
	}
	if err == nil {
		warnOf(f.Warnings)
	}
	return f, err
}

func (f *topodiffFlags) discover(ctx context.Context, s *switchFlags) (found *topofile.Contents, names map[mad.GUID]string, err error) {
	options, err := s.options()
	if err != nil {
		return nil, nil, err
	}
	if f.discovered != "" {
		found, err = loadTopology(f.discovered)
		return found, options.NodeNames, err
	}
	err = withSwitch(ctx, nil, options, func(d *device.Device) error {
		if err := awaitFirstSweep(ctx, d); err != nil {
			return err
		}
		live, err := d.Scan(ctx)
		if err == nil {
			found = &topofile.Contents{Graph: live.Graph}
		}
		return err
	})
	return found, options.NodeNames, err
}

// findStart returns nil if the flags name no start.
func (f *topodiffFlags) findStart(plan, found *topology.Graph) (_ *topodiff.Start, err error) {
	if f.start == "" && f.guid == "" {
		return nil, nil
	}
	start := topodiff.Start{Planned: max(0, slices.IndexFunc(plan.Nodes, func(n topology.Node) bool { return n.IsHost() }))}
	if node, port, isPort := naming.CutPort(f.start); isPort && topodiff.Named(plan, f.start) == nil {
		if f.hasPort && f.port != port {
			return nil, fmt.Errorf("-s names port %d, and -p port %d", port, f.port)
		}
		f.start, f.port, f.hasPort = node, port, true
	}
	if f.start != "" {
		if start.Planned, err = onlyNamed(plan, f.start, "the plan"); err != nil {
			return nil, err
		}
	}
	node := &plan.Nodes[start.Planned]
	if f.hasPort && (f.port != 0 || !node.IsSwitch()) && (int(f.port) > node.PortCount() || !node.Ports[f.port].Linked()) {
		return nil, fmt.Errorf("-p: the plan has no cable at port %d of %q", f.port, node.Description)
	}
	if f.guid == "" {
		if start.Found, err = onlyNamed(found, f.start, "the discovered fabric"); err != nil {
			return nil, fmt.Errorf("%w; give its GUID with -g", err)
		}
		return &start, nil
	}
	guid, err := mad.ParseGUID("0x" + strings.TrimPrefix(strings.ToLower(f.guid), "0x"))
	if err != nil {
		return nil, fmt.Errorf("-g: %w", err)
	}
	for end, port := range found.EndPorts() {
		if port.GUID != guid {
			continue
		}
		if start.Found = end.Node; f.hasPort && end.Port != 0 && end.Port != f.port {
			return nil, fmt.Errorf("-g: %v is port %d of %q, not port %d", guid, end.Port, found.Nodes[end.Node].Description, f.port)
		}
		return &start, nil
	}
	var there bool
	if start.Found, there = found.Find(guid); !there {
		return nil, fmt.Errorf("-g: no discovered port or node has the GUID %v", guid)
	}
	return &start, nil
}

func onlyNamed(g *topology.Graph, name, where string) (int, error) {
	switch nodes := topodiff.Named(g, name); len(nodes) {
	case 0:
		return 0, fmt.Errorf("-s: %s has no node %.70q", where, name)
	case 1:
		return nodes[0], nil
	default:
		return 0, fmt.Errorf("-s: %s has %d nodes called %.70q", where, len(nodes), name)
	}
}

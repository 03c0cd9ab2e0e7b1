package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"isrsh/internal/emulator"
	"isrsh/internal/format/capture"
	"isrsh/internal/format/topofile"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/routing"
	"isrsh/internal/inspect/congestion"
	"isrsh/internal/port/dial"
	"isrsh/internal/store/files"
	"isrsh/internal/text/textfile"
)

// ibcongest is one run of that tool, with the original's flags.
type ibcongest struct {
	given func(flag string) bool

	topo, engine, smNode, roots, lst, fdbs   string
	schedule, orderIn, orderOut, hsd, bwFile string
	smPort, minShift, maxShift, verbosity    int

	shifts, allPaths, bandwidth, fair, fractions, debug bool

	// tables are those of LST mode, which know their file and line.
	tables topofile.Tables
	names  *naming.Directory
	net    *congestion.Network
}

func newIbcongestCommand(switchFlags *switchFlags) *cobra.Command {
	c := &ibcongest{}
	command := &cobra.Command{
		Use: "ibcongest {-t TOPOLOGY | -l LST -f FDBS} {-a | -s SCHEDULE} [flags]", Args: cobra.NoArgs, DisableFlagsInUseLine: true,
		Short: "Find where the flows of a traffic pattern meet, and what bandwidth each gets",
		Long: `Find where the flows of a traffic pattern meet, and what bandwidth each gets. All figures are modelled.

With -t, --fabric or --model it routes the topology itself; with -l and -f it takes a cluster's own tables.
Exit status: 0 all flows arrive, 1 a route is missing or loops, 2 wrong usage or unreadable input.`,
		Example: `  isrsh ibcongest -t fattree:24:3 -r ftree -a
  isrsh ibcongest -l subnet.lst -f opensm.fdbs -s job.txt -Q bandwidth.csv`,
		RunE: func(command *cobra.Command, _ []string) error {
			c.given = command.Flags().Changed
			return c.run(command.Context(), switchFlags)
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVarP(&c.topo, "topology", "t", "", "route the topology in `FILE`, or fattree:RADIX:LEVELS")
	flags.StringVarP(&c.engine, "routing", "r", "osm", "with this `ENGINE`: ftree or pgft for fat trees, osm for any fabric")
	flags.StringVarP(&c.smNode, "sm-node", "n", "", "route the subnet of this `NODE` (default H-1/U1, else the first host)")
	flags.IntVarP(&c.smPort, "sm-port", "p", 0, "and of this `PORT` of it (default its first with a link)")
	flags.StringVarP(&c.roots, "roots", "z", "", "route up toward the switches in `FILE`, and then down")
	flags.StringVarP(&c.lst, "lst", "l", "", "take the cluster in `FILE`: a subnet.lst, or any other topology with LIDs")
	flags.StringVarP(&c.fdbs, "fdbs", "f", "", "and its tables from `PATH`: a file or folder of fdbs, ibroute or dump_fts output")
	flags.BoolVarP(&c.shifts, "all-to-all", "a", false, "the traffic is all shifts of the hosts, one after another")
	flags.IntVarP(&c.minShift, "min-shift", "j", 1, "from shift `N`")
	flags.IntVarP(&c.maxShift, "max-shift", "k", 0, "up to shift `N` (default the last)")
	flags.StringVarP(&c.schedule, "schedule", "s", "", "the traffic is in `FILE`: lines of SOURCE DESTINATION, and \"stage\" between stages")
	flags.StringVarP(&c.orderIn, "order", "o", "", "shift the hosts in `FILE`, in its order (default all, by name)")
	flags.StringVarP(&c.orderOut, "write-order", "O", "", "write the order of the hosts to `FILE`")
	flags.BoolVarP(&c.allPaths, "all-paths", "A", false, "check all routes, also those of switches, which may then send and receive")
	flags.StringVarP(&c.hsd, "hsd-report", "R", "", "write each stage's hot-spot degree to `FILE`, as CSV")
	flags.BoolVarP(&c.fractions, "fractions", "F", false, "estimate each flow's fraction of a link, also in that report")
	flags.BoolVarP(&c.bandwidth, "bandwidth", "B", false, "print each flow's bandwidth")
	flags.StringVarP(&c.bwFile, "bw-report", "Q", "", "write it to `FILE` instead, as CSV")
	flags.BoolVarP(&c.fair, "congestion-control", "C", false, "bandwidths are fair shares, without back-pressure")
	flags.IntVarP(&c.verbosity, "verbosity", "v", 0, "`LEVEL` 1 adds the worst links and their flows, 2 also each stage")
	flags.BoolVarP(&c.debug, "debug", "d", false, "print each flow's route")
	return command
}

func (c *ibcongest) check(switchFlags *switchFlags) error {
	own := switchFlags.fabric + switchFlags.model
	switch {
	case c.topo != "" && c.lst != "", c.topo+c.lst != "" && own != "", c.topo+c.lst+own == "":
		return errors.New("give one topology: -t FILE, -l FILE with -f FILE, --fabric or --model; see isrsh ibcongest --help")
	case c.lst != "" && c.fdbs == "":
		return errors.New("-l takes the forwarding tables too: give -f, or use -t to have the topology routed")
	case c.topo != "" && c.fdbs != "":
		return errors.New("-t routes the topology itself: give it with -l to use the tables of -f")
	case c.fdbs != "" && (c.given("routing") || c.smNode != "" || c.given("sm-port") || c.roots != ""):
		return errors.New("-r, -n, -p and -z say how to route, and -f brings tables that are routed already")
	case c.shifts == (c.schedule != ""):
		return errors.New("give one kind of traffic: -a for all shifts, or -s FILE")
	case !c.shifts && (c.given("min-shift") || c.given("max-shift")):
		return errors.New("-j and -k choose among the shifts of -a")
	case c.verbosity < 0:
		return errors.New("-v takes a level from 0 up")
	}
	if spec, _ := dial.ParseSpec(switchFlags.fabric); spec != "" {
		return errors.New(`ibcongest reads files; on a running fabric use -c 'enable; utilities congestion show'`)
	}
	return nil
}

func (c *ibcongest) run(ctx context.Context, switchFlags *switchFlags) error {
	if err := c.check(switchFlags); err != nil {
		return err
	}
	if err := c.load(switchFlags); err != nil {
		return err
	}
	study := congestion.Study{Network: c.net, EachFlow: c.fractions || c.debug}
	var err error
	if study.Pattern, err = c.pattern(); err != nil {
		return err
	}
	if c.fair {
		study.Model = congestion.Fair
	} else if c.bandwidth || c.bwFile != "" {
		study.Model = congestion.BackPressure
	}
	return c.report(ctx, study)
}

// load makes the network, from a cluster's tables or from its own.
func (c *ibcongest) load(switchFlags *switchFlags) error {
	given, err := switchFlags.readNameMap()
	if err != nil {
		return err
	}
	var source *emulator.Source
	if name := cmp.Or(c.topo, c.lst); name != "" {
		source, err = emulator.Find(name, files.Local(""))
	} else {
		source, err = switchFlags.source()
	}
	if err != nil {
		return err
	}
	warnOf(source.Warnings)
	c.names = naming.New(source.Graph, 0, given)
	var tables routing.Tables
	if c.fdbs != "" {
		tables, err = c.readTables()
	} else {
		tables, err = c.route(given)
	}
	if err == nil {
		c.net = congestion.New(c.names, tables)
	}
	return err
}

func (c *ibcongest) readTables() (routing.Tables, error) {
	g := c.names.Graph
	loaded, warnings, err := capture.LoadRoutes(files.Local(""), c.fdbs)
	if err != nil {
		return nil, err
	}
	warnOf(warnings)
	if warnings, err = loaded.Check(g); err != nil {
		return nil, textfile.Note{File: c.fdbs, Text: err.Error()}
	}
	warnOf(warnings)
	c.tables = loaded.Routes
	return c.tables.For(g), nil
}

// route narrows the topology to the manager's subnet, and routes that.
func (c *ibcongest) route(given map[mad.GUID]string) (routing.Tables, error) {
	engine, err := congestion.Engine(c.engine)
	if err != nil {
		return nil, fmt.Errorf("-r: %w", err)
	}
	// Scripts spell out the default, whatever the fabric.
	if c.smNode == congestion.DefaultManager && !congestion.HasDefaultManager(c.names) {
		remark("warning: no node is called %s, so the manager is on the first host", c.smNode)
		c.smNode = ""
	}
	manager, err := congestion.ManagerPort(c.names, c.smNode, c.smPort)
	if err != nil {
		return nil, fmt.Errorf("the manager's port (-n, -p): %w", err)
	}
	subnet, err := congestion.Subnet(c.names.Graph, manager)
	if err != nil {
		return nil, err
	}
	if rest := len(c.names.Graph.Nodes) - len(subnet.Nodes); rest > 0 {
		remark("warning: nodes that are left out because %s does not reach them: %d; -n and -p choose the subnet", c.names.Port(manager), rest)
	}
	c.names = naming.New(subnet, 0, given)
	var roots []int
	if c.roots != "" {
		if err := files.Local("").Read(c.roots, func(r io.Reader) (err error) {
			roots, err = congestion.ReadRoots(c.names, c.roots, r)
			return err
		}); err != nil {
			return nil, err
		}
	}
	tables, err := congestion.Route(subnet, engine, roots)
	if err != nil {
		return nil, fmt.Errorf("%w; -r osm without -z routes any", err)
	}
	return tables, nil
}

func (c *ibcongest) pattern() (p congestion.Pattern, err error) {
	local, order := files.Local(""), c.net.Hosts()
	if c.orderIn != "" {
		if !c.shifts && c.orderOut == "" {
			remark("warning: a schedule names its hosts, so the order of -o is only checked")
		}
		err = local.Read(c.orderIn, func(r io.Reader) (err error) {
			order, err = c.net.ReadOrder(c.orderIn, r, c.allPaths)
			return err
		})
	}
	if !c.given("max-shift") {
		c.maxShift = len(order) - 1
	}
	switch {
	case err != nil:
	case c.shifts:
		p, err = congestion.Shifts(order, c.minShift, c.maxShift)
	default:
		err = local.Read(c.schedule, func(r io.Reader) (err error) {
			p, err = c.net.ReadSchedule(c.schedule, r, c.allPaths)
			return err
		})
	}
	if err == nil && c.orderOut != "" {
		err = local.Write(c.orderOut, func(w io.Writer) error { return c.net.WriteOrder(w, order) })
	}
	return p, err
}

package commands

import (
	"cmp"
	"fmt"

	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/diag"
	"isrsh/shell"
)

func tableCommands() []*shell.Command {
	lid := func(name, help string) shell.Arg {
		return shell.Arg{Name: name, Help: help, Parse: func(text string) (any, error) {
			if value, isLID := parseLID(text); isLID {
				return int(value), nil
			}
			return nil, fmt.Errorf("%.40q is no LID", text)
		}}
	}
	first, last := lid("FIRST", "The first LID to show"), lid("LAST", "The last LID to show")
	flags := []shell.Flag{
		{Short: "-a", Long: "--all", Help: "Also the LIDs without a route"},
		{Short: "-n", Long: "--no_dests", Help: "Leave out what each LID belongs to"},
		{Short: "-M", Long: "--Multicast", Help: "The multicast table"},
	}
	return list(
		query("ibroute [SWITCH [FIRST [LAST]]]", "Show a switch's forwarding table", showTable, switchArg("SWITCH", "A switch"), first, last).
			flags(withAddressFlags(flags...)...),
		query("dump_fts [FIRST [LAST]]", "Show the forwarding table of every switch", showAllTables, first, last).flags(flags...),
		query("ibtracert SOURCE DESTINATION", "Follow the route between two nodes, hop by hop", traceRoute,
			nodeArg("SOURCE", "Where the route starts"), nodeArg("DESTINATION", "Where it ends")).
			flags(withAddressFlags(shell.Flag{Short: "-n", Long: "--no_info", Help: "Only GUIDs and ports"})...),
	)
}

func (c call) tablesOf(f view.Fabric) *diag.Tables {
	return &diag.Tables{Fabric: f, All: c.Has("-a"), NoDestinations: c.Has("-n"), Multicast: c.Has("-M"), First: c.number("FIRST"), Last: c.number("LAST")}
}

func showTable(c call) (shell.Result, error) {
	to, err := c.target("SWITCH")
	if err != nil {
		return nil, err
	}
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	tables := c.tablesOf(f)
	if err := tables.Read(c.Context(), c.Device.Client, to.route, to.route.String()); err != nil {
		return nil, err
	}
	return tables, nil
}

func showAllTables(c call) (shell.Result, error) {
	f, err := c.scan()
	if err != nil {
		return nil, err
	}
	tables := c.tablesOf(f)
	if err := tables.ReadAll(c.Context(), c.Device.Client); err != nil {
		return nil, err
	}
	return tables, nil
}

func traceRoute(c call) (shell.Result, error) {
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	trace := &diag.Trace{Fabric: f, Brief: c.Has("-n")}
	if trace.From, trace.To, err = c.traceEnds(f); err != nil {
		return nil, err
	}
	// With an LMC, each LID of a port has a route of its own.
	lid, isLID := parseLID(c.text("DESTINATION"))
	if owner, _ := f.LIDs.Owner(int(lid)); !isLID || lid == 0 || owner != trace.To {
		lid = f.Graph.Port(trace.To).LID
	}
	return trace, trace.Follow(c.Context(), c.Device.Client, lid)
}

// traceEnds takes the first rail between hosts of several adapters, as the stock format has room for one route.
func (c call) traceEnds(f view.Fabric) (from, to topology.End, err error) {
	if c.Has(directFlag.Short) {
		from, fromErr := f.Walk(c.text("SOURCE"))
		to, toErr := f.Walk(c.text("DESTINATION"))
		return from, to, cmp.Or(fromErr, toErr)
	}
	sources, fromErr := f.ResolveHost(c.text("SOURCE"))
	destinations, toErr := f.ResolveHost(c.text("DESTINATION"))
	if err := cmp.Or(fromErr, toErr); err != nil {
		return from, to, c.explainAbsence(err)
	}
	pair := f.Pairs(sources, destinations)[0]
	if len(sources)+len(destinations) > 2 {
		c.Warnf("this follows only %s to %s; path explain follows every rail", f.Name(pair[0].Node), f.Name(pair[1].Node))
	}
	return pair[0], pair[1], nil
}

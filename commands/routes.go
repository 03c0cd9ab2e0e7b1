package commands

import (
	"cmp"
	"fmt"
	"io"
	"path"

	"isrsh/internal/config/settings"
	"isrsh/internal/format/capture"
	"isrsh/internal/format/topofile"
	"isrsh/internal/ib/discover"
	"isrsh/internal/inspect/diag"
	"isrsh/shell"
	"isrsh/sm"
)

func routeCommands() []*shell.Command {
	return list(
		query("route verify", "Read all forwarding tables, and check reachability, load, credit loops and multicast", verifyRoutes),
		action("route export DIR", "Write subnet.lst, fdbs and mcfdbs, as ibdmchk reads them; opensm -R file -U takes fdbs too", exportRoutes, folderArg),
		query("resilience check [all]", "Try each single failure of a link or switch, and show those that matter; with all, every one", checkResilience),
	)
}

func verifyRoutes(c call) (shell.Result, error) {
	f, err := c.scan()
	if err != nil {
		return nil, err
	}
	// Another master may not share the key, and then answers nothing.
	var key uint64
	if c.Device.Manager.Snapshot().Subnet != nil {
		key = settings.TrustedKey(c.Device.Config.Config())
	}
	verdict, err := diag.VerifyRoutes(c.Context(), c.Device.Client, f, key)
	if err != nil {
		return nil, err
	}
	if verdict.Unreachable == 0 {
		verdict.LoadBound = c.Device.LoadBound(f.Graph, verdict.MaxLoad)
	}
	verdict.ExpectBack(f, c.Device.Manager.Unjoined())
	return verdict, verdict.Err()
}

func exportRoutes(c call) (shell.Result, error) {
	f, err := c.scan()
	if err != nil {
		return nil, err
	}
	folder, switches := c.text("DIR"), f.Subnet.Switches()
	tables, err := f.Subnet.LinearTables(c.Context(), c.Device.Client, switches)
	if err = cmp.Or(err, c.Files.MakeFolder(folder)); err != nil {
		return nil, err
	}
	for name, fill := range map[string]func(io.Writer) error{
		"subnet.lst": func(w io.Writer) error { return topofile.Lst.Write(w, f.Graph, f.Description) },
		"fdbs": func(w io.Writer) error {
			return topofile.WriteFDBsAndLFTs(w, capture.RoutesOf(f.Graph, tables), f.Graph)
		},
		"mcfdbs": func(w io.Writer) error {
			for _, node := range switches {
				described := &f.Graph.Nodes[node]
				ports, err := discover.MulticastTable(c.Context(), c.Device.Client, f.Subnet.NodeRoute(node), described.PortCount(), int(f.Subnet.Nodes[node].Switch.MulticastCap))
				if err = cmp.Or(err, topofile.WriteMulticast(w, described.GUID, ports)); err != nil {
					return err
				}
			}
			return nil
		},
	} {
		if err := c.replaceFile(path.Join(folder, name), fill); err != nil {
			return nil, err
		}
	}
	return say(map[string]int{"switches": len(switches)}, "Wrote subnet.lst, fdbs and mcfdbs for %s into %s.", count(len(switches), "switch"), folder), nil
}

func loadRoutes(c call) (shell.Result, error) {
	tables, warnings, err := capture.LoadRoutes(c.Files, c.text("FILE"))
	if err != nil {
		return nil, err
	}
	c.warnOf(warnings)
	if warnings, err = tables.Check(c.Device.Emulator.Hardware().Wiring()); err != nil {
		return nil, fmt.Errorf("%s: %w", c.text("FILE"), err)
	}
	c.warnOf(warnings)
	if err := c.settle(sm.Light, func() error { return c.Device.LoadTables(c.Context(), tables) }); err != nil {
		return nil, err
	}
	return say(map[string]int{"switches": len(tables.Routes)}, "Loaded the tables of %s. They stay, sound or not, until something changes.", count(len(tables.Routes), "switch")), nil
}

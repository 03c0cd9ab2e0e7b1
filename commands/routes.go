package commands

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/format/capture"
	"isrsh/internal/format/topofile"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/diag"
	"isrsh/shell"
	"isrsh/sm"
)

func routeCommands() []*shell.Command {
	port := directory(discovered).port("")
	return list(
		query("route verify", "Read all forwarding tables, and check reachability, load, credit loops and multicast", verifyRoutes),
		action("route export DIR", "Write subnet.lst, fdbs and mcfdbs, as ibdmchk reads them", exportRoutes, folderArg),
		query("resilience check [all]", "Try each single failure of a link or switch, and rank them by their harm", checkResilience),
		setting("port drain "+portSyntax(""), "Move all routes off a link between switches, before someone pulls it", drain, port...),
		setting("port undrain "+portSyntax(""), "Let routes use a drained link again", undrain, port...),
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
		"fdbs":       func(w io.Writer) error { return topofile.WriteFDBs(w, capture.RoutesOf(f.Graph, tables)) },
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

// sockets returns the port that the command names and the far end of its link, as settings know them.
// A node that is absent may be named by its GUID.
func (c call) sockets(f view.Fabric) ([]settings.Socket, error) {
	end, err := c.port(f.Directory, "")
	if err != nil {
		guid, absentErr := c.guidOf(f.Directory, c.text("NODE"))
		_, isLabel := c.label("PORT")
		if _, present := f.Graph.Find(guid); absentErr != nil || present || isLabel {
			return nil, err
		}
		return []settings.Socket{{Node: guid, Port: uint8(c.number("PORT"))}}, nil
	}
	sockets := []settings.Socket{{Node: f.Graph.Nodes[end.Node].GUID, Port: end.Port}}
	if peer, linked := f.Graph.Port(end).Peer(); linked {
		sockets = append(sockets, settings.Socket{Node: f.Graph.Nodes[peer.Node].GUID, Port: peer.Port})
	}
	return sockets, nil
}

func drain(c call) (shell.Result, error) {
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	sockets, err := c.sockets(f)
	if err != nil {
		return nil, err
	}
	if end, present := sockets[0].In(f.Graph); present {
		peer, linked := f.Graph.Port(end).Peer()
		avoided := append(settings.DrainedIn(f.Graph, c.config()), end)
		switch {
		case !f.Graph.Nodes[end.Node].IsSwitch() || linked && !f.Graph.Nodes[peer.Node].IsSwitch():
			return nil, fmt.Errorf("the link from %s is a host's own, and its routes have no other way", f.Link(end))
		case !slices.Contains(routing.Avoidable(f.Graph, avoided), end):
			return nil, fmt.Errorf("the link from %s is the last between two parts of the fabric", f.Link(end))
		}
	}
	edit, err := settings.Drained.Set(sockets[0], true)
	if err != nil {
		return nil, err
	}
	if state := c.Device.Manager.Snapshot().State; state != mad.SMMaster {
		c.Warnf("this switch's subnet manager is %v, so no route moves now", state)
	}
	return nil, c.change(edit)
}

func undrain(c call) (shell.Result, error) {
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	sockets, err := c.sockets(f)
	var edits []config.Edit
	for _, socket := range sockets {
		if _, drained := settings.Drained.Get(c.config(), socket); drained {
			edits = append(edits, settings.Drained.Delete(socket))
		}
	}
	if len(edits) == 0 {
		return nil, cmp.Or(err, errors.New("that link is not drained; routing show lists those that are"))
	}
	return nil, c.change(edits...)
}

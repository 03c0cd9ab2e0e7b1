package commands

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/shell"
)

func utilitiesMode() *shell.Mode {
	mode := submode("utilities", "Diagnose the fabric",
		discoveryCommands(), queryCommands(), tableCommands(), routeCommands(), drainCommands(), congestionCommands(),
		saqueryCommands(), explainCommands(), ucxCommands(), topologyCommands(), topologyExports(), rdmaPingCommands(),
		rdmaDeviceCommands(), counterCommands(), firmwareCommands(), checkCommands(), jobCommands(),
		list(
			query("whereis [NODES]", "Say which switch, board and front port a node is cabled to", whereis,
				nodeArg("NODES", "Hosts such as gpu[001-064], any other node, or a front-panel label")),
			action("fabric capture DIR", "Save the topology, routes, P_Keys and QoS tables, for --fabric DIR to make a twin of", captureFabric, folderArg),
		))
	mode.Words = map[string]string{
		"smpquery": "Show one attribute of a node", "madstat": "Show a node or a port as the real switch does", "port": "Take links out of the routes, or back in",
		"switch": "Take whole switches out of the routes, or back in", "pull": "Before a cable, a board or a switch is pulled",
		"fabric": "The fabric as a whole", "check": "Say what is wrong with it",
		"job":        "The hosts of one job",
		"congestion": "Where the flows of a traffic pattern meet",
		"topology":   "The nodes and cables, against a plan or an earlier day",
		"rdma":       "This host's real RDMA devices", "route": "The forwarding tables as a whole", "firmware": "What the nodes run", "query": "Show firmware versions, PSIDs and GUIDs",
	}
	return mode
}

// The flags by which infiniband-diags says what kind of address follows.
var (
	directFlag   = shell.Flag{Short: "-D", Long: "--Direct", Help: "The address is a directed route, such as 0,1,4"}
	guidFlag     = shell.Flag{Short: "-G", Long: "--Guid", Help: "The address is a port GUID"}
	lidFlag      = shell.Flag{Short: "-L", Long: "--Lid", Help: "The address is a LID"}
	addressFlags = []shell.Flag{directFlag, guidFlag, lidFlag}
)

func withAddressFlags(flags ...shell.Flag) []shell.Flag { return slices.Concat(flags, addressFlags) }

// parseLID reads a LID in decimal or behind 0x.
func parseLID(text string) (uint16, bool) {
	digits, hex := strings.CutPrefix(text, "0x")
	base := 10
	if hex {
		base = 16
	}
	lid, err := strconv.ParseUint(digits, base, 16)
	return uint16(lid), err == nil
}

// target is what an address leads to.
type target struct {
	route mad.Route
	// port is set if the address was a front-panel label.
	port uint8
}

// target reads an argument as infiniband-diags would, and beyond that as any
// NODE or front-panel label. Without the argument it is the local port.
func (c call) target(arg string) (target, error) {
	text := c.text(arg)
	switch lid, isLID := parseLID(text); {
	case !c.Has(arg):
		return target{}, nil
	case c.Has(directFlag.Short):
		path, err := mad.ParsePath(text)
		return target{route: mad.Route{Path: path}}, err
	case isLID && !c.Has(guidFlag.Short) && (lid == 0 || lid > mad.MaxUnicastLID):
		return target{}, fmt.Errorf("%s is no unicast LID: those are 1 to %d", text, mad.MaxUnicastLID)
	case isLID && !c.Has(guidFlag.Short):
		return target{route: mad.Route{LID: lid}}, nil
	}
	f, err := c.fabric()
	if err != nil {
		return target{}, err
	}
	if naming.IsPanel(text) {
		end, err := f.ResolvePanel(text)
		if err != nil {
			return target{}, err
		}
		return target{f.RouteTo(end), end.Port}, nil
	}
	end, err := c.resolve(f, text)
	if err != nil {
		return target{}, err
	}
	return target{route: f.RouteTo(end)}, nil
}

// resolve finds the end port at an address in a known fabric.
func (c call) resolve(f view.Fabric, text string) (topology.End, error) {
	if c.Has(directFlag.Short) {
		return f.Walk(text)
	}
	end, err := f.Resolve(text)
	if err != nil {
		return end, c.explainAbsence(err)
	}
	return end, nil
}

// addressed narrows a stock tool's list to the node at a directed route, or to a hostlist.
func (c call) addressed(f view.Fabric) (narrowing, error) {
	if c.Has(directFlag.Short) {
		end, err := f.Walk(c.text(directFlag.Short))
		return narrowedTo(f.Directory, end), err
	}
	return c.narrow(f.Directory, cmp.Or(c.text("-G"), c.text("-S"), c.text("NODES")))
}

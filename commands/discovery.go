package commands

import (
	"isrsh/internal/ib/mad"
	"isrsh/internal/inspect/diag"
	"isrsh/shell"
)

func discoveryCommands() []*shell.Command {
	only := func(kind mad.NodeType) handler {
		return func(c call) (shell.Result, error) {
			f, err := c.scan()
			if err != nil {
				return nil, err
			}
			return diag.Topology{Fabric: f, Style: diag.ShortList, Types: []mad.NodeType{kind}}, nil
		}
	}
	node := narrowingArg
	return list(
		query("ibnetdiscover", "Discover the fabric and print its topology", netDiscover).flags(
			shell.Flag{Short: "-g", Long: "--grouping", Help: "Group chips by chassis, with front ports"},
			shell.Flag{Short: "-p", Long: "--ports", Help: "A line for each port"},
			shell.Flag{Short: "-f", Long: "--full", Help: "Add each port's speed, width and VLs"},
			shell.Flag{Short: "-l", Long: "--list", Help: "List the nodes"},
			shell.Flag{Short: "-H", Long: "--Hca_list", Help: "List the adapters"},
			shell.Flag{Short: "-S", Long: "--Switch_list", Help: "List the switches"},
			shell.Flag{Short: "-R", Long: "--Router_list", Help: "List the routers"}),
		query("ibswitches", "List the switches", only(mad.Switch)),
		query("ibhosts", "List the adapters", only(mad.Adapter)),
		query("iblinkinfo [NODES]", "Show the state, width and speed of each link", linkInfo, node).flags(
			shell.Flag{Short: "-d", Long: "--down", Help: "Only the ports that are down"},
			shell.Flag{Short: "-l", Long: "--line", Help: "All about a link on one line"},
			shell.Flag{Short: "-p", Long: "--additional", Help: "Add each port's lifetimes"},
			shell.Flag{Short: "-G", Long: "--port-guid", Help: "Only these nodes", Value: &node},
			shell.Flag{Short: "-S", Help: "The same as -G", Value: &node},
			shell.Flag{Short: "-D", Long: "--Direct", Help: "Only the node at this directed route", Value: &shell.Arg{Name: "ROUTE", Help: "Such as 0,1,4"}},
			shell.Flag{Long: "--switches-only", Help: "Only switches"},
			shell.Flag{Long: "--cas-only", Help: "Only adapters"}),
	)
}

func netDiscover(c call) (shell.Result, error) {
	f, err := c.scan()
	if err != nil {
		return nil, err
	}
	t := diag.Topology{Fabric: f, Grouped: c.Has("-g"), Full: c.Has("-f"), Time: c.Device.Clock.Now()}
	for flag, kind := range map[string]mad.NodeType{"-H": mad.Adapter, "-S": mad.Switch, "-R": mad.Router} {
		if c.Has(flag) {
			t.Types = append(t.Types, kind)
		}
	}
	switch {
	case c.Has("-p"):
		t.Style = diag.PortReport
	case c.Has("-l"):
		t.Style, t.Types = diag.NodeList, nil
	case t.Types != nil:
		t.Style = diag.NodeList
	}
	for _, end := range f.Subnet.Silent {
		c.Warnf("the link at %s is up, but its far end does not answer", f.Port(end))
	}
	return t, nil
}

func linkInfo(c call) (shell.Result, error) {
	f, err := c.scan()
	if err != nil {
		return nil, err
	}
	only, err := c.addressed(f)
	if err != nil {
		return nil, err
	}
	switchesOnly, adaptersOnly := c.Has("--switches-only"), c.Has("--cas-only")
	return diag.LinkInfo{Fabric: f, OnlyDown: c.Has("-d"), Lines: c.Has("-l"), Additional: c.Has("-p"), Wanted: func(node int) bool {
		kind := f.Graph.Nodes[node].Type
		return only.has(node) && (!switchesOnly || kind == mad.Switch) && (!adaptersOnly || kind == mad.Adapter)
	}}, only.absent
}

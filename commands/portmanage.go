package commands

import (
	"errors"
	"fmt"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/diag"
	"isrsh/shell"
	"isrsh/sm"
)

func portManageCommands() []*shell.Command {
	return list(action("port-manage "+portSyntax("")+" [force]", "Disable, enable or reset a switch's port", managePort, directory(discovered).port("")...).flags(
		shell.Flag{Short: "-d", Long: "--disable", Help: "Take the link down, and keep it so"},
		shell.Flag{Short: "-e", Long: "--enable", Help: "Let a disabled port come up"},
		shell.Flag{Short: "-r", Long: "--reset", Help: "Let the link train anew"}))
}

// mayDisturb guards what disables a port or clears counters. The word force stands for a yes, and a batch on a real fabric needs it.
func (c call) mayDisturb(consequence string) error {
	switch {
	case c.Has("force"):
		return nil
	case c.Device.IsLive() && !c.Interactive():
		return fmt.Errorf("%s This is a real fabric: add the word force to do it", consequence)
	default:
		return c.Confirm(consequence)
	}
}

// cutOffText says what is lost with a port's link, or is "".
func cutOffText(f view.Fabric, e topology.End) string {
	lost := f.CutOff(e)
	hosts := slices.DeleteFunc(slices.Clone(lost), func(node int) bool { return !f.Graph.Nodes[node].IsHost() })
	switch {
	case len(lost) == 0:
		return ""
	case slices.Contains(lost, e.Node):
		return fmt.Sprintf("that is this switch's own path to %s, and to %s: once disabled, the port cannot be enabled from here", f.Name(e.Node), count(len(hosts), "host"))
	case len(lost) == 1:
		return "that cuts off " + f.Name(lost[0])
	default:
		return fmt.Sprintf("that cuts off %s, among them %s", count(len(lost), "node"), count(len(hosts), "host"))
	}
}

func managePort(c call) (shell.Result, error) {
	given := slices.DeleteFunc([]string{"-d", "-e", "-r"}, func(flag string) bool { return !c.Has(flag) })
	if len(given) != 1 {
		return nil, errors.New("give one of -d to disable, -e to enable and -r to reset")
	}
	f, err := c.scan()
	if err != nil {
		return nil, err
	}
	end, err := c.port(f.Directory, "")
	if err != nil {
		return nil, err
	}
	if !f.Graph.Nodes[end.Node].IsSwitch() {
		peer, linked := f.Graph.Port(end).Peer()
		if !linked || !f.Graph.Nodes[peer.Node].IsSwitch() {
			return nil, fmt.Errorf("%s has no link to a switch", f.Port(end))
		}
		c.Warnf("a host's disabled port could not be reached again, so this works on the switch's end: %s", f.Port(peer))
		end = peer
	}
	phys, done := mad.Polling, map[string]string{"-d": "disabled", "-e": "enabled", "-r": "reset"}[given[0]]
	if c.Has("-d") {
		phys = mad.Disabled
	}
	if c.Has("-e") && f.Subnet.Info(end).Phys != mad.Disabled {
		return say(f.Status(end), "%s is enabled already.", f.Port(end)), nil
	}
	if !c.Has("-e") {
		if loss := cutOffText(f, end); loss != "" {
			c.Warnf("%s", loss)
		}
		if err := c.mayDisturb(fmt.Sprintf("The link from %s will be %s.", f.Link(end), done)); err != nil {
			return nil, err
		}
	}
	if err := c.settle(sm.Light, func() error { return diag.SetPhys(c.Context(), c.Device.Client, f, end, phys) }); err != nil {
		return nil, err
	}
	if emulator := c.Device.Emulator; emulator != nil {
		if err := emulator.StorePorts(); err != nil {
			return nil, err
		}
	}
	return say(view.Identify(f.Directory, end), "%s is %s.", f.Port(end), done), nil
}

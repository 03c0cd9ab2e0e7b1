package commands

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/emulator"
	"isrsh/internal/emulator/hardware"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/shell"
	"isrsh/sm"
)

// emulated has every node of the emulator, also those that are off or cut off.
func emulated(l *login) *naming.Directory {
	if l.Device.Emulator == nil {
		return nil
	}
	if l.draft != nil {
		return l.draft.emulated()
	}
	return l.Device.Emulator.Directory(l.Device.Names())
}

func emulatorMode() *shell.Mode {
	const maxFlaps = 1000
	port, aPort := directory(emulated).port(""), portSyntax("")
	with := func(args ...shell.Arg) []shell.Arg { return slices.Concat(port, args) }
	nodes := directory(emulated).node("NODES", "A node, or a range such as node[001-064]", anyNode)
	mode := submode("emulator", "Work on the emulated hardware, as hands in the machine room would", list(
		action("load FILE", "Replace the whole fabric", loadFabric, fileArg("A topology file, the folder of a capture or of ibdiagnet2, fattree:RADIX:LEVELS, or a model such as ISR9096")),
		action("routes load FILE", "Put a real cluster's forwarding tables into the switches", loadRoutes, fileArg("The output of ibroute or dump_fts, an .fdbs file, or a folder of such")),
		action("save FILE", "Write the nodes and cables as ibnetdiscover would", saveFabric, fileArg("The file to write")),
		action("link down "+aPort, "Pull a cable", plug(false), port...),
		action("link up "+aPort, "Put a pulled cable back", plugIn, port...),
		action("link width "+aPort+" WIDTH", "Make a link train at another width", noticed(setRate),
			with(typedArg[mad.Width]("WIDTH", "1x, 2x, 4x, 8x or 12x", "1x", "2x", "4x", "8x", "12x"))...),
		action("link speed "+aPort+" SPEED", "Make a link train at another speed", noticed(setRate),
			with(typedArg[mad.Speed]("SPEED", "From SDR to XDR", "SDR", "DDR", "QDR", "FDR10", "FDR", "EDR", "HDR", "NDR", "XDR"))...),
		action("link flap "+aPort+" COUNT", "Take a link down and up again, several times", noticed(flap), with(numberArg("COUNT", "How often", 1, maxFlaps))...),
		action("cable add "+aPort+" "+portSyntax("2"), "Lay a cable between two free ports", addCable, with(directory(emulated).port("2")...)...),
		action("cable remove "+aPort, "Take a cable away for good", removeCable, port...),
		action("host add NAME "+aPort, "Cable a new host to a free port", addHost,
			with(shapeArg(config.Text("NAME", mad.DescriptionSize, nil).Shape(), false))...),
		action("switch add NAME COUNT", "Add a switch, for cable add and host add to connect", addSwitch,
			shapeArg(config.Text("NAME", mad.DescriptionSize, nil).Shape(), false), numberArg("COUNT", "Its number of ports", 1, topology.MaxPorts)).since(1),
		action("node down NODES", "Switch nodes off", onNodes(func(f *hardware.Network, node int) { f.SetPower(node, false) }), nodes),
		action("node up NODES", "Switch nodes on, or let them answer again", onNodes(func(f *hardware.Network, node int) { f.SetPower(node, true) }), nodes),
		action("node mute NODES", "Hang nodes' agents, while their links stay up", onNodes((*hardware.Network).Mute), nodes),
	), trafficCommands(), faultCommands(), slotCommands(), agentCommands(), ipoibCommands())
	mode.Words = map[string]string{"link": "The state and rate of a link", "cable": "Lay and remove cables", "node": "Power and hangs",
		"traffic": "Flows between hosts", "pattern": "Flows among all hosts", "agent": "Slow and faulty management agents", "ipoib": "Hosts that join multicast groups as Linux does"}
	mode.Enter = func(c *shell.Call) error {
		if d := callOf(c).Device; d.Emulator == nil {
			return fmt.Errorf("this fabric (%s) is not emulated by this switch", d.FabricLabel())
		}
		return nil
	}
	return mode
}

func loadFabric(c call) (shell.Result, error) {
	name := c.text("FILE")
	source, err := emulator.Find(name, c.Files)
	if model, notModel := chassis.ParseModel(name); err != nil && notModel == nil {
		source, err = emulator.FromModel(model), nil
	}
	if err != nil {
		return nil, err
	}
	c.warnOf(source.Warnings)
	census := source.Graph.Census()
	size := fmt.Sprintf("%s and %s", count(census.Switches, "switch"), count(census.Adapters, "adapter"))
	if err := c.Confirm(fmt.Sprintf("The %s, with all done to its cables, gives way to %s. The configuration stays, but for the LMC.", c.Device.FabricLabel(), size)); err != nil {
		return nil, err
	}
	lmc := settings.LMC.Get(c.Device.Config.Config())
	if err := c.settle(sm.Light, func() error { return c.Device.ReplaceFabric(c.Context(), source) }); err != nil {
		return nil, err
	}
	if now := settings.LMC.Get(c.Device.Config.Config()); now != lmc {
		c.Warnf("the LMC is now %d, as in %s", now, name)
	}
	return say(census, "Loaded %s.", size), nil
}

func saveFabric(c call) (shell.Result, error) {
	return nil, c.writeFile(c.topologyWriter(c.Device.Emulator.Hardware().Wiring()))
}

// onPort works on the port that the command names. Rewires tells that change may alter cables or nodes.
func (c call) onPort(rewires bool, change func(*hardware.Network, *naming.Directory, topology.End) error) error {
	return c.settle(sm.Light, func() error {
		return c.Device.Emulator.Change(c.Device.Names(), rewires, func(f *hardware.Network, names *naming.Directory) error {
			end, err := c.port(names, "")
			if err != nil {
				return err
			}
			return change(f, names, end)
		})
	})
}

// atPort puts the port's name before what the hardware says of it.
func atPort(names *naming.Directory, e topology.End, err error) error {
	if err != nil {
		return fmt.Errorf("%s %w", names.Port(e), err)
	}
	return nil
}

func plug(in bool) handler {
	return func(c call) (shell.Result, error) {
		return nil, c.onPort(false, func(f *hardware.Network, names *naming.Directory, e topology.End) error {
			return atPort(names, e, f.SetPlugged(e, in))
		})
	}
}

// plugIn warns of whatever else keeps the link down.
func plugIn(c call) (shell.Result, error) {
	if _, err := plug(true)(c); err != nil {
		return nil, err
	}
	names := emulated(c.login)
	end, err := c.port(names, "")
	if err != nil {
		return nil, err
	}
	for _, obstacle := range c.Device.Emulator.Obstacles(names)(end) {
		c.Warnf("the cable is in, but its link stays down: %s; %s mends that", obstacle.Cause, obstacle.Remedy)
	}
	return nil, nil
}

func flap(c call) (shell.Result, error) {
	for range c.number("COUNT") {
		// Even when interrupted, the cable goes back in.
		_, downErr := plug(false)(c)
		if _, err := plug(true)(c); err != nil || downErr != nil {
			return nil, cmp.Or(downErr, err)
		}
	}
	return nil, nil
}

func setRate(c call) (shell.Result, error) {
	return nil, c.onPort(true, func(f *hardware.Network, names *naming.Directory, e topology.End) error {
		return atPort(names, e, f.SetRate(e, shell.Value[mad.Width](c.Call, "WIDTH"), shell.Value[mad.Speed](c.Call, "SPEED")))
	})
}

func addCable(c call) (shell.Result, error) {
	return nil, c.onPort(true, func(f *hardware.Network, names *naming.Directory, near topology.End) error {
		far, err := c.port(names, "2")
		if err != nil {
			return err
		}
		if names.Graph.Port(far).Linked() {
			near, far = far, near // so that the refusal names the port that is taken
		}
		return atPort(names, near, f.AddCable(near, far))
	})
}

func removeCable(c call) (shell.Result, error) {
	return nil, c.onPort(true, func(f *hardware.Network, names *naming.Directory, e topology.End) error {
		return atPort(names, e, f.RemoveCable(e))
	})
}

func addHost(c call) (shell.Result, error) {
	return nil, c.onPort(true, func(f *hardware.Network, names *naming.Directory, e topology.End) error {
		if !names.Graph.Nodes[e.Node].IsSwitch() {
			return fmt.Errorf("%s is no switch", names.Name(e.Node))
		}
		return atPort(names, e, f.AddHost(c.text("NAME"), e))
	})
}

func addSwitch(c call) (shell.Result, error) {
	name := strings.TrimSpace(c.text("NAME"))
	return nil, c.Device.Emulator.Change(c.Device.Names(), true, func(f *hardware.Network, names *naming.Directory) error {
		if err := names.CheckNewName(name); err != nil {
			return err
		}
		return f.AddSwitch(name, c.number("COUNT"))
	})
}

// onNodes asks for a full look afterwards: an agent that hangs or wakes sends no trap.
func onNodes(change func(f *hardware.Network, node int)) handler {
	return func(c call) (shell.Result, error) {
		return nil, c.settle(sm.Rediscover, func() error {
			return c.Device.Emulator.Change(c.Device.Names(), false, func(f *hardware.Network, names *naming.Directory) error {
				ends, err := names.ResolveAll(c.text("NODES"))
				if err != nil {
					return err
				}
				if !c.Has("up") && slices.ContainsFunc(ends, func(e topology.End) bool { return e.Node == names.Home }) {
					return fmt.Errorf("this switch's management sits on %s, and would lose the whole fabric; start with --attach at another node", names.Name(names.Home))
				}
				for _, end := range ends {
					if slot, pulled := c.Device.Emulator.EmptySlotOf(names, end.Node); pulled {
						return fmt.Errorf("%s is out of the chassis: slot %s is empty; emulator module insert %[2]s puts it back", names.Name(end.Node), slot)
					}
				}
				for _, end := range ends {
					change(f, end.Node)
				}
				return nil
			})
		})
	}
}

package commands

import (
	"fmt"

	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/diag"
	"isrsh/internal/inspect/explain"
	"isrsh/shell"
)

func explainCommands() []*shell.Command {
	return list(query("path explain SOURCE DESTINATION [sl SL] [pkey PKEY]", "Follow a path both ways, and say why it fails or is slow", func(c call) (shell.Result, error) {
		f, err := c.scan()
		if err != nil {
			return nil, err
		}
		explanation, err := c.explainPath(f, c.text("SOURCE"), c.text("DESTINATION"))
		if err != nil {
			return nil, err
		}
		return explanation, explanation.Err()
	}, nodeArg("SOURCE", "One end"), nodeArg("DESTINATION", "The other end"), levelArg, pkeyArg))
}

// explainPath takes SL and PKEY from the command.
func (c call) explainPath(f view.Fabric, source, destination string) (*explain.Explanation, error) {
	var ends [2]topology.End
	for i, name := range []string{source, destination} {
		var err error
		if ends[i], err = f.Resolve(name); err == nil {
			continue
		}
		if explanation := c.explainAbsent(f, name); explanation != nil {
			return explanation, nil
		}
		return nil, err
	}
	if ends[0] == ends[1] {
		return nil, fmt.Errorf("both ends are %s", f.Port(ends[0]))
	}
	return explain.Path(c.Context(), c.question(f, ends[0], ends[1]))
}

func (c call) question(f view.Fabric, from, to topology.End) explain.Question {
	question := explain.Question{
		Fabric: f, SA: diag.SA{Client: c.Device.Client}, From: from, To: to, SL: -1, PKey: uint16(c.number("PKEY")), Remedies: remedies{c, f.Directory},
	}
	// Without the key a tenant's SL and groups stay hidden; another master may not share it.
	if c.manages() {
		question.SA.Key = settings.SMKey.Get(c.Device.Config.Config())
	}
	if c.Has("SL") {
		question.SL = c.number("SL")
	}
	return question
}

// manages reports whether the settings of this switch are those in force.
func (c call) manages() bool { return c.Device.Manager.Snapshot().Subnet != nil }

// explainAbsent returns nil unless the name is that of a node which is known, but cannot be reached.
func (c call) explainAbsent(f view.Fabric, name string) *explain.Explanation {
	if hardware := emulated(c.login); hardware != nil {
		if end, err := hardware.Resolve(name); err == nil {
			if _, present := f.ResolveGUID(hardware.Graph.EndPort(end).GUID); !present {
				return explain.Absent(c.whyCutOff(f, hardware, end))
			}
		}
		return nil
	}
	if last, found := c.Device.Events.LastLinkDown(name); found {
		return explain.Absent(fmt.Sprintf("%s is not in the fabric: its port is down; at %s %s", name, c.when(last.Time), last.Message),
			"check that the node is on, and reseat that cable")
	}
	return nil
}

// whyCutOff looks at the emulated hardware, as someone would who walks to the rack.
func (c call) whyCutOff(f view.Fabric, hardware *naming.Directory, end topology.End) (cause, remedy string) {
	faults, name := c.Device.Emulator.Hardware().Faults(), hardware.Name(end.Node)
	peer, cabled := hardware.Graph.Port(end).Peer()
	for _, node := range faults.Off {
		if node == end.Node || cabled && node == peer.Node {
			if slot, pulled := c.Device.Emulator.EmptySlotOf(hardware, node); pulled {
				return fmt.Sprintf("the port of %s is down: slot %s is empty", name, slot), "emulator module insert " + slot
			}
			return fmt.Sprintf("the port of %s is down: %s is switched off", name, hardware.Name(node)), "emulator node up " + shell.Quote(hardware.Handle(node))
		}
	}
	for _, node := range faults.Mute {
		if node == end.Node || cabled && node == peer.Node {
			return hardware.Name(node) + " answers no management datagrams", "emulator node up " + shell.Quote(hardware.Handle(node))
		}
	}
	for _, pulled := range faults.Unplugged {
		if cabled && (pulled == end || pulled == peer) {
			return fmt.Sprintf("the port of %s is down: the cable to %s is pulled", name, hardware.Port(peer)), "emulator link up " + spellPort(hardware, peer)
		}
	}
	if !cabled {
		return name + " has no cable", "plug one in with emulator cable add"
	}
	if near, present := f.ResolveGUID(hardware.Graph.EndPort(peer).GUID); present && f.Subnet.Info(topology.End{Node: near.Node, Port: peer.Port}).Phys == mad.Disabled {
		return fmt.Sprintf("the port of %s is down: %s is disabled", name, hardware.Port(peer)), "utilities port-manage -e " + spellPort(hardware, peer)
	}
	return fmt.Sprintf("%s cannot be reached: its link to %s is down, or that node is cut off from this switch", name, hardware.Port(peer)),
		"bring back the links that are down; events show lists them"
}

// spellPort returns the words that portSyntax takes.
func spellPort(names *naming.Directory, e topology.End) string {
	return fmt.Sprintf("%s %d", shell.Quote(names.Handle(e.Node)), e.Port)
}

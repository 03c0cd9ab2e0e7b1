package emulator

import (
	"slices"

	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
)

// Obstacle is one thing that keeps a link down, and the command that removes it.
type Obstacle struct {
	Cause, Remedy string
	// IsPull tells that it is the cable itself.
	IsPull bool
}

// Obstacles returns a function that says what keeps the link at a port of the emulator's directory down, as the hardware is now.
func (e *Emulator) Obstacles(names *naming.Directory) func(topology.End) []Obstacle {
	faults, ports := e.Hardware().Faults(), e.Hardware().PortSettings()
	return func(end topology.End) (all []Obstacle) {
		if end.Node >= len(names.Graph.Nodes) || !names.Graph.Port(end).Linked() {
			return []Obstacle{{Cause: "the cable was removed", Remedy: "emulator cable add"}}
		}
		peer, _ := names.Graph.Port(end).Peer()
		if slices.Contains(faults.Unplugged, end) || slices.Contains(faults.Unplugged, peer) {
			all = append(all, Obstacle{"the cable is pulled", "emulator link up " + names.Spell(end), true})
		}
		for _, at := range []topology.End{end, peer} {
			if ports[at].Disabled {
				all = append(all, Obstacle{Cause: names.Port(at) + " is disabled", Remedy: "utilities port-manage -e " + names.Spell(at)})
			}
			if slices.Contains(faults.Off, at.Node) {
				all = append(all, e.whyOff(names, at.Node))
			}
		}
		return slices.Compact(all)
	}
}

func (e *Emulator) whyOff(names *naming.Directory, node int) Obstacle {
	if slot, pulled := e.EmptySlotOf(names, node); pulled {
		return Obstacle{Cause: "slot " + slot + " is empty", Remedy: "emulator module insert " + slot}
	}
	return Obstacle{Cause: names.Name(node) + " is switched off", Remedy: "emulator node up " + spelling.Quote(names.Handle(node))}
}

// Package survey holds what is known of a fabric beyond its cabling, as a
// file recorded it or as datagrams read it. What nobody recorded is absent, never a default.
package survey

import (
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// Survey is such knowledge. A nil map or slice stands for an aspect that the source does not have at all.
type Survey struct {
	// Graph has the nodes as the source did, with its LIDs. It is nil if the source has no LIDs.
	Graph    *topology.Graph
	Firmware map[mad.GUID]Firmware
	Links    map[Port]Link
	Counters map[Port]Counters
	// PKeys has each table's entries that are not empty, with their membership bit.
	PKeys    map[Port][]uint16
	Managers []Manager
	// Temperatures are those of chips, in degrees Celsius.
	Temperatures map[mad.GUID]int
	Cables       map[Port]Cable
	BitErrors    map[Port]BitErrors
	// Labels are what the front panel calls the ports.
	Labels map[Port]string
	// PCIAddresses are those of adapters.
	PCIAddresses map[mad.GUID]string
}

// Port is a port by its node's GUID.
type Port struct {
	Node   mad.GUID
	Number uint8
}

// At returns the port at an end of a graph.
func At(g *topology.Graph, e topology.End) Port { return Port{g.Nodes[e.Node].GUID, e.Port} }

// In returns the port in a graph, if that has it.
func (p Port) In(g *topology.Graph) (topology.End, bool) {
	node, found := g.Find(p.Node)
	return topology.End{Node: node, Port: p.Number}, found && int(p.Number) <= g.Nodes[node].PortCount()
}

// Firmware is what a node runs.
type Firmware struct{ Version, PSID string }

// Link is a port's state, and the best that it can and may do. Zero stands for unknown.
type Link struct {
	State                        mad.PortState
	Phys                         mad.PhysState
	WidthSupported, WidthEnabled mad.Width
	SpeedSupported, SpeedEnabled mad.Speed
}

// Counters are those of a port.
type Counters struct {
	Held [mad.CounterCount]uint64
	// Rise is how much they rose between two readings, if there were two.
	Rise      [mad.CounterCount]uint64
	Saturated mad.CounterSet
}

// Manager is a subnet manager.
type Manager struct {
	PortGUID mad.GUID
	State    mad.SMState
	Priority uint8
}

// Cable is what the module at one end of a cable reports. Zero stands for unknown.
type Cable struct {
	Vendor, Part, Serial, Length string
	// Celsius is its temperature, and the others are its own limits.
	Celsius, WarningCelsius, AlarmCelsius int
}

// BitErrors are a link's rates before and after error correction. Zero stands for none or unknown.
type BitErrors struct{ Raw, Effective, Symbol float64 }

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
	// They may be zero or repeated, which those of a twin never are.
	Graph *topology.Graph
	// UnknownLIDs are the end ports of Graph whose LID the source does not state, so that their zero is no fault.
	UnknownLIDs map[Port]bool
	// HasLMC tells that the LMCs in Graph are the source's. Most formats leave them out.
	HasLMC bool
	// Duplicates are the GUIDs that the source has more than once.
	Duplicates []Duplicate
	// LoadedRoutes tells that the twin's forwarding tables are at present those of a file, not of our manager.
	LoadedRoutes bool
	// ModelledRoutes tells that the tables last loaded were those of a twin's manager, and so of no real fabric.
	ModelledRoutes bool
	// ModelledLIDs tells the same of the LIDs in Graph.
	ModelledLIDs bool
	// Gaps say what of the source is of no use to us, each in a sentence without a full stop.
	Gaps []string
	// Losses tell that the source is cut short or damaged.
	Losses []Loss
	// Unrated has both ends of each link whose speed the source does not give. It is SDR in a twin.
	Unrated map[Port]bool
	// Timeouts and Reports are the faults that the tool met which wrote the source.
	Timeouts []Timeout
	Reports  []Report

	Firmware map[mad.GUID]Firmware
	// Links may hold ports without a cable, and need not hold both ends of one.
	Links map[Port]Link
	// Subnets has what each end port was told of its subnet.
	Subnets map[Port]Subnet
	// Counters are as the source recorded them. A twin's hardware starts from them, and counts on.
	Counters map[Port]Counters
	// HasRise tells that the counters were read twice.
	HasRise bool
	// PKeys has each table's entries that are not empty, with their membership bit.
	PKeys    map[Port][]uint16
	Managers []Manager
	// OnlyMaster tells that the source marks the master alone, without its priority, so that there may be standbys too.
	OnlyMaster bool
	// Temperatures are those of chips, in degrees Celsius.
	Temperatures map[mad.GUID]int
	Cables       map[Port]Cable
	BitErrors    map[Port]BitErrors
	// Labels are what the front panel calls the ports of switches, where that is not their number.
	Labels map[Port]string
	// PCIAddresses are those of adapters, as in "b8:00.0".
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

// Duplicate is a node's or a port's GUID that several have. All but the first get another in a twin.
type Duplicate struct {
	GUID mad.GUID `json:"guid"`
	// Nodes are those that have it, by their GUIDs in the twin.
	Nodes []mad.GUID `json:"nodes"`
}

// Firmware is what a node runs.
type Firmware struct {
	Version string `json:"version"`
	PSID    string `json:"psid,omitzero"`
}

// Link is a port's state, and the best that it can and may do. Zero stands for unknown.
// Where a source tells only what both ends of a link support, each end has that.
type Link struct {
	State                        mad.PortState
	Phys                         mad.PhysState
	WidthSupported, WidthEnabled mad.Width
	SpeedSupported, SpeedEnabled mad.Speed
	// MTU and OperationalVLs are those in use, as PortInfo encodes them.
	MTU            mad.MTU
	OperationalVLs uint8
	MTUSupported   mad.MTU
}

// Subnet is what a manager tells an end port.
type Subnet struct {
	MasterLID uint16 `json:"master_lid"`
	// Prefix is zero if it is unknown.
	Prefix uint64 `json:"prefix,omitzero"`
}

// Counters are those of a port.
type Counters struct {
	Held [mad.CounterCount]uint64 `json:"held,omitzero"`
	// Rise is how much they rose between two readings, if there were two.
	Rise      [mad.CounterCount]uint64 `json:"rise,omitzero"`
	Saturated mad.CounterSet           `json:"saturated,omitzero"`
}

// Manager is a subnet manager.
type Manager struct {
	PortGUID mad.GUID
	State    mad.SMState
	Priority uint8
}

// Cable is what the module at one end of a cable reports. Zero stands for unknown.
type Cable struct {
	Vendor string `json:"vendor,omitzero"`
	Part   string `json:"part,omitzero"`
	Serial string `json:"serial,omitzero"`
	Length string `json:"length,omitzero"`
	// Celsius is its temperature, and the others are its own limits.
	Celsius        int `json:"celsius,omitzero"`
	WarningCelsius int `json:"warning_celsius,omitzero"`
	AlarmCelsius   int `json:"alarm_celsius,omitzero"`
}

// BitErrors are a link's rates before and after error correction. Zero stands for none or unknown.
type BitErrors struct {
	Raw       float64 `json:"raw,omitzero"`
	Effective float64 `json:"effective,omitzero"`
	Symbol    float64 `json:"symbol,omitzero"`
}

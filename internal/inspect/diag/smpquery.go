package diag

import (
	"context"
	"fmt"
	"io"

	"isrsh/internal/ib/mad"
)

// Result is what a utility shows.
type Result interface{ WriteText(w io.Writer) }

// Query is one run of smpquery.
type Query struct {
	Client *mad.Client
	Route  mad.Route
	Port   int
	// Names replace descriptions.
	Names map[mad.GUID]string
}

// Operation is an attribute that smpquery can show.
type Operation struct {
	// Names are its spellings, the usual one first.
	Names     []string
	Help      string
	TakesPort bool
	run       func(context.Context, Query) (Result, error)
}

// Operations lists what smpquery can show.
var Operations = []Operation{
	{[]string{"nodeinfo", "ni"}, "Type, GUIDs and ids of a node", false, nodeInfo},
	{[]string{"nodedesc", "nd"}, "A node's description", false, nodeDescription},
	{[]string{"portinfo", "pi"}, "State, addresses and link settings of a port", true, portInfo},
	{[]string{"switchinfo", "si"}, "Table sizes and settings of a switch", false, switchInfo},
	{[]string{"pkeys", "pkeytable"}, "A port's P_Key table", true, pkeyTable},
	{[]string{"sl2vl", "sl2vltable"}, "A port's SL-to-VL maps", true, slToVLTable},
	{[]string{"vlarb", "vlarbitration"}, "A port's arbitration tables", true, arbitrationTables},
	{[]string{"guidinfo", "gi"}, "A port's GUID table", false, guidTable},
	{[]string{"mlnxextportinfo", "mepi"}, "Mellanox's port attribute, which tells FDR10", true, mellanoxPort},
}

// Run asks the node.
func (o Operation) Run(ctx context.Context, q Query) (Result, error) {
	result, err := o.run(ctx, q)
	if err != nil {
		return nil, fmt.Errorf("%s of %v: %w", o.Names[0], q.Route, err)
	}
	return result, nil
}

func (q Query) node(ctx context.Context) (info mad.NodeInfo, err error) {
	if err = q.Client.Get(ctx, q.Route, mad.AttrNodeInfo, 0, &info); err == nil && q.Port > int(info.Ports) {
		err = fmt.Errorf("there is no port %d: the node has %d", q.Port, info.Ports)
	}
	return info, err
}

func (q Query) port(ctx context.Context) (info mad.PortInfo, err error) {
	if _, err = q.node(ctx); err == nil {
		err = q.Client.Get(ctx, q.Route, mad.AttrPortInfo, uint32(q.Port), &info)
	}
	return info, err
}

func nodeInfo(ctx context.Context, q Query) (Result, error) {
	n, err := q.node(ctx)
	return Fields{fmt.Sprintf("# Node info: %v", q.Route), []Field{
		{"BaseVers", n.BaseVersion}, {"ClassVers", n.ClassVersion}, {"NodeType", n.Type.String()}, {"NumPorts", n.Ports},
		{"SystemGuid", n.SystemGUID}, {"Guid", n.GUID}, {"PortGuid", n.PortGUID}, {"PartCap", n.PartitionCap},
		{"DevId", hex(4, n.DeviceID)}, {"Revision", hex(8, n.Revision)}, {"LocalPort", n.LocalPort}, {"VendorId", hex(6, n.VendorID)},
	}}, err
}

type description struct {
	Text string `json:"description"`
}

func (d description) WriteText(w io.Writer) {
	const columns = 32
	fmt.Fprintf(w, "Node Description:%s%s\n", dots(columns-len(d.Text)), d.Text)
}

func nodeDescription(ctx context.Context, q Query) (Result, error) {
	n, err := q.node(ctx)
	if name := q.Names[n.GUID]; name != "" || err != nil {
		return description{name}, err
	}
	var text mad.NodeDescription
	err = q.Client.Get(ctx, q.Route, mad.AttrNodeDescription, 0, &text)
	return description{string(text)}, err
}

func switchInfo(ctx context.Context, q Query) (Result, error) {
	var s mad.SwitchInfo
	err := q.Client.Get(ctx, q.Route, mad.AttrSwitchInfo, 0, &s)
	return Fields{fmt.Sprintf("# Switch info: %v", q.Route), []Field{
		{"LinearFdbCap", s.LinearCap}, {"RandomFdbCap", s.RandomCap}, {"McastFdbCap", s.MulticastCap}, {"LinearFdbTop", s.LinearTop},
		{"DefPort", s.DefaultPort}, {"DefMcastPrimPort", s.DefaultMulticastPrimaryPort}, {"DefMcastNotPrimPort", s.DefaultMulticastOtherPort},
		{"LifeTime", s.LifeTime}, {"StateChange", bit(s.PortStateChange)}, {"OptSLtoVLMapping", s.OptimizedSLToVL},
		{"LidsPerPort", s.LIDsPerPort}, {"PartEnforceCap", s.EnforcementCap},
		{"InboundPartEnf", bit(s.EnforcesInbound)}, {"OutboundPartEnf", bit(s.EnforcesOutbound)},
		{"FilterRawInbound", bit(s.FilterRawInbound)}, {"FilterRawOutbound", bit(s.FilterRawOutbound)},
		{"EnhancedPort0", bit(s.EnhancedPort0)}, {"MulticastFDBTop", hex(4, s.MulticastTop)},
	}}, err
}

func mellanoxPort(ctx context.Context, q Query) (Result, error) {
	var m mad.MellanoxPort
	err := q.Client.Get(ctx, q.Route, mad.AttrMellanoxPort, uint32(q.Port), &m)
	return Fields{fmt.Sprintf("# MLNX ext Port info: %v port %d", q.Route, q.Port), []Field{
		{"StateChangeEnable", hex(2, m.StateChangeEnable)}, {"LinkSpeedSupported", hex(2, m.SpeedSupported)},
		{"LinkSpeedEnabled", hex(2, m.SpeedEnabled)}, {"LinkSpeedActive", hex(2, m.SpeedActive)},
	}}, err
}

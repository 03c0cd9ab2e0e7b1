package diag_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/diag"
	"isrsh/internal/testkit/switchtest"
)

// bench is two switches with a host each, seen from A. Port 1 joins the switches, and port 2 has the host.
type bench struct {
	view.Fabric
	t       *testing.T
	network *hardware.Network
	client  *mad.Client
}

const cables = "A-B A-h1 B-h2"

// managed returns a bench with a subnet manager running.
func managed(t *testing.T) *bench {
	t.Helper()
	d := switchtest.Start(t, hardwaretest.Sketch(cables))
	return &bench{d.Fabric(), t, d.Emulator.Hardware(), d.Client}
}

// bare returns a bench that nobody has configured, and so nobody mends.
func bare(t *testing.T) *bench {
	t.Helper()
	b := &bench{t: t, network: hardware.New(hardwaretest.Sketch(cables))}
	t.Cleanup(b.network.Close)
	b.client = mad.NewClient(hardwaretest.Attach(t, b.network, "A"))
	b.scan()
	return b
}

// byHand returns a bench whose A, B, h1 and h2 have the LIDs 1 to 4, and whose switches have the given tables from LID 1.
func byHand(t *testing.T, tableA, tableB []byte) *bench {
	t.Helper()
	b := bare(t)
	setPort := func(e topology.End, change func(*mad.PortInfo)) {
		var info mad.PortInfo
		b.must(b.client.Get(t.Context(), b.Subnet.Route(e), mad.AttrPortInfo, uint32(e.Port), &info))
		wish := info.Unchanged()
		change(&wish)
		b.must(b.client.Set(t.Context(), b.Subnet.Route(e), mad.AttrPortInfo, uint32(e.Port), &wish))
	}
	for i, e := range []topology.End{b.end("A", 0), b.end("B", 0), b.end("h1", 1), b.end("h2", 1)} {
		setPort(e, func(p *mad.PortInfo) { p.LID, p.SMLID = uint16(i+1), 1 })
	}
	for _, state := range []mad.PortState{mad.Armed, mad.Active} {
		for near, far := range b.Graph.Cables() {
			setPort(near, func(p *mad.PortInfo) { p.State = state })
			setPort(far, func(p *mad.PortInfo) { p.State = state })
		}
	}
	for name, table := range map[string][]byte{"A": tableA, "B": tableB} {
		end := b.end(name, 0)
		var request mad.Packet
		request.SMP(b.Subnet.Route(end), mad.Set, mad.AttrLinearTable, 0)
		copy(request.Data(), append([]byte{none}, table...))
		_, err := b.client.Query(t.Context(), &request)
		b.must(err)
		info := b.Subnet.Nodes[end.Node].Switch
		info.LinearTop = uint16(len(table))
		b.must(b.client.Set(t.Context(), b.Subnet.Route(end), mad.AttrSwitchInfo, 0, &info))
	}
	b.scan()
	return b
}

const none = 255

var soundA, soundB = []byte{0, 1, 2, 1}, []byte{1, 0, 1, 2}

func (b *bench) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *bench) scan() {
	b.t.Helper()
	subnet, err := discover.Scan(b.t.Context(), b.client, discover.Options{})
	b.must(err)
	b.Fabric = view.Of(subnet, nil)
}

// end is a port in the view, and wired the same port in the hardware, which numbers its nodes otherwise.
func (b *bench) end(name string, port uint8) topology.End {
	return hardwaretest.Port(b.Graph, name, port)
}

func (b *bench) wired(name string, port uint8) topology.End {
	return hardwaretest.Port(b.network.Wiring(), name, port)
}

func (b *bench) lid(name string) uint16 { return b.Graph.Nodes[b.end(name, 0).Node].LID() }

// text returns what a result prints, with the nodes' names in place of their GUIDs.
func (b *bench) text(result diag.Result) string {
	var text strings.Builder
	result.WriteText(&text)
	var pairs []string
	for end, port := range b.Graph.EndPorts() {
		pairs = append(pairs, port.GUID.String(), b.Name(end.Node), b.Graph.Nodes[end.Node].GUID.String(), b.Name(end.Node))
	}
	return strings.NewReplacer(pairs...).Replace(text.String())
}

func (b *bench) checkText(result diag.Result, want ...string) {
	b.t.Helper()
	text := b.text(result)
	for _, part := range want {
		if !strings.Contains(text, part) {
			b.t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func (b *bench) decode(result, into any) {
	b.t.Helper()
	data, err := json.Marshal(result)
	b.must(err)
	b.must(json.Unmarshal(data, into))
}

// checkError wants no error for "", and else one with that text in it.
func checkError(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("the error is %v, want %q", err, want)
	}
}

func TestTraceAndVerifyGoByTheTables(t *testing.T) {
	for name, c := range map[string]struct {
		tableA, tableB []byte
		hops           int
		trace, fault   string
	}{
		"sound":          {soundA, soundB, 3, "", ""},
		"no entry":       {soundA, []byte{1, 0, 1, none}, 2, "B has no route to LID 4", "to h2 (LID 4) ends at B"},
		"beyond the top": {soundA[:3], soundB, 1, "A has no route to LID 4", "to h2 (LID 4) ends at A"},
		"loop":           {soundA, []byte{1, 0, 1, 1}, 3, "runs in a loop through A port 1", "to h2 (LID 4) runs in a loop"},
		"no cable":       {soundA, []byte{1, 0, 1, 9}, 2, "leaves by B port 9, whose state is Down", "to h2 (LID 4) ends at B"},
		"wrong host":     {[]byte{0, 1, 2, 2}, soundB, 2, "ends at h1 port 1, which does not have it", "to h2 (LID 4) ends at"},
	} {
		t.Run(name, func(t *testing.T) {
			b, sound := byHand(t, c.tableA, c.tableB), c.trace == ""
			trace := &diag.Trace{Fabric: b.Fabric, From: b.end("h1", 1), To: b.end("h2", 1)}
			checkError(t, trace.Follow(t.Context(), b.client, 4), c.trace)
			var got struct {
				Hops    []any
				Arrived bool
			}
			b.decode(trace, &got)
			if len(got.Hops) != c.hops || got.Arrived != sound {
				t.Errorf("the trace has %d hops and arrived %t, want %d and %t", len(got.Hops), got.Arrived, c.hops, sound)
			}
			verdict, err := diag.VerifyRoutes(t.Context(), b.client, b.Fabric, 0)
			b.must(err)
			if verdict.OK != sound || (verdict.Err() == nil) != sound {
				t.Errorf("the verdict is %t, %v", verdict.OK, verdict.Err())
			}
			if sound {
				b.checkText(verdict, "2 switches, 2 adapters, 3 links", "all 2 host pairs are reachable", "2 pairs pass 2", "the tables are empty")
			} else {
				b.checkText(verdict, "1 of 2 host pairs have no route", c.fault)
			}
		})
	}
}

func TestTraceText(t *testing.T) {
	b := byHand(t, soundA, soundB)
	trace := &diag.Trace{Fabric: b.Fabric, From: b.end("h1", 1), To: b.end("B", 0)}
	b.must(trace.Follow(t.Context(), b.client, 2))
	b.checkText(trace, `From ca {h1} portnum 1 lid 3-3 "h1"
[1] -> switch port {A}[2] lid 1-1 "A"
[1] -> switch port {B}[1] lid 2-2 "B"
To switch {B} portnum 0 lid 2-2 "B"
`)
	trace.Brief = true
	b.checkText(trace, "From {h1}[1]\n[1] -> {A}[2]\n[1] -> {B}[1]\nTo {B}[0]\n")
}

func TestWithoutAManager(t *testing.T) {
	b := bare(t)
	verdict, err := diag.VerifyRoutes(t.Context(), b.client, b.Fabric, 0)
	b.must(err)
	checkError(t, verdict.Err(), "ports without a LID of their own: 4")
	b.checkText(verdict, "there are no two hosts with a LID", "the link from A port 1 to B port 1 is in state Init")
	checkError(t, (&diag.Trace{Fabric: b.Fabric, To: b.end("h2", 1)}).Follow(t.Context(), b.client, 0), "h2 has no LID")
	_, err = diag.SA{Client: b.client}.Paths(t.Context(), 1, 2)
	checkError(t, err, "no subnet manager has configured this port")
	managers, _, err := diag.ListManagers(t.Context(), b.client, b.Fabric)
	b.must(err)
	b.checkText(managers, "No subnet manager answers.")
}

func TestWithAManager(t *testing.T) {
	b := managed(t)
	managers, _, err := diag.ListManagers(t.Context(), b.client, b.Fabric)
	b.must(err)
	b.checkText(managers, fmt.Sprintf("Master SM: Port=0 LID=%d GUID=A ", b.lid("A")), "Priority:3 Node_Type=SW Node_Description=A\n")
	sa := diag.SA{Client: b.client}
	paths, err := sa.Paths(t.Context(), b.lid("h1"), b.lid("h2"))
	if err != nil || len(paths) != 1 || paths[0].DGID.GUID() != b.Graph.Port(b.end("h2", 1)).GUID {
		t.Errorf("the paths to h2 are %+v, %v", paths, err)
	}
	for key, exists := range map[uint16]bool{0x7fff: true, 0x0010: false} {
		if group, err := sa.Broadcast(t.Context(), key); (group != nil) != exists || err != nil {
			t.Errorf("the broadcast group of %#x is %+v, %v", key, group, err)
		}
	}
	records, err := sa.Records(t.Context(), &mad.NodeRecord{}, 0)
	b.must(err)
	var nodes []struct{ NodeDescription string }
	b.decode(records, &nodes)
	var names []string
	for _, node := range nodes {
		names = append(names, node.NodeDescription)
	}
	slices.Sort(names)
	if !slices.Equal(names, []string{"A", "B", "h1", "h2"}) {
		t.Errorf("the node records are of %q", names)
	}
}

func TestTables(t *testing.T) {
	b := byHand(t, []byte{0, none, 2, 1}, soundB)
	const own, h1, h2 = "0x0001 000 : (Switch portguid A: 'A')\n", "0x0003 002 : (Channel Adapter portguid h1: 'h1')\n", "0x0004 001 : (Channel Adapter portguid h2: 'h2')\n"
	for want, tables := range map[string]diag.Tables{
		own + h1 + h2 + "3 valid lids dumped \n":           {},
		h1 + "1 valid lids dumped \n":                      {First: 2, Last: 3},
		"0 valid lids dumped \n":                           {First: 9},
		"0x0002 255 : (illegal port)\n1 lids dumped \n":    {First: 2, Last: 2, All: true},
		"0x0003 002 \n0x0004 001 \n2 valid lids dumped \n": {First: 3, Last: 99, NoDestinations: true},
	} {
		tables.Fabric = b.Fabric
		b.must(tables.Read(t.Context(), b.client, mad.Route{LID: 1}, "Lid 1"))
		b.checkText(&tables, "of switch Lid 1 guid A (A):\n  Lid  Out   Destination\n       Port     Info \n"+want)
	}
	checkError(t, (&diag.Tables{Fabric: b.Fabric}).Read(t.Context(), b.client, mad.Route{LID: 3}, ""), "is no switch")
}

func TestSmpquery(t *testing.T) {
	b := byHand(t, soundA, soundB)
	for _, c := range []struct {
		operation        string
		lid              uint16
		port             int
		field, want, err string
	}{
		{"ni", 2, 0, "NumPorts", "12", ""},
		{"ni", 4, 0, "NodeType", "Channel Adapter", ""},
		{"nd", 4, 0, "description", "h2", ""},
		{"nd", 3, 0, "description", "login", ""},
		{"si", 2, 0, "LinearFdbTop", "4", ""},
		{"pi", 4, 1, "Lid", "4", ""},
		{"pi", 2, 2, "LinkState", "Active", ""},
		{"pi", 2, 12, "LinkState", "Down", ""},
		{operation: "pi", lid: 2, port: 13, err: "there is no port 13: the node has 12"},
		{operation: "si", lid: 4, err: "switchinfo of Lid 4"},
		{operation: "ni", lid: 9, err: mad.ErrNoAnswer.Error()},
	} {
		i := slices.IndexFunc(diag.Operations, func(o diag.Operation) bool { return slices.Contains(o.Names, c.operation) })
		names := map[mad.GUID]string{b.Graph.Nodes[b.end("h1", 1).Node].GUID: "login"}
		result, err := diag.Operations[i].Run(t.Context(), diag.Query{Client: b.client, Route: mad.Route{LID: c.lid}, Port: c.port, Names: names})
		checkError(t, err, c.err)
		var fields map[string]any
		b.decode(result, &fields)
		if got := fmt.Sprint(fields[c.field]); c.err == "" && got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestPerfquery(t *testing.T) {
	b := byHand(t, soundA, soundB)
	b.must(b.network.Count(b.wired("B", 3), mad.RcvErrors, 5))
	b.must(b.network.Count(b.wired("B", 4), mad.RcvErrors, 7))
	b.must(b.network.Count(b.wired("B", 5), mad.RcvErrors, 100))
	for name, c := range map[string]struct {
		query     diag.Perfquery
		want, err string
	}{
		"one":          {diag.Perfquery{LID: 2, Ports: []uint8{3}}, "5", ""},
		"two":          {diag.Perfquery{LID: 2, Ports: []uint8{3, 4}}, "5 7", ""},
		"two added":    {diag.Perfquery{LID: 2, Ports: []uint8{3, 4}, All: true}, "12", ""},
		"all added":    {diag.Perfquery{LID: 2, Ports: []uint8{3}, All: true}, "112", ""},
		"each":         {diag.Perfquery{LID: 2, Ports: []uint8{3}, All: true, Loop: true}, "0 0 5 7 100 0 0 0 0 0 0 0", ""},
		"no such port": {diag.Perfquery{LID: 2, Ports: []uint8{13}}, "", "the node at LID 2 has no port 13"},
		"no such LID":  {diag.Perfquery{LID: 9, Ports: []uint8{1}}, "", "the performance agent at LID 9"},
	} {
		c.query.Client = b.client
		readings, summed, err := c.query.Read(t.Context())
		checkError(t, err, c.err)
		var values []string
		for line := range strings.Lines(b.text(c.query.Show(readings, summed))) {
			if value, found := strings.CutPrefix(line, "PortRcvErrors:"); found {
				values = append(values, strings.Trim(value, ".\n"))
			}
		}
		if got := strings.Join(values, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestErrorQuery(t *testing.T) {
	b := byHand(t, soundA, soundB)
	b.must(b.network.Count(b.wired("B", 2), mad.SymbolErrors, 10))
	b.must(b.network.Count(b.wired("h1", 1), mad.RcvErrors, 3))
	b.network.Mute(b.wired("h2", 1).Node)
	for _, c := range []struct {
		query diag.ErrorQuery
		bad   int
		want  string
	}{
		{diag.ErrorQuery{}, 2, "port 2: [SymbolErrorCounter == 10]\n"},
		{diag.ErrorQuery{Limits: []diag.Limit{{Counter: mad.SymbolErrors, Most: 9}}}, 2, "4 nodes checked, 2 bad nodes found"},
		{diag.ErrorQuery{Limits: []diag.Limit{{Counter: mad.SymbolErrors, Most: 10}}}, 1, "## Thresholds: [SymbolErrorCounter = 10]\n"},
		{diag.ErrorQuery{Suppressed: []mad.Counter{mad.RcvErrors}}, 1, "## Suppressed: PortRcvErrors\n"},
		{diag.ErrorQuery{OnlyData: true}, 0, "port 12: [PortXmitData == 0 (0.000B)]"},
	} {
		q := &c.query
		q.Fabric, q.Wanted = b.Fabric, func(int) bool { return true }
		b.must(q.Read(t.Context(), b.client))
		if q.BadPorts() != c.bad {
			t.Errorf("%d ports are bad, want %d:\n%s", q.BadPorts(), c.bad, b.text(q))
		}
		b.checkText(q, c.want, " 1 PMA query failures")
	}
}

func TestLinkInfo(t *testing.T) {
	b := bare(t)
	b.must(b.network.SetRate(b.wired("A", 2), mad.Width1X, mad.SDR))
	b.must(diag.SetPhys(t.Context(), b.client, b.Fabric, b.end("A", 3), mad.Disabled))
	b.scan()
	info := diag.LinkInfo{Fabric: b.Fabric, Wanted: func(node int) bool { return b.Name(node) == "A" }}
	b.checkText(info, "Switch: A A:\n", `"B" ( )`, `"h1" (Could be 4X Could be 10.0 Gbps)`, "3[  ] ==(                Down/Disabled)==>")
	info.OnlyDown = true
	var ports []struct{ Port int }
	b.decode(info, &ports)
	if len(ports) != 10 || ports[0].Port != 3 {
		t.Errorf("the ports that are down are %v, want 3 to 12", ports)
	}
}

func TestDisablingTheWayBackIsNoFailure(t *testing.T) {
	b := bare(t)
	b.must(diag.SetPhys(t.Context(), b.client, b.Fabric, b.end("B", 1), mad.Disabled))
	checkError(t, diag.SetPhys(t.Context(), b.client, b.Fabric, b.end("B", 2), mad.Disabled), "B port 2")
}

func TestNodeListsPutTheLastFoundFirst(t *testing.T) {
	b := bare(t)
	hosts := diag.Topology{Fabric: b.Fabric, Style: diag.ShortList, Types: []mad.NodeType{mad.Adapter}}
	if got, want := b.text(hosts), "Ca\t: h2 ports 2 \"h2\"\nCa\t: h1 ports 2 \"h1\"\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	b.checkText(diag.Topology{Fabric: b.Fabric, Style: diag.PortReport}, "CA     0  1 h2 4x QDR - SW     0  2 B ( 'h2' - 'B' )\n")
}

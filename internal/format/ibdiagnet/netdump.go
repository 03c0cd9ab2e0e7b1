package ibdiagnet

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// switchLine matches the start of a switch's block:
//
//	"MF0;edge:MQM9700/U1", Mellanox, 0xaa00000000000010, LID 24
var switchLine = regexp.MustCompile(`(?i)^"(.*)"\s*,\s*([^,"]*?)\s*,\s*(0x\w+)\s*,\s*LID\s+(\S+)$`)

// IsNetDumpLine reports whether a line starts a switch's block in a net_dump.
func IsNetDumpLine(line string) bool {
	return strings.HasPrefix(line, `"`) && switchLine.MatchString(line)
}

// netDump reads a block for each switch, with a row for each port. Neighbours' ports are named by their labels.
type netDump struct {
	File
	Fabric
	nodes map[mad.GUID]*Node
	// numbers has the ports of the switches by their labels.
	numbers    map[labelled]uint8
	neighbours []neighbour
	current    *Node
	row        row
	width      int
}

type labelled struct {
	node  mad.GUID
	label string
}

// neighbour is a cable whose far end has yet to be looked up.
type neighbour struct {
	Cable
	label, lid, description string
}

// ReadNetDump reads a net_dump.
func ReadNetDump(f File) (*Fabric, error) {
	d := &netDump{File: f, Fabric: Fabric{Survey: &survey.Survey{}, Started: Started(f.Lines)}}
	for number, line := range f.Lines {
		var err error
		switch {
		case line == "":
		case IsNetDumpLine(line):
			err = d.parseSwitch(number, line)
		case line[0] != '#':
			err = d.parsePort(number, line)
		case d.current != nil && strings.HasPrefix(strings.TrimSpace(line[1:]), ":"):
			if err := d.parseHeading(number, line); err != nil {
				return nil, err
			}
		}
		if err != nil {
			f.Tell(harmOfStray(line, " : ", LostCabling), number, "%v; the line is left out", err)
		}
		if len(d.Nodes) > topology.MaxNodes || len(d.Survey.Links) > topology.MaxTotalPorts || len(d.neighbours) > topology.MaxTotalPorts {
			return nil, f.errorf(number, "more than the limit of %d switches or %d ports", topology.MaxNodes, topology.MaxTotalPorts)
		}
	}
	f.checkClosed()
	d.findNeighbours()
	return &d.Fabric, nil
}

func (d *netDump) parseSwitch(number int, line string) error {
	m := switchLine.FindStringSubmatch(line)
	d.current = nil
	guid, err := mad.ParseGUID(m[3])
	switch {
	case err != nil:
		return err
	case d.nodes[guid] != nil:
		return fmt.Errorf("switch %v was already described at line %d", guid, d.nodes[guid].Line)
	}
	d.current = d.add(number, mad.Switch, guid, m[1])
	d.current.Addresses = []Address{{GUID: guid, LID: m[4], Line: number}}
	d.current.VendorID = map[string]uint32{"mellanox": mad.VendorMellanox, "nvidia": mad.VendorMellanox, "voltaire": mad.VendorVoltaire}[strings.ToLower(m[2])]
	return nil
}

func (d *netDump) add(line int, kind mad.NodeType, guid mad.GUID, description string) *Node {
	n := &Node{Node: topology.Node{Type: kind, GUID: guid, Description: description}, Line: line}
	put(&d.nodes, guid, n)
	d.Nodes = append(d.Nodes, n)
	return n
}

func (d *netDump) parseHeading(number int, line string) error {
	// The rows below a switch's broken line must not pass for those of the switch before it.
	if d.current.Size > 0 {
		d.current = nil
	}
	names := split(nil, line, ':')
	d.row.columns, d.width = columnsOf(names), len(names)
	if lacking := d.row.lacks("#", "Sta", "LWA", "LSA", "Neighbor Guid", "N#", "NLID", "Neighbor Description"); lacking != "" {
		return d.errorf(number, "the table of ports has no column %s", lacking)
	}
	// Where the labels are the numbers, there is no column for the latter.
	if d.row.lacks("PortNum") != "" {
		d.row.columns["portnum"] = d.row.columns["#"]
	}
	return nil
}

var (
	portStates = map[string]mad.PortState{"DOW": mad.Down, "INI": mad.Init, "ARM": mad.Armed, "ACT": mad.Active}
	physStates = map[string]mad.PhysState{"SLE": mad.Sleep, "POL": mad.Polling, "DIS": mad.Disabled, "LIN": mad.LinkUp}
)

// LaneSpeeds has the speeds by their Gb/s, in lower case as IBDM's files and OpenSM's subnet.lst write them.
var LaneSpeeds = map[string]mad.Speed{
	"2.5": mad.SDR, "5": mad.DDR, "10": mad.QDR, "fdr10": mad.FDR10,
	"14": mad.FDR, "25": mad.EDR, "50": mad.HDR, "100": mad.NDR, "200": mad.XDR,
}

// PortState reads a state as IBDM's files write it, such as ACT, or returns zero.
func PortState(text string) mad.PortState { return portStates[firstLetters(text)] }

func firstLetters(text string) string { return strings.ToUpper(text[:min(len(text), 3)]) }

func (d *netDump) parsePort(number int, line string) error {
	if d.current == nil || d.row.columns == nil {
		return fmt.Errorf("%.60q follows no switch with a heading", line)
	}
	r := &d.row
	r.cells, r.err = split(r.cells[:0], line, ':'), nil
	if len(r.cells) < d.width || strings.Count(line, `"`) == 1 {
		return errors.New("this port's row is cut short")
	}
	port := survey.Port{Node: d.current.GUID, Number: uint8(r.number("portnum", 1, topology.MaxPorts))}
	link := survey.Link{State: PortState(r.text("sta")), Phys: physStates[firstLetters(r.text("physsta"))], MTU: mad.MTU(r.orZero("mtu", uint64(mad.MTU4096)))}
	n := neighbour{Cable{From: port, Speed: LaneSpeeds[strings.ToLower(r.text("lsa"))], Line: number}, r.text("n#"), r.text("nlid"), r.text("neighbor description")}
	_ = n.Width.UnmarshalText([]byte(r.text("lwa"))) // a cable without a rate is reported later
	if !isAbsent(r.text("neighbor guid")) {
		n.To.Node = r.guid("neighbor guid")
	}
	if r.err != nil {
		return r.err
	}
	d.current.Size = max(d.current.Size, int(port.Number))
	put(&d.Survey.Links, port, link)
	put(&d.numbers, labelled{port.Node, r.text("#")}, port.Number)
	NoteLabel(d.Survey, port, true, r.text("#"))
	if n.To.Node != 0 {
		d.neighbours = append(d.neighbours, n)
	}
	return nil
}

// findNeighbours makes the cables, and the nodes that have no block: adapters, and switches that a file cut short has lost.
func (d *netDump) findNeighbours() {
	links := map[mad.GUID]int{}
	for _, n := range d.neighbours {
		links[n.To.Node]++
	}
	for _, n := range d.neighbours {
		port, listed := d.numbers[labelled{n.To.Node, n.label}]
		ofSwitch := listed
		if !listed {
			port, ofSwitch = portOfLabel(n.label)
		}
		if n.To.Number = port; port == 0 {
			d.Tell(LostCabling, n.Line, "no port of %v is known by the label %.20q; the link is left out", n.To.Node, n.label)
			continue
		}
		far := d.nodes[n.To.Node]
		switch {
		case far == nil && (ofSwitch || links[n.To.Node] > 2):
			far = d.add(n.Line, mad.Switch, n.To.Node, n.description)
			far.Addresses = []Address{{GUID: far.GUID, LID: n.lid, Line: n.Line}}
		case far == nil:
			far = d.add(n.Line, mad.Adapter, n.To.Node, n.description)
			far.ByPortGUID = !pciLabel.MatchString(n.label)
		}
		if !far.IsSwitch() {
			far.Size, far.Addresses = max(far.Size, int(port)), append(far.Addresses, Address{Port: port, GUID: far.GUID, LID: n.lid, Line: n.Line})
			NoteLabel(d.Survey, n.To, false, n.label)
		}
		n.ToName = n.description
		d.Cables = append(d.Cables, n.Cable)
	}
}

// portOfLabel returns zero for a label whose number only its switch's block could tell.
func portOfLabel(label string) (port uint8, ofSwitch bool) {
	const mostOnAnAdapter, inACage = 4, 2
	parts := strings.Split(label, "/")
	number := func(i int) int {
		n, _ := strconv.ParseUint(parts[i], 10, 8)
		return int(n)
	}
	last := number(len(parts) - 1)
	switch numeric := strings.Trim(label, "0123456789/") == ""; {
	case len(parts) == 1 || !numeric && last <= mostOnAnAdapter:
		return uint8(last), last > mostOnAnAdapter
	case numeric && len(parts) == 3 && number(1) > 0 && number(1) <= topology.MaxPorts/inACage && last > 0 && last <= inACage:
		return uint8(inACage*(number(1)-1) + last), true
	default:
		return 0, true
	}
}

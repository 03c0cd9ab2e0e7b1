package ibdiagnet

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

func readNode(d *database, r *row) {
	const maxVendorID = 1<<24 - 1
	n := &Node{Line: r.line, Size: int(r.number("numports", 1, topology.MaxPorts)), Node: topology.Node{
		Type: mad.NodeType(r.number("nodetype", uint64(mad.Adapter), uint64(mad.Router))), GUID: r.guid("nodeguid"),
		SystemGUID: mad.GUID(r.orZero("systemimageguid", math.MaxUint64)), Description: r.text("nodedesc"),
		VendorID: uint32(r.orZero("vendorid", maxVendorID)), DeviceID: uint16(r.orZero("deviceid", math.MaxUint16)), Revision: uint32(r.orZero("revision", math.MaxUint32)),
	}}
	if r.err == nil && d.nodes[n.GUID] != nil {
		r.err = errors.New("an earlier node has this GUID")
		if n.Description != d.nodes[n.GUID].Description {
			d.Survey.Duplicates = append(d.Survey.Duplicates, survey.Duplicate{GUID: n.GUID, Nodes: []mad.GUID{n.GUID}})
		}
	}
	if r.err == nil {
		put(&d.nodes, n.GUID, n)
		d.Nodes = append(d.Nodes, n)
	}
}

func readSwitch(d *database, r *row) {
	if n := d.nodes[r.guid("nodeguid")]; n != nil {
		n.EnhancedPort0 = r.text("enp0") == "1"
	}
}

// portRow is what PORTS says of a port.
type portRow struct {
	Address
	survey.Link
	width mad.Width
	speed mad.Speed
	// subnet is nil if the row does not tell it.
	subnet *survey.Subnet
}

func readPort(d *database, r *row) {
	const maxLMC, maxCode = 7, 15
	width := func(name string) mad.Width { return widest(r.orZero(name, math.MaxUint8)) }
	speed := func(name string) mad.Speed { return fastest(r.orZero(name, math.MaxUint32)) }
	port, lid := r.port(), r.text("lid")
	if number, ok := parseNumber(lid); ok {
		lid = strconv.FormatUint(number, 10)
	}
	p := &portRow{
		Address: Address{Port: port.Number, GUID: mad.GUID(r.orZero("portguid", math.MaxUint64)), LID: lid, LMC: uint8(r.orZero("lmc", maxLMC)), Line: r.line},
		Link: survey.Link{
			State: mad.PortState(r.orZero("portstate", maxCode)), Phys: mad.PhysState(r.orZero("portphystate", maxCode)),
			WidthSupported: width("linkwidthsup"), WidthEnabled: width("linkwidthen"), SpeedSupported: speed("linkspeedsup"), SpeedEnabled: speed("linkspeeden"),
			MTU: mad.MTU(r.orZero("nmtu", maxCode)), OperationalVLs: uint8(r.orZero("opvls", maxCode)), MTUSupported: mad.MTU(r.orZero("mtucap", maxCode)),
		},
		width: width("linkwidthactv"), speed: speed("linkspeedactv"),
	}
	if master, given := r.optional("msmlid", math.MaxUint16); given {
		p.subnet = &survey.Subnet{MasterLID: uint16(master), Prefix: r.orZero("gidprfx", math.MaxUint64)}
	}
	if r.err == nil {
		put(&d.ports, port, p)
		_, d.Survey.HasLMC = r.columns["lmc"]
	}
}

func widest(mask uint64) mad.Width {
	for _, width := range slices.Backward(mad.Widths[:]) {
		if mask&uint64(width) != 0 {
			return width
		}
	}
	return 0
}

// speedBits are ibdiagnet's own. Beside a fast speed's bit, that of QDR may be set too.
var speedBits = [...]uint64{
	mad.SDR: 1, mad.DDR: 2, mad.QDR: 4, mad.FDR10: 0x10000, mad.FDR: 0x100, mad.EDR: 0x200, mad.HDR: 0x400, mad.NDR: 0x800, mad.XDR: 0x1000000,
}

func fastest(mask uint64) mad.Speed {
	speed := mad.XDR
	for speed > 0 && mask&speedBits[speed] == 0 {
		speed--
	}
	return speed
}

// readFDR10 reads the vendor's attribute that alone tells FDR10 from QDR.
func readFDR10(d *database, r *row) {
	bit := func(name string) uint8 { return uint8(r.orZero(name, math.MaxUint8) & 1) }
	port, speeds := r.port(), mad.MellanoxPort{SpeedSupported: bit("linkspeedsupported"), SpeedEnabled: bit("linkspeedenabled"), SpeedActive: bit("linkspeedactive")}
	if r.err == nil && speeds != (mad.MellanoxPort{}) {
		put(&d.fdr10, port, speeds)
	}
}

func readLink(d *database, r *row) {
	end := func(guid, port string) survey.Port {
		return survey.Port{Node: r.guid(guid), Number: uint8(r.number(port, 1, topology.MaxPorts))}
	}
	if c := (Cable{From: end("nodeguid1", "portnum1"), To: end("nodeguid2", "portnum2"), Line: r.line}); r.err == nil {
		d.Cables = append(d.Cables, c)
	}
}

// assemble joins the sections, in whatever order they came.
func (d *database) assemble() {
	for port, has := range d.fdr10 {
		if p := d.ports[port]; p != nil {
			for speed, bit := range map[*mad.Speed]uint8{&p.speed: has.SpeedActive, &p.SpeedSupported: has.SpeedSupported, &p.SpeedEnabled: has.SpeedEnabled} {
				if *speed == mad.QDR && bit != 0 {
					*speed = mad.FDR10
				}
			}
		}
	}
	d.assembleCables()
	for _, n := range d.Nodes {
		for number := range n.Size + 1 {
			port := survey.Port{Node: n.GUID, Number: uint8(number)}
			p := d.ports[port]
			if p != nil && (number == 0) == n.IsSwitch() {
				n.Addresses = append(n.Addresses, p.Address)
				if p.subnet != nil {
					put(&d.Survey.Subnets, port, *p.subnet)
				}
			}
			if p != nil && number > 0 {
				put(&d.Survey.Links, port, p.Link)
			}
		}
	}
	for port, counters := range d.Survey.Counters {
		counters.Rise = d.rise[port]
		d.Survey.Counters[port], d.Survey.HasRise = counters, d.rise != nil
	}
	d.noteUncounted()
	for port, entries := range d.keys {
		slices.SortStableFunc(entries, func(a, b indexedKey) int { return cmp.Or(cmp.Compare(a.block, b.block), cmp.Compare(a.index, b.index)) })
		for _, entry := range entries {
			put(&d.Survey.PKeys, port, append(d.Survey.PKeys[port], entry.key))
		}
	}
	// A run that asked and found no manager has the section, without rows.
	if d.emptyButWhole["SM_INFO"] {
		d.Survey.Managers = []survey.Manager{}
	}
}

// assembleCables gives each cable the lesser of the rates at its ends.
func (d *database) assembleCables() {
	linked := map[mad.GUID]bool{}
	for i := range d.Cables {
		c := &d.Cables[i]
		for _, end := range []survey.Port{c.From, c.To} {
			linked[end.Node] = true
			p := d.ports[end]
			if p == nil {
				if d.nodes[end.Node] != nil {
					d.Tell(LostCabling, c.Line, "the section PORTS lacks port %d of %v", end.Number, end.Node)
				}
				continue
			}
			if c.Width == 0 || p.width != 0 && p.width.Lanes() < c.Width.Lanes() {
				c.Width = p.width
			}
			c.Speed = min(cmp.Or(c.Speed, p.speed), cmp.Or(p.speed, c.Speed))
		}
	}
	for _, n := range d.Nodes {
		if !linked[n.GUID] && len(d.Nodes) > 1 {
			d.Tell(LostCabling, n.Line, "the section LINKS has no link of %.70q, %v", n.Description, n.GUID)
		}
	}
}

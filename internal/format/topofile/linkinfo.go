package topofile

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"isrsh/internal/format/ibdiagnet"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// iblinkinfo has a row for each port. Without -l, a heading names the node, and the far end has no GUID:
//
//	Switch: 0xaa00000000000010 east:
//	   1  4[  ] ==( 4X  10.0 Gbps Active/  LinkUp)==>  2  4[  ] "west" (Could be 12X )
//	0xaa00000000000010 "  east" 1  4[  ] ==( 4X  10.0 Gbps Active/  LinkUp)==>  0xaa00000000000020  2  4[  ] "west" ( )
var (
	linkInfoHeading = regexp.MustCompile(`(?i)^(?:(Switch):?\s+(0x\w+)|(CA|Router):)\s?(.*):$`)
	linkInfoRow     = regexp.MustCompile(`(?i)^(0x\w+)?\s*(?:"(.*?)")?\s*(\d+)\s+(\d+)\[[^\]]*\]\s*==\((.*?)(\w+)\s*/\s*([\w ]+?)\s*\)(?:\s*\(HOQ[^)]*\))?\s*==>` +
		`\s*(0x\w+)?\s*(?:(\d+)\s+(\d+))?\s*\[[^\]]*\]\s*"(.*)"\s*\((.*)\)$`)
	linkInfoRate = regexp.MustCompile(`(?i)(\d+X)\b|([\d.]+)\s*Gbps(\s*\(FDR10\))?|(FDR10)`)
)

var signallingRates = map[float64]mad.Speed{2.5: mad.SDR, 5: mad.DDR, 10: mad.QDR, 14.0625: mad.FDR, 25.78125: mad.EDR, 53.125: mad.HDR, 106.25: mad.NDR, 212.5: mad.XDR}

func isLinkInfoLine(line string) bool {
	return strings.Contains(line, "==>") && linkInfoRow.MatchString(line)
}

type linkInfoParser struct {
	*builder
	// heading has the type, description and, of a switch, GUID that the last one gave.
	heading topology.Node
	halves  []halfLink
}

// halfLink is a link as one of its ends tells it.
type halfLink struct {
	near, far socket
	from      *record
	farGUID   mad.GUID
	width     mad.Width
	speed     mad.Speed
	line      int
}

// socket is all that a plain listing says of a far end.
type socket struct {
	lid, description string
	port             uint8
}

func readLinkInfo(in input) (*Contents, error) {
	p := &linkInfoParser{builder: in.builder}
	if err := in.parseLines(p.parse); err != nil {
		return nil, err
	}
	if err := p.joinHalves(); err != nil {
		return nil, err
	}
	in.markModernAdapters()
	return in.contents()
}

func (p *linkInfoParser) parse(line string) error {
	if m := linkInfoRow.FindStringSubmatch(line); m != nil {
		return p.parseRow(m)
	}
	m := linkInfoHeading.FindStringSubmatch(line)
	if m != nil {
		p.heading = topology.Node{Type: nodeTypes[strings.ToLower(m[1]+m[3])], GUID: hexGUID(m[2]), Description: strings.TrimSpace(m[4])}
		return nil
	}
	// The rows below a broken heading must not pass for those of the switch before it.
	if word, _, _ := strings.Cut(strings.ToLower(line), ":"); !strings.Contains(line, "==") || nodeTypes[word] != 0 {
		p.heading = topology.Node{}
	}
	return errUnknown(line)
}

func (p *linkInfoParser) parseRow(m []string) error {
	port, err := parsePortNumber(m[4], 10)
	if err != nil {
		return err
	}
	r, description, err := p.owner(hexGUID(m[1]), m[2], port)
	if err != nil {
		return err
	}
	if own := r.address(r.node.EndPort(port)); own.line == 0 {
		own.guid = r.node.GUID
		p.setLID(own, m[3], 10)
	} else if m[1] == "" && m[3] != strconv.Itoa(int(own.lid)) {
		return errors.New("this port has another LID than its switch, so a heading is missing")
	}
	r.growTo(port)
	link := survey.Link{State: ibdiagnet.PortState(m[6]), Phys: physState(m[7])}
	if m[10] != "" {
		half := halfLink{from: r, near: socket{m[3], description, port}, far: socket{lid: m[9], description: strings.TrimSpace(m[11])}, farGUID: hexGUID(m[8]), line: p.line}
		if half.far.port, err = parsePortNumber(m[10], 10); err != nil {
			return err
		}
		if half.width, half.speed = parseLinkInfoRate(m[5]); half.speed == 0 {
			p.warnOfSpeed(strings.TrimSpace(m[5]))
		}
		// Without a "Could be", the link runs at the best that both ends support.
		width, speed := parseLinkInfoRate(m[12])
		if link.WidthSupported, link.SpeedSupported = half.width, max(half.speed, speed); width.Lanes() > half.width.Lanes() {
			link.WidthSupported = width
		}
		p.halves = append(p.halves, half)
	}
	p.remarks = append(p.remarks, remark{of: r, port: port, link: link})
	return nil
}

// owner returns the node of a row, and what the row calls it. A row has a GUID unless it is under a switch's heading, and a description with -l.
func (p *linkInfoParser) owner(guid mad.GUID, description string, port uint8) (*record, string, error) {
	node := topology.Node{Type: mad.Adapter, GUID: guid, Description: strings.TrimSpace(description)}
	if description == "" && p.heading.Type != 0 && (guid == 0) == p.heading.IsSwitch() {
		node.Type, node.GUID, node.Description = p.heading.Type, cmp.Or(guid, p.heading.GUID), p.heading.Description
	}
	if node.GUID == 0 {
		return nil, "", errors.New("this port follows no readable heading")
	}
	r := p.record(node.GUID.String())
	if !r.described {
		node.VendorID = uint32(node.GUID >> 40)
		r.node, r.described, r.portGUIDOnly = node, true, true
	} else if r.ports != int(port) {
		r.becomeSwitch()
	}
	return r, node.Description, nil
}

// becomeSwitch is for a listing without types, in which only a switch has one GUID on several ports.
func (r *record) becomeSwitch() {
	if !r.node.IsSwitch() && len(r.addresses) > 0 {
		r.addresses[0].port = 0
	}
	r.node.Type = mad.Switch
}

func physState(text string) mad.PhysState {
	for state := mad.Sleep; state < 8; state++ {
		if strings.EqualFold(text, state.String()) {
			return state
		}
	}
	return 0
}

func parseLinkInfoRate(text string) (width mad.Width, speed mad.Speed) {
	for _, m := range linkInfoRate.FindAllStringSubmatch(text, -1) {
		switch rate, _ := strconv.ParseFloat(m[2], 64); {
		case m[1] != "":
			_ = width.UnmarshalText([]byte(m[1])) // an unknown width stays zero
		case m[3]+m[4] != "":
			speed = mad.FDR10
		default:
			speed = signallingRates[rate]
		}
	}
	return width, speed
}

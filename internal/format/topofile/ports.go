package topofile

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"isrsh/internal/ib/mad"
)

// portsLine matches a line of ibnetdiscover -p, with or without a far end:
//
//	CA 134 1 0x7cfe9003003b4bde 4x EDR - SW 1719 10 0x7cfe9003009ce5b0 ( 'o0001 HCA-1' - 'leaf' )
var portsLine = regexp.MustCompile(`(?i)^(CA|SW|RT)\s+(?:(\S+)\s+)?(\d+)\s+(0x\w+)\s+(\S+)\s+(\S+)` +
	`(?:\s+-\s+(CA|SW|RT)\s+(?:(\S+)\s+)?(\d+)\s+(0x\w+)\s*\(\s*'(.*?)'\s+-\s+'(.*)'\s*\)|\s*(.*))$`)

// brokenFarEnd tells what is left of a far end from the description of an unconnected port.
var brokenFarEnd = regexp.MustCompile(`(?i)^(-(\s|$)|[^']*\b(CA|SW|RT)\s.*0x)`)

var shortTypes = map[string]mad.NodeType{"CA": mad.Adapter, "SW": mad.Switch, "RT": mad.Router}

// isPortsLine spares most lines the pattern, since a file of another format may have millions.
func isPortsLine(line string) bool {
	return len(line) > len("CA ") && line[2] <= ' ' && strings.IndexByte("CSR", line[0]&^0x20) >= 0 && portsLine.MatchString(line)
}

func (b *builder) parsePorts(line string) error {
	m := portsLine.FindStringSubmatch(line)
	if m == nil || brokenFarEnd.MatchString(m[13]) {
		return errUnknown(line)
	}
	unlinkedName := strings.TrimSuffix(strings.TrimPrefix(m[13], "'"), "'")
	near, nearPort, err := b.listedPort(m[1:5], m[11]+unlinkedName)
	if err != nil || m[7] == "" {
		return err
	}
	far, farPort, err := b.listedPort(m[7:11], m[12])
	if err != nil {
		return err
	}
	width, speed := b.parseRate([]string{strings.ToLower(m[5] + m[6])})
	b.cables = append(b.cables, cable{near, far, nearPort, farPort, width, speed, b.line, [2]string{m[11], m[12]}})
	return nil
}

// listedPort records one end, given as type, LID, port and port GUID.
func (b *builder) listedPort(fields []string, description string) (*record, uint8, error) {
	port, err := parsePortNumber(fields[2], 10)
	if err != nil {
		return nil, 0, err
	}
	r := b.record(strings.ToLower(fields[3]))
	if !r.described {
		guid, err := mad.ParseGUID(fields[3])
		if err != nil {
			b.warn(b.line, "%v; the node gets a new one", err)
		}
		r.described, r.portGUIDOnly = true, true
		r.node.Type, r.node.GUID, r.node.Description = shortTypes[strings.ToUpper(fields[0])], guid, description
		r.node.VendorID = uint32(guid >> 40)
		own := r.address(r.node.EndPort(port))
		own.guid = guid
		b.setLID(own, fields[1], 10)
	}
	r.growTo(port)
	return r, port, nil
}

// markModernAdapters spares adapters of EDR and faster the guess of joinAdapterPorts, once one of them shows that
// it numbers its ports the newer way. Their second ports have odd GUIDs, as the first ports of older adapters do.
func (b *builder) markModernAdapters() {
	var fast []*record
	shown := false
	for _, c := range b.cables {
		for _, r := range []*record{c.from, c.to} {
			if c.speed >= mad.EDR && r.node.Type == mad.Adapter && len(r.addresses) > 0 {
				fast, shown = append(fast, r), shown || (r.node.GUID-mad.GUID(r.addresses[0].port))%2 != 0
			}
		}
	}
	for _, r := range fast {
		r.modern = shown
	}
}

// joinAdapterPorts works out the adapters of a listing that gives port GUIDs
// only. Older adapters have an even GUID and number their ports up from it;
// on newer ones each port is a node with the same GUID.
func (b *builder) joinAdapterPorts() {
	adapters := map[mad.GUID]*record{}
	for _, r := range b.records {
		if !r.portGUIDOnly || r.modern || r.node.IsSwitch() || r.node.GUID == 0 {
			continue
		}
		base := r.node.GUID - mad.GUID(r.addresses[0].port)
		switch first := adapters[base]; {
		case base%2 != 0 || b.byID[fmt.Sprint(base)] != nil:
		case first == nil:
			adapters[base], r.node.GUID = r, base
		case first.node.Description == r.node.Description:
			first.addresses, first.ports = append(first.addresses, r.addresses...), max(first.ports, r.ports)
			r.joinedTo, r.ports = first, 0
		}
	}
	for i := range b.cables {
		c := &b.cables[i]
		c.from, c.to = cmp.Or(c.from.joinedTo, c.from), cmp.Or(c.to.joinedTo, c.to)
	}
}

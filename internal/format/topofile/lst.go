package topofile

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/format/ibdiagnet"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
)

// lstLine matches a link in the subnet.lst of OpenSM and ibdiagnet:
//
//	{ SW Ports:18 SystemGUID:… NodeGUID:… … {description} LID:0002 PN:05 } { CA … } PHY=4x LOG=ACT SPD=5
var lstLine = regexp.MustCompile(`(?i)^` + lstEnd + `\s*` + lstEnd + `(.*)$`)

const lstEnd = `\{\s*((?:CA|SW|RT)(?:-SM)?)\s+([^{}]*)\{(.*?)\}\s*LID:(\S*)\s+PN:(\S+)\s*\}`

func (b *builder) parseLst(line string) error {
	m := lstLine.FindStringSubmatch(line)
	if m == nil {
		return errUnknown(line)
	}
	near, nearPort, err := b.lstPort(m[1:6])
	if err != nil {
		return err
	}
	far, farPort, err := b.lstPort(m[6:11])
	if err != nil {
		return err
	}
	link := keyValues(m[11], "=")
	width, _ := b.parseRate([]string{link("phy")})
	speed := ibdiagnet.LaneSpeeds[link("spd")]
	if speed == 0 && link("spd") != "" {
		b.warnOfSpeed(link("spd"))
	}
	state := survey.Link{State: ibdiagnet.PortState(link("log"))}
	b.remarks = append(b.remarks,
		remark{of: near, port: nearPort, link: state, master: len(m[1]) > len("CA")}, remark{of: far, port: farPort, link: state, master: len(m[6]) > len("CA")})
	b.cables = append(b.cables, cable{near, far, nearPort, farPort, width, speed, b.line, [2]string{m[3], m[8]}})
	return nil
}

// keyValues returns a way to look up the words of a text that are a key, a separator and a value. The last of a key counts.
func keyValues(text, separator string) func(key string) string {
	words := strings.Fields(strings.ToLower(text))
	return func(key string) string {
		for _, word := range slices.Backward(words) {
			if rest, found := strings.CutPrefix(word, key); found && strings.HasPrefix(rest, separator) {
				return rest[len(separator):]
			}
		}
		return ""
	}
}

// lstPort records one end, given as type, attributes, description, LID and port.
func (b *builder) lstPort(fields []string) (*record, uint8, error) {
	port, err := parsePortNumber(fields[4], 16)
	if err != nil {
		return nil, 0, err
	}
	values := keyValues(fields[1], ":")
	ports, err := parsePortNumber(values("ports"), 16)
	if err != nil {
		return nil, 0, err
	}
	r, portGUID := b.record(values("nodeguid")), hexGUID(values("portguid"))
	if !r.described {
		r.described, r.ports = true, int(ports)
		r.node.Type, r.node.Description = shortTypes[strings.ToUpper(fields[0][:2])], fields[2]
		r.node.GUID, r.node.SystemGUID = hexGUID(values("nodeguid")), hexGUID(values("systemguid"))
		if r.node.GUID == 0 {
			b.warn(b.line, "NodeGUID %.40q is no GUID; the node gets a new one", values("nodeguid"))
		}
		// One generator types its switches CA, but no adapter has this many ports under one GUID.
		if maxOnAnAdapter := 4; r.ports > maxOnAnAdapter && portGUID == r.node.GUID {
			r.node.Type = mad.Switch
		}
	}
	// OpenSM gives these for the near end only, and pads the device id on the right.
	device, _ := strconv.ParseUint(values("devid"), 16, 32)
	device = cmp.Or(device>>16, device)
	r.node.DeviceID = cmp.Or(r.node.DeviceID, uint16(device))
	r.node.VendorID = cmp.Or(r.node.VendorID, uint32(hexGUID(values("venid"))&0xffffff))
	r.node.Revision = cmp.Or(r.node.Revision, uint32(hexGUID(values("rev"))))
	if own := r.address(r.node.EndPort(port)); own.line == 0 {
		own.guid = b.portGUID(values("portguid"))
		b.setLID(own, fields[3], 16)
	}
	return r, port, nil
}

package topofile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// netParser reads ibnetdiscover's format and the dialects of ibsim and ibdiagnet2:
//
//	vendid=0x2c9
//	caguid=0x2c90300001dd0
//	Ca 2 "H-0002c90300001dd0"  # "node1"
//	[1](2c90300001dd1) "S-0008f10500200134"[5]  # lid 8 lmc 0 "switch" lid 1 4xFDR
type netParser struct {
	*builder
	// next gathers the key=value lines before a node's header.
	next         topology.Node
	nextPortGUID mad.GUID
	current      *record
	// currentName is the description in the last header, which may be a second one for its GUID.
	currentName string
}

var nodeTypes = map[string]mad.NodeType{
	"switch": mad.Switch, "ca": mad.Adapter, "hca": mad.Adapter, "rt": mad.Router, "router": mad.Router,
}

// splitHeader splits a line of the shape `WORD COUNT "id" rest`.
func splitHeader(line string) (word, count, id, rest string, ok bool) {
	before, after, _ := strings.Cut(line, `"`)
	id, rest, ok = strings.Cut(after, `"`)
	if !ok {
		return "", "", "", "", false
	}
	fields := strings.Fields(before)
	if len(fields) != 2 {
		return "", "", "", "", false
	}
	return strings.ToLower(fields[0]), fields[1], id, rest, true
}

func isNodeHeader(line string) bool {
	word, _, _, _, ok := splitHeader(line)
	return ok && nodeTypes[word] != 0
}

func (p *netParser) parse(line string) error {
	if line[0] == '[' {
		return p.parsePort(line)
	}
	word, count, id, rest, isHeader := splitHeader(line)
	if isHeader && nodeTypes[word] != 0 {
		return p.parseHeader(nodeTypes[word], count, id, rest)
	}
	lower := strings.ToLower(line)
	if key, value, ok := strings.Cut(lower, "="); ok && p.parseSetting(strings.TrimSpace(key), value) {
		p.current = nil
		return nil
	}
	for _, heading := range []string{"chassis ", "non-chassis nodes", "hostname:"} {
		if strings.HasPrefix(lower, heading) {
			return nil
		}
	}
	// The ports and settings round a broken header must not pass for another node's.
	if _, err := strconv.Atoi(count); err == nil || nodeTypes[strings.Fields(lower)[0]] != 0 {
		p.endNode()
	}
	return errUnknown(line)
}

func (p *netParser) endNode() { p.current, p.next, p.nextPortGUID = nil, topology.Node{}, 0 }

// parseSetting reports whether the key is one that goes before a header.
func (p *netParser) parseSetting(key, value string) bool {
	value, _, _ = strings.Cut(value, "#")
	value, inBrackets, _ := strings.Cut(value, "(")
	value = strings.TrimSpace(value)
	number, err := strconv.ParseUint(strings.TrimPrefix(value, "0x"), 16, 64)
	if err != nil {
		number = 0
	}
	switch key {
	case "vendid":
		p.next.VendorID = uint32(number & 0xffffff)
	case "devid":
		p.next.DeviceID = uint16(number)
	case "sysimgguid":
		p.next.SystemGUID = mad.GUID(number)
	case "switchguid", "caguid", "hcaguid", "rtguid":
		p.next.GUID = mad.GUID(number)
		p.nextPortGUID = hexGUID(strings.TrimRight(inBrackets, ") \t"))
	default:
		return false
	}
	if err != nil {
		p.warn(p.line, "%s %.40q is no hexadecimal number; another is used", key, value)
	}
	return true
}

func hexGUID(text string) mad.GUID {
	value, err := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(text), "0x"), 16, 64)
	if err != nil {
		return 0
	}
	return mad.GUID(value)
}

// identify reads the type and GUID out of an id such as "S-0008f10500200134".
// It returns no type for ibsim's free names, and no GUID for a mangled one.
func identify(id string) (mad.NodeType, mad.GUID) {
	const length = len("S-0008f10500200134")
	if len(id) != length || id[1] != '-' {
		return 0, 0
	}
	return mad.NodeType(strings.IndexByte("HSR", id[0]&^0x20) + 1), hexGUID(id[2:])
}

// lookup finds a node by id, whatever the case of a GUID's letters.
func (p *netParser) lookup(id string) *record {
	if kind, _ := identify(id); kind != 0 {
		id = strings.ToUpper(id[:1]) + strings.ToLower(id[1:])
	}
	return p.record(id)
}

func (p *netParser) parseHeader(kind mad.NodeType, count, id, rest string) error {
	node, portGUID := p.next, p.nextPortGUID
	p.endNode()
	ports, err := strconv.ParseUint(count, 10, 8)
	if err != nil || ports == 0 {
		return fmt.Errorf("%.20q is no number of ports from 1 to %d", count, topology.MaxPorts)
	}
	r := p.lookup(id)
	_, description, after, found := splitComment(rest)
	p.current, p.currentName = r, description
	if r.described {
		outcome := "the two are taken for one"
		if found && description != r.node.Description {
			outcome = "it had another name there"
		}
		p.warn(p.line, "node %.70q was already described at line %d; %s", id, r.line, outcome)
		return nil
	}
	idKind, idGUID := identify(id)
	if node.GUID = cmp.Or(node.GUID, idGUID); node.GUID == 0 && idKind != 0 {
		p.warn(p.line, "%q holds no valid GUID; the node gets a new one", id)
	}
	if !found {
		description = id
	}
	node.Type, node.Description, node.EnhancedPort0 = kind, description, slices.Contains(after, "enhanced")
	r.node, r.ports, r.line, r.described = node, min(int(ports), topology.MaxPorts), p.line, true
	if kind == mad.Switch {
		r.address(0).guid = portGUID
		p.parseLID(r.address(0), after)
	}
	return nil
}

// splitComment splits the rest of a line into a quoted description, which may
// hold anything, and the lower-case words before and after it.
func splitComment(rest string) (before []string, description string, after []string, found bool) {
	words := func(text string) []string { return strings.Fields(strings.ToLower(strings.ReplaceAll(text, "#", " "))) }
	first, last := strings.IndexByte(rest, '"'), strings.LastIndexByte(rest, '"')
	if first == last {
		all := words(rest)
		return all, "", all, false
	}
	return words(rest[:first]), rest[first+1 : last], words(rest[last+1:]), true
}

// parseLID reads "lid 8 lmc 0" from among words.
func (p *netParser) parseLID(a *address, words []string) {
	valueOf := func(key string) (string, bool) {
		at := slices.Index(words, key)
		if at < 0 || at+1 == len(words) || words[at+1] == "lmc" {
			return "", at >= 0
		}
		return words[at+1], true
	}
	if lid, present := valueOf("lid"); present {
		a.line = 0 // a port's own line overrules what its peers said
		p.setLID(a, lid, 10)
	}
	lmc, _ := valueOf("lmc")
	if value, err := strconv.ParseUint(lmc, 10, 3); err == nil {
		a.lmc, p.survey.HasLMC = uint8(value), true
	} else if lmc != "" {
		p.warn(p.line, "%.20q is no LMC from 0 to 7; 0 is taken", lmc)
	}
}

// cutPort reads "[5]" and whatever is glued to it: "[ext 2]", ibdiagnet2's
// "(1/1/1)" labels, and a port GUID in parentheses.
func (p *netParser) cutPort(text string) (port uint8, guid mad.GUID, rest string, err error) {
	inner, rest, closed := strings.Cut(strings.TrimLeft(text, " \t"), "]")
	if !closed || !strings.HasPrefix(inner, "[") {
		return 0, 0, "", errors.New("a port number in square brackets is missing")
	}
	if port, err = parsePortNumber(strings.TrimSpace(inner[1:]), 10); err != nil {
		return 0, 0, "", err
	}
	for {
		switch rest = strings.TrimLeft(rest, " \t"); {
		case strings.HasPrefix(rest, "["):
			_, rest, _ = strings.Cut(rest, "]")
		case strings.HasPrefix(rest, "("):
			inner, rest, _ = strings.Cut(rest[1:], ")")
			if longestLabel := len("254"); len(inner) > longestLabel && strings.Trim(inner, "0123456789abcdefABCDEFxX") == "" {
				guid = cmp.Or(p.portGUID(inner), guid)
			}
		default:
			return port, guid, rest, nil
		}
	}
}

// portLabel returns the label that ibdiagnet2 puts in parentheses behind a port's number, or "".
func portLabel(port string, ofSwitch bool) string {
	_, label, _ := strings.Cut(port, "(")
	label, _, _ = strings.Cut(label, ")")
	if strings.Contains(label, "/") || ofSwitch && len(label) <= len("254") {
		return label
	}
	return ""
}

func (p *netParser) parsePort(line string) error {
	if p.current == nil {
		return errors.New("this port follows no readable node header")
	}
	port, guid, rest, err := p.cutPort(line)
	if err != nil {
		return err
	}
	if label := portLabel(line[:len(line)-len(rest)], p.current.node.IsSwitch()); label != "" {
		p.remarks = append(p.remarks, remark{of: p.current, port: port, label: label})
	}
	peerID, rest, closed := strings.Cut(strings.TrimPrefix(rest, `"`), `"`)
	if !closed {
		return errUnknown(line)
	}
	peerPort, peerGUID, rest, err := p.cutPort(rest)
	if err != nil {
		return err
	}
	before, description, after, found := splitComment(rest)
	if !p.current.node.IsSwitch() {
		own := p.current.address(port)
		own.guid = cmp.Or(guid, own.guid)
		p.parseLID(own, before)
	}
	peer := p.lookup(peerID)
	if !peer.described {
		peer.node.Type, peer.node.GUID = identify(peerID)
		peer.node.Description = description
	}
	if peerGUID != 0 && !peer.node.IsSwitch() {
		far := peer.address(peerPort)
		far.guid = cmp.Or(far.guid, peerGUID)
	}
	if at := slices.Index(after, "lid"); found && at >= 0 && at+1 < len(after) {
		if lid, err := strconv.ParseUint(after[at+1], 10, 16); err == nil && lid > 0 && lid <= mad.MaxUnicastLID {
			p.mentions = append(p.mentions, mention{peer, peerPort, uint16(lid), p.line})
		}
	}
	width, speed := p.parseRate(after)
	if slices.Contains(after, modelledSpeed) {
		speed = 0
	}
	p.cables = append(p.cables, cable{p.current, peer, port, peerPort, width, speed, p.line, [2]string{p.currentName, description}})
	return nil
}

// What ibsim's w= and s= stand for. Its manual gives lanes, its dumps give PortInfo's codes.
var (
	ibsimWidths = map[string]mad.Width{"w=1": mad.Width1X, "w=2": mad.Width4X, "w=4": mad.Width4X, "w=8": mad.Width8X, "w=12": mad.Width12X}
	ibsimSpeeds = map[string]mad.Speed{"s=1": mad.SDR, "s=2": mad.DDR, "s=4": mad.QDR}
)

// parseRate finds a word such as "4xqdr". What it does not find it returns as zero.
func (b *builder) parseRate(words []string) (width mad.Width, speed mad.Speed) {
	for _, word := range words {
		if x := strings.IndexByte(word, 'x') + 1; x > 1 && x <= len("12x") && width.UnmarshalText([]byte(word[:x])) == nil {
			if name := word[x:]; speed.UnmarshalText([]byte(name)) != nil && strings.Trim(name, "?") != "" {
				b.warnOfSpeed(name)
			}
			continue
		}
		width, speed = cmp.Or(width, ibsimWidths[word]), cmp.Or(speed, ibsimSpeeds[word])
	}
	return width, speed
}

func (b *builder) warnOfSpeed(name string) {
	b.warn(b.line, "%.20q is no link speed; that of the other end is taken, or SDR", name)
}

package partition

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/text/textfile"
)

// keywords are OpenSM's words for the kinds of port.
var keywords = map[Selector]string{All: "ALL", Adapters: "ALL_CAS", Switches: "ALL_SWITCHES", Routers: "ALL_ROUTERS", Self: "SELF"}

// reader reads one file.
type reader struct {
	byKey map[Key]*Partition
	names map[string]bool
	ports map[uint64]Port
	self  Port
	// reserved has the keys that the file spells out, and lastMade the latest one made up.
	reserved map[Key]bool
	lastMade Key

	// open is the partition whose members are being read, and usual the membership of those that name none.
	open  *Partition
	usual Membership
	// lines has, for each group, where it was last defined.
	lines map[MGID]int
}

// Read returns base, which may be nil, with the definitions of a partitions.conf
// added. As in OpenSM a later member overrules an earlier one; ports tells
// which GUIDs a later keyword covers, and unknown ones count as adapters.
// Errors start with the file's name and the line.
func Read(name, text string, base Policy, ports []Port) (Policy, error) {
	r := newReader(base, ports)
	pieces := split(text)
	for _, piece := range pieces {
		if fields := piece.fields(); piece.end == ':' {
			key, _ := ParseKey(cmp.Or(fields[0].value, fields[0].name))
			r.reserved[key] = true
		}
	}
	for _, piece := range pieces {
		if err := r.take(piece); err != nil {
			return nil, textfile.Note{File: name, Line: piece.line, Text: err.Error()}
		}
	}
	if len(pieces) == 0 {
		return nil, textfile.Note{File: name, Text: "defines no partition"}
	}
	var policy Policy
	for _, key := range slices.SortedFunc(maps.Keys(r.byKey), compareKeys) {
		p := r.byKey[key]
		for mgid, flags := range p.Groups {
			if err := p.checkGroup(mgid, flags); err != nil {
				return nil, textfile.Note{File: name, Line: r.lines[mgid], Text: err.Error()}
			}
		}
		policy = append(policy, *p)
	}
	// The manager is a full member of the default partition anyway.
	delete(policy[0].Members.kinds, Self)
	return policy, nil
}

func newReader(base Policy, ports []Port) *reader {
	r := &reader{byKey: map[Key]*Partition{}, names: map[string]bool{}, ports: map[uint64]Port{}, reserved: map[Key]bool{}, lines: map[MGID]int{}}
	if base.Find(DefaultKey) == nil {
		closed := Partition{Name: DefaultName, Key: DefaultKey}
		_ = closed.Members.Set(All, Limited) // both are valid
		base = append(slices.Clone(base), closed)
	}
	for _, p := range base {
		p.Groups = maps.Clone(p.Groups)
		p.Members = Members{p.Members.Racks, maps.Clone(p.Members.ports), maps.Clone(p.Members.kinds), maps.Clone(p.Members.patterns)}
		r.byKey[p.Key], r.names[strings.ToLower(p.Name)] = &p, true
	}
	for _, port := range ports {
		if r.ports[port.GUID] = port; port.Self {
			r.self = port
		}
	}
	return r
}

func (r *reader) take(p piece) (err error) {
	fields := p.fields()
	switch {
	case p.end == ':':
		return r.define(fields)
	case !p.inBody:
		return fmt.Errorf("%.40q is no definition such as NAME=PKEY : MEMBERS", p.text)
	}
	for len(fields) > 0 && err == nil {
		if strings.EqualFold(fields[0].name, "mgid") {
			fields, err = r.addGroup(fields, p.line)
		} else {
			fields, err = fields[1:], r.addMember(fields[0])
		}
	}
	return err
}

func (r *reader) define(fields []field) (err error) {
	head, fields := fields[0], fields[1:]
	if strings.Contains(head.name, "\n") {
		return fmt.Errorf("%.40q is no definition such as NAME=PKEY : MEMBERS", head.name)
	}
	if r.open, err = r.partitionFor(head); err != nil {
		return err
	}
	r.usual = Limited
	for _, f := range fields {
		switch name := strings.ToLower(f.name); {
		case name == "ipoib" && f.value == "":
			r.open.IPoIB = true
		case name == "indx0" && f.value == "":
			r.open.Index0 = true
		case name == "defmember":
			r.usual, err = parseMembership(f.value)
		case flagNames[name] != "":
			err = setCoded(&r.open.Flags, f)
		default:
			err = fmt.Errorf("%.40q is none of ipoib, indx0, defmember, mtu, rate, sl, scope, Q_Key, TClass, FlowLabel", f.name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) partitionFor(head field) (p *Partition, err error) {
	var key Key
	if _, notNumber := parseNumber(head.name, 64); head.value == "" && notNumber == nil {
		head = field{value: head.name}
	}
	switch {
	case head.value != "":
		key, err = ParseKey(head.value)
	case head.name == DefaultName:
		key = DefaultKey
	default:
		key, err = r.makeKey()
	}
	if err != nil || r.byKey[key] != nil {
		return r.byKey[key], err
	}
	// OpenSM's names are only for its log, and need be neither there nor unique.
	name := cmp.Or(notInNames.ReplaceAllString(head.name, "_"), "pkey-"+key.String())
	name = name[:min(len(name), longestName)]
	for stem, n := name[:min(len(name), longestName-7)], int(key); r.names[strings.ToLower(name)]; n++ {
		name = fmt.Sprintf("%s-0x%04x", stem, n)
	}
	r.byKey[key], r.names[strings.ToLower(name)] = &Partition{Name: name, Key: key}, true
	return r.byKey[key], nil
}

func (r *reader) makeKey() (Key, error) {
	for r.lastMade++; r.lastMade < DefaultKey; r.lastMade++ {
		if r.byKey[r.lastMade] == nil && !r.reserved[r.lastMade] {
			return r.lastMade, nil
		}
	}
	return 0, errors.New("no P_Key is left")
}

// parseMembership takes any start of a word, as OpenSM does.
func parseMembership(text string) (Membership, error) {
	for _, m := range []Membership{Limited, Full, Both} {
		if strings.HasPrefix(string(m), strings.ToLower(text)) {
			return m, nil
		}
	}
	return None, fmt.Errorf("%.40q is none of full, limited, both", text)
}

func (r *reader) addMember(f field) (err error) {
	membership, members := r.usual, &r.open.Members
	if f.value != "" {
		if membership, err = parseMembership(f.value); err != nil {
			return err
		}
	}
	for kind, keyword := range keywords {
		if strings.EqualFold(f.name, keyword) {
			r.overrule(kind)
			return members.Set(kind, membership)
		}
	}
	if guid, err := parseNumber(f.name, 64); err != nil || guid == 0 {
		return fmt.Errorf("%.40q is neither a port GUID nor ALL, ALL_CAS, ALL_SWITCHES, ALL_ROUTERS or SELF; is a comma or semicolon missing?", f.name)
	}
	return members.Set(Selector(f.name), membership)
}

// overrule drops the narrower selectors that a keyword comes after.
func (r *reader) overrule(kind Selector) {
	if kind == Self && r.open.Key == DefaultKey {
		return // no entry can limit the manager there
	}
	m := &r.open.Members
	covers := func(p Port) bool { return kind == All || kind == cmp.Or(p.Kind, Adapters) || kind == Self && p.Self }
	maps.DeleteFunc(m.ports, func(guid uint64, _ Membership) bool { return covers(r.ports[guid]) })
	maps.DeleteFunc(m.kinds, func(other Selector, _ Membership) bool { return kind == All || other == Self && covers(r.self) })
	if covers(Port{}) {
		clear(m.patterns)
	}
}

// addGroup takes an MGID and its flags, and returns the fields behind them.
func (r *reader) addGroup(fields []field, line int) ([]field, error) {
	var flags Flags
	mgid, err := ParseMGID(fields[0].value)
	for fields = fields[1:]; err == nil && len(fields) > 0 && flagNames[strings.ToLower(fields[0].name)] != ""; fields = fields[1:] {
		err = setCoded(&flags, fields[0])
	}
	if r.open.Groups == nil {
		r.open.Groups = map[MGID]Flags{}
	}
	r.open.Groups[mgid], r.lines[mgid] = flags, line
	return fields, err
}

// flagNames leads from OpenSM's names, in lower case, to those of Flags.Set.
var flagNames = map[string]string{"mtu": "mtu", "rate": "rate", "sl": "sl", "scope": "scope", "q_key": "qkey", "tclass": "tclass", "flowlabel": "flow-label"}

// setCoded sets a flag from OpenSM's spelling, in which MTU and rate are the specification's codes.
func setCoded(flags *Flags, f field) error {
	code, _ := parseNumber(f.value, 64)
	code = min(code, lastRateCode)
	switch name := flagNames[strings.ToLower(f.name)]; name {
	case "mtu":
		if flags.MTU = mad.MTU(code).Bytes(); flags.MTU == 0 {
			return fmt.Errorf("mtu %.40q is not a code from 1 (256 bytes) to 5 (4096 bytes)", f.value)
		}
	case "rate":
		if flags.Mbps = mad.Rate(code).Mbps(); flags.Mbps == 0 {
			return fmt.Errorf("rate %.40q is not a code from 2 to 24, such as 3 for 10 Gb/s", f.value)
		}
	case "scope":
		return flags.Set(name, strings.Join(append(flags.scopes(), f.value), ","))
	default:
		return flags.Set(name, f.value)
	}
	return nil
}

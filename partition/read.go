package partition

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"isrsh/internal/text/textfile"
)

// reader reads one file.
type reader struct {
	byKey map[Key]*Partition
	names map[string]bool
	// called has the partitions by the names that the file gives them.
	called map[string]*Partition
	ports  map[uint64]Port
	self   Port
	// reserved has the keys that the file spells out, and lastMade the latest one made up.
	reserved map[Key]bool
	lastMade Key

	// open is the partition whose members are being read, and usual the membership of those that name none.
	open  *Partition
	usual Membership
	// lines has, for each group, where it was last defined.
	lines map[MGID]int

	// at is the line being read, and passed has what OpenSM would pass over.
	at     textfile.Note
	passed []textfile.Note
}

// pass notes a fault after which OpenSM goes on, and what becomes of it.
func (r *reader) pass(fault error, outcome string) {
	r.at.Text = fault.Error() + "; " + outcome
	r.passed = append(r.passed, r.at)
}

// Read returns base, which may be nil, with the definitions of a partitions.conf
// added. As in OpenSM a later member overrules an earlier one; ports tells
// which GUIDs a later keyword covers, and unknown ones count as adapters.
// Errors start with the file's name and the line. What Import warns of is an error here.
func Read(name, text string, base Policy, ports []Port) (Policy, error) {
	policy, warnings, err := Import(name, text, base, ports)
	if len(warnings) > 0 {
		return nil, warnings[0]
	}
	return policy, err
}

// Import is Read for a file that OpenSM runs on in spite of faults, such as an
// unknown flag. It does with each what OpenSM does, and returns a warning for it.
func Import(name, text string, base Policy, ports []Port) (policy Policy, warnings []error, err error) {
	r := newReader(base, ports)
	r.at.File = name
	pieces := split(text)
	for _, piece := range pieces {
		if fields := piece.fields(); piece.end == ':' {
			key, _ := ParseKey(fromOctal(cmp.Or(fields[0].value, fields[0].name)))
			r.reserved[key] = true
		}
	}
	for _, piece := range pieces {
		r.at.Line = piece.line
		if err := r.take(piece); err != nil {
			return nil, nil, textfile.Note{File: name, Line: piece.line, Text: err.Error()}
		}
	}
	if len(pieces) == 0 {
		return nil, nil, textfile.Note{File: name, Text: "defines no partition"}
	}
	for _, key := range slices.SortedFunc(maps.Keys(r.byKey), compareKeys) {
		r.dropOddGroups(r.byKey[key])
		policy = append(policy, *r.byKey[key])
	}
	// The manager is a full member of the default partition anyway.
	delete(policy[0].Members.kinds, Self)
	slices.SortFunc(r.passed, func(a, b textfile.Note) int { return cmp.Or(a.Line-b.Line, strings.Compare(a.Text, b.Text)) })
	for _, note := range r.passed {
		warnings = append(warnings, note)
	}
	return policy, warnings, nil
}

func newReader(base Policy, ports []Port) *reader {
	r := &reader{byKey: map[Key]*Partition{}, names: map[string]bool{}, called: map[string]*Partition{},
		ports: map[uint64]Port{}, reserved: map[Key]bool{}, lines: map[MGID]int{}}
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
			fields = r.addGroup(fields)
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
		if err := r.setFlag(f); err != nil {
			r.pass(err, "the flag is ignored")
		}
	}
	return nil
}

func (r *reader) setFlag(f field) error {
	switch name := spelledOut(f.name, partitionFlags); name {
	case "ipoib":
		r.open.IPoIB = true
	case "indx0":
		r.open.Index0 = true
	case "defmember":
		usual, err := parseMembership(f.value)
		r.usual = cmp.Or(usual, r.usual)
		return err
	case "":
		return fmt.Errorf("%.40q is none of ipoib, indx0, defmember, mtu, rate, sl, scope, Q_Key, TClass, FlowLabel", f.name)
	default:
		return setCoded(&r.open.Flags, flagNames[name], f.value)
	}
	return nil
}

// keyFor returns the key that the head of a definition gives, or 0 if it leaves that open.
func (r *reader) keyFor(text string) (Key, error) {
	key, err := ParseKey(fromOctal(text))
	if err == nil || text == "" {
		return key, nil
	}
	if number, notNumber := parseNumber(fromOctal(text), 16); notNumber != nil || number&^fullBit != 0 {
		return 0, err
	}
	r.pass(err, "it counts as none, as for OpenSM")
	return 0, nil
}

func (r *reader) partitionFor(head field) (*Partition, error) {
	if _, notNumber := parseNumber(head.name, 64); head.value == "" && notNumber == nil {
		head = field{value: head.name}
	}
	key, err := r.keyFor(head.value)
	switch {
	case key != 0, err != nil:
	case head.name == DefaultName:
		key = DefaultKey
	case head.name != "" && r.called[head.name] != nil:
		key = r.called[head.name].Key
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
	r.called[head.name] = cmp.Or(r.called[head.name], r.byKey[key])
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

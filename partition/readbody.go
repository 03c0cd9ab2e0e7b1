package partition

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"isrsh/internal/ib/mad"
)

// keywords are OpenSM's words for the kinds of port.
var keywords = map[Selector]string{All: "ALL", Adapters: "ALL_CAS", Switches: "ALL_SWITCHES", Routers: "ALL_ROUTERS", Self: "SELF"}

// flagNames leads from OpenSM's names, in lower case, to those of Flags.Set.
var flagNames = map[string]string{"mtu": "mtu", "rate": "rate", "sl": "sl", "scope": "scope", "q_key": "qkey", "tclass": "tclass", "flowlabel": "flow-label"}

// The words of the file, in the order in which OpenSM tries them. ALL_VCAS is NVIDIA's.
var (
	partitionFlags = []string{"mtu", "rate", "scope", "q_key", "tclass", "sl", "flowlabel", "ipoib", "defmember", "indx0"}
	memberWords    = []string{"NONE", "ALL", "ALL_CAS", "ALL_SWITCHES", "ALL_ROUTERS", "SELF", "ALL_VCAS"}
)

// spelledOut returns the first of the words that starts with text, or "". OpenSM takes any start of a word.
func spelledOut(text string, words []string) string {
	for _, word := range words {
		if text != "" && strings.EqualFold(word[:min(len(text), len(word))], text) {
			return word
		}
	}
	return ""
}

// fromOctal rewrites a number with a leading zero, which OpenSM reads as C does.
func fromOctal(text string) string {
	if number, err := strconv.ParseUint(text, 8, 64); err == nil && text[0] == '0' {
		return strconv.FormatUint(number, 10)
	}
	return text
}

func parseMembership(text string) (Membership, error) {
	if word := spelledOut(text, []string{string(Full), string(Both), string(Limited)}); word != "" {
		return Membership(word), nil
	}
	return None, fmt.Errorf("%.40q is none of full, limited, both", text)
}

func (r *reader) addMember(f field) error {
	word, who := spelledOut(f.name, memberWords), Selector(fromOctal(f.name))
	switch guid, err := parseNumber(string(who), 64); {
	case word == "NONE":
		return nil
	case word == "ALL_VCAS":
		r.pass(errors.New("ALL_VCAS stands for virtual ports, which this manager does not set up"), "it is ignored")
		return nil
	case word == "" && (err != nil || guid == 0):
		return fmt.Errorf("%.40q is neither a port GUID nor ALL, ALL_CAS, ALL_SWITCHES, ALL_ROUTERS or SELF; is a comma or semicolon missing?", f.name)
	}
	membership := r.usual
	if f.value != "" {
		named, err := parseMembership(f.value)
		if membership = cmp.Or(named, Limited); err != nil {
			r.pass(err, "it counts as limited, as for OpenSM")
		}
	}
	for kind, keyword := range keywords {
		if word == keyword {
			r.overrule(kind)
			who = kind
		}
	}
	return r.open.Members.Set(who, membership)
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

// addGroup takes an MGID and its flags, and returns the members behind them.
func (r *reader) addGroup(fields []field) []field {
	var flags Flags
	mgid, err := ParseMGID(fields[0].value)
	for fields = fields[1:]; len(fields) > 0; fields = fields[1:] {
		f := fields[0]
		_, notNumber := parseNumber(f.name, 64)
		if name := flagNames[spelledOut(f.name, partitionFlags)]; name != "" {
			if err := setCoded(&flags, name, f.value); err != nil {
				r.pass(err, "the flag is ignored")
			}
		} else if notNumber == nil || spelledOut(f.name, memberWords) != "" || strings.EqualFold(f.name, "mgid") {
			break
		} else {
			r.pass(fmt.Errorf("%.40q is no flag of a group", f.name), "it is ignored, as by OpenSM")
		}
	}
	if err != nil {
		r.pass(err, "the group is left out, as by OpenSM")
		return fields
	}
	if r.open.Groups == nil {
		r.open.Groups = map[MGID]Flags{}
	}
	r.open.Groups[mgid], r.lines[mgid] = flags, r.at.Line
	return fields
}

// dropOddGroups waits for the end of the file, since a later definition may change the partition's flags.
func (r *reader) dropOddGroups(p *Partition) {
	for mgid, flags := range p.Groups {
		if err := p.checkGroup(mgid, flags); err != nil {
			r.at.Line = r.lines[mgid]
			r.pass(err, "it is left out, as by OpenSM")
			delete(p.Groups, mgid)
		}
	}
}

// setCoded sets a flag from OpenSM's spelling, in which MTU and rate are the specification's codes. After an error the flags are as before.
func setCoded(flags *Flags, name, value string) (err error) {
	changed := *flags
	code, _ := parseNumber(fromOctal(value), 64)
	code = min(code, lastRateCode)
	switch name {
	case "mtu":
		if changed.MTU = mad.MTU(code).Bytes(); changed.MTU == 0 {
			err = fmt.Errorf("mtu %.40q is not a code from 1 (256 bytes) to 5 (4096 bytes)", value)
		}
	case "rate":
		if changed.Mbps = mad.Rate(code).Mbps(); changed.Mbps == 0 {
			err = fmt.Errorf("rate %.40q is not a code from 2 to 24, such as 3 for 10 Gb/s", value)
		}
	case "scope":
		err = changed.Set(name, strings.Join(append(flags.scopes(), fromOctal(value)), ","))
	default:
		err = changed.Set(name, fromOctal(value))
	}
	if err == nil {
		*flags = changed
	}
	return err
}

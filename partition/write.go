package partition

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"isrsh/internal/ib/mad"
)

// Conf returns the policy as a partitions.conf. That has no patterns, so the
// ports that match them are listed in their place.
func (policy Policy) Conf(ports []Port) string {
	var text strings.Builder
	for i := range policy {
		p := &policy[i]
		fmt.Fprintf(&text, "%s=%v", p.Name, p.Key)
		if p.Index0 {
			text.WriteString(", indx0")
		}
		if p.IPoIB {
			text.WriteString(", ipoib")
		}
		text.WriteString(p.Flags.coded() + " :")
		for _, mgid := range slices.SortedFunc(maps.Keys(p.Groups), func(a, b MGID) int { return bytes.Compare(a[:], b[:]) }) {
			fmt.Fprintf(&text, "\n\tmgid=%v%s", mgid, p.Groups[mgid].coded())
		}
		// One member on a line, since OpenSM cuts long lines.
		if members := p.listed(ports); members != nil {
			text.WriteString("\n\t" + strings.Join(members, ",\n\t"))
		}
		text.WriteString(" ;\n")
	}
	return text.String()
}

// listed has the narrower selectors later, where OpenSM lets them win.
func (p *Partition) listed(ports []Port) (members []string) {
	m := &p.Members
	for _, kind := range kinds {
		if m.kinds[kind] != None {
			members = append(members, keywords[kind]+"="+string(m.kinds[kind]))
		}
	}
	single := map[uint64]Membership{}
	for _, port := range ports {
		if m.matched(port) != None {
			single[port.GUID] = p.Membership(port)
		}
	}
	maps.Copy(single, m.ports)
	for _, guid := range slices.Sorted(maps.Keys(single)) {
		members = append(members, fmt.Sprintf("%s=%s", selectorOf(guid), single[guid]))
	}
	if p.Key == DefaultKey {
		members = append(members, keywords[Self]+"="+string(Full))
	}
	return members
}

func (f Flags) coded() string {
	var text strings.Builder
	add := func(format string, value uint32) {
		if value != 0 {
			fmt.Fprintf(&text, ", "+format, value)
		}
	}
	add("mtu=%d", uint32(mtuCode(f.MTU)))
	add("rate=%d", uint32(mad.RateUpTo(f.Mbps)))
	add("sl=%d", uint32(f.SL))
	for _, scope := range f.scopes() {
		text.WriteString(", scope=" + scope)
	}
	add("Q_Key=%#x", f.QKey)
	add("TClass=%d", uint32(f.TClass))
	add("FlowLabel=%d", f.FlowLabel)
	return text.String()
}

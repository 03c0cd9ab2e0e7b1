package commands

import (
	"fmt"
	"net/netip"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/shell"
)

func saqueryFlags() []shell.Flag {
	number := func(short, long, help string, bits int) shell.Flag {
		return shell.Flag{Short: short, Long: long, Help: help, Value: &shell.Arg{
			Name: "N", Help: fmt.Sprintf("A number of up to %d bits", bits), Parse: func(text string) (any, error) { return parseBits(text, bits) },
		}}
	}
	word := func(long, name, help string) shell.Flag {
		return shell.Flag{Long: long, Help: help, Value: &shell.Arg{Name: name, Help: help}}
	}
	key := number("", "--smkey", "The sa-key, which reveals members, P_Key tables and keys", 64)
	key.Value.Secret = true
	return []shell.Flag{
		{Short: "-D", Long: "--list", Help: "The LID and name of each adapter"},
		{Short: "-L", Help: "The LIDs of a name"}, {Short: "-l", Help: "The first LID of a name"}, {Short: "-G", Help: "The port GUIDs of a name"},
		{Short: "-O", Help: "The name of a LID"}, {Short: "-U", Help: "The name of a port GUID"},
		{Short: "-s", Help: "The ports that announce a subnet manager"},
		{Short: "-g", Help: "Multicast groups"}, {Short: "-m", Help: "Multicast members, of all groups or of one MLID"},
		{Short: "-K", Long: "--show_keys", Help: "Show the keys that the reply holds"}, key,
		word("--src-to-dst", "SRC:DST", "The paths between two LIDs or nodes"), word("--sgid-to-dgid", "SGID-DGID", "The paths between two GIDs"),
		word("--slid", "NODE", "A path's source LID"), word("--dlid", "NODE", "A path's destination LID"),
		word("--sgid", "GID", "A path's source GID"), word("--dgid", "GID", "A path's destination GID"),
		word("--mgid", "GID", "A group's GID"), word("--gid", "GID", "A member's GID"),
		number("", "--mlid", "A group's LID", 16), number("", "--service_id", "A path's service", 64),
		number("-r", "--reversible", "1 for paths that work both ways", 1), number("-n", "--numb_path", "The most paths for each pair", 7),
		number("", "--pkey", "The P_Key", 16), number("-Q", "--qos_class", "A path's QoS class", 12), number("", "--sl", "The service level", 4),
		number("-M", "--mtu", "The MTU's code and selector, as in 0x84", 8), number("-R", "--rate", "The rate's code and selector", 8),
		number("", "--pkt_lifetime", "The packet lifetime's code and selector", 8), number("-q", "--qkey", "A group's Q_Key", 32),
		number("-T", "--tclass", "The traffic class", 8), number("-F", "--flow_label", "The flow label", 20),
		number("-H", "--hop_limit", "The hop limit", 8), number("", "--scope", "A group's scope", 4),
		number("-J", "--join_state", "A member's join state", 4), number("-X", "--proxy_join", "1 for members joined by another port", 1),
	}
}

func (r *saRequest) flag(name string, component mad.Components) uint64 {
	if r.Has(name) {
		r.note(component, nil)
	}
	return shell.Value[uint64](r.Call, name)
}

func selectedFlag[T ~uint8](r *saRequest, name string, component mad.Components) mad.Selected[T] {
	return mad.SelectedFrom[T](uint8(r.flag(name, component.WithSelector())))
}

func (r *saRequest) gidOf(text string, component mad.Components) mad.GID {
	if text == "" {
		return mad.GID{}
	}
	address, err := netip.ParseAddr(text)
	if err != nil || !address.Is6() {
		err = fmt.Errorf("%.60q is no GID, such as fe80::2:c903:0:1", text)
	}
	r.note(component, err)
	return address.As16()
}

// pair returns the two halves of a flag's value, or else the values of the flags for each.
func (r *saRequest) pair(both, separator, first, second string) (string, string) {
	if !r.Has(both) {
		return r.text(first), r.text(second)
	}
	from, to, _ := strings.Cut(r.text(both), separator)
	if from == "" || to == "" {
		r.note(0, fmt.Errorf("%s takes a source and a destination with %q between them", both, separator))
	}
	return from, to
}

func (r *saRequest) path() mad.Record {
	slid, dlid := r.pair("--src-to-dst", ":", "--slid", "--dlid")
	sgid, dgid := r.pair("--sgid-to-dgid", "-", "--sgid", "--dgid")
	return &mad.PathRecord{
		SLID: r.lidOf(slid, mad.PathBySLID), DLID: r.lidOf(dlid, mad.PathByDLID), SGID: r.gidOf(sgid, mad.PathBySGID), DGID: r.gidOf(dgid, mad.PathByDGID),
		ServiceID: r.flag("--service_id", mad.PathByServiceID), Reversible: r.flag("-r", mad.PathByReversible) != 0, Paths: uint8(r.flag("-n", mad.PathByPaths)),
		FlowLabel: uint32(r.flag("-F", mad.PathByFlowLabel)), HopLimit: uint8(r.flag("-H", mad.PathByHopLimit)), TClass: uint8(r.flag("-T", mad.PathByTClass)),
		PKey: uint16(r.flag("--pkey", mad.PathByPKey)), QoSClass: uint32(r.flag("-Q", mad.PathByQoSClass)), SL: uint8(r.flag("--sl", mad.PathBySL)),
		MTU: selectedFlag[mad.MTU](r, "-M", mad.PathByMTU), Rate: selectedFlag[mad.Rate](r, "-R", mad.PathByRate),
		Life: selectedFlag[uint8](r, "--pkt_lifetime", mad.PathByLife),
	}
}

func (r *saRequest) member() mad.Record {
	return &mad.MemberRecord{
		MGID: r.gidOf(r.text("--mgid"), mad.MemberByMGID), PortGID: r.gidOf(r.text("--gid"), mad.MemberByPortGID),
		MLID: uint16(r.flag("--mlid", mad.MemberByMLID)), QKey: uint32(r.flag("-q", mad.MemberByQKey)), PKey: uint16(r.flag("--pkey", mad.MemberByPKey)),
		FlowLabel: uint32(r.flag("-F", mad.MemberByFlowLabel)), HopLimit: uint8(r.flag("-H", mad.MemberByHopLimit)), TClass: uint8(r.flag("-T", mad.MemberByTClass)),
		SL: uint8(r.flag("--sl", mad.MemberBySL)), Scope: uint8(r.flag("--scope", mad.MemberByScope)),
		JoinState: mad.JoinState(r.flag("-J", mad.MemberByJoinState)), Proxy: r.flag("-X", mad.MemberByProxy) != 0,
		MTU: selectedFlag[mad.MTU](r, "-M", mad.MemberByMTU), Rate: selectedFlag[mad.Rate](r, "-R", mad.MemberByRate),
		Life: selectedFlag[uint8](r, "--pkt_lifetime", mad.MemberByLife),
	}
}

func (r *saRequest) subscription() mad.Record {
	return &mad.InformRecord{Subscriber: r.gidOf(r.piece(0, 0), mad.InformBySubscriber)}
}

package diag

import (
	"encoding/binary"
	"fmt"
	"strings"

	"isrsh/internal/ib/mad"
)

const (
	recordWidth = 24
	tableWidth  = 27
	concealed   = "<not displayed>"
)

// upperHex is a number that text shows in hex, with at least so many digits.
type upperHex struct {
	digits int
	value  any
}

func (h upperHex) String() string { return fmt.Sprintf("0x%0*X", h.digits, h.value) }

func (h upperHex) MarshalJSON() ([]byte, error) { return fmt.Appendf(nil, "%d", h.value), nil }

func upper(value any) upperHex { return upperHex{1, value} }

// lower is upper in small letters.
type lower struct{ upperHex }

func (l lower) String() string { return strings.ToLower(l.upperHex.String()) }

func small(value any) lower { return lower{upper(value)} }

func (sa SA) dump(record mad.Record) dump {
	switch r := record.(type) {
	case *mad.NodeRecord:
		return sa.nodeDump(r)
	case *mad.PortInfoRecord:
		return sa.portDump(r)
	case *mad.SwitchInfoRecord:
		return switchDump(r)
	case *mad.SMInfoRecord:
		return managerDump(r)
	case *mad.LinkRecord:
		return dump{heading: "LinkRecord dump:\n", width: tableWidth, fields: []Field{
			{"FromLID", r.FromLID}, {"FromPort", r.FromPort}, {"ToPort", r.ToPort}, {"ToLID", r.ToLID},
		}}
	case *mad.PathRecord:
		return pathDump(r)
	case *mad.MemberRecord:
		return memberDump(r)
	case *mad.ServiceRecord:
		return sa.serviceDump(r)
	case *mad.InformRecord:
		return sa.informDump(r)
	default:
		return tableDump(record)
	}
}

func (sa SA) secret(value any) any {
	if sa.ShowKeys {
		return value
	}
	return concealed
}

func (sa SA) name(r *mad.NodeRecord) string {
	if name := sa.Names[r.Info.GUID]; name != "" {
		return name
	}
	return string(r.Description)
}

func classDump(i *mad.SAInfo) dump {
	address := func(name, qp string, a mad.AgentAddress) []Field {
		return []Field{
			{name + " GID", a.GID}, {name + " TC/SL/FL", upperHex{8, a.Flow}}, {name + " LID", a.LID},
			{name + " PKey", upperHex{4, a.PKey}}, {name + qp, upperHex{8, a.QP}}, {name + " QKey", upperHex{8, a.QKey}},
		}
	}
	return dump{heading: "SA ClassPortInfo:\n", width: recordWidth + 1, fields: append(append([]Field{
		{"Base version", i.BaseVersion}, {"Class version", i.ClassVersion}, {"Capability mask", upperHex{4, i.Capabilities}},
		{"Capability mask 2", upperHex{8, i.Capabilities2}}, {"Response time value", upperHex{2, i.ResponseTime}},
	}, address("Redirect", " QP", i.Redirect)...), address("Trap", " HL/QP", i.Trap)...)}
}

func (sa SA) nodeDump(r *mad.NodeRecord) dump {
	n := &r.Info
	return dump{heading: "NodeRecord dump:\n", width: recordWidth, fields: []Field{
		{"lid", r.LID}, {"reserved", upper(0)}, {"base_version", upper(n.BaseVersion)}, {"class_version", upper(n.ClassVersion)},
		{"node_type", n.Type}, {"num_ports", n.Ports}, {"sys_guid", n.SystemGUID}, {"node_guid", n.GUID}, {"port_guid", n.PortGUID},
		{"partition_cap", upper(n.PartitionCap)}, {"device_id", upper(n.DeviceID)}, {"revision", upper(n.Revision)},
		{"port_num", n.LocalPort}, {"vendor_id", upper(n.VendorID)}, {"NodeDescription", sa.name(r)},
	}}
}

func (sa SA) portDump(r *mad.PortInfoRecord) dump {
	info := Fields{List: portFields(&r.Info)}
	info.List[0].Value = sa.secret(hex(16, r.Info.MKey))
	var text strings.Builder
	for _, field := range info.List {
		text.WriteString("\t\t")
		Fields{List: []Field{field}}.WriteText(&text)
	}
	return dump{
		heading: "PortInfoRecord dump:\n\tRID\n", width: recordWidth, fields: []Field{{"EndPortLid", r.LID}, {"PortNum", r.Port}, {"Options", small(r.Options)}},
		body: "\tPortInfo dump:\n" + text.String(), content: info.List,
	}
}

func switchDump(r *mad.SwitchInfoRecord) dump {
	const width, lifeAt, flagsAt = 40, 11, 16
	s, raw := &r.Info, make([]byte, mad.Size)
	mad.Encode(raw, s)
	return dump{heading: "SwitchInfoRecord dump:\n", width: width, fields: []Field{
		{"RID", nil}, {"LID", r.LID}, {"SwitchInfo dump:", nil},
		{"LinearFDBCap", upper(s.LinearCap)}, {"RandomFDBCap", upper(s.RandomCap)}, {"MulticastFDBCap", upper(s.MulticastCap)},
		{"LinearFDBTop", upper(s.LinearTop)}, {"DefaultPort", s.DefaultPort}, {"DefaultMulticastPrimaryPort", s.DefaultMulticastPrimaryPort},
		{"DefaultMulticastNotPrimaryPort", s.DefaultMulticastOtherPort}, {"LifeTimeValue/PortStateChange/OpSL2VL", upper(raw[lifeAt])},
		{"LIDsPerPort", upper(s.LIDsPerPort)}, {"PartitionEnforcementCap", upper(s.EnforcementCap)}, {"flags", upper(raw[flagsAt])},
		{"MulticastFDBTop", upper(s.MulticastTop)},
	}}
}

func managerDump(r *mad.SMInfoRecord) dump {
	const width = 22
	return dump{heading: "SMInfoRecord dump:\n", width: width, fields: []Field{
		{"RID", nil}, {"LID", r.LID}, {"SMInfo dump:", nil}, {"GUID", r.Info.GUID}, {"SM_Key", hex(16, r.Info.Key)},
		{"ActCount", r.Info.Activity}, {"Priority", r.Info.Priority}, {"SMState", uint8(r.Info.State)},
	}}
}

func pathDump(r *mad.PathRecord) dump {
	return dump{heading: "PathRecord dump:\n", width: recordWidth, fields: []Field{
		{"service_id", hex(16, r.ServiceID)}, {"dgid", r.DGID}, {"sgid", r.SGID}, {"dlid", r.DLID}, {"slid", r.SLID},
		{"hop_flow_raw", upper(uint32(bit(r.Raw))<<31 | r.FlowLabel<<8 | uint32(r.HopLimit))}, {"tclass", upper(r.TClass)},
		{"num_path_revers", upper(bit(r.Reversible)<<7 | int(r.Paths))}, {"pkey", upper(r.PKey)}, {"qos_class", upper(r.QoSClass)},
		{"sl", upper(r.SL)}, {"mtu", upper(r.MTU.Byte())}, {"rate", upper(r.Rate.Byte())}, {"pkt_life", upper(r.Life.Byte())},
		{"preference", upper(r.Preference)}, {"resv2", upperHex{12, 0}},
	}}
}

func memberDump(r *mad.MemberRecord) dump {
	return dump{heading: "MCMember Record dump:\n", width: recordWidth, fields: []Field{
		{"MGID", r.MGID}, {"PortGid", r.PortGID}, {"qkey", small(r.QKey)}, {"mlid", small(r.MLID)}, {"mtu", small(r.MTU.Byte())},
		{"TClass", small(r.TClass)}, {"pkey", small(r.PKey)}, {"rate", small(r.Rate.Byte())}, {"pkt_life", small(r.Life.Byte())},
		{"SL", small(r.SL)}, {"FlowLabel", small(r.FlowLabel)}, {"HopLimit", small(r.HopLimit)}, {"Scope", small(r.Scope)},
		{"JoinState", small(r.JoinState)}, {"ProxyJoin", small(bit(r.Proxy))},
	}}
}

func (sa SA) serviceDump(r *mad.ServiceRecord) dump {
	const bytesOfEachSize = 16
	fields := []Field{
		{"ServiceID", hex(16, r.ID)}, {"ServiceGID", r.GID}, {"ServiceP_Key", upper(r.PKey)}, {"ServiceLease", upper(r.Lease)},
		{"ServiceKey", sa.secret(hex(32, r.Key[:]))}, {"ServiceName", string(r.Name)},
	}
	for part, size := range []int{1, 2, 4, 8} {
		for i := range bytesOfEachSize / size {
			var word [8]byte
			copy(word[8-size:], r.Data[part*bytesOfEachSize+i*size:])
			var value any = upper(binary.BigEndian.Uint64(word[:]))
			if size == len(word) {
				value = hex(16, word[:])
			}
			fields = append(fields, Field{fmt.Sprintf("ServiceData%d.%d", 8*size, i+1), value})
		}
	}
	return dump{heading: "ServiceRecord dump:\n", width: recordWidth, fields: fields}
}

func (sa SA) informDump(r *mad.InformRecord) dump {
	i := &r.Info
	what, who := Field{"trap_num", i.Trap}, "node_type"
	if !i.Generic {
		what, who = Field{"dev_id", upper(i.Trap)}, "vendor_id"
	}
	return dump{heading: "InformInfoRecord dump:\n", width: recordWidth, fields: []Field{
		{"RID", nil}, {"SubscriberGID", r.Subscriber}, {"SubscriberEnum", upper(r.Serial)}, {"InformInfo dump:", nil},
		{"gid", i.GID}, {"lid_range_begin", i.FirstLID}, {"lid_range_end", i.LastLID}, {"is_generic", upper(bit(i.Generic))},
		{"subscribe", upper(bit(i.Subscribe))}, {"trap_type", upper(i.Type)}, what, {"qpn", sa.secret(upperHex{6, i.QP})},
		{"resp_time_val", upper(i.ResponseTime)}, {who, upperHex{6, i.Producer}},
	}}
}

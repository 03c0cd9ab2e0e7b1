package diag

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"isrsh/internal/ib/mad"
)

// NodeView is how saquery shows each node that it finds.
type NodeView int

// The views, and the flags that choose them.
const (
	WholeNodes   NodeView = iota
	NodeLIDs              // -L
	FirstNodeLID          // -l
	NodeGUIDs             // -G
	NodeNames             // -O and -U
	AdapterList           // -D
)

// Nodes shows those that match like and, unless name is empty, have that name or description.
func (sa SA) Nodes(ctx context.Context, like *mad.NodeRecord, named mad.Components, name string, view NodeView) (Result, error) {
	nodes, err := recordsLike(ctx, sa, like, named)
	if err != nil {
		return nil, err
	}
	nodes = slices.DeleteFunc(nodes, func(r mad.NodeRecord) bool {
		return name != "" && name != string(r.Description) && name != sa.name(&r) || view == AdapterList && r.Info.Type != mad.Adapter
	})
	if view == FirstNodeLID {
		nodes = nodes[:min(len(nodes), 1)]
	}
	result := dumpsOf(nodes, func(r *mad.NodeRecord) dump {
		d := dump{content: []Field{{"lid", r.LID}, {"port_guid", r.Info.PortGUID}, {"NodeDescription", sa.name(r)}}}
		switch view {
		case NodeLIDs, FirstNodeLID:
			d.body = fmt.Sprintln(r.LID)
		case NodeGUIDs:
			d.body = fmt.Sprintln(r.Info.PortGUID)
		case NodeNames:
			d.body = fmt.Sprintln(sa.name(r))
		case AdapterList:
			d.body = fmt.Sprintf("%6d  \"%s\"\n", r.LID, sa.name(r))
		default:
			return sa.nodeDump(r)
		}
		return d
	})
	if view == AdapterList {
		result.heading = "   LID \"name\"\n================\n"
	}
	return result, nil
}

type managerPorts struct {
	Enabled  dumps `json:"is_sm"`
	Disabled dumps `json:"is_sm_disabled"`
}

func (m managerPorts) WriteText(w io.Writer) {
	fmt.Fprintln(w, "IsSM ports")
	m.Enabled.WriteText(w)
	fmt.Fprintln(w, "\nIsSMdisabled ports")
	m.Disabled.WriteText(w)
}

// ManagerPorts shows the ports that announce a subnet manager, or one that is disabled.
func (sa SA) ManagerPorts(ctx context.Context) (Result, error) {
	const capSMDisabled = 1 << 10
	var found [2]dumps
	for i, capability := range []uint32{mad.CapIsSM, capSMDisabled} {
		ports, err := recordsLike(ctx, sa, &mad.PortInfoRecord{Info: mad.PortInfo{Capabilities: capability}}, mad.PortByCapabilities)
		if err != nil {
			return nil, err
		}
		found[i] = dumpsOf(ports, func(r *mad.PortInfoRecord) dump {
			return dump{heading: "PortInfoRecord dump:\n", width: recordWidth, fields: []Field{
				{"EndPortLid", r.LID}, {"PortNum", r.Port}, {"base_lid", r.Info.LID},
				{"master_sm_base_lid", r.Info.SMLID}, {"capability_mask", upper(r.Info.Capabilities)},
			}}
		})
	}
	return managerPorts{found[0], found[1]}, nil
}

// Groups shows each multicast group once.
func (sa SA) Groups(ctx context.Context) (Result, error) {
	records, err := recordsLike(ctx, sa, &mad.MemberRecord{}, 0)
	if err != nil {
		return nil, err
	}
	return dumpsOf(slices.CompactFunc(records, func(a, b mad.MemberRecord) bool { return a.MGID == b.MGID }), func(r *mad.MemberRecord) dump {
		return dump{heading: "MCMemberRecord group dump:\n", width: recordWidth, fields: []Field{
			{"MGID", r.MGID}, {"Mlid", upper(r.MLID)}, {"Mtu", upper(r.MTU.Byte())}, {"pkey", upper(r.PKey)},
			{"Rate", upper(r.Rate.Byte())}, {"SL", upper(r.SL)},
		}}
	}), nil
}

// Members shows those of all groups, or in short those of the group with an MLID other than 0.
func (sa SA) Members(ctx context.Context, mlid uint16) (Result, error) {
	records, err := recordsLike(ctx, sa, &mad.MemberRecord{}, 0)
	if err != nil {
		return nil, err
	}
	nodes, err := recordsLike(ctx, sa, &mad.NodeRecord{}, 0)
	if err != nil {
		return nil, err
	}
	names := map[mad.GUID]string{}
	for i := range nodes {
		names[nodes[i].Info.PortGUID] = sa.name(&nodes[i])
	}
	records = slices.DeleteFunc(records, func(r mad.MemberRecord) bool { return mlid != 0 && r.MLID != mlid })
	return dumpsOf(records, func(r *mad.MemberRecord) dump {
		name := cmp.Or(names[r.PortGID.GUID()], "<unknown>")
		fields := []Field{
			{"MGID", r.MGID}, {"Mlid", upper(r.MLID)}, {"PortGid", r.PortGID}, {"ScopeState", upper(r.Scope<<4 | uint8(r.JoinState))},
			{"ProxyJoin", upper(bit(r.Proxy))}, {"NodeDescription", name},
		}
		if mlid != 0 {
			return dump{body: fmt.Sprintf("\t\tPortGid.................%v (%s)\n", r.PortGID, name), content: fields}
		}
		return dump{heading: "MCMemberRecord member dump:\n", width: recordWidth, fields: fields}
	}), nil
}

package web

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/text/spelling"
)

var nodeTypes = map[mad.NodeType]string{mad.Switch: "switch", mad.Adapter: "adapter", mad.Router: "router"}

// usable refuses a view in which no neighbour answered.
func usable(f view.Fabric, err error) (view.Fabric, error) {
	switch {
	case err != nil:
		return f, noView(err)
	case len(f.Subnet.Silent) > 0 && f.Graph.Census().Links == 0:
		return f, noView(errors.New("none of this switch's neighbours answers"))
	default:
		return f, nil
	}
}

// fromFabric lists what fill makes of the nodes that were asked for, in the fabric as it is now.
func (q request) fromFabric(fill func(f view.Fabric, nodes []int)) error {
	return q.inTurn(func() error {
		f, err := usable(q.device.FreshView(q.r.Context()))
		if err != nil {
			return err
		}
		nodes, err := q.chosen(f)
		if err != nil {
			return err
		}
		q.tellOfGaps(f)
		fill(f, nodes)
		return q.send(q.list)
	})
}

// chosen orders the nodes by name, so that pages fit together however the fabric was discovered.
func (q request) chosen(f view.Fabric) (nodes []int, err error) {
	named := map[int]bool{}
	if text := q.query["nodes"]; text != "" {
		found, err := f.Select(text)
		if err == nil && found.Ends == nil {
			err = f.Refuse(found.Absent)
		}
		if err != nil {
			return nil, badRequest("nodes: %v", err)
		}
		if found.Absent != nil {
			q.list.lacks("nothing in the fabric is called %s", naming.Abridged(found.Absent))
		}
		for _, end := range found.Ends {
			named[end.Node] = true
		}
		if hosts, latest := q.device.LostAdapters(f.Directory, slices.Collect(maps.Keys(named))); hosts != nil {
			q.list.lacks("not all adapters of %s are in the fabric: %s", naming.Abridged(hosts), latest.Message)
		}
	}
	formal, names := f.Formal(), make([]string, len(f.Graph.Nodes))
	for i := range f.Graph.Nodes {
		if (len(named) == 0 || named[i]) && q.query.allows("type", nodeTypes[f.Graph.Nodes[i].Type]) {
			nodes, names[i] = append(nodes, i), formal.Name(i)
		}
	}
	slices.SortFunc(nodes, func(a, b int) int {
		return cmp.Or(naming.CompareNames(names[a], names[b]), cmp.Compare(f.Graph.Nodes[a].GUID, f.Graph.Nodes[b].GUID))
	})
	return nodes, nil
}

// tellOfGaps says what a view does not show.
func (q request) tellOfGaps(f view.Fabric) {
	for _, gap := range f.Gaps() {
		q.list.lacks("%s", gap)
	}
	gone := slices.DeleteFunc(q.device.Events.Alarms(), func(a event.Alarm) bool { return !a.IsLoss() })
	if len(gone) > 0 {
		q.list.warnf("links and nodes that have gone are not listed; the fabric has %s for them, the latest: %s", spelling.Count(len(gone), "alarm"), gone[len(gone)-1].Message)
	}
}

type node struct {
	Name        string       `json:"node"`
	Type        mad.NodeType `json:"type"`
	GUID        mad.GUID     `json:"guid"`
	SystemGUID  mad.GUID     `json:"system_guid"`
	LID         uint16       `json:"lid"`
	Description string       `json:"description"`
	VendorID    uint32       `json:"vendor_id"`
	DeviceID    uint16       `json:"device_id"`
	Ports       int          `json:"ports"`
	Links       int          `json:"links"`
	Host        string       `json:"host,omitempty"`
	Rack        string       `json:"rack,omitempty"`
}

func (q request) nodes() error {
	return q.fromFabric(func(f view.Fabric, nodes []int) {
		formal, now := f.Formal(), q.device.Config.Config()
		page(q, nodes, func(i int) node {
			n := &f.Graph.Nodes[i]
			place, _ := settings.RackMembers.Get(now, n.GUID)
			item := node{Name: formal.Name(i), Type: n.Type, GUID: n.GUID, SystemGUID: n.SystemGUID, LID: n.LID(), Description: n.Description,
				VendorID: n.VendorID, DeviceID: n.DeviceID, Ports: n.PortCount(), Rack: place.Rack}
			for range n.Links() {
				item.Links++
			}
			if n.IsHost() {
				item.Host = f.HostName(i)
			}
			return item
		})
	})
}

func (q request) ports() error {
	return q.fromFabric(func(f view.Fabric, nodes []int) {
		var ends []topology.End
		for _, node := range nodes {
			ends = f.Sockets(ends, node)
		}
		page(q, slices.DeleteFunc(ends, func(e topology.End) bool { return !q.query.allows("state", f.Subnet.Info(e).State.String()) }), f.Status)
	})
}

type link struct {
	Ends [2]view.Port `json:"ends"`
	// State is the lesser of the two ends'.
	State     mad.PortState `json:"state"`
	Width     mad.Width     `json:"width,omitempty"`
	Speed     mad.Speed     `json:"speed,omitempty"`
	Shortfall string        `json:"shortfall,omitempty"`
}

func (q request) links() error {
	if q.query["state"] == "down" {
		return badRequest("a link that is down is not seen: ask for ports?state=down, or alarms?event=link-down")
	}
	return q.fromFabric(func(f view.Fabric, nodes []int) {
		stateOf := func(ends [2]topology.End) mad.PortState {
			return min(f.Subnet.Info(ends[0]).State, f.Subnet.Info(ends[1]).State)
		}
		var cables [][2]topology.End
		listed := map[topology.End]bool{}
		for _, node := range nodes {
			for port, peer := range f.Graph.Nodes[node].Links() {
				if ends := [2]topology.End{{Node: node, Port: port}, peer}; !listed[ends[0]] && q.query.allows("state", stateOf(ends).String()) {
					cables, listed[peer] = append(cables, ends), true
				}
			}
		}
		modelled := f.HasModelledRates()
		if modelled {
			q.list.warnf("the ports of ibsim claim every rate, so no link has a shortfall")
		}
		page(q, cables, func(ends [2]topology.End) link {
			port := f.Graph.Port(ends[0])
			item := link{Ends: [2]view.Port{view.Identify(f.Directory, ends[0]), view.Identify(f.Directory, ends[1])}, State: stateOf(ends), Width: port.Width, Speed: port.Speed}
			if !modelled {
				item.Shortfall = f.Shortfall(ends[0])
			}
			return item
		})
	})
}

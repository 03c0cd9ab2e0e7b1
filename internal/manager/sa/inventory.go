package sa

import (
	"context"
	"slices"

	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

const (
	// responseTime is 4.096 µs times 2 to this power, or about a second.
	responseTime = 18
	// The queue pair of general services, and its well-known Q_Key.
	generalQP   = 1
	generalQKey = 0x80010000
)

func (*Server) listClassInfo(_ context.Context, q *query) mad.Status {
	q.offer(&mad.SAInfo{
		BaseVersion: 1, ClassVersion: mad.SAVersion, ResponseTime: responseTime,
		Capabilities:  mad.SACapMulticast | mad.SACapCapabilityMatch,
		Capabilities2: mad.SACap2MulticastTop | mad.SACap2AliasGUIDs | mad.SACap2FullPortInfo | mad.SACap2ExtendedSpeeds | mad.SACap2SendOnlyFull,
		Redirect:      mad.AgentAddress{QP: generalQP, QKey: generalQKey}, Trap: mad.AgentAddress{QKey: generalQKey},
	})
	return 0
}

func (*Server) listNodes(_ context.Context, q *query) mad.Status {
	var asked mad.NodeRecord
	q.Load(&asked)
	if q.settle(mad.NodeByDescription) {
		// Compared as text, since a requester may leave anything behind the NUL.
		clear(q.Data())
		q.Store(&asked)
		q.named |= mad.NodeByDescription
	}
	for _, end := range q.nodeCandidates(&asked.Info) {
		node := &q.graph.Nodes[end.Node]
		q.offer(&mad.NodeRecord{LID: q.lid(end), Description: mad.NodeDescription(node.Description), Info: mad.NodeInfo{
			BaseVersion: 1, ClassVersion: 1, Type: node.Type, Ports: uint8(node.PortCount()),
			SystemGUID: node.SystemGUID, GUID: node.GUID, PortGUID: q.guid(end), PartitionCap: q.Subnet.Nodes[end.Node].PartitionCap,
			DeviceID: node.DeviceID, Revision: node.Revision, LocalPort: end.Port, VendorID: node.VendorID,
		}})
	}
	return 0
}

// nodeCandidates uses whichever index the request allows.
func (q *query) nodeCandidates(asked *mad.NodeInfo) (ports []topology.End) {
	switch {
	case q.named.Has(mad.ByLID) || q.named&(mad.NodeByPortGUID|mad.NodeByGUID) == 0:
		return q.addressed()
	case q.named.Has(mad.NodeByPortGUID):
		end, found := q.byGUID[asked.PortGUID]
		return oneOrNone(end, found && q.sees(end))
	}
	if node, found := q.graph.Find(asked.GUID); found {
		for number, port := range q.graph.Nodes[node].Ports {
			if end := (topology.End{Node: node, Port: uint8(number)}); port.LID != 0 && q.sees(end) {
				ports = append(ports, end)
			}
		}
	}
	return ports
}

func (*Server) listPorts(_ context.Context, q *query) mad.Status {
	var asked mad.PortInfoRecord
	var needed uint32
	if q.Load(&asked); q.Modifier()&mad.AtLeastCapabilities != 0 && q.settle(mad.PortByCapabilities) {
		needed = asked.Info.Capabilities
	}
	q.settle(mad.PortByOptions)
	for _, end := range q.addressed() {
		for _, port := range q.portsBehind(end) {
			record := mad.PortInfoRecord{LID: q.lid(end), Port: port.Port, Info: *q.Subnet.Info(port)}
			if !q.trusted {
				record.Info.MKey = 0
			}
			if record.Info.Capabilities&needed == needed {
				q.offer(&record)
			}
		}
	}
	return 0
}

func (*Server) listLinks(_ context.Context, q *query) mad.Status {
	var asked mad.LinkRecord
	q.Load(&asked)
	byFrom, byTo := q.settle(mad.ByLID), q.settle(mad.LinkByToLID)
	backwards := byTo && !byFrom
	starts := q.visible(byFrom || byTo, asked.FromLID)
	if backwards {
		starts = q.visible(true, asked.ToLID)
	}
	target, known := q.byLID.Owner(int(asked.ToLID))
	for _, end := range starts {
		for _, from := range q.portsBehind(end) {
			to, linked := q.graph.Port(from).Peer()
			if !linked || !q.sees(to) {
				continue
			}
			if backwards {
				from, to = to, from
			}
			if !byTo || known && q.guid(to) == q.guid(target) {
				q.offer(&mad.LinkRecord{FromLID: q.lid(from), FromPort: from.Port, ToPort: to.Port, ToLID: q.lid(to)})
			}
		}
	}
	return 0
}

func (q *query) addressedSwitches() []topology.End {
	return slices.DeleteFunc(q.addressed(), func(e topology.End) bool { return !q.graph.Nodes[e.Node].IsSwitch() })
}

func (*Server) listSwitches(_ context.Context, q *query) mad.Status {
	for _, end := range q.addressedSwitches() {
		q.offer(&mad.SwitchInfoRecord{LID: q.lid(end), Info: q.Subnet.Nodes[end.Node].Switch})
	}
	return 0
}

// listManagers asks the other managers, whose state changes without any sweep.
func (s *Server) listManagers(ctx context.Context, q *query) mad.Status {
	own := s.Manager()
	var others []discover.Manager
	if status := s.inTurn(ctx, func() (err error) {
		others, err = q.Subnet.Managers(ctx, s.Client, own)
		return err
	}); status != 0 {
		return status
	}
	ports := q.addressed()
	for _, manager := range slices.Insert(others, 0, discover.Manager{SMInfo: own, Port: q.Subnet.Self}) {
		if !q.trusted {
			manager.Key = 0
		}
		if slices.Contains(ports, manager.Port) {
			q.offer(&mad.SMInfoRecord{LID: q.lid(manager.Port), Info: manager.SMInfo})
		}
	}
	return 0
}

package discover

import (
	"cmp"
	"context"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// Manager is a subnet manager that answered, and its port.
type Manager struct {
	mad.SMInfo
	Port topology.End
}

// Outranks reports whether a manager wins the election against another: by
// the higher priority, and then the lower GUID.
func Outranks(a, b mad.SMInfo) bool {
	return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(a.GUID, b.GUID)) < 0
}

// Managers asks every port that announces a subnet manager, and returns those
// that answer, highest rank first.
func (s *Subnet) Managers(ctx context.Context, client *mad.Client, asker mad.SMInfo) ([]Manager, error) {
	var ports []topology.End
	for end := range s.Graph.EndPorts() {
		if s.Info(end).Capabilities&mad.CapIsSM != 0 && s.Graph.Port(end).GUID != asker.GUID {
			ports = append(ports, end)
		}
	}
	var managers []Manager
	err := client.Run(ctx, len(ports), func(i int, request *mad.Packet) {
		request.SMP(s.Route(ports[i]), mad.Get, mad.AttrSMInfo, 0)
		request.Store(&asker)
	}, func(i int, reply *mad.Packet, err error) {
		if err == nil {
			manager := Manager{Port: ports[i]}
			reply.Load(&manager.SMInfo)
			managers = append(managers, manager)
		}
	})
	slices.SortFunc(managers, func(a, b Manager) int {
		if Outranks(a.SMInfo, b.SMInfo) {
			return -1
		}
		return 1
	})
	return managers, err
}

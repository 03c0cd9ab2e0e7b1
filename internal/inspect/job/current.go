package job

import (
	"context"
	"errors"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// ErrStale tells that a view from an earlier sweep does not hold for the job's hosts.
var ErrStale = errors.New("the fabric has changed since it was discovered")

// checkCurrent sees that both ends of the hosts' links still answer as they did: no switch tells of a host that hangs, or of a port that was set anew.
func (q *inquiry) checkCurrent(ctx context.Context) error {
	var ports []topology.End
	for _, h := range q.hosts {
		for _, port := range h.ports {
			ports = append(ports, port, q.peer(port))
		}
	}
	var now mad.PortInfo
	same := true
	err := q.Sources.Client.Run(ctx, len(ports), func(i int, request *mad.Packet) {
		request.SMP(q.Subnet.Route(ports[i]), mad.Get, mad.AttrPortInfo, uint32(ports[i].Port))
	}, func(i int, reply *mad.Packet, err error) {
		if same = same && err == nil; same {
			reply.Load(&now)
			then := q.Subnet.Info(ports[i])
			same = now.State == then.State && now.Phys == then.Phys && now.LID == then.LID && now.SMLID == then.SMLID &&
				now.NeighborMTU == then.NeighborMTU && now.OperationalVLs == then.OperationalVLs
		}
	})
	if err == nil && !same {
		return ErrStale
	}
	return err
}

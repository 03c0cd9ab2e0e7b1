package discover

import (
	"context"

	"isrsh/internal/ib/mad"
)

// HasChanged asks each switch whether one of its links has gone up or down since the manager last cleared that flag.
// It only reads. A switch that does not answer counts as a change.
func (s *Subnet) HasChanged(ctx context.Context, client *mad.Client) (changed bool, err error) {
	switches := s.Switches()
	var info mad.SwitchInfo
	err = client.Run(ctx, len(switches), func(i int, request *mad.Packet) {
		request.SMP(s.NodeRoute(switches[i]), mad.Get, mad.AttrSwitchInfo, 0)
	}, func(_ int, reply *mad.Packet, err error) {
		if err == nil {
			reply.Load(&info)
		}
		changed = changed || err != nil || info.PortStateChange
	})
	return changed || len(switches) == 0, err
}

package sm

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// barred is the switches that a master routes round because it cannot write to them. One such must not stop all rerouting.
type barred struct {
	// strikes counts the rounds in a row in which a switch has failed a write of its forwarding table.
	strikes  map[mad.GUID]int
	switches map[mad.GUID]barredSwitch
}

type barredSwitch struct {
	name string
	// failure is nil for one that hides an unknown M_Key.
	failure error
}

const (
	// A write also fails when the way to the switch breaks, but the next round finds that.
	strikesToBar = 3
	// trialWait bounds what the look at barred switches may add to a sweep.
	trialWait = time.Second
)

func (b *barred) add(guid mad.GUID, why barredSwitch) {
	if b.switches == nil {
		b.switches = map[mad.GUID]barredSwitch{}
	}
	b.switches[guid] = why
}

func (b *barred) guids() map[mad.GUID]bool {
	guids := map[mad.GUID]bool{}
	for guid := range b.switches {
		guids[guid] = true
	}
	return guids
}

// barLocked reports whether the subnet has switches with an unknown M_Key, which a new scan must leave out.
func (s *sweep) barLocked() (found bool) {
	for _, node := range s.subnet.Switches() {
		if own := (topology.End{Node: node}); node != s.subnet.Self.Node && s.isLocked(own) {
			found = true
			if s.subnet.HidesMKey(own) {
				s.term.barred.add(s.guid(node), barredSwitch{name: s.subnet.Graph.Nodes[node].Description})
			}
		}
	}
	return found
}

// barUnwritable counts a strike against each switch that failed a write of its table in this round.
func (s *sweep) barUnwritable() {
	b, strikes := &s.term.barred, map[mad.GUID]int{}
	for node, err := range s.tableFailures {
		guid := s.guid(node)
		strikes[guid] = b.strikes[guid] + 1
		if strikes[guid] >= strikesToBar && node != s.subnet.Self.Node {
			b.add(guid, barredSwitch{s.subnet.Graph.Nodes[node].Description, err})
		}
	}
	b.strikes = strikes
}

// retryBarred lets in again each switch that now takes a write, or shows its key, and has the next sweep look at all that were left out.
func (m *Manager) retryBarred(ctx context.Context) {
	subnet := m.term.subnet
	if subnet == nil || len(subnet.Barred) == 0 {
		clear(m.term.barred.switches)
		return
	}
	if m.orders.depth&Reconfigure != 0 {
		// No read tells that a hidden key has been cleared.
		maps.DeleteFunc(m.term.barred.switches, func(_ mad.GUID, why barredSwitch) bool { return why.failure == nil })
	}
	ctx, cancel := context.WithTimeout(ctx, trialWait)
	defer cancel()
	tried := map[mad.GUID]bool{}
	for _, link := range subnet.Barred {
		m.term.suspect(subnet.Graph.Nodes[link.From.Node].GUID)
		route := subnet.Route(link.From)
		route.Path = route.Path.Then(link.From.Port)
		if why, isBarred := m.term.barred.switches[link.GUID]; isBarred && !tried[link.GUID] && m.recovered(ctx, route, why) {
			delete(m.term.barred.switches, link.GUID)
		}
		tried[link.GUID] = true
	}
}

func (m *Manager) recovered(ctx context.Context, route mad.Route, why barredSwitch) bool {
	if why.failure == nil {
		return slices.ContainsFunc(m.client.MKeys(), func(key uint64) bool {
			var info mad.PortInfo
			err := m.client.Get(ctx, mad.Route{Path: route.Path, MKey: key}, mad.AttrPortInfo, 0, &info)
			return err == nil && (info.MKey != 0 || info.ProtectBits != 1)
		})
	}
	var request mad.Packet
	request.SMP(route, mad.Get, mad.AttrLinearTable, 0)
	block, err := m.client.Query(ctx, &request)
	if err == nil {
		request.SetMethod(mad.Set)
		copy(request.Data(), block.Data())
		_, err = m.client.Query(ctx, &request)
	}
	return err == nil
}

func (s *sweep) reportBarred() {
	reported := map[mad.GUID]bool{}
	for _, link := range s.subnet.Barred {
		if reported[link.GUID] {
			continue
		}
		reported[link.GUID] = true
		why := s.term.barred.switches[link.GUID]
		name := cmp.Or(s.Manager.names()[link.GUID], link.Description, why.name, link.GUID.String())
		place := health.Place{Subject: event.Subject{Key: link.GUID.String(), Source: name}, Nodes: []mad.GUID{link.GUID}}
		if why.failure == nil {
			s.complain(health.MKeyUnknown, place, "switch %s behind %s has an unknown M_Key, and is left out", name, s.names().Port(link.From))
		} else {
			s.complain(health.SwitchLeftOut, place, "switch %s behind %s takes no forwarding table, and is left out: %v", name, s.names().Port(link.From), why.failure)
		}
	}
}

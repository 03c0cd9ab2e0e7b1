package sm

import (
	"context"
	"slices"
	"time"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// silentWait is how long a manager that has been silent before may hold up a sweep.
const silentWait = time.Second

// askRivals returns the other managers. A port that newly falls silent, or speaks again, becomes a suspect, so that a sweep reports it.
// Those known to be silent are asked only if a sweep was ordered, and so never delay the answer to a trap.
func (m *Manager) askRivals(ctx context.Context, subnet *discover.Subnet, depth Depth) ([]discover.Manager, error) {
	own, wasSilent := m.info(), m.term.silentRivals
	var doubtful, others []topology.End
	for _, end := range subnet.Claimants(own.GUID) {
		if wasSilent[subnet.Graph.Port(end).GUID] {
			doubtful = append(doubtful, end)
		} else {
			others = append(others, end)
		}
	}
	rivals, silent, err := subnet.AskManagers(ctx, m.client, own, others)
	if err != nil {
		return nil, err
	}
	for _, end := range silent {
		m.term.suspect(subnet.Graph.Nodes[end.Node].GUID)
	}
	if depth > 0 && len(doubtful) > 0 {
		brief, cancel := context.WithTimeout(ctx, silentWait)
		defer cancel()
		woken, _, _ := subnet.AskManagers(brief, m.client, own, doubtful) // silence ends it with the deadline
		for _, rival := range woken {
			m.term.suspect(subnet.Graph.Nodes[rival.Port.Node].GUID)
			doubtful = slices.DeleteFunc(doubtful, func(e topology.End) bool { return e == rival.Port })
		}
		rivals = append(rivals, woken...)
	}
	m.noteStandbys(rivals)
	m.term.silentRivals = nil
	for _, end := range slices.Concat(silent, doubtful) {
		m.term.noteSilentRival(subnet.Graph.Port(end).GUID)
	}
	return rivals, nil
}

func (t *term) noteSilentRival(port mad.GUID) {
	if t.silentRivals == nil {
		t.silentRivals = map[mad.GUID]bool{}
	}
	t.silentRivals[port] = true
}

func (s *sweep) meetRivals(ctx context.Context) (err error) {
	if s.rivals, err = s.askRivals(ctx, s.subnet, s.depth); err != nil {
		return err
	}
	for _, end := range s.subnet.Claimants(s.info().GUID) {
		if s.term.silentRivals[s.subnet.Graph.Port(end).GUID] {
			s.complain(health.ManagerSilent, s.atPort(end), "%s announces a subnet manager that does not answer; if that wakes up as master, there are two", s.names().Port(end))
		}
	}
	for _, rival := range s.rivals {
		switch {
		case !s.trusts(rival.SMInfo) && slices.Contains(s.pair.Ports(), rival.GUID):
			// A new key is on its way there. The pair has an alarm for a peer that stays behind.
		case !s.trusts(rival.SMInfo):
			s.complain(health.ManagerUntrusted, s.atPort(rival.Port), "the subnet manager at %s has another SM_Key and is ignored", s.names().Port(rival.Port))
		case rival.State == mad.SMMaster && discover.Outranks(rival.SMInfo, s.info()):
			return errOutranked
		}
	}
	return nil
}

// namesAnotherMaster reports a node in which another master may have written anything since the last sweep.
func (s *sweep) namesAnotherMaster(e topology.End) bool {
	return s.subnet.EndInfo(e).SMLID != s.subnet.Graph.Port(s.subnet.Self).LID
}

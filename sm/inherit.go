package sm

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
)

// legacy is what a standby needs beside the settings, so that nothing changes when it takes over.
type legacy struct {
	Memory json.RawMessage `json:"memory"`
	MKeys  []uint64        `json:"m_keys"`
}

// Legacy returns the LIDs, the M_Keys and the signs by which the manager knows its tables, for Inherit. It holds secrets.
func (m *Manager) Legacy() []byte {
	keys, _ := json.Marshal(m.client.MKeys())
	return fmt.Appendf(nil, `{"memory":%s,"m_keys":%s}`, (*m.memory.encoded.Load())(), keys)
}

// Inherit takes the Legacy of the master at a port. A manager that is master itself passes over all but the keys.
func (m *Manager) Inherit(master mad.GUID, encoded []byte) error {
	var l legacy
	var stored storedMemory
	err := json.Unmarshal(encoded, &l)
	if err == nil {
		err = json.Unmarshal(l.Memory, &stored)
	}
	if err == nil {
		_, err = new(memory).take(stored)
	}
	if err != nil {
		return fmt.Errorf("the master's LIDs cannot be read: %w", err)
	}
	stored.Peer = master
	m.client.AddEarlierMKeys(l.MKeys...)
	m.memory.bequest.Store(&stored)
	m.inbox.nudge()
	return m.ring.Store()
}

func (m *Manager) takeBequest() {
	if stored := m.memory.bequest.Swap(nil); stored != nil && m.Snapshot().State != mad.SMMaster {
		_, _ = m.memory.take(*stored) // Inherit has checked it
		m.memory.dirty = true
		m.memory.save()
	}
}

// succeedsPeer reports whether the last master was the one whose memory this is, and routed by an engine. Its last
// repairs may never have been told, so the tables count as ours without their digest; like any, they are verified.
func (s *sweep) succeedsPeer(engine routing.Engine) bool {
	peerLID := s.memory.recall()[s.memory.peer]
	return peerLID != 0 && s.subnet.Info(s.subnet.Self).SMLID == peerLID && strings.HasPrefix(s.memory.tables, string(engine)+" ")
}

// isHeldBack reports a standby that must not take over from its master yet.
func (m *Manager) isHeldBack(s *Snapshot) bool {
	return s.State == mad.SMStandby && m.pair != nil && m.pair.HoldsBack(s.Master)
}

// isCutOff reports a paired manager whose own link is down. As the master of nothing, it would on its
// return take the fabric from its peer by rank alone, with settings and routes that are out of date.
func (m *Manager) isCutOff(ctx context.Context) bool {
	return m.pair != nil && m.pair.IsPaired() && m.ownPort(ctx).State == mad.Down
}

// noteStandbys publishes the other managers that could take over.
func (m *Manager) noteStandbys(rivals []discover.Manager) {
	var standbys []mad.GUID
	for _, rival := range rivals {
		if rival.State == mad.SMStandby || rival.State == mad.SMDiscovering {
			standbys = append(standbys, rival.GUID)
		}
	}
	m.publish(func(s *Snapshot) { s.Standbys = standbys })
}

func (s *sweep) notePeers(context.Context) error {
	subnet := *s.subnet // a standby's scan may have been published
	subnet.Peers, s.subnet = s.pair.Ports(), &subnet
	return nil
}

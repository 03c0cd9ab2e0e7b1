package pm

import (
	"slices"
	"time"

	"isrsh/internal/event/health"
)

// inheritedFor is how long a new master avoids a link on the word of the last, having perhaps seen none of its faults.
const inheritedFor = time.Hour

// AvoidedLink is a bad link that a master routes round, as it tells its peers.
type AvoidedLink struct {
	At   socket `json:"at"`
	Peer socket `json:"peer"`
	Link string `json:"link"`
}

// AvoidedLinks never waits.
func (m *Manager) AvoidedLinks() []AvoidedLink {
	if links := m.told.Load(); links != nil {
		return *links
	}
	return nil
}

// Inherit takes the master's AvoidedLinks, so that a failover puts none of them back in use.
func (m *Manager) Inherit(links []AvoidedLink) {
	m.mu.Lock()
	defer m.mu.Unlock()
	same := slices.Equal(links, m.inherited)
	m.inherited, m.inheritedAt = slices.Clone(links), time.Now()
	if !same {
		m.judge()
	}
}

func (m *Manager) inheritedFaults(s *Snapshot) (faults []linkFault) {
	if time.Since(m.inheritedAt) > inheritedFor {
		m.inherited = nil
	}
	for _, link := range m.inherited {
		faults = append(faults, s.linkFault(health.LinkFlapping, link.At, link.Peer, link.Link, "was found bad by the master of the pair"))
	}
	return faults
}

func (m *Manager) isInherited(at socket) bool {
	return slices.ContainsFunc(m.inherited, func(link AvoidedLink) bool { return link.At == at })
}

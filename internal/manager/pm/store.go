package pm

import (
	"fmt"
	"time"

	"isrsh/internal/ib/mad"
)

const (
	storeFile   = "counters.json"
	storeFormat = 1
)

// stored leaves out the ports that have never counted anything.
type stored struct {
	Format  int           `json:"format"`
	Ports   []storedPort  `json:"ports"`
	Tallies []storedTally `json:"tallies"`
	Bad     []storedLink  `json:"bad_links"`
}

type storedPort struct {
	At     socket                    `json:"at"`
	Peer   socket                    `json:"peer,omitzero"`
	ReadAt time.Time                 `json:"read_at"`
	Totals [mad.CounterCount]uint64  `json:"totals"`
	Held   [mad.CounterCount]uint64  `json:"held"`
	Zeroed *[mad.CounterCount]uint64 `json:"zeroed,omitzero"`
	Short  mad.CounterSet            `json:"short,omitzero"`
	// Additional tells that Held has the errors and PortXmitWait in 64 bits.
	Additional bool `json:"additional,omitzero"`
}

type storedTally struct {
	At socket `json:"at"`
	rule
	tally
}

type storedLink struct {
	At socket `json:"at"`
	badLink
}

func (m *Manager) store() error {
	ports := m.Snapshot().Ports
	if m.options.Folder == nil || len(ports)+len(m.absent) == 0 {
		return nil
	}
	all := stored{Format: storeFormat}
	add := func(p *Port) {
		if p.Totals != [mad.CounterCount]uint64{} {
			all.Ports = append(all.Ports, storedPort{p.socket(), p.peer, p.readAt, p.Totals, p.held, p.zeroed, p.Short, p.additional})
		}
	}
	for i := range ports {
		add(&ports[i])
	}
	for _, p := range m.absent {
		add(&p)
	}
	if len(all.Ports) == 0 {
		return nil
	}
	for key, t := range m.tallies {
		all.Tallies = append(all.Tallies, storedTally{key.socket, key.rule, *t})
	}
	for at, link := range m.bad {
		all.Bad = append(all.Bad, storedLink{at, link})
	}
	return m.options.Folder.KeepJSON(storeFile, all)
}

func (m *Manager) restore() error {
	err := m.read()
	if err != nil {
		clear(m.absent)
		clear(m.tallies)
	}
	return m.options.Folder.SetAside(storeFile, err, "the counters' totals and the bad links start anew")
}

func (m *Manager) read() error {
	var all stored
	if _, err := m.options.Folder.ReadJSON(storeFile, storeFormat, &all); err != nil {
		return err
	}
	for _, p := range all.Ports {
		m.absent[p.At] = Port{
			Node: p.At.Node, Number: p.At.Port, Short: p.Short, Totals: p.Totals,
			held: p.Held, readAt: p.ReadAt, additional: p.Additional, zeroed: p.Zeroed, peer: p.Peer,
		}
	}
	for _, t := range all.Tallies {
		if t.Counter < 0 || t.Counter >= mad.CounterCount {
			return fmt.Errorf("%s names an unknown counter, %d", m.options.Folder.Path(storeFile), int(t.Counter))
		}
		m.tallies[tallyKey{t.At, t.rule}] = &t.tally
	}
	for _, link := range all.Bad {
		m.bad[link.At] = link.badLink
	}
	return nil
}

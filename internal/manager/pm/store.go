package pm

import (
	"fmt"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
)

const (
	storeFile   = "counters.json"
	storeFormat = 1
)

// stored has ports and tallies only if it is older than the history, which keeps those now.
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

// store keeps the bad links, and the poll that made them so.
func (m *Manager) store() error {
	m.record()
	return m.storeBadLinks()
}

func (m *Manager) storeBadLinks() error {
	all := stored{Format: storeFormat, Ports: m.carried.Ports, Tallies: m.carried.Tallies}
	for at, link := range m.bad {
		all.Bad = append(all.Bad, storedLink{at, link})
	}
	return m.options.Folder.KeepJSON(storeFile, all)
}

func (m *Manager) storedTallies() (all []storedTally) {
	for key, t := range m.tallies {
		all = append(all, storedTally{key.socket, key.rule, *t})
	}
	return all
}

func (m *Manager) restore() error {
	resumed := m.resume()
	var all stored
	_, err := m.options.Folder.ReadJSON(storeFile, storeFormat, &all)
	if err == nil && !resumed {
		err = m.restoreTallies(all.Tallies)
	}
	if !resumed {
		m.tallyAlarms()
	}
	if err != nil {
		return m.options.Folder.SetAside(storeFile, err, "the bad links are found anew")
	}
	for _, link := range all.Bad {
		m.bad[link.At] = link.badLink
	}
	if resumed {
		if len(all.Ports) > 0 {
			_ = m.storeBadLinks() // the history has taken over the rest
		}
		return nil
	}
	m.carried = all
	for _, p := range all.Ports {
		m.absent[p.At] = Port{
			Node: p.At.Node, Number: p.At.Port, Short: p.Short, Totals: p.Totals,
			held: p.Held, readAt: p.ReadAt, additional: p.Additional, first: unlessZero(p.Totals), zeroed: p.Zeroed, peer: p.Peer,
		}
	}
	return nil
}

func (m *Manager) restoreTallies(all []storedTally) error {
	for _, t := range all {
		if t.Counter < 0 || t.Counter >= mad.CounterCount {
			clear(m.tallies)
			return fmt.Errorf("it names an unknown counter, %d", int(t.Counter))
		}
		m.tallies[tallyKey{t.At, t.rule}] = &t.tally
	}
	return nil
}

// tallyAlarms lets the alarms whose windows are lost stand for one more, since nothing shows that their faults are over.
func (m *Manager) tallyAlarms() {
	rules := m.rules()
	for _, a := range m.options.Events.Alarms() {
		var at socket
		if _, err := fmt.Sscanf(a.Key, "0x%x %d", &at.Node, &at.Port); err != nil {
			continue
		}
		for r, threshold := range rules {
			kind, key := event.Thresholds[r.Counter], tallyKey{at, r}
			if r.Flapping {
				kind = event.Flapping
			}
			if kind == a.Kind && m.tallies[key] == nil {
				m.tallies[key] = &tally{Steps: []step{{At: time.Now(), Count: uint64(threshold.Count)}}, Reached: true, Link: a.Source}
			}
		}
	}
}

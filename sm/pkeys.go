package sm

import (
	"context"
	"slices"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/manager/pkeys"
	"isrsh/partition"
)

// keyTables is what a master knows of the P_Key tables.
type keyTables struct {
	// known has the tables that are sure, so that only the first sweep reads them all.
	known map[tableOwner][]uint16
	// loaded tables stay as they are while no partition is configured.
	loaded bool
	// overflowing tells that a problem stands, which only a whole sweep can withdraw.
	overflowing bool
}

type tableOwner struct {
	node mad.GUID
	port uint8
}

func (s *sweep) ownerOf(e topology.End) tableOwner { return tableOwner{s.guid(e.Node), e.Port} }

// writeKeys brings the P_Key tables in line, before any port enforces them or becomes Active.
func (s *sweep) writeKeys(ctx context.Context) error {
	keys := &s.term.keys
	s.policy, s.endPorts = settings.Policy(s.config), pkeys.Ports(s.subnet, s.Manager.names())
	keys.loaded = (s.depth&(KeepTables|KeepKeys) != 0 || keys.loaded && s.depth&Reconfigure == 0) &&
		config.Same(config.Config{}, s.config, settings.PartitionSettings...)
	s.publish(func(snapshot *Snapshot) { snapshot.LoadedKeys = keys.loaded })
	ports := s.recallKeys()
	if keys.known, keys.overflowing = make(map[tableOwner][]uint16, 2*len(ports)), false; keys.loaded {
		return nil
	}
	if err := pkeys.Read(ctx, s.client, s.subnet, ports, s.failKeys); err != nil {
		return err
	}
	s.reportOpenedPartitions(ports)
	blocks := s.planKeys(ports)
	var content mad.PKeyBlock
	err := s.client.Run(ctx, len(blocks), func(i int, request *mad.Packet) {
		content = blockOf(blocks[i].Keys, blocks[i].Number)
		blocks[i].Ask(request, s.subnet, mad.Set)
		request.Store(&content)
	}, func(i int, _ *mad.Packet, err error) {
		if err != nil {
			blocks[i].Known = false
			s.failKeys(blocks[i].End, err)
		}
	})
	for i := range ports {
		for _, table := range ports[i].Tables() {
			if err == nil && table.Known && table.Size > 0 {
				keys.known[s.ownerOf(table.End)] = table.Keys
			}
		}
	}
	return err
}

func (s *sweep) failKeys(e topology.End, err error) {
	if s.keysFailed == nil {
		s.keysFailed = map[topology.End]bool{}
	}
	s.keysFailed[e] = true
	s.fail(e, "P_Key table", err)
}

// recallKeys returns the ports with what is known of their tables.
func (s *sweep) recallKeys() []pkeys.Port {
	ports := make([]pkeys.Port, 0, len(s.endPorts))
	for _, port := range s.endPorts {
		end, isSwitch := port.Own.End, port.Kind == partition.Switches
		if s.isLocked(end) || port.Own.Size == 0 {
			continue
		}
		// Behind a link that has just trained, either end may have been reset.
		info := s.subnet.Info(end)
		reset := isSwitch && s.mayHaveRebooted(end.Node) || !isSwitch && info.State == mad.Init
		if !reset && s.depth&(Reconfigure|KeepTables) == 0 && !s.namesAnotherMaster(end) {
			for _, table := range port.Tables() {
				if table.Size > 0 {
					table.Keys, table.Known = s.term.keys.known[s.ownerOf(table.End)]
				}
			}
		}
		ports = append(ports, port)
	}
	return ports
}

// planKeys puts the wanted keys into the tables, and returns the blocks that this changes.
func (s *sweep) planKeys(ports []pkeys.Port) (blocks []pkeys.Block) {
	var full []topology.End
	s.crowded = map[mad.GUID][]uint16{}
	for i := range ports {
		port := &ports[i]
		if !port.Own.Known {
			continue
		}
		wanted, leftOut := port.Wanted(s.policy)
		if leftOut > 0 {
			s.crowded[mad.GUID(port.GUID)] = wanted[0]
		}
		if leftOut > 0 && port.NeedsAllKeys() {
			full = append(full, port.Own.End)
		}
		for side, table := range port.Tables() {
			if !table.Known {
				continue
			}
			for number := 0; number*mad.PKeyBlockSize < max(len(table.Keys), len(wanted[side])); number++ {
				if blockOf(table.Keys, number) != blockOf(wanted[side], number) {
					blocks = append(blocks, pkeys.Block{Table: table, Number: number})
				}
			}
			table.Keys = wanted[side]
		}
	}
	if s.term.keys.overflowing = full != nil; full != nil {
		s.complain(health.PKeyTableFull, s.atSeveral(full[0].Node), "%s", pkeys.Overflow(s.names(), full))
	}
	return blocks
}

func blockOf(keys []uint16, number int) (block mad.PKeyBlock) {
	copy(block[:], keys[min(number*mad.PKeyBlockSize, len(keys)):])
	return block
}

// followPartitions carries out a change of partitions alone, which needs neither
// discovery nor routing. Whatever it cannot finish is left to a whole sweep.
func (m *Manager) followPartitions(ctx context.Context) error {
	t := &m.term
	if t.subnet == nil || len(t.suspects) > 0 || t.keys.loaded || t.keys.overflowing {
		return nil
	}
	changes := config.Diff(t.config, m.orders.config)
	if changes == nil || slices.ContainsFunc(changes, func(c config.Change) bool { return !slices.Contains(settings.PartitionSettings, c.Decl) }) {
		return nil
	}
	s := &sweep{Manager: m, config: m.orders.config, subnet: t.subnet, routes: t.routes, failed: map[mad.GUID]error{}}
	if err := s.writeKeys(ctx); err != nil {
		return err
	}
	for guid := range s.failed {
		t.suspect(guid)
	}
	if len(s.failed) > 0 || len(s.findings) > 0 {
		return nil
	}
	t.config = s.config
	defer m.memory.save() // a new group has an MLID
	return s.administer(ctx)
}

package sa

import (
	"context"
	"maps"
	"slices"
	"sync"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// aliases are the further GUIDs that ports hold for their SR-IOV functions. The ports' own
// tables are the record of them. Those are read only once a request depends on them, so
// that no sweep pays for it, and a new master finds what the last one gave out.
type aliases struct {
	// owners maps each alias to its aliasBlock. It is written under the server's lock, and read without.
	owners sync.Map
	// blocks has the blocks that hold any, without the ports' own GUIDs.
	blocks map[aliasBlock]mad.GUIDBlock
	// read has the ports whose tables are known, and unread those that are yet to be asked.
	read   map[mad.GUID]bool
	unread []mad.GUID
	// urgent has the ports whose requests wait for the reading.
	urgent  map[mad.GUID]bool
	reading bool
}

// aliasBlock is a block of a port's GUIDInfo.
type aliasBlock struct {
	port   mad.GUID
	number uint8
}

// aliasBatch is how many ports are read before the held requests are tried again.
const aliasBatch = 128

func (v *view) aliasBlocks(port mad.GUID) (blocks []aliasBlock) {
	if end, present := v.byGUID[port]; present {
		for number := range blocksOf(int(v.Subnet.Info(end).GUIDCap), mad.GUIDBlockSize) {
			blocks = append(blocks, aliasBlock{port, uint8(number)})
		}
	}
	return blocks
}

// reviseAliases forgets those of the ports that are gone, and lists the ports that are new.
func (s *Server) reviseAliases(before *view) {
	a, v := &s.aliases, s.view
	gone := func(port mad.GUID, _ bool) bool {
		_, present := v.byGUID[port]
		return !present
	}
	maps.DeleteFunc(a.read, gone)
	for block, guids := range a.blocks {
		if !gone(block.port, true) {
			continue
		}
		delete(a.blocks, block)
		for _, guid := range guids {
			if guid != 0 {
				a.owners.Delete(guid)
				delete(s.subscribers, guid)
				s.reportGID(mad.TrapGIDOutOfService, before, before.byGUID[block.port], guid)
			}
		}
	}
	a.unread = a.unread[:0]
	for _, end := range v.ports {
		if !v.graph.Nodes[end.Node].IsSwitch() && v.Subnet.Info(end).GUIDCap > 1 && !a.read[v.guid(end)] {
			a.unread = append(a.unread, v.guid(end))
		}
	}
}

// awaitsAliases reports whether a request depends on tables that are yet to be read, and if so has them read.
func (s *Server) awaitsAliases(r *request, subject subject) bool {
	a := &s.aliases
	if len(a.unread) == 0 {
		return false
	}
	unknown := func(gid mad.GID) bool {
		_, found := r.find(gid.GUID())
		return !found && gid.GUID() != 0 && !gid.IsMulticast()
	}
	var named [2]mad.GID
	if subject.gids != nil {
		named = subject.gids(r)
	}
	// A new alias must differ from those of all ports.
	if !r.changesAliases() && !unknown(named[0]) && !unknown(named[1]) && (r.function == 0 || a.read[r.requester()] || !unknown(r.GID)) {
		return false
	}
	if !a.reading {
		a.reading, a.urgent = true, map[mad.GUID]bool{}
		s.spawn(s.readAllAliases)
	}
	a.urgent[r.requester()] = true
	return true
}

// readAllAliases leaves a port that does not answer until after the next sweep.
func (s *Server) readAllAliases(ctx context.Context) {
	for ctx.Err() == nil {
		v, batch := s.nextUnread()
		if len(batch) == 0 {
			return
		}
		var blocks []aliasBlock
		for port := range batch {
			blocks = append(blocks, v.aliasBlocks(port)...)
		}
		var silent map[mad.GUID]bool
		_ = s.inTurn(ctx, func() error { // fails only once the server stops
			silent = s.readAliases(ctx, v, blocks)
			return nil
		})
		s.mu.Lock()
		for port := range batch {
			if _, present := s.view.byGUID[port]; present && !silent[port] {
				s.aliases.read[port] = true
			}
		}
		s.aliases.unread = slices.DeleteFunc(s.aliases.unread, func(port mad.GUID) bool { return batch[port] })
		s.mu.Unlock()
		s.releaseHeld()
	}
}

// nextUnread returns the next ports to read, the urgent ones first. With none, the reading is over.
func (s *Server) nextUnread() (*view, map[mad.GUID]bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a, batch := &s.aliases, map[mad.GUID]bool{}
	for _, urgent := range []bool{true, false} {
		for _, port := range a.unread {
			if len(batch) < aliasBatch && a.urgent[port] == urgent {
				batch[port] = true
			}
		}
	}
	a.reading = len(batch) > 0
	return s.view, batch
}

// readAliases adopts what the blocks hold, and returns the ports that did not answer. The caller has the hardware's turn.
func (s *Server) readAliases(ctx context.Context, v *view, blocks []aliasBlock) (silent map[mad.GUID]bool) {
	silent = map[mad.GUID]bool{}
	found := make([]*mad.GUIDBlock, len(blocks))
	_ = s.Client.Run(ctx, len(blocks), func(i int, request *mad.Packet) { // what is left unread counts as silent
		request.SMP(v.Subnet.Route(v.byGUID[blocks[i].port]), mad.Get, mad.AttrGUIDInfo, uint32(blocks[i].number))
	}, func(i int, reply *mad.Packet, err error) {
		if err == nil {
			found[i] = new(mad.GUIDBlock)
			reply.Load(found[i])
		}
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, block := range blocks {
		if found[i] == nil {
			silent[block.port] = true
		} else {
			s.adoptAliases(block, *found[i], false)
		}
	}
	return silent
}

// adoptAliases makes guids the aliases of a block, but for those that are in use elsewhere.
// Subscribers hear of each that is gone, and if announce is set of each that is new.
func (s *Server) adoptAliases(block aliasBlock, guids mad.GUIDBlock, announce bool) {
	a, v := &s.aliases, s.view
	end, present := v.byGUID[block.port]
	if !present {
		return
	}
	before := a.blocks[block]
	for _, guid := range before {
		if guid != 0 && !slices.Contains(guids[:], guid) {
			s.dropAlias(end, guid)
		}
	}
	for i, guid := range guids {
		switch {
		case guid == 0 || slices.Contains(before[:], guid):
		case v.inUse(guid):
			guids[i] = 0
		default:
			a.owners.Store(guid, block)
			if announce {
				s.reportGID(mad.TrapGIDInService, v, end, guid)
			}
		}
	}
	if guids == (mad.GUIDBlock{}) {
		delete(a.blocks, block)
	} else {
		a.blocks[block] = guids
	}
}

// inUse reports whether a GUID is a port's, an alias, or one with a meaning of its own.
func (v *view) inUse(guid mad.GUID) bool {
	_, found := v.find(guid)
	return found || guid == 0 || guid == mad.AdministrationGUID || guid == ^mad.GUID(0)
}

// dropAlias also ends all that was registered for it.
func (s *Server) dropAlias(port topology.End, guid mad.GUID) {
	s.aliases.owners.Delete(guid)
	delete(s.subscribers, guid)
	s.keepServices(guid, func(*service) bool { return false })
	for _, g := range s.groups.byMGID {
		if _, member := g.members[guid]; member {
			s.setMembership(g, guid, membership{})
			s.dropIfAbandoned(g)
		}
	}
	s.reportGID(mad.TrapGIDOutOfService, s.view, port, guid)
}

package sa

import (
	"context"
	"encoding/binary"
	"hash/fnv"
	"slices"

	"isrsh/internal/ib/mad"
)

func (r *request) changesAliases() bool {
	return r.Attr() == new(mad.GUIDInfoRecord).Kind().Attr && (r.Method() == mad.Set || r.Method() == mad.Delete)
}

// changeAliases serves a Set or a Delete of a GUIDInfoRecord (15.2.5.18). It answers once the port has the block.
func (s *Server) changeAliases(ctx context.Context, r *request) {
	var record mad.GUIDInfoRecord
	r.Load(&record)
	block, status := r.aliasBlockOf(&record)
	if status == 0 {
		status = s.inTurn(ctx, func() error { return s.writeAliases(ctx, r, block, &record.GUIDs) })
	}
	s.answer(r, &record, status)
}

// aliasBlockOf checks a request. Only a port itself, or a trusted requester, may change its aliases.
func (r *request) aliasBlockOf(asked *mad.GUIDInfoRecord) (aliasBlock, mad.Status) {
	end, found := r.byLID.Owner(int(asked.LID))
	switch {
	case !r.named.Has(mad.ByLID | mad.GUIDsByBlock):
		return aliasBlock{}, mad.StatusTooFewComponents
	case !r.trusted && (!found || end != r.from || r.function != 0):
		return aliasBlock{}, mad.StatusDenied
	case !found:
		return aliasBlock{}, mad.StatusNoRecords
	}
	first, room := int(asked.Block)*mad.GUIDBlockSize, int(r.Subnet.Info(end).GUIDCap)
	valid := first < room
	for i := range asked.GUIDs {
		// The first entry is the port's own GUID.
		if r.named.Has(mad.GUIDsByEntry(i)) && (first+i == 0 || first+i >= room) {
			valid = false
		}
	}
	if !valid {
		return aliasBlock{}, mad.StatusInvalidRequest
	}
	return aliasBlock{r.guid(end), asked.Block}, 0
}

// writeAliases turns the GUIDs of a request into those of its response: the
// block as the port then holds it, with 0 for each GUID that was refused.
func (s *Server) writeAliases(ctx context.Context, r *request, block aliasBlock, guids *mad.GUIDBlock) error {
	// A port loses its aliases when it is reset, so the holder of a wanted GUID is asked too.
	stale := []aliasBlock{block}
	for i, guid := range guids {
		owner := r.aliasOwner(guid)
		if _, present := r.byGUID[owner.port]; present && r.named.Has(mad.GUIDsByEntry(i)) && !slices.Contains(stale, owner) {
			stale = append(stale, owner)
		}
	}
	if s.readAliases(ctx, r.view, stale)[block.port] {
		return mad.ErrNoAnswer
	}
	table, refused := s.planAliases(r, block, guids)
	if err := s.Client.Set(ctx, r.Subnet.Route(r.byGUID[block.port]), mad.AttrGUIDInfo, uint32(block.number), &table); err != nil {
		return err
	}
	s.mu.Lock()
	s.adoptAliases(block, table, true)
	s.mu.Unlock()
	*guids = table
	for _, i := range refused {
		guids[i] = 0
	}
	return nil
}

// planAliases returns the block as it is to be, and the entries that ask for a GUID in use.
func (s *Server) planAliases(r *request, block aliasBlock, asked *mad.GUIDBlock) (table mad.GUIDBlock, refused []int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	table = s.aliases.blocks[block]
	if block.number == 0 {
		table[0] = block.port
	}
	taken := func(guid mad.GUID) bool { return s.view.inUse(guid) || slices.Contains(table[:], guid) }
	for i, guid := range asked {
		switch {
		case !r.named.Has(mad.GUIDsByEntry(i)):
		case r.Method() == mad.Delete:
			table[i] = 0
		case guid == 0 && table[i] == 0:
			table[i] = newAlias(block, i, taken)
		case guid == 0 || guid == table[i]:
		case taken(guid):
			refused = append(refused, i)
		default:
			table[i] = guid
		}
	}
	return table, refused
}

// newAlias makes a locally administered GUID from an entry's place, so that a function gets the same one each time.
func newAlias(block aliasBlock, entry int, taken func(mad.GUID) bool) mad.GUID {
	const local = 0x02 << 56
	hash := fnv.New64a()
	for {
		hash.Write(append(binary.BigEndian.AppendUint64(nil, uint64(block.port)), block.number, byte(entry)))
		if guid := mad.GUID(local | hash.Sum64()&(1<<56-1)); !taken(guid) {
			return guid
		}
	}
}

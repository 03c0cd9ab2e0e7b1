package partition

import "slices"

// Table returns the P_Key table that a port should have in the place of its
// current one, without empty entries at its end. Keys stay at their indexes,
// since queue pairs refer to those; only Index0 moves one, and the default key moves into an index 0 that falls empty.
// If the port belongs
// to more than room partitions, so many are left out, but never the default one.
func (policy Policy) Table(port Port, current []uint16, room int) (table []uint16, leftOut int) {
	wanted, first := make([]uint16, 0, 8), uint16(0)
	for i := range policy {
		p := &policy[i]
		entry := uint16(p.Key)
		switch p.Membership(port) {
		case None:
			continue
		case Full:
			entry |= fullBit
		}
		// The manager sends its own datagrams under index 0.
		if wanted = append(wanted, entry); port.Self && p.Key == DefaultKey || !port.Self && p.Index0 && first == 0 {
			first = entry
		}
	}
	slices.SortFunc(wanted, func(a, b uint16) int { return compareKeys(keyOf(a), keyOf(b)) })
	if leftOut = max(len(wanted)-room, 0); leftOut > 0 {
		wanted = keepInUse(wanted, current, first)[:room]
	}
	table = make([]uint16, max(len(current), min(len(current)+len(wanted), room)))
	if slices.Contains(wanted, first) {
		table[0] = first
	}
	var fresh, displaced []uint16
	for _, entry := range wanted {
		switch at := indexOf(current, entry); {
		case entry == first:
		case at >= 0 && table[at] == 0:
			table[at] = entry
		case at >= 0:
			displaced = append(displaced, entry)
		default:
			fresh = append(fresh, entry)
		}
	}
	// OpenSM too puts a displaced key last.
	for _, entry := range slices.Concat(fresh, displaced) {
		table[freeIndex(table, current)] = entry
	}
	// IPoIB's parent interface goes by index 0, and loses its carrier while that is empty.
	if len(wanted) > 0 && table[0] == 0 {
		at := indexOf(table, uint16(DefaultKey))
		if at < 0 {
			at = indexOf(table, wanted[0])
		}
		table[0], table[at] = table[at], 0
	}
	for len(table) > 0 && table[len(table)-1] == 0 {
		table = table[:len(table)-1]
	}
	return table, leftOut
}

func keyOf(entry uint16) Key { return Key(entry &^ fullBit) }

func indexOf(table []uint16, entry uint16) int {
	return slices.IndexFunc(table, func(other uint16) bool { return keyOf(other) == keyOf(entry) })
}

// keepInUse puts the keys that the port has already before those that are new to it, of which the one for index 0 is first.
func keepInUse(wanted, current []uint16, first uint16) []uint16 {
	var old, fresh []uint16
	for _, entry := range wanted {
		switch {
		case keyOf(entry) == DefaultKey || indexOf(current, entry) >= 0:
			old = append(old, entry)
		case entry == first:
			fresh = slices.Insert(fresh, 0, entry)
		default:
			fresh = append(fresh, entry)
		}
	}
	return append(old, fresh...)
}

// freeIndex avoids an index that is only now given up: its queue pairs would find themselves in another partition.
func freeIndex(table, current []uint16) int {
	for at, entry := range table {
		if entry == 0 && (at >= len(current) || keyOf(current[at]) == 0) {
			return at
		}
	}
	return slices.Index(table, 0)
}

package sm

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/manager/pkeys"
	"isrsh/internal/text/spelling"
)

// reportOpenedPartitions raises an alarm if a new master is about to join hosts that the last kept apart, or to remove a partition.
func (s *sweep) reportOpenedPartitions(ports []pkeys.Port) {
	if s.term.subnet != nil {
		return
	}
	var classes pkeys.Classes
	removed, kept := map[uint16]bool{}, map[uint16]bool{}
	for i := range ports {
		port := &ports[i]
		// A port that is not Active has the factory's table, which nobody chose.
		if end := port.Own.End; !port.Own.Known || !s.subnet.Graph.Nodes[end.Node].IsHost() || s.subnet.Info(end).State != mad.Active {
			continue
		}
		wanted, _ := port.Wanted(s.policy)
		before, after := pkeys.Set(port.Own.Keys), pkeys.Set(wanted[0])
		if !port.Self { // any manager's port is a full member of Default
			classes.Add(port.Own.End, before, after)
		}
		for _, key := range before {
			removed[key&^mad.FullMember] = true
		}
		for _, key := range after {
			kept[key&^mad.FullMember] = true
		}
	}
	var changes, keys []string
	pairs, _, _ := classes.Pairs(0, func(a, b *pkeys.Class) bool { return pkeys.Connects(a.After, b.After) && !pkeys.Connects(a.Now, b.Now) })
	if pairs > 0 {
		changes = append(changes, fmt.Sprintf("joins %s of host ports that the last master kept apart", spelling.Count(int(pairs), "pair")))
	}
	for _, key := range slices.Sorted(maps.Keys(removed)) {
		if !kept[key] && key != 0 {
			keys = append(keys, fmt.Sprintf("0x%04x", key))
		}
	}
	if keys != nil {
		changes = append(changes, "removes the partitions with P_Key "+spelling.Abridged(keys))
	}
	if changes != nil {
		about, message := event.Subject{Key: "subnet"}, "as the new master, this switch "+strings.Join(changes, ", and ")+"; its own partitions are now in force"
		s.events.Raise(event.PartitionsOpened, about, message)
		s.events.Restate(event.PartitionsOpened, about, false, message)
	}
}

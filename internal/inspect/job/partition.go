package job

import (
	"context"
	"fmt"
	"slices"

	"isrsh/internal/config/settings"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/pathpolicy"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/explain"
	"isrsh/internal/text/spelling"
	"isrsh/partition"
)

// Partition is the one in which the job's hosts talk.
type Partition struct {
	PKey string `json:"pkey"`
	// Name is known only where this switch is the manager.
	Name string `json:"name,omitempty"`
	// Also has the other partitions in which all of them could.
	Also []string `json:"also"`
	// Lane is that of one path, or nil if it could not be read.
	Lane *explain.Lane `json:"lane"`
	// OtherLanes are those that further rules of the QoS policy give some pairs.
	OtherLanes []*explain.Lane `json:"other_lanes,omitempty"`

	key uint16
}

func keyText(key uint16) string { return fmt.Sprintf("0x%04x", key|mad.FullMember) }

// member is a port and the keys in its table.
type member struct {
	end  topology.End
	keys []uint16
}

func (q *inquiry) checkPartition(ctx context.Context, members []member) {
	if members == nil {
		return
	}
	if twin := q.Sources.Twin; twin != nil && !q.Sources.Captured {
		what := "the real lane"
		if twin.PKeys == nil {
			what = "the real partition and lane"
		}
		q.skip(what, "not in the source, so this switch's settings are shown")
	}
	candidates := candidateKeys(members)
	barred := map[uint16][]topology.End{}
	for _, key := range candidates {
		barred[key] = q.barredFrom(key, members)
	}
	key := q.Path.PKey | mad.FullMember
	if q.Path.PKey == 0 {
		key = slices.MinFunc(candidates, func(a, b uint16) int { return len(barred[a]) - len(barred[b]) })
	}
	if out := q.barredFrom(key, members); out != nil {
		q.findBarred(key, out)
		return
	}
	q.Partition = &Partition{PKey: keyText(key), Also: []string{}, key: key}
	if p := settings.Definitions(q.Sources.Config).Find(partition.Key(key &^ mad.FullMember)); p != nil && q.Path.Switch.Manages {
		q.Partition.Name = p.Name
	}
	for _, other := range candidates {
		if other != key && barred[other] == nil {
			q.Partition.Also = append(q.Partition.Also, keyText(other))
		}
	}
	q.checkLane(ctx, key)
}

// checkLane goes by the path between the first and the last host, which is likely to pass every class of port.
func (q *inquiry) checkLane(ctx context.Context, key uint16) {
	ports := slices.MaxFunc(q.rails, func(a, b rail) int { return len(a.ports) - len(b.ports) }).ports
	path := q.Path
	path.From, path.To, path.PKey = ports[0], ports[len(ports)-1], key
	if q.Partition.Lane = explain.LaneOf(ctx, path); q.Partition.Lane == nil {
		q.skip("lane", fmt.Sprintf("it could not be read on the path from %s to %s", q.Name(path.From.Node), q.Name(path.To.Node)))
		return
	}
	for _, finding := range q.Partition.Lane.Faults {
		q.find(finding, 0)
	}
	if path.Policy != nil && path.SL < 0 {
		q.checkOtherRules(ctx, path)
	}
}

// checkOtherRules follows a path for each further rule of the QoS policy that holds between some of the job's ports.
func (q *inquiry) checkOtherRules(ctx context.Context, path explain.Question) {
	var all []topology.End
	for _, r := range q.rails {
		all = append(all, r.ports...)
	}
	for _, pair := range path.Policy.Among(all, pathpolicy.Query{PKey: path.PKey, HasPKey: true}) {
		path.From, path.To = pair.From, pair.To
		if rule := q.Partition.Lane.Rule; rule != nil && rule.Name == pair.Name {
			continue
		}
		lane := explain.LaneOf(ctx, path)
		if lane == nil {
			q.skip("lane", fmt.Sprintf("that of %s of the QoS policy could not be read", pair.Name))
			continue
		}
		q.Partition.OtherLanes = append(q.Partition.OtherLanes, lane)
		for _, finding := range lane.Faults {
			if !slices.ContainsFunc(q.faults, func(f fault) bool { return f.Cause == finding.Cause }) {
				q.find(finding, 0)
			}
		}
	}
	if slices.ContainsFunc(path.Policy.Matches, func(m pathpolicy.Match) bool { return m.NeedsMore() }) {
		q.skip("lanes of services", "the QoS policy has rules by service ID or class; path explain takes those")
	}
	if slices.ContainsFunc(append([]*explain.Lane{q.Partition.Lane}, q.Partition.OtherLanes...), func(l *explain.Lane) bool { return l.Rule != nil && l.Rule.Gbps > 0 }) {
		q.skip("rate limits", "the modelled rates leave out the QoS policy's limit, which binds only programs that ask for their paths")
	}
}

// candidateKeys lists the partitions in the order of the tables. Default is last if it would have to be opened, which undoes the isolation of all.
func candidateKeys(members []member) (keys []uint16) {
	seen, limited := map[uint16]bool{}, 0
	for _, m := range members {
		if mad.KeyIn(m.keys, mad.DefaultPKey)&mad.FullMember == 0 {
			limited++
		}
		for _, key := range m.keys {
			if key |= mad.FullMember; !seen[key] {
				keys, seen[key] = append(keys, key), true
			}
		}
	}
	if 2*limited > len(members) || keys == nil {
		keys = append(slices.DeleteFunc(keys, func(key uint16) bool { return key == mad.DefaultPKey }), mad.DefaultPKey)
	}
	return keys
}

// barredFrom lists the ports that keep the job from a partition. One host may be a limited member, since the others are full ones.
func (q *inquiry) barredFrom(key uint16, members []member) (out []topology.End) {
	var limited []topology.End
	for _, m := range members {
		switch own := mad.KeyIn(m.keys, key); {
		case own == 0:
			out = append(out, m.end)
		case own&mad.FullMember == 0:
			limited = append(limited, m.end)
		}
	}
	if slices.ContainsFunc(limited, func(e topology.End) bool { return q.hostOf[e.Node] != q.hostOf[limited[0].Node] }) {
		out = append(out, limited...)
	}
	return out
}

func (q *inquiry) findBarred(key uint16, ports []topology.End) {
	names, place := q.namesOf(ports), health.AtPort(q.Directory, ports[0])
	for _, port := range ports[1:] {
		place.Nodes = append(place.Nodes, q.Graph.Nodes[port.Node].GUID)
	}
	others := "; no other partition lets them all talk"
	if q.Path.PKey != 0 {
		others = ""
	}
	q.find(health.NotMember.At(place, "partition %s lacks %s as a full member: %s%s", keyText(key), spelling.Count(len(names), "host"), naming.Abridged(names), others).
		MendedBy(q.Path.Switch.AddHosts(key, names)), 0).drop = names
}

// readKeys leaves out the ports that do not answer. It goes on to the next block of their tables only
// while one was full, or the hosts have no partition in common: most tables are empty but for a few keys.
func (q *inquiry) readKeys(ctx context.Context) (members []member, err error) {
	const blockSize = len(mad.PKeyBlock{})
	if len(q.hosts) < 2 {
		return nil, nil
	}
	for _, h := range q.hosts {
		for _, port := range h.ports {
			members = append(members, member{end: port})
		}
	}
	silent := map[topology.End]bool{}
	shared := func(key uint16) bool {
		return (q.Path.PKey == 0 || mad.SamePartition(key, q.Path.PKey)) && q.barredFrom(key, members) == nil
	}
	for block, more := 0, true; more && err == nil && len(members) > 0; block++ {
		var asked []*member
		for i, m := range members {
			if block*blockSize < int(q.Subnet.Nodes[m.end.Node].PartitionCap) {
				asked = append(asked, &members[i])
			}
		}
		more = false
		var keys mad.PKeyBlock
		err = q.Sources.Client.Run(ctx, len(asked), func(i int, request *mad.Packet) {
			request.SMP(q.Subnet.Route(asked[i].end), mad.Get, mad.AttrPKeyTable, uint32(block))
		}, func(i int, reply *mad.Packet, err error) {
			if err != nil {
				silent[asked[i].end] = true
				return
			}
			reply.Load(&keys)
			more = more || keys[blockSize-1] != 0
			asked[i].keys = append(asked[i].keys, slices.DeleteFunc(keys[:], func(key uint16) bool { return key&^mad.FullMember == 0 })...)
		})
		members = slices.DeleteFunc(members, func(m member) bool { return silent[m.end] })
		more = more || asked != nil && !slices.ContainsFunc(candidateKeys(members), shared)
	}
	if len(silent) > 0 {
		q.skip("partition", fmt.Sprintf("the P_Keys of %s cannot be read", spelling.Count(len(silent), "port")))
	}
	if err != nil || len(members) == 0 {
		return nil, err
	}
	return members, nil
}

package check

import (
	"fmt"
	"slices"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/manager/pkeys"
	"isrsh/internal/text/spelling"
	"isrsh/partition"
)

const defaultKey = uint16(partition.DefaultKey)

// members is the hosts of one partition.
type members struct{ full, limited []topology.End }

func judgePartitions(e *evidence) (findings []health.Finding) {
	byKey := map[uint16]*members{}
	var keyless, unmanaged []topology.End
	var spare []int
	for i := range e.keys {
		port := &e.keys[i]
		end, own, usable := port.Own.End, pkeys.Set(port.Own.Keys), pkeys.Set(port.Own.Keys)
		if e.filters(port) {
			usable = port.Admitted()
		}
		f, wrong := e.wrongTable(port, own, usable)
		switch {
		case wrong:
			findings, usable = append(findings, f), own
		case len(own) == 0:
			keyless = append(keyless, end)
		case mad.KeyIn(own, defaultKey) == 0:
			unmanaged = append(unmanaged, end)
		case slices.ContainsFunc(port.Facing.Keys, func(key uint16) bool { return key != 0 && mad.KeyIn(own, key) == 0 }) && e.filters(port):
			spare = append(spare, end.Node)
		}
		for _, entry := range usable {
			key := entry &^ mad.FullMember
			if byKey[key] == nil {
				byKey[key] = &members{}
			}
			if m := byKey[key]; entry != key {
				m.full = append(m.full, end)
			} else if mad.KeyIn(usable, key) == key {
				m.limited = append(m.limited, end)
			}
		}
	}
	shutOut := func(key string, ends []topology.End, what string) {
		if n := len(ends); n > 0 {
			findings = append(findings, collective(health.NotMember.At(e.atSeveral(key, nodesOf(ends)), "%s %s %s", e.listPorts(ends), pick(n, "has", "have"), what),
				e.byManager(ourSweep, "put every port into the default partition 0x7fff in the manager's partitions.conf, at least as a limited member")))
		}
	}
	shutOut("no key", keyless, "no P_Key at all, and can reach nobody")
	shutOut("no default key", unmanaged, "no default P_Key, and cannot ask the subnet manager for paths")
	if len(spare) > 0 {
		findings = append(findings, collective(health.PKeyTableWrong.At(e.atSeveral("spare keys", spare), "the switch ports of %s let in partitions that the adapters are not in", e.list(spare)),
			"that is right for hosts with virtual functions; otherwise "+e.sweepAgain()).Rated(event.Info))
	}
	return slices.Concat(findings, e.limitedOnly(byKey), e.leaks(byKey))
}

// filters takes a recorded table to be enforced, whatever the twin's own port does.
func (e *evidence) filters(port *pkeys.Port) bool {
	info := e.Subnet.Info(port.Facing.End)
	return port.Facing.Size > 0 && (info.EnforceInbound || info.EnforceOutbound || e.keysAreRecorded())
}

// wrongTable finds a port that departs from our settings, or whose switch port drops what it may send.
func (e *evidence) wrongTable(port *pkeys.Port, own, usable []uint16) (health.Finding, bool) {
	end := port.Own.End
	if e.policy != nil {
		wanted, leftOut := port.Wanted(e.policy)
		if leftOut > 0 {
			return cured(health.PKeyTableFull.At(health.AtPort(e.Directory, end), "%s has no room for %d of its partitions", e.Port(end), leftOut), 1,
				"take it out of some: config partition member delete"), true
		}
		for side, table := range port.Tables() {
			if has, wants := pkeys.Set(table.Keys), pkeys.Set(wanted[side]); !slices.Equal(has, wants) {
				return cured(health.PKeyTableWrong.At(health.AtLink(e.Directory, end), "%s holds the P_Keys %#04x, but the settings give it %#04x", e.Port(table.End), has, wants), 1, ourSweep), true
			}
		}
		if in, out := pkeys.Enforcement(e.Subnet, port.Facing.End); port.Facing.Size > 0 && (in || out) && !e.filters(port) {
			return cured(health.PKeyTableWrong.At(health.AtLink(e.Directory, end), "%s does not enforce the partitions of %s", e.Port(port.Facing.End), e.Name(end.Node)), 1, ourSweep), true
		}
	}
	if len(usable) == len(own) {
		return health.Finding{}, false
	}
	dropped := slices.DeleteFunc(slices.Clone(own), func(key uint16) bool { return slices.Contains(usable, key) })
	return cured(health.PKeyTableWrong.At(health.AtLink(e.Directory, end), "%s has the P_Keys %#04x, which its switch port %s drops", e.Port(end), dropped, e.Port(port.Facing.End)), 1, e.sweepAgain()), true
}

// limitedOnly finds partitions in which no two hosts may talk. In Default that is how tenants are kept apart.
func (e *evidence) limitedOnly(byKey map[uint16]*members) (findings []health.Finding) {
	for _, key := range sortedKeys(byKey) {
		m := byKey[key]
		if len(m.limited) < 2 || len(e.withoutManagers(m.full)) > 0 || key == defaultKey && len(byKey) > 1 || key != defaultKey && len(m.full) > 0 {
			continue
		}
		name, cure := e.partitionName(key), "make its servers, or all its hosts, full members in the manager's partitions.conf"
		if e.policy != nil {
			cure = fmt.Sprintf("make its servers, or all its hosts, full members: config partition member add %s NODES full", name)
		}
		findings = append(findings, collective(health.NotMember.At(e.atSeveral(partition.Key(key).String(), nodesOf(m.limited)),
			"the %d hosts of partition %s are all limited members, so no two of them can talk in it", len(m.limited), name), cure).Rated(event.Warning))
	}
	return findings
}

// leaks finds the partitions whose members reach other hosts through Default.
func (e *evidence) leaks(byKey map[uint16]*members) (findings []health.Finding) {
	common := byKey[defaultKey]
	if common == nil || len(byKey) == 1 {
		return nil
	}
	isFull, full := map[topology.End]bool{}, e.withoutManagers(common.full)
	for _, end := range e.withoutManagers(common.limited) {
		isFull[end] = false
	}
	for _, end := range full {
		isFull[end] = true
	}
	for _, key := range sortedKeys(byKey) {
		inside, fullInside := slices.Concat(byKey[key].full, byKey[key].limited), 0
		inside = slices.DeleteFunc(inside, func(end topology.End) bool {
			_, inDefault := isFull[end]
			return !inDefault
		})
		for _, end := range inside {
			if isFull[end] {
				fullInside++
			}
		}
		reached := len(full) - fullInside
		if fullInside > 0 {
			reached = len(isFull) - len(inside)
		}
		if len(inside) == 0 || reached == 0 {
			continue
		}
		cure := "if it is meant to isolate, write Default=0x7fff : ALL=limited, SELF=full; in the manager's partitions.conf"
		if e.policy != nil {
			cure = "if it is meant to isolate: config partition member add Default all limited"
		}
		findings = append(findings, collective(health.NotIsolated.At(e.atSeveral(partition.Key(key).String(), nodesOf(inside)), "partition %s does not isolate its %s from %s, which %s through Default",
			e.partitionName(key), spelling.Count(len(inside), "host port"), spelling.Count(reached, "other"), pick(len(inside), "it meets", "they meet")), cure))
	}
	return findings
}

// withoutManagers leaves out the ports of subnet managers, which must reach every port.
func (e *evidence) withoutManagers(ends []topology.End) []topology.End {
	return slices.DeleteFunc(slices.Clone(ends), func(end topology.End) bool {
		isRecorded := func(m survey.Manager) bool { return m.PortGUID == e.Graph.Port(end).GUID }
		return e.policy != nil && end == e.Subnet.Self || slices.ContainsFunc(e.known.Managers, isRecorded)
	})
}

func (e *evidence) partitionName(key uint16) string {
	if p := e.policy.Find(partition.Key(key)); p != nil {
		return p.Name
	}
	return partition.Key(key).String()
}

package shape

import (
	"slices"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
)

// lack is an adapter that a host's like have and it has not.
type lack struct {
	host machine
	rail
	socket topology.End
}

// socketFor returns the free port of a leaf at which a host most likely belongs:
// the one that it has on other leaves, or the nearest to its own on this one.
func (f *fabric) socketFor(m machine, leaf int) (topology.End, bool) {
	free := f.emptyPorts(leaf)
	if len(free) == 0 {
		return topology.End{}, false
	}
	port, _ := m.port()
	if i := slices.IndexFunc(m.plugs, func(p plug) bool { return p.socket.Node == leaf }); i >= 0 && slices.IndexFunc(free, func(e topology.End) bool { return e.Port == port }) < 0 {
		port = m.plugs[i].socket.Port
	}
	distance := func(e topology.End) int { return max(int(e.Port)-int(port), int(port)-int(e.Port)) }
	return slices.MinFunc(free, func(a, b topology.End) int { return distance(a) - distance(b) }), true
}

// unnamedOn counts the adapters on a leaf whose hosts are unknown.
func (f *fabric) unnamedOn(leaf int) (count int) {
	for _, peer := range f.Graph.Nodes[leaf].Links() {
		if !f.named[peer.Node] && f.familyOf[peer.Node] != 0 {
			count++
		}
	}
	return count
}

// lacksOf returns the adapters that a host surely lacks, given the rails that it has.
func (f *fabric) lacksOf(u unit, m machine, has []int) (lacks []lack) {
	port, aligned := m.port()
	for i, r := range u.rails {
		if slices.Contains(has, i) {
			continue
		}
		socket, free := f.socketFor(m, r.leaf)
		itsOwn := free && aligned && socket.Port == port
		// An adapter without a name may be this one. A host with few adapters is another model, unless ports were left for it.
		if !free || f.isSilent(socket) || !itsOwn && (f.unnamedOn(r.leaf) > 0 || 2*len(has) < len(u.rails)) {
			continue
		}
		lacks = append(lacks, lack{m, r, socket})
	}
	if len(lacks) < len(u.rails)-len(has) && 2*len(has) < len(u.rails) {
		return nil
	}
	return lacks
}

// reportLacks makes a finding for each host. Many hosts that lack the same half of the adapters may be another model.
func (f *fabric) reportLacks(u unit, lacks []lack) {
	labels := func(lacks []lack) string { return listOf(each(lacks, func(l lack) string { return l.label })) }
	for _, alike := range groupBy(groupBy(lacks, func(l lack) string { return l.host.name }), labels) {
		if len(alike) > 2 && 4*len(alike) > len(u.machines) && 2*len(alike[0]) >= len(u.rails) {
			hosts := each(alike, func(missing []lack) machine { return missing[0].host })
			f.reportHosts(hosts, "lack "+labels(alike[0])+", unlike their neighbours", true, len(alike[0]), "check in the hosts that these adapters are up, and their cables")
			continue
		}
		for _, missing := range alike {
			m := missing[0].host
			found := health.AdapterMissing.At(f.placeOfHosts(m), "%s has %d of the %d adapters of its like in the fabric, and lacks %s",
				m.name, len(m.plugs), len(u.rails), labels(missing))
			if slices.ContainsFunc(missing, func(l lack) bool { return m.has(l.label) }) {
				found.Cause += ", as they number them"
			}
			f.report(found, len(missing), "check in the host that the adapter is up, and the cable of %s",
				steps(each(missing, func(l lack) string { return l.label + " to " + f.freePort(l.socket) })))
		}
	}
}

// placeOfHosts is keyed by a name, which stays when an adapter goes.
func (f *fabric) placeOfHosts(machines ...machine) health.Place {
	plugs := slices.Concat(each(machines, func(m machine) []plug { return m.plugs })...)
	place := f.placeOfPlugs(each(plugs, func(p plug) topology.End { return p.own })...)
	place.Key, place.Source = machines[0].name, naming.Hostlist(each(machines, func(m machine) string { return m.name }))
	return place
}

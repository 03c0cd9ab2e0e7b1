package shape

import (
	"cmp"
	"slices"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// rate is a link's width and speed.
type rate struct {
	width mad.Width
	speed mad.Speed
}

func (r rate) mbps() int      { return r.width.Lanes() * r.speed.DataMbps() }
func (r rate) String() string { return strings.ToUpper(r.width.String()) + " " + r.speed.String() }

func (f *fabric) rateAt(e topology.End) rate {
	return rate{f.Graph.Port(e).Width, f.Graph.Port(e).Speed}
}

// likeness is what two links have in common if they should run at one rate.
type likeness struct {
	// near and far are the abilities of the switches, or near is the adapter's family.
	near, far, level int
	inside           bool
	adapter          string
}

// slowLink is a link by its adapter's end, or else its lower end.
type slowLink struct {
	end  topology.End
	due  rate
	but  string
	like likeness
	// usual tells that most of its like are as slow.
	usual bool
}

// checkRates reports the links that are slower than their like, or than both their ends support.
func (f *fabric) checkRates(levels []int) {
	ability, fastest := f.abilities()
	var ends []topology.End
	for a, b := range f.Graph.Cables() {
		if f.isAggregator(a.Node) || f.isAggregator(b.Node) || f.rateAt(a).mbps() == 0 || f.IsUnrated(a) {
			continue
		}
		if !f.Graph.Nodes[b.Node].IsSwitch() || f.Graph.Nodes[a.Node].IsSwitch() && levels[b.Node] < levels[a.Node] {
			a = b
		}
		ends = append(ends, a)
	}
	likenessOf := f.likenesses(levels, ability)
	var slow []slowLink
	for _, like := range groupBy(ends, likenessOf) {
		usual := f.usualRate(like)
		for _, end := range like {
			link, runs := slowLink{end: end, like: likenessOf(end)}, f.rateAt(end)
			width, speed := f.Best(end, f.peer(end))
			// Two lanes are how a split port runs. They are a fault only among links that have four.
			if runs.width == mad.Width2X || width.Lanes() < runs.width.Lanes() {
				width = runs.width
			}
			supported := rate{width, max(speed, runs.speed)}
			able := rate{mad.Width4X, min(fastest[f.Graph.Nodes[end.Node].DeviceID], ability[f.peer(end).Node])}
			switch {
			case runs.mbps() < usual.mbps():
				link.due, link.but = usual, "its like run at"
			case runs.mbps() < supported.mbps():
				link.due, link.but, link.usual = supported, "both ends support", true
			case runs.width == mad.Width1X:
				link.due, link.but, link.usual = rate{mad.Width4X, runs.speed}, "a sound link has", true
			case runs.speed == mad.SDR && f.familyOf[end.Node] != 0 && (able.speed > mad.QDR || able.speed == mad.QDR && len(like) == 1):
				// A link falls back to SDR when it cannot train; nobody chooses that for a storage host.
				link.due, link.but, link.usual = able, "such adapters and switches reach", true
			default:
				continue
			}
			slow = append(slow, link)
		}
	}
	f.reportSlow(slow)
}

// abilities returns the best speed seen on each switch or on others of its device, and that seen on each device of adapter.
func (f *fabric) abilities() (ability []mad.Speed, fastest map[uint16]mad.Speed) {
	ability, fastest = make([]mad.Speed, len(f.Graph.Nodes)), map[uint16]mad.Speed{}
	for index := range f.Graph.Nodes {
		node := &f.Graph.Nodes[index]
		for port := range node.Links() {
			ability[index] = max(ability[index], node.Ports[port].Speed)
		}
		if node.DeviceID != 0 {
			fastest[node.DeviceID] = max(fastest[node.DeviceID], ability[index])
		}
	}
	for _, chip := range f.switches {
		ability[chip] = max(ability[chip], fastest[f.Graph.Nodes[chip].DeviceID])
	}
	return ability, fastest
}

func (f *fabric) likenesses(levels []int, ability []mad.Speed) func(topology.End) likeness {
	const fewest = 3
	counts := map[likeness]int{}
	ofAdapter := func(node int) likeness { return likeness{near: f.familyOf[node], adapter: f.label(node)} }
	for _, host := range f.Hosts() {
		for _, node := range host.Nodes {
			if len(host.Nodes) > 1 {
				counts[ofAdapter(node)]++
			}
		}
	}
	return func(end topology.End) likeness {
		far := f.peer(end).Node
		if f.Graph.Nodes[end.Node].IsSwitch() {
			a, b, home := int(ability[end.Node]), int(ability[far]), f.directorOf[end.Node]
			return likeness{near: min(a, b), far: max(a, b), level: levels[end.Node] + 1, inside: home != nil && home == f.directorOf[far]}
		}
		// A host's adapters for storage may be slower than its others.
		like := ofAdapter(end.Node)
		if counts[like] < fewest {
			like.adapter = ""
		}
		like.far = int(ability[far])
		return like
	}
}

// usualRate returns the best rate that half of some links reach.
func (f *fabric) usualRate(ends []topology.End) rate {
	rates := each(ends, f.rateAt)
	slices.SortFunc(rates, func(a, b rate) int { return cmp.Or(a.mbps()-b.mbps(), cmp.Compare(a.speed, b.speed)) })
	return rates[len(rates)/2]
}

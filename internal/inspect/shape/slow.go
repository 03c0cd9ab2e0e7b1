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

// like is the links of one likeness, and the best rate that half of them reach.
type like struct {
	likeness
	ends  []topology.End
	usual rate
	// beside is the best that is usual for any adapter of the same family.
	beside rate
	// isRail tells that nothing but the rate sets these adapters apart from faster ones in the same hosts.
	isRail bool
}

// slowLink is a link by its adapter's end, or else its lower end.
type slowLink struct {
	end  topology.End
	due  rate
	but  string
	like likeness
	// usual tells that most of its like are as slow.
	usual bool
	// doubtful tells that it may as well be meant.
	doubtful bool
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
	likes := each(groupBy(ends, likenessOf), func(ends []topology.End) like {
		return like{likeness: likenessOf(ends[0]), ends: ends, usual: f.usualRate(ends)}
	})
	f.compareRails(likes)
	var slow []slowLink
	var untold []topology.End
	hosts := 0
	for _, l := range likes {
		for _, end := range l.ends {
			able := rate{mad.Width4X, min(fastest[f.Graph.Nodes[end.Node].DeviceID], ability[f.peer(end).Node])}
			ofHost := !f.Graph.Nodes[end.Node].IsSwitch()
			if ofHost {
				hosts++
			}
			if link, isSlow := f.judgeRate(end, l, able); isSlow {
				slow = append(slow, link)
			} else if ofHost && !f.isKnown(end) && f.fallsShort(end, rate{mad.Width4X, ability[f.peer(end).Node]}) {
				untold = append(untold, end)
			}
		}
	}
	f.reportSlow(slow)
	if 2*len(untold) > hosts {
		f.skip("most adapters run at %v, below what their switches reach, and the source does not tell what they support", f.usualRate(untold))
	}
}

// judgeRate is also given the best that such adapters and switches are seen to reach.
func (f *fabric) judgeRate(end topology.End, l like, able rate) (link slowLink, isSlow bool) {
	runs, known := f.rateAt(end), f.isKnown(end)
	width, speed := f.Best(end, f.peer(end))
	// A dump does not tell two lanes that are left of four from those of a split port.
	if runs.width == mad.Width2X && !known || width.Lanes() < runs.width.Lanes() {
		width = runs.width
	}
	supported, beside := rate{width, max(speed, runs.speed)}, rate{l.beside.width, min(l.beside.speed, mad.Speed(l.far))}
	whole := rate{mad.Width4X, runs.speed}
	link = slowLink{end: end, like: l.likeness, usual: true}
	switch {
	case runs.mbps() < l.usual.mbps():
		link.due, link.but, link.usual = l.usual, "its like run at", false
		link.doubtful = known && supported == runs && runs.width == mad.Width2X && runs.speed >= l.usual.speed
	case runs.mbps() < supported.mbps():
		link.due, link.but = supported, "both ends support"
		// An HDR100 or NDR200 adapter may announce both four lanes and the speed, though it cannot have them together.
		link.doubtful = f.familyOf[end.Node] != 0 && runs == rate{mad.Width2X, supported.speed} && runs.speed >= mad.HDR
	case runs.width == mad.Width1X:
		link.due, link.but = whole, "a sound link has"
	case runs.speed == mad.SDR && f.familyOf[end.Node] != 0 && (able.speed > mad.QDR || able.speed == mad.QDR && len(l.ends) == 1):
		// A link falls back to SDR when it cannot train; nobody chooses that for a storage host.
		link.due, link.but = able, "such adapters and switches reach"
	case known:
		return link, false
	case f.fallsShort(end, beside):
		link.due, link.but, link.doubtful = beside, "other adapters of such hosts reach", !l.isRail || runs.speed >= beside.speed
	case l.level > 0 && f.fallsShort(end, whole):
		link.due, link.but, link.doubtful = whole, "a whole cable has", true
	default:
		return link, false
	}
	return link, true
}

// isKnown reports whether the source tells what both ends of a link support.
func (f *fabric) isKnown(end topology.End) bool { return f.isTold(end) && f.isTold(f.peer(end)) }

// fallsShort reports a link below a rate, unless that is only for its being half of a split port.
func (f *fabric) fallsShort(end topology.End, due rate) bool {
	runs := f.rateAt(end)
	if runs.width == mad.Width2X && (isSplit(&f.Graph.Nodes[end.Node]) || isSplit(&f.Graph.Nodes[f.peer(end).Node])) {
		due.width = runs.width
	}
	return runs.mbps() < due.mbps()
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
		l := ofAdapter(end.Node)
		if counts[l] < fewest {
			l.adapter = ""
		}
		l.far = int(ability[far])
		return l
	}
}

// usualRate returns the best rate that half of some links reach.
func (f *fabric) usualRate(ends []topology.End) rate {
	rates := each(ends, f.rateAt)
	slices.SortFunc(rates, func(a, b rate) int { return cmp.Or(a.mbps()-b.mbps(), cmp.Compare(a.speed, b.speed)) })
	return rates[len(rates)/2]
}

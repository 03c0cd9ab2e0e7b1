package shape

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
)

// largeKinds are faults that become the majority where they are. Each is planted alone.
var largeKinds = []string{"slow rail", "lost leaves", "lost spines", "lost core switches"}

func (t *trial) plantLarge(kind string) {
	switch ends := t.adapters(); {
	case kind == "lost spines":
		t.loseUpper(kind, 0)
	case kind == "lost core switches":
		t.loseUpper(kind, 1)
	case len(ends) == 1:
	case kind == "slow rail":
		label := func(node int) string { return strings.Fields(t.Nodes[node].Description)[1] }
		var rail []int
		for _, host := range viewOf(t.graph).Hosts() {
			rail = append(rail, only(host.Nodes, func(node int) bool { return 2*len(host.Nodes) > len(ends) && label(node) == label(t.far(ends[0]).Node) })...)
		}
		for _, node := range rail {
			end := topology.End{Node: node, Port: t.Nodes[node].FirstPort()}
			t.slow(end, mad.Width4X, t.Port(end).Speed-1)
		}
		t.planted = append(t.planted, planted{kind, health.LinkSlow, rail})
	case !slices.ContainsFunc(ends, func(e topology.End) bool { return t.touched[t.far(e).Node] }):
		lost := len(ends)/2 + t.random.IntN(len(ends)/2)
		t.gone = each(ends[:lost], func(e topology.End) int { return e.Node })
		t.planted = append(t.planted, planted{kind, health.AdapterMissing, each(ends[lost:], func(e topology.End) int { return t.far(e).Node })})
	}
}

// loseUpper takes away up to half of the switches above one. The last stays: without it, a tree may be just a smaller one.
func (t *trial) loseUpper(kind string, level int) {
	lower := t.uplink().Node
	upper := distinct(each(only(t.uplinks, func(e topology.End) bool { return e.Node == lower }), func(e topology.End) int { return t.far(e).Node }))
	if t.base.Levels[lower] != level || len(upper) < 4 || t.touched[lower] {
		return
	}
	slices.SortFunc(upper, func(a, b int) int { return naming.CompareNames(t.Nodes[a].Description, t.Nodes[b].Description) })
	for _, i := range t.random.Perm(len(upper) - 1)[:2+t.random.IntN(len(upper)/2-1)] {
		t.gone = append(t.gone, upper[i])
	}
	t.planted = append(t.planted, planted{kind, health.UplinksMissing, []int{lower}})
}

func (s *site) off(names ...string) { s.Graph = s.without(slices.Concat(each(names, s.named)...)...) }

// slowAll sets the rate of every node whose description has some text.
func (s *site) slowAll(text string, width mad.Width, speed mad.Speed) {
	for node := range s.Nodes {
		for port := range s.Nodes[node].Links() {
			if strings.Contains(s.Nodes[node].Description, text) {
				s.slow(topology.End{Node: node, Port: port}, width, speed)
			}
		}
	}
}

// verdicts has each finding's severity and cause, and what was not checked.
func verdicts(s *Shape) string {
	return strings.Join(append(each(s.Findings, func(f health.Finding) string { return fmt.Sprint(f.Code.Severity, ": ", f.Cause) }), s.Unchecked...), "\n")
}

// spaced has each leaf's uplinks on every other port.
func spaced(ports int) *site {
	s := newSite()
	leaves, spines := s.row("leaf%d", 4, ports), s.row("spine%d", 4, ports)
	s.fill("node", leaves, 4)
	for i, leaf := range leaves {
		for j, spine := range spines {
			s.Connect(topology.End{Node: leaf, Port: uint8(21 + 2*j)}, topology.End{Node: spine, Port: uint8(1 + 2*i)}, mad.Width4X, mad.HDR)
		}
	}
	return s
}

func TestLargeFaultsAndTheDesignsThatLookLikeThem(t *testing.T) {
	rails := func(change func(*site)) *site { return with(railed(3, 4, 4), change) }
	off := func(s *site, names ...string) *site { return with(s, func(s *site) { s.off(names...) }) }
	tree := func() *site { return twoLevels(4, 16, 8, 2) }
	const leaves = "leaf1, leaf2, leaf3, leaf4 seem to lack "
	for _, c := range []struct {
		name string
		*site
		want string
	}{
		{"half of a unit's leaves", off(railed(3, 4, 4), "leaf2-1", "leaf2-2"), "warning: 4 hosts lack mlx5_0 and mlx5_1, and no leaf serves those rails: gpu[05-08]"},
		{"all its leaves but the first", off(railed(3, 4, 4), "leaf2-2", "leaf2-3", "leaf2-4"), "warning: 4 hosts lack mlx5_1, mlx5_2 and mlx5_3, and no leaf serves those rails: gpu[05-08]"},
		{"a last unit of smaller hosts", off(railed(3, 4, 4), "leaf3-3", "leaf3-4"), "info: 4 hosts lack mlx5_2 and mlx5_3, and no leaf serves those rails: gpu[09-12]"},
		{"a rail's leaf in most units", off(railed(3, 4, 4), "leaf1-2", "leaf2-2"), "warning: 4 hosts lack mlx5_1, and no leaf serves that rail: gpu[01-04]\nwarning: 4 hosts lack mlx5_1, and no leaf serves that rail: gpu[05-08]"},
		{"a rail's leaf in every unit", off(railed(2, 4, 4), "leaf1-2", "leaf2-2"), "info: 8 hosts have 3 rails, and the spines have gaps among their cables: gpu[01-08]"},
		{"half of the only unit's leaves", off(railed(1, 4, 4), "leaf1-2", "leaf1-3"), "info: 4 hosts have 2 rails, and the spines have gaps among their cables: gpu[01-04]"},
		{"most cables of a rail's leaf", off(railed(3, 4, 4), "gpu05 mlx5_1", "gpu06 mlx5_1", "gpu07 mlx5_1"), "warning: 3 hosts lack mlx5_1, unlike other such hosts: gpu[05-07]\nthe rails of gpu08 are unknown, as their neighbours number their adapters otherwise"},

		{"a slow rail", rails(func(s *site) { s.slowAll("mlx5_1", mad.Width4X, mad.EDR) }), "warning: 12 links run at 4X EDR, but other adapters of such hosts reach 4X HDR: "},
		{"a slow rail but for one adapter", rails(func(s *site) {
			s.slowAll("mlx5_1", mad.Width4X, mad.EDR)
			s.slowAll("gpu05", mad.Width4X, mad.HDR)
		}), "warning: 11 links run at 4X EDR, but other adapters of such hosts reach 4X HDR: "},
		{"a rail with two lanes", rails(func(s *site) { s.slowAll("mlx5_1", mad.Width2X, mad.HDR) }), "info: 12 links run at 2X HDR, but other adapters of such hosts reach 4X HDR: "},
		{"a rail of older adapters", rails(func(s *site) {
			s.slowAll("mlx5_1", mad.Width4X, mad.EDR)
			for host := range 12 {
				s.Nodes[s.named(fmt.Sprintf("gpu%02d mlx5_1", host+1))[0]].DeviceID--
			}
		}), ""},
		{"adapters for storage", with(railed(1, 6, 4), func(s *site) {
			s.off("gpu06 mlx5_0", "gpu06 mlx5_1", "gpu06 mlx5_2", "gpu06 mlx5_3")
			s.fill("oss", s.named("leaf1-4"), 1)
			s.slowAll("mlx5_3", mad.Width4X, mad.EDR)
		}), "info: 5 links run at 4X EDR, but other adapters of such hosts reach 4X HDR: "},
		{"every host", rails(func(s *site) { s.slowAll("gpu", mad.Width4X, mad.EDR) }), "most adapters run at 4X EDR, below what their switches reach, and the source does not tell what they support"},
		{"every uplink", rails(func(s *site) { s.slowAll("spine", mad.Width2X, mad.HDR) }), "info: 48 links run at 2X HDR, but a whole cable has 4X HDR: "},

		{"two spines apart", off(tree(), "spine3", "spine6"), "warning: " + leaves + "2 spines: each has 12 uplinks in place of 16, and nothing on ports 21-22,27-28"},
		{"two spines together", off(tree(), "spine3", "spine4"), "warning: " + leaves + "2 spines: each has 12 uplinks in place of 16, and nothing on ports 21-24"},
		{"every other spine", off(tree(), "spine2", "spine4", "spine6"), "warning: " + leaves + "3 spines: each has 10 uplinks in place of 16, and nothing on ports 19-20,23-24,27-28"},
		{"the first spines", off(tree(), "spine1", "spine2"), "warning: " + leaves + "2 spines: each has 12 uplinks in place of 16, and nothing on ports 17-20"},
		{"the last spines", off(tree(), "spine7", "spine8"), "info: 4 leaves have more bandwidth down than up, and free ports: leaf1, leaf2, leaf3, leaf4"},
		{"uplinks on every other port", spaced(36), "info: " + leaves + "3 spines: each has 4 uplinks in place of 7, and nothing on ports 22,24,26"},
		{"whole cables on split switches", spaced(81), ""},
		{"a spine of split switches", off(spaced(81), "spine2"), "warning: " + leaves + "a spine: each has 3 uplinks in place of 4, and nothing on port 23"},
		{"a spine that a storage leaf never had", with(twoLevels(6, 8, 8, 1), func(s *site) {
			leaf := s.row("service%d", 1, 36)
			s.fill("oss", leaf, 8)
			s.join(leaf, slices.Concat(each([]string{"spine1", "spine3", "spine5", "spine7"}, s.named)...), 2)
			s.off("spine4")
		}), "warning: leaf1, leaf2, leaf3 and 3 more seem to lack a spine: each has 7 uplinks in place of 8, and nothing on port 12\nthe uplinks of service1 have no like to compare with"},
	} {
		got := verdicts(infer(c.Graph))
		if listed := strings.HasSuffix(c.want, ": "); got != c.want && (!listed || !strings.HasPrefix(got, c.want) || strings.Contains(got, "\n")) {
			t.Errorf("%s:\ngot  %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestTwoLanesAreJudgedByWhatTheEndsReallySupport(t *testing.T) {
	const whole, split = mad.Width1X | mad.Width2X | mad.Width4X, mad.Width1X | mad.Width2X
	for _, c := range []struct {
		slow      string
		supported mad.Width
		told      bool
		want      string
	}{
		{"spine", whole, true, "warning: 48 links run at 2X HDR, but both ends support 4X HDR"},
		{"", whole, false, "info: 48 links run at 2X HDR, but a whole cable has 4X HDR"},
		{"mlx5_1", whole, true, "info: 12 links run at 2X HDR, but both ends support 4X HDR"},
		{"", split, true, ""},
		{"mlx5_1", split, true, ""},
		{"gpu01 mlx5_1", split, true, "info: the link from gpu01 mlx5_1 port 1"},
	} {
		s := railed(3, 4, 4)
		s.slowAll(c.slow, mad.Width2X, mad.HDR)
		f := viewOf(s.Graph)
		for i := range f.Subnet.Nodes {
			f.Subnet.Nodes[i].Ports = slices.Repeat([]mad.PortInfo{{WidthSupported: c.supported}}, len(s.Nodes[i].Ports))
		}
		found := InferKnowing(f, func(topology.End) bool { return c.told })
		if got := verdicts(found); !strings.HasPrefix(got, c.want) || len(found.Findings) != min(len(c.want), 1) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

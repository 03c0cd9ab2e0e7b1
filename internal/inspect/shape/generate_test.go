package shape

import (
	"fmt"
	"math/rand/v2"
	"os"
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/format/topofile"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/testkit"
)

// infer works on a graph whose ports say nothing of what they support, as in a plain dump.
func infer(g *topology.Graph) *Shape { return Infer(viewOf(g)) }

func viewOf(g *topology.Graph) view.Fabric {
	subnet, blank := &discover.Subnet{Graph: g, Nodes: make([]discover.Node, len(g.Nodes))}, make([]mad.PortInfo, topology.MaxPorts+1)
	for i := range g.Nodes {
		subnet.Nodes[i].Ports = blank[:len(g.Nodes[i].Ports)]
	}
	return view.Of(subnet, nil)
}

func corpus(tb testing.TB, name string) *topology.Graph {
	tb.Helper()
	file, err := os.Open(testkit.Corpus(tb, name))
	if err != nil {
		tb.Fatal(err)
	}
	defer file.Close()
	g, _, err := topofile.Read(name, file)
	if err != nil {
		tb.Fatal(err)
	}
	return g
}

// site is a fabric under construction. All its links are 4X HDR, and each takes the lowest free ports.
type site struct {
	*topology.Graph
	hosts int
}

func newSite() *site { return &site{Graph: &topology.Graph{}} }

func (s *site) row(format string, count, ports int) (row []int) {
	for i := range count {
		row = append(row, s.AddSwitch(fmt.Sprintf(format, i+1), ports))
	}
	return row
}

func (s *site) cable(a, b int) {
	near := hardwaretest.FreePort(s.Graph, a)
	s.Connect(near, hardwaretest.FreePort(s.Graph, b), mad.Width4X, mad.HDR)
}

func (s *site) host(description string, leaf int) int {
	s.hosts++
	return s.AddHost(description, s.hosts, hardwaretest.FreePort(s.Graph, leaf), mad.HDR)
}

func (s *site) fill(stem string, leaves []int, count int) {
	for _, leaf := range leaves {
		for range count {
			s.host(fmt.Sprintf("%s%03d HCA-1", stem, s.hosts+1), leaf)
		}
	}
}

func (s *site) join(lower, upper []int, bundle int) {
	for _, l := range lower {
		for _, u := range upper {
			for range bundle {
				s.cable(l, u)
			}
		}
	}
}

func (s *site) named(name string) []int { return []int{hardwaretest.Node(s.Graph, name)} }

func twoLevels(leaves, hosts, spines, bundle int) *site {
	s := newSite()
	lower := s.row("leaf%d", leaves, 36)
	s.fill("node", lower, hosts)
	s.join(lower, s.row("spine%d", spines, 36), bundle)
	return s
}

// threeLevels has a pod for each number of leaves, and as many hosts on a leaf as planes.
func threeLevels(planes, coresEach int, leaves ...int) *site {
	s := newSite()
	var cores [][]int
	for plane := range planes {
		cores = append(cores, s.row(fmt.Sprintf("core%d-%%d", plane+1), coresEach, 36))
	}
	for pod, count := range leaves {
		lower, upper := s.row(fmt.Sprintf("leaf%d-%%d", pod+1), count, 36), s.row(fmt.Sprintf("spine%d-%%d", pod+1), planes, 36)
		s.fill("node", lower, planes)
		s.join(lower, upper, 1)
		for plane := range upper {
			s.join(upper[plane:plane+1], cores[plane], 1)
		}
	}
	return s
}

// deepTree is the k-ary tree of so many levels.
func deepTree(k, levels int) *site {
	s, width := newSite(), 1
	for range levels - 1 {
		width *= k
	}
	lower := s.row("level0-%d", width, 2*k)
	s.fill("node", lower, k)
	for level, stride := 1, 1; level < levels; level, stride = level+1, stride*k {
		upper := s.row(fmt.Sprintf("level%d-%%d", level), width, 2*k)
		for i, l := range lower {
			for digit := range k {
				s.cable(l, upper[i-i/stride%k*stride+digit*stride])
			}
		}
		lower = upper
	}
	return s
}

func railed(units, hosts, adapters int) *site {
	s := newSite()
	spines := s.row("spine%d", hosts, max(36, units*adapters))
	for unit := range units {
		leaves := s.row(fmt.Sprintf("leaf%d-%%d", unit+1), adapters, 36)
		for host := range hosts {
			for rail, leaf := range leaves {
				s.host(fmt.Sprintf("gpu%02d mlx5_%d", unit*hosts+host+1, rail), leaf)
			}
		}
		s.join(leaves, spines, 1)
	}
	return s
}

func dragonfly(groups, width, hosts int) *site {
	s := newSite()
	var spines [][]int
	for group := range groups {
		leaves := s.row(fmt.Sprintf("leaf%d-%%d", group+1), width, 36)
		spines = append(spines, s.row(fmt.Sprintf("spine%d-%%d", group+1), width, 36))
		s.fill("node", leaves, hosts)
		s.join(leaves, spines[group], 1)
	}
	for a := range groups {
		for b := a + 1; b < groups; b++ {
			s.cable(spines[a][(b-1)%width], spines[b][a%width])
		}
	}
	return s
}

func torus(x, y, z int) *site {
	s := newSite()
	all := s.row("switch%d", x*y*z, 24)
	s.fill("node", all, 2)
	for i := range all {
		stride := 1
		for _, size := range []int{x, y, z} {
			if at := i / stride % size; size > 2 || at+1 < size {
				s.cable(all[i], all[i+((at+1)%size-at)*stride])
			}
			stride *= size
		}
	}
	return s
}

// tangle is a ring with random chords, of which only some switches have hosts.
func tangle(random *rand.Rand, switches, bearers int) *site {
	s := newSite()
	all := s.row("switch%d", switches, 24)
	s.fill("node", all[:bearers], 2)
	for _, order := range [][]int{all, random.Perm(switches)} {
		for i := range order {
			s.cable(order[i], order[(i+1)%switches])
		}
	}
	return s
}

// underDirectors has edge switches under two directors with Mellanox's names, on whichever line chips come next.
func underDirectors() *site {
	s := newSite()
	edges := s.row("edge%d", 10, 36)
	s.fill("node", edges, 6)
	for _, name := range []string{"east", "west"} {
		lines := s.row("MF0;"+name+":SX6506/L%02d/U1", 4, 16)
		s.join(lines, s.row("MF0;"+name+":SX6506/S%02d/U1", 4, 16), 2)
		for i := range 3 * len(edges) {
			s.cable(edges[i/3], lines[i/8])
		}
	}
	return s
}

func model(number int) *site { return &site{Graph: chassis.Model{Number: number}.Build()} }

func (s *site) end(name string, port uint8) topology.End {
	return hardwaretest.Port(s.Graph, name, port)
}

// move takes a plug out of one port and puts it in another.
func (s *site) move(from, to topology.End) {
	port := *s.Port(from)
	far, _ := port.Peer()
	s.Disconnect(from)
	s.Connect(far, to, port.Width, port.Speed)
}

func (s *site) swap(a, b topology.End) {
	port := *s.Port(a)
	far, _ := port.Peer()
	s.Disconnect(a)
	s.move(b, a)
	s.Connect(far, b, port.Width, port.Speed)
}

func (s *site) slow(e topology.End, width mad.Width, speed mad.Speed) {
	far, _ := s.Port(e).Peer()
	s.Connect(e, far, width, speed)
}

// without returns the fabric less some nodes, and less the adapters that are then cut off.
func (s *site) without(nodes ...int) *topology.Graph {
	g := s.Clone()
	for _, node := range nodes {
		for port := range g.Nodes[node].Links() {
			g.Disconnect(topology.End{Node: node, Port: port})
		}
	}
	kept := make([]bool, len(g.Nodes))
	for a, b := range g.Cables() {
		kept[a.Node], kept[b.Node] = true, true
	}
	return g.Subgraph(kept)
}

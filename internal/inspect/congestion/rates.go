package congestion

import (
	"container/heap"

	"isrsh/internal/ib/traffic"
)

// Model says how flows get their bandwidth.
type Model int

// The models. The zero Model works out none.
const (
	// Fair is congestion control: max-min fair shares, and no flow harms one with which it shares no full link.
	Fair Model = iota + 1
	// BackPressure lets a flow that a full link holds back fill the buffers behind it, which holds all flows in them to its pace.
	BackPressure
)

// filling raises all rates together, and stops each flow at the first link that has no more for it.
type filling struct {
	model Model
	paths [][]traffic.Hop
	rates []float64
	// users has the flows on each link, from first[link] on.
	users []user
	first []int32
	// left is what stopped flows leave of each link, and rising counts the strands of the others.
	left   []float64
	rising []int32
	held   []bool
}

type user struct{ flow, hop int32 }

// rates returns each flow's Mb/s. A flow without a path gets 0.
func (m Model) rates(mbps []float64, paths [][]traffic.Hop) []float64 {
	f := &filling{
		model: m, paths: paths, rates: make([]float64, len(paths)), first: make([]int32, len(mbps)+1),
		left: append([]float64(nil), mbps...), rising: make([]int32, len(mbps)), held: make([]bool, len(mbps)),
	}
	queue := f.index()
	for heap.Init(&queue); len(queue) > 0; {
		// A link's level only rises as flows stop elsewhere, so it is brought up to date when its turn comes.
		switch next := &queue[0]; {
		case f.rising[next.link] == 0:
			heap.Pop(&queue)
		case f.level(next.link) > next.level*(1+1e-9):
			next.level = f.level(next.link)
			heap.Fix(&queue, 0)
		default:
			f.hold(next.link, next.level)
		}
	}
	return f.rates
}

func (f *filling) index() (queue turns) {
	for _, path := range f.paths {
		for _, hop := range path {
			f.first[hop.Link]++
			f.rising[hop.Link] += int32(hop.Strands)
		}
	}
	for link := range f.left {
		f.first[link+1] += f.first[link]
	}
	f.users = make([]user, f.first[len(f.left)])
	for flow, path := range f.paths {
		for i, hop := range path {
			f.first[hop.Link]--
			f.users[f.first[hop.Link]] = user{int32(flow), int32(i)}
		}
	}
	for link := range int32(len(f.left)) {
		if f.rising[link] > 0 {
			depth := int32(0)
			for _, u := range f.usersOf(link) {
				depth = max(depth, u.hop)
			}
			queue = append(queue, turn{f.level(link), depth, link})
		}
	}
	return queue
}

func (f *filling) usersOf(link int32) []user { return f.users[f.first[link]:f.first[link+1]] }

// level is the rate at which the flows that still rise would fill a link.
func (f *filling) level(link int32) float64 {
	return f.left[link] * traffic.AllStrands / float64(f.rising[link])
}

// hold stops the flows on a full link, and under back-pressure those on the links that lead them there.
func (f *filling) hold(full int32, level float64) {
	f.held[full] = true
	for links := []int32{full}; len(links) > 0; links = links[1:] {
		for _, u := range f.usersOf(links[0]) {
			if f.rates[u.flow] == 0 {
				f.rates[u.flow] = level
				for _, hop := range f.paths[u.flow] {
					f.left[hop.Link] -= level * float64(hop.Strands) / traffic.AllStrands
					f.rising[hop.Link] -= int32(hop.Strands)
				}
			}
			// A flow that was slower already does not queue here.
			if f.model != BackPressure || f.rates[u.flow] < level {
				continue
			}
			for _, hop := range f.paths[u.flow][:u.hop] {
				if !f.held[hop.Link] {
					f.held[hop.Link], links = true, append(links, hop.Link)
				}
			}
		}
	}
}

type turn struct {
	level       float64
	depth, link int32
}

// turns is a heap. Of links that fill together the one nearest the sources is first: those after it are then full, but have no queue.
type turns []turn

func (t turns) Len() int      { return len(t) }
func (t turns) Swap(i, j int) { t[i], t[j] = t[j], t[i] }
func (t turns) Less(i, j int) bool {
	return t[i].level < t[j].level || t[i].level == t[j].level && t[i].depth < t[j].depth
}
func (t *turns) Push(x any) { *t = append(*t, x.(turn)) }
func (t *turns) Pop() (last any) {
	last, *t = (*t)[len(*t)-1], (*t)[:len(*t)-1]
	return last
}

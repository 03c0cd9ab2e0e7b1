package hostping

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/ib/topology"
)

// Matrix is how each host fared with each, itself included.
type Matrix struct {
	Hosts []topology.End
	// Failures has, for each source, those of its pairs that lost a ping.
	Failures [][]Failure
}

// Failure is a pair that lost pings. From and To are indexes into Hosts.
type Failure struct {
	From, To int
	Partly   bool
	Loss     hardware.Loss
	At       topology.End
}

// All pings every ordered pair.
func All(ctx context.Context, f *hardware.Network, hosts []topology.End, o Options) (Matrix, error) {
	m, errs := Matrix{hosts, make([][]Failure, len(hosts))}, make([]error, len(hosts))
	var next atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for from := int(next.Add(1)) - 1; from < len(hosts) && ctx.Err() == nil; from = int(next.Add(1)) - 1 {
				errs[from] = From(ctx, f, hosts[from], hosts, o, func(to int, r *Result) {
					if r.Loss != "" {
						m.Failures[from] = append(m.Failures[from], Failure{from, to, r.Received > 0, r.Loss, r.At})
					}
				})
			}
		})
	}
	workers.Wait()
	return m, cmp.Or(ctx.Err(), cmp.Or(errs...))
}

// Group is failures that seem to have one cause.
type Group struct {
	// Hosts, if there are any, are those that each of the failures involves.
	Hosts  []int
	Count  int
	Sample Failure
}

// Groups sorts the failures by cause, the largest group first. A host that reaches no other, while others do reach
// each other, is a cause. The rest go by how their packets are lost, and for what is lost between switches, by where.
func (m Matrix) Groups(g *topology.Graph) []Group {
	n, failed, total := len(m.Hosts), make([]int, len(m.Hosts)), 0
	for _, row := range m.Failures {
		for _, f := range row {
			if f.From != f.To {
				failed[f.From], failed[f.To], total = failed[f.From]+1, failed[f.To]+1, total+1
			}
		}
	}
	alone := func(host int) bool { return failed[host] == 2*(n-1) && total < n*(n-1) }
	const maxSingledOut = 8
	singledOut := len(slices.DeleteFunc(slices.Clone(failed), func(count int) bool { return count != 2*(n-1) })) <= maxSingledOut
	type cause struct {
		loss hardware.Loss
		at   topology.End
		host int
	}
	const none, several = -1, -2
	var groups []Group
	places, listed := map[cause]int{}, map[[2]int]bool{}
	for _, row := range m.Failures {
		for _, f := range row {
			why, host := cause{loss: f.Loss, host: none}, f.From
			if !alone(host) {
				host = f.To
			}
			switch {
			case alone(host) && singledOut:
				why = cause{host: host}
			case alone(host):
				why.host = several
			case f.Loss == hardware.Spoiled || f.Loss != hardware.BadPKey && g.Nodes[f.At.Node].IsSwitch():
				why.at = f.At
			}
			place, known := places[why]
			if !known {
				place, places[why], groups = len(groups), len(groups), append(groups, Group{Sample: f})
			}
			group := &groups[place]
			if group.Count++; group.Sample.From == group.Sample.To {
				group.Sample = f
			}
			if why.host != none && !listed[[2]int{place, host}] {
				group.Hosts, listed[[2]int{place, host}] = append(group.Hosts, host), true
			}
		}
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return b.Count - a.Count })
	return groups
}

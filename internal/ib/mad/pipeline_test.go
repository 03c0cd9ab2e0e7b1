package mad

import (
	"context"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// crowd notes the most requests that were under way at once, to one node and to all.
type crowd struct {
	mu                sync.Mutex
	now               map[uint16]int
	all, atOne, atAll int
}

func (c *crowd) agent(delay time.Duration) func(*scriptedPort, int, Packet) {
	c.now = map[uint16]int{}
	count := func(lid uint16, by int) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.now[lid] += by
		c.all += by
		c.atOne, c.atAll = max(c.atOne, c.now[lid]), max(c.atAll, c.all)
	}
	return func(s *scriptedPort, _ int, p Packet) {
		count(p.DLID, 1)
		time.AfterFunc(delay, func() {
			count(p.DLID, -1)
			s.answer(p, 0)
		})
	}
}

func runOn(ctx context.Context, client *Client, nodes, each int) (failed int) {
	_ = client.Run(ctx, nodes*each, func(i int, p *Packet) { p.SMP(Route{LID: uint16(1 + i/each)}, Get, AttrPortInfo, 0) }, func(_ int, _ *Packet, err error) {
		if err != nil {
			failed++
		}
	})
	return failed
}

func TestFourToANodeAndTheWindowAcrossNodes(t *testing.T) {
	for _, c := range []struct{ nodes, runs, atAll int }{{1, 1, 4}, {1, 5, 4}, {2, 1, 8}, {4, 1, 16}, {50, 1, 16}, {3, 3, 12}} {
		synctest.Test(t, func(t *testing.T) {
			var seen crowd
			client, port := scripted(seen.agent(time.Millisecond))
			var runs sync.WaitGroup
			for range c.runs {
				runs.Go(func() { runOn(t.Context(), client, c.nodes, 100) })
			}
			runs.Wait()
			if seen.atOne > MaxPerNode || seen.atAll != c.atAll || port.sent.Load() != int64(100*c.nodes*c.runs) {
				t.Errorf("%+v: %d at one node, %d at all, %d sent", c, seen.atOne, seen.atAll, port.sent.Load())
			}
		})
	}
}

func TestARunThatIsCutShortFreesItsNodes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, _ := scripted(new(crowd).agent(10 * time.Millisecond))
		var runs sync.WaitGroup
		for i := range 6 {
			ctx, cancel := context.WithTimeout(t.Context(), time.Duration(i)*15*time.Millisecond+time.Millisecond)
			defer cancel()
			runs.Go(func() { runOn(ctx, client, 1, 100) })
		}
		if failed := runOn(t.Context(), client, 1, 100); failed > 0 {
			t.Errorf("%d requests beside them failed", failed)
		}
		runs.Wait()
		if slices.ContainsFunc(client.nodes[:], func(q nodeQueue) bool { return q.inFlight != 0 || q.first != nil }) {
			t.Error("a node is still held")
		}
	})
}

func TestASlowNodeIsNotAskedTwice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, port := scripted(new(crowd).agent(700 * time.Millisecond))
		if failed := runOn(t.Context(), client, 1, 100); failed > 0 || port.sent.Load() > 100+3*MaxPerNode {
			t.Errorf("%d failed, and %d were sent", failed, port.sent.Load())
		}
	})
}

func TestADeadNodeCostsOneTimeoutOrTwo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, _ := scripted(func(s *scriptedPort, _ int, p Packet) {
			if p.DLID != 2 {
				s.answer(p, 0)
			}
		})
		start := time.Now()
		if failed := runOn(t.Context(), client, 8, 500); failed != 500 || time.Since(start) > 7*time.Second {
			t.Errorf("%d failed, after %v", failed, time.Since(start))
		}
	})
}

func TestARedirectIsFollowed(t *testing.T) {
	client, port := scripted(func(s *scriptedPort, _ int, p Packet) {
		if p.DLID == 9 && p.DestQP == 0x48 && p.QKey == 0x1234 && p.SL == 3 {
			s.answer(p, 0)
			return
		}
		copy(p.Data()[24:], []byte{0, 0x30, 0, 0, 0, 9, 0xff, 0xff, 0, 0, 0, 0x48, 0, 0, 0x12, 0x34})
		s.answer(p, StatusRedirect)
	})
	var request Packet
	request.Request(5, ClassPerformance, Get, AttrPortCounters, 0)
	if _, err := client.Query(t.Context(), &request); err != nil || port.sent.Load() != 2 {
		t.Errorf("%v after %d requests", err, port.sent.Load())
	}
}

func TestEveryKeyIsTriedAndTheLikelyOneFirst(t *testing.T) {
	order, tried := keyOrder{[]uint64{1, 2, 3, 4, 5, 6, 7, 8}, 2}, map[uint64]int{}
	for try := range order.tries() {
		tried[order.at(try)]++
	}
	if order.at(0) != 3 || tried[3] < maxTries || len(tried) != MaxMKeys || tried[2] != 2 || order.tries() > 1<<tryBits {
		t.Errorf("tried %v", tried)
	}
}

func TestAnUrgentRunGoesFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, _ := scripted(new(crowd).agent(time.Millisecond))
		var others sync.WaitGroup
		for range 20 {
			others.Go(func() { runOn(t.Context(), client, 1, 100) })
		}
		synctest.Wait()
		start := time.Now()
		runOn(Urgent(t.Context()), client, 1, 100)
		if took := time.Since(start); took > 30*time.Millisecond {
			t.Errorf("25 round trips took %v", took)
		}
		others.Wait()
	})
}

package sa_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"isrsh/internal/config/settings"
	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/mad"
)

// badLink loses, repeats and delays one packet in twenty each, both ways.
type badLink struct {
	mad.Port
	mu     sync.Mutex
	random *rand.Rand
}

func (l *badLink) carry(p mad.Packet, onward func(*mad.Packet)) {
	l.mu.Lock()
	fate := l.random.IntN(20)
	l.mu.Unlock()
	switch fate {
	case 0:
	case 1:
		time.AfterFunc(300*time.Millisecond, func() { onward(&p) })
	case 2:
		onward(&p)
		onward(&p)
	default:
		onward(&p)
	}
}

func (l *badLink) Send(p *mad.Packet) error {
	l.carry(*p, func(p *mad.Packet) { _ = l.Port.Send(p) })
	return nil
}

func (l *badLink) Listen(receive func(*mad.Packet)) {
	l.Port.Listen(func(p *mad.Packet) { l.carry(*p, receive) })
}

func TestLongTableOverABadLink(t *testing.T) {
	inRig(t, hardwaretest.FatTree(8, 2), func(r *rig) {
		const name = "node001 HCA-1"
		whole := table(r.host(name), &mad.PathRecord{}, 0)
		want(r, "paths", len(whole), 44*44)
		for seed := range uint64(5) {
			h := host{rig: r, client: mad.NewClient(&badLink{Port: hardwaretest.Attach(r, r.hardware, name), random: rand.New(rand.NewPCG(seed, 0))})}
			want(r, "the same table", slices.Equal(table(h, &mad.PathRecord{}, 0), whole), true)
		}
		pass(time.Minute)
	})
}

func TestReplyLimits(t *testing.T) {
	inRig(t, hardwaretest.FatTree(8, 2), func(r *rig) {
		h := r.host("node001 HCA-1")
		_, err := h.client.GetTable(r.Context(), r.request(mad.GetTable, &mad.PathRecord{}, 0), 1<<30)
		want(r, "a million paths are refused", errors.Is(err, mad.StatusNoResources), true)
		if _, err = h.client.GetTable(r.Context(), r.request(mad.GetTable, &mad.NodeRecord{}, 0), 1000); err == nil {
			r.Error("the requester's own limit was passed")
		}
	}, setting(t, settings.LMC.Decl, "5"))
}

func TestStalledRequesterIsBoundedAndDelaysNobody(t *testing.T) {
	inRig(t, twoLeaves(), func(r *rig) {
		var mu sync.Mutex
		busy, aborted := 0, 0
		counts := func() [2]int {
			mu.Lock()
			defer mu.Unlock()
			return [2]int{busy, aborted}
		}
		stalled := hardwaretest.Attach(r, r.hardware, "a")
		stalled.Listen(func(p *mad.Packet) {
			mu.Lock()
			defer mu.Unlock()
			if p.SL != 5 || p.PKeyIndex != 2 {
				r.Errorf("a segment has SL %d and P_Key index %d", p.SL, p.PKeyIndex)
			}
			if p.Status() == mad.StatusBusy {
				busy++
			} else if p.RMPP().Type == mad.RMPPAbort {
				aborted++
			}
		})
		request := r.request(mad.GetTable, &mad.NodeRecord{}, 0)
		request.SL, request.PKeyIndex = 5, 2
		for tid := range uint64(200) {
			request.SetTID(tid)
			r.must(stalled.Send(request))
		}
		synctest.Wait()
		want(r, "another host's table", len(table(r.host("b"), &mad.NodeRecord{}, 0)), 7)
		want(r, "refused, and given up so far", counts(), [2]int{0, 0})
		pass(time.Minute)
		want(r, "refused, and given up in the end", counts(), [2]int{0, 128})
		want(r, "its own table afterwards", len(table(r.host("a"), &mad.NodeRecord{}, 0)), 7)
	})
}

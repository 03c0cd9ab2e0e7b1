package sm

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/mad"
)

var seeds = flag.Uint64("seeds", 6, "how many seeds each random test tries")

func after(delay time.Duration, p mad.Packet, onward func(*mad.Packet)) {
	time.AfterFunc(delay, func() { onward(&p) })
}

// unreliable loses, repeats or delays one packet in twenty.
func unreliable(seed uint64) *carrier {
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(seed, 1))
	return new(carrier(func(p *mad.Packet, onward func(*mad.Packet)) {
		mu.Lock()
		fate, delay := random.IntN(60), time.Duration(random.IntN(600))*time.Millisecond
		mu.Unlock()
		switch fate {
		case 0:
		case 1:
			after(delay, *p, onward)
		case 2:
			after(delay, *p, onward)
			onward(p)
		default:
			onward(p)
		}
	}))
}

func TestSweepOverAnUnreliablePort(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			inLab(t, hardwaretest.FatTree(6, 2), func(l *lab) {
				m := l.prepare("leaf01")
				m.tap.outgoing.Store(unreliable(seed))
				m.tap.incoming.Store(unreliable(^seed))
				m.set()
				m.wantUp()
				m.wantNews("discovering", "master", "subnet-up")
				l.plug("leaf02", 4, false)
				l.pass(time.Minute)
				m.wantUp()
				m.wantNews("link-down")
			})
		})
	}
}

func TestRandomFailuresAndRepairs(t *testing.T) {
	engines := []string{"balanced-routing", "up-down", "rearrangeable", "deadlock-free"}
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			inLab(t, hardwaretest.FatTree(4, 3), func(l *lab) {
				random := rand.New(rand.NewPCG(seed, 2))
				home := random.IntN(len(l.wiring.Nodes))
				settings := []string{"algorithm=" + engines[seed%4], fmt.Sprint("lmc=", seed%3)}
				m := l.start(l.wiring.Nodes[home].Description, settings...)
				for range 30 {
					m.tap.deaf.Store(random.IntN(4) == 0)
					for range 1 + random.IntN(3) {
						l.Log(hardwaretest.Disturb(random, l.hardware, home))
					}
					l.pass(16 * time.Second)
					m.wantUp()
				}
				m.Configure(m.settings, false)
				m.sweep(0)
				m.tap.blocks.Store(0)
				m.set()
				want(l, "blocks written after a pause", m.tap.blocks.Load(), 0)
			})
		})
	}
}

// at arranges for something to happen, once, just before the manager's nth
// request from now. The function returned makes it happen if it has not yet.
func (r *running) at(n int, happen func()) (now func()) {
	now = sync.OnceFunc(happen)
	r.tap.outgoing.Store(new(carrier(func(p *mad.Packet, onward func(*mad.Packet)) {
		if !p.IsResponse() {
			if n--; n < 0 {
				now()
			}
		}
		onward(p)
	})))
	return now
}

func TestSwitchRebootsAtAnyMomentOfASweep(t *testing.T) {
	for moment := range 100 {
		t.Run(fmt.Sprint("at datagram ", moment), func(t *testing.T) {
			inSketch(t, "A-B B-C A-a B-b C-c", func(l *lab) {
				m := l.start("A")
				reboot := m.at(moment, func() {
					l.hardware.SetPower(1, false)
					l.hardware.SetPower(1, true)
				})
				l.must(l.hardware.AddHost("newcomer", l.port("B", 9)))
				l.pass(time.Second)
				reboot()
				l.pass(time.Minute)
				m.wantUp()
			})
		})
	}
}

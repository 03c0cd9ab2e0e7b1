package e2e

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/port/ibsim"
)

// watchedSim is our hardware behind ibsim's socket, with a clock on the datagrams. It times any manager alike, from outside.
type watchedSim struct {
	simulator
	hardware *hardware.Network
	// home is the node at which every client sits.
	home mad.GUID

	mu                 sync.Mutex
	lastSMP, lastTable time.Time
	// blocks counts the writes to forwarding tables.
	blocks int
}

func startWatchedSim(tb testing.TB, g *topology.Graph) *watchedSim {
	tb.Helper()
	home := slices.IndexFunc(g.Nodes, func(n topology.Node) bool { return n.IsSwitch() })
	w := &watchedSim{simulator: newSimulator(), home: g.Nodes[home].GUID, hardware: hardware.New(g)}
	server := must(ibsim.Listen(string(w.simulator), w))
	ctx, stop := context.WithCancel(tb.Context())
	var serving sync.WaitGroup
	serving.Go(func() { server.Serve(ctx) })
	tb.Cleanup(func() {
		stop()
		serving.Wait()
	})
	return w
}

func (w *watchedSim) AttachAt(string) (mad.Port, error) {
	endpoint, err := w.hardware.Attach(w.home)
	return watchedPort{endpoint, w}, err
}

type watchedPort struct {
	mad.Port
	sim *watchedSim
}

func (p watchedPort) Send(packet *mad.Packet) error {
	if w := p.sim; packet.Class().IsSMP() {
		w.mu.Lock()
		w.lastSMP = time.Now()
		if packet.Method() == mad.Set && (packet.Attr() == mad.AttrLinearTable || packet.Attr() == mad.AttrMulticastTable) {
			w.lastTable = w.lastSMP
			w.blocks++
		}
		w.mu.Unlock()
	}
	return p.Port.Send(packet)
}

// untilLastTable returns the time from start until the last forwarding table was written, once the manager has been silent for a second.
func (w *watchedSim) untilLastTable(tb testing.TB, start time.Time) (took time.Duration) {
	tb.Helper()
	eventually(tb, "the manager to write tables and fall silent", func() bool {
		w.mu.Lock()
		defer w.mu.Unlock()
		took = w.lastTable.Sub(start)
		return took > 0 && time.Since(w.lastSMP) > time.Second
	})
	return took
}

// isSilent reports whether the manager has sent no SMP for a second.
func (w *watchedSim) isSilent() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return time.Since(w.lastSMP) > time.Second
}

func (w *watchedSim) blocksWritten() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.blocks
}

package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/device"
	"isrsh/internal/emulator"
	"isrsh/internal/event"
	"isrsh/internal/history"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/port/dial"
	"isrsh/internal/store/state"
	"isrsh/internal/testkit/switchtest"
)

const (
	pollInterval = 30 * time.Second
	month        = 30 * 24 * time.Hour
)

func ownCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// pollCPU returns this process's CPU time for a poll. It is stored if the clock moves by an interval between two.
func pollCPU(b *testing.B, d *device.Device, polls int, step time.Duration) float64 {
	b.Helper()
	var start time.Duration
	for i := -1; i < polls; i++ {
		if step > 0 {
			_ = d.Clock.Set(d.Clock.Now().Add(step + time.Second))
		}
		must(d.PM.Poll(b.Context()))
		if d.History.Status(); i < 0 {
			start = ownCPU()
		}
	}
	return (ownCPU() - start).Seconds() * 1000 / float64(polls)
}

// BenchmarkStorePoll sets the cost of storing a poll beside that of reading one from stock ibsim.
func BenchmarkStorePoll(b *testing.B) {
	file := generated(b, "fattree3 36")
	open := func(options device.Options) *device.Device {
		options.NoPolls = true
		options.Settings = []config.Edit{must(settings.PMInterval.Edit("", "86400")), must(settings.SweepInterval.Edit("", "0"))}
		d := must(device.Open(b.Context(), options))
		if err := d.Ready(); err != nil {
			b.Fatal(err)
		}
		return d
	}
	sim := startIbsim(b, file)
	onIbsim := open(device.Options{External: dial.Spec("ibsim:" + string(sim.simulator))})
	b.ReportMetric(pollCPU(b, onIbsim, 5, 0), "ms-read-ibsim")
	onIbsim.Close()
	sim.stop(os.Kill)

	folder := must(state.Open(b.TempDir()))
	defer folder.Close()
	busy := open(device.Options{Folder: folder, Source: &emulator.Source{Graph: readGraph(b, file), Label: "emulated fat tree"}})
	defer busy.Close()
	switchtest.Of(b, busy).Run("emulator traffic pattern shift")
	const polls = 20
	b.ReportMetric(pollCPU(b, busy, polls, 0), "ms-read-emulator")
	b.ReportMetric(pollCPU(b, busy, polls, 24*time.Hour), "ms-read-emulator-and-store")
	if s := busy.History.Status(); s.Polls < polls {
		b.Fatalf("only %d polls were stored: %v", s.Polls, s.Fault)
	}
	for _, p := range must(busy.PM.Counted(history.Span{})).Ports {
		if end, _ := (settings.Socket{Node: p.Node, Port: p.Number}).In(busy.PM.Snapshot().Fabric.Graph); p.Counts[mad.XmitData] == 0 && busy.PM.Snapshot().Fabric.Graph.Port(end).Linked() {
			b.Fatalf("%v %d has no traffic", p.Node, p.Number)
		}
	}
}

// busyPorts has every cabled port send, receive and wait at up to the rate of HDR, and one in a hundred count errors.
type busyPorts struct {
	random *rand.Rand
	ports  []history.Reading
}

func (f *busyPorts) poll(at time.Time, took time.Duration) history.Poll {
	const wordsASecond, wordsAPacket = 200e9 / 32, 256
	ports := make([]history.Reading, len(f.ports))
	for i := range f.ports {
		p := &f.ports[i]
		for counter, divisor := range [...]float64{mad.XmitData: 1, mad.RcvData: 1, mad.XmitPackets: wordsAPacket, mad.RcvPackets: wordsAPacket, mad.XmitWait: 100} {
			if divisor > 0 {
				p.Counts[counter] += uint64(f.random.Float64() * wordsASecond * took.Seconds() / divisor)
			}
		}
		if i%100 == 0 && f.random.IntN(100) == 0 {
			p.Counts[mad.SymbolErrors]++
		}
		ports[i] = *p
	}
	return history.Poll{Time: at, HostTime: at, Interval: pollInterval, Readings: func(yield func(*history.Reading) bool) {
		for i := range ports {
			if ports[i].At = at; !yield(&ports[i]) {
				return
			}
		}
	}}
}

// fillMonth writes a month that ends now. Its older days are polled only as often as they are kept, and its last six hours at
// the default interval, so that polls are dropped and their pages used again. Each of the last day's polls comes with a flap.
func fillMonth(b *testing.B, path string, g *topology.Graph, ports []history.Reading) {
	b.Helper()
	folder, end := must(state.Open(path)), time.Now()
	defer folder.Close()
	var clock atomic.Int64
	now := func() time.Time { return time.Unix(0, clock.Load()) }
	clock.Store(end.Add(-month).UnixNano())
	log := event.NewLog(now, nil)
	h := history.Open(history.Options{Folder: folder, Events: log, Now: now, Limits: func() history.Limits { return history.Limits{Days: 30, Bytes: 1 << 40} }})
	defer h.Close()
	h.RecordFabric(history.Fabric{Time: now(), Graph: g})
	fabric := busyPorts{rand.New(rand.NewPCG(1, 1)), ports}
	for _, tier := range []struct{ until, step time.Duration }{{7 * 24 * time.Hour, 6 * time.Hour}, {36 * time.Hour, time.Hour}, {6 * time.Hour, 5 * time.Minute}, {0, pollInterval}} {
		for end.Sub(now())-tier.step >= tier.until {
			clock.Add(int64(tier.step))
			h.RecordPoll(fabric.poll(now(), tier.step))
			if leaf := &g.Nodes[fabric.random.IntN(len(g.Nodes))]; end.Sub(now()) < 24*time.Hour {
				peer, _ := leaf.Ports[1].Peer()
				far := g.Nodes[peer.Node].GUID
				about := event.Subject{Key: fmt.Sprintf(event.LinkKey, uint64(leaf.GUID), 1, uint64(far), peer.Port), Source: leaf.Description}
				log.Raise(event.LinkDown, about, "a link is down", leaf.GUID, far)
				log.Clear(event.LinkDown, about.Key, "a link is up")
			}
			if s := h.Status(); s.Fault != nil {
				b.Fatal(s.Fault)
			}
		}
	}
	h.RecordFabric(history.Fabric{Time: now(), Graph: g})
	b.ReportMetric(float64(h.Status().Polls), "polls-kept")
	b.ReportMetric(float64(h.Status().Bytes)/(1<<30), "GiB-month")
}

// BenchmarkMonth asks a month's history of 11,664 hosts, and watches the memory and a reroute while polls are stored each second.
func BenchmarkMonth(b *testing.B) {
	file, folder := generated(b, "fattree3 36"), b.TempDir()
	b.ReportMetric(succeed(b, isrshCommand(b, "--fabric", file, "--sm", "disable", "-c", startWith("rearrangeable"))).took.Seconds(), "s-cold-start")

	model := switchtest.Start(b, readGraph(b, file))
	polled := must(model.PM.Poll(b.Context()))
	var ports []history.Reading
	neverReset := make([]byte, 6) // the performance manager's note of such a port
	for end, p := range polled.All() {
		if polled.Fabric.Graph.Port(end).Linked() {
			ports = append(ports, history.Reading{Port: history.Port{Node: p.Node, Number: p.Number}, Memo: neverReset})
		}
	}
	fillMonth(b, folder, polled.Fabric.Graph, ports)

	s := serve(b, folder, "--fabric", file)
	s.run("emulator traffic pattern shift; utilities counters summary")
	timed := func(command, want string) float64 {
		start := time.Now()
		wantAll(b, s.run(command), want)
		return time.Since(start).Seconds()
	}
	b.ReportMetric(timed("report since 24h", "flapped"), "s-report-day")
	b.ReportMetric(timed("counters show pod01-leaf01 1 since 30d", "PortXmitData"), "s-port-month")

	reroutes := func() float64 {
		var took []time.Duration
		for i := range failuresEach {
			leaf, port := deadLink(i)
			time.Sleep(time.Second)
			s.run(fmt.Sprintf("emulator link down %s %d", leaf, port))
			took = append(took, lastChange(b, s.run("routing show | json")).took())
			s.run(fmt.Sprintf("emulator link up %s %d", leaf, port))
		}
		return medianMs(took)
	}
	s.run("config pm interval set 1")
	for _, unit := range []string{"MiB-after-1m", "MiB-after-2m", "MiB-after-3m"} {
		var least float64
		for i := range 60 {
			time.Sleep(time.Second)
			if resident := residentKiB(b, s.Process.Pid) / 1024; i == 30 || resident < least {
				least = resident
			}
		}
		b.ReportMetric(least, unit)
	}
	b.ReportMetric(reroutes(), "ms-reroute-storing")
	s.run("config pm pm disable")
	b.ReportMetric(reroutes(), "ms-reroute-idle")
	b.ReportMetric(float64(must(os.Stat(filepath.Join(folder, "history.db"))).Size())/(1<<30), "GiB-at-end")
}

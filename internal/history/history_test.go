package history

import (
	"errors"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	bolt "go.etcd.io/bbolt"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/store/state"
)

const day = 24 * time.Hour

// rig is a history whose clocks start a hundred days ago, and move only by hand.
type rig struct {
	*History
	t      *testing.T
	folder *state.Folder
	log    *event.Log

	mu     sync.Mutex
	time   time.Time
	offset time.Duration
	limits Limits
	// onLimits is called with the lock held, before each reading of the limits.
	onLimits func()
}

func newRig(t *testing.T, stored bool) *rig {
	t.Helper()
	r := &rig{t: t, time: time.Now().Add(-100 * day).Truncate(day), limits: Limits{30, 1 << 30}}
	if stored {
		r.folder = must(state.Open(t.TempDir()))
	}
	r.log = event.NewLog(r.now, nil)
	r.start()
	t.Cleanup(func() { r.Close(); r.folder.Close() })
	return r
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (r *rig) start() {
	r.History = Open(Options{Folder: r.folder, Events: r.log, Now: r.now, Limits: func() Limits {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.onLimits != nil {
			r.onLimits()
		}
		return r.limits
	}})
}

func (r *rig) restart() {
	r.Close()
	r.start()
}

func (r *rig) change(f func()) {
	r.flush()
	r.mu.Lock()
	defer r.mu.Unlock()
	f()
}

func (r *rig) now() time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.time.Add(r.offset)
}

func (r *rig) pass(d time.Duration) time.Time {
	r.change(func() { r.time = r.time.Add(d) })
	return r.now()
}

// poll has ports of which the i-th has counted i+1 words a second since 1970, and errors at the first.
func (r *rig) poll(ports int, errors uint64) Poll {
	at := r.now().Add(-r.offset)
	return Poll{Time: r.now(), HostTime: at, Interval: 30 * time.Second, Memo: []byte("windows"), Readings: func(yield func(*Reading) bool) {
		for i := range ports {
			reading := Reading{Port: Port{Node: mad.GUID(100 + i/4), Number: uint8(1 + i%4)}, At: at, Memo: []byte{byte(i)}}
			if reading.Counts[mad.XmitData] = uint64(at.Unix()) * uint64(i+1); i == 0 {
				reading.Counts[mad.SymbolErrors] = errors
			}
			if !yield(&reading) {
				return
			}
		}
	}}
}

func (r *rig) polls(count int, every time.Duration, ports int) {
	for range count {
		r.pass(every)
		r.RecordPoll(r.poll(ports, 0))
	}
}

func (r *rig) wantAlarms(kinds ...event.Kind) {
	r.t.Helper()
	r.flush()
	var standing []event.Kind
	for _, a := range r.log.Alarms() {
		standing = append(standing, a.Kind)
	}
	if !slices.Equal(standing, kinds) {
		r.t.Errorf("the alarms are %v, not %v", r.log.Alarms(), kinds)
	}
}

func TestASpanIsWidenedToPolls(t *testing.T) {
	r := newRig(t, true)
	start := r.now()
	for _, errors := range []uint64{5, 5, 12, 312, 312} {
		r.RecordPoll(r.poll(5000, errors))
		r.pass(30 * time.Second)
	}
	r.restart()
	c := must(r.Counted(Span{start.Add(40 * time.Second), start.Add(70 * time.Second)}, Poll{}))
	if c.Seconds != 60 || !c.Span.From.Equal(start.Add(30*time.Second)) || c.Port(100, 1).Counts[mad.SymbolErrors] != 307 || c.Port(99, 1) != nil || len(c.Ports) != 5000 {
		t.Errorf("%v in %v s: %+v", c.Span, c.Seconds, c.Ports[0])
	}
	for i, p := range c.Ports {
		if p.Counts[mad.XmitData] != 60*uint64(i+1) {
			t.Fatalf("port %d: %+v", i, p)
		}
	}
	if samples := must(r.Samples(1349, 4, Span{}, Poll{})); len(samples) != 4 || samples[3].Counts[mad.XmitData] != 30*5000 || samples[3].Seconds != 30 {
		t.Errorf("the last port's samples are %+v", samples)
	}
	if c := must(r.Counted(Span{From: r.now().Add(-time.Second)}, r.poll(1, 320))); c.Ports[0].Counts[mad.SymbolErrors] != 8 {
		t.Errorf("up to a poll that is not stored: %+v", c)
	}
	for _, s := range []Span{{From: r.now()}, {start.Add(-time.Hour), start.Add(-time.Minute)}} {
		if _, err := r.Counted(s, Poll{}); !errors.Is(err, ErrNoPolls) {
			t.Errorf("%v gives %v", s, err)
		}
	}
	last, found, err := r.LastPoll()
	if readings := slices.Collect(last.Readings); err != nil || !found || string(last.Memo) != "windows" || readings[4999].Memo[0] != 4999%256 {
		t.Errorf("the last poll is %+v: %v", last, err)
	}
}

func TestOlderPollsAreCoarserAndTheOldestGo(t *testing.T) {
	r := newRig(t, false)
	r.log.Add(event.LinkDown, "long ago")
	r.polls(32*6, 4*time.Hour, 1)
	r.polls(6*30, 2*time.Minute, 1)
	r.polls(recentPolls, 30*time.Second, 1)
	cut, note := r.Cut(Span{})
	samples := must(r.Samples(100, 1, Span{}, Poll{}))
	if !cut.From.Equal(r.now().AddDate(0, 0, -30)) || !strings.Contains(note, "the history begins at") || cut.From.Sub(samples[0].Span.From).Abs() > 8*time.Hour {
		t.Errorf("the history is cut to %v (%s), and its samples start at %v", cut, note, samples[0].Span.From)
	}
	for i, s := range samples {
		step := stepAt(r.now().Sub(s.Span.From))
		if i > len(samples)-recentPolls && s.Seconds != 30 || s.Seconds > max(2*step, 4*time.Hour).Seconds() || s.Counts[mad.XmitData] != uint64(s.Seconds) {
			t.Fatalf("sample %d of %d is %+v", i, len(samples), s)
		}
	}
	if len(samples) > recentPolls+6*12+30*4+7*2+5 {
		t.Errorf("%d polls are kept", len(samples))
	}
	r.log = event.NewLog(r.now, nil)
	r.options.Events = r.log
	if events := must(r.Events(Span{})); len(events) > 0 {
		t.Errorf("the events are %v", events)
	}
}

func TestAWrongDateLosesNothing(t *testing.T) { synctest.Test(t, setWrongDates) }

func setWrongDates(t *testing.T) {
	t.Helper()
	r := newRig(t, true)
	r.change(func() { r.time = time.Now() })
	r.restart()
	poll := func() {
		time.Sleep(time.Minute)
		r.polls(1, time.Minute, 1)
	}
	poll()
	for _, offset := range []time.Duration{400 * day, 0, -400 * day, 0, -day} {
		before := r.now()
		r.change(func() { r.offset = offset })
		r.RecordClockSet(before, r.now())
		poll()
		poll()
		if offset > 0 {
			continue
		}
		r.restart()
		cut, _ := r.Cut(Span{})
		c := must(r.Counted(cut, Poll{}))
		if all := 60 * float64(r.Status().Polls-1); c.Seconds != all || r.now().Sub(cut.From) > time.Hour {
			t.Errorf("at %v the history is cut to %v, and counts %v s of %v", offset, cut, c.Seconds, all)
		}
	}

}

func TestTheSizeIsLimited(t *testing.T) {
	r := newRig(t, true)
	start := r.now()
	r.polls(70, time.Minute, 3000)
	for _, limit := range []int64{2 << 20, 1 << 20} {
		r.change(func() { r.limits.Bytes = limit })
		r.polls(20, time.Minute, 3000)
		s := r.Status()
		if s.Fault != nil || must(os.Stat(r.path())).Size() > limit || s.Polls < 10 || limit == 2<<20 && !s.Begin.Equal(start) {
			t.Errorf("under %d bytes: %+v", limit, s)
		}
		if c := must(r.Counted(Span{From: r.now().Add(-time.Second)}, Poll{})); c.Seconds != 60 {
			t.Errorf("the last poll covers %v s", c.Seconds)
		}
	}
	r.wantAlarms(event.HistoryShort)
	r.log.Dismiss(r.log.Alarms()[0].Sequence, "admin")
	r.polls(1, time.Minute, 30_000)
	r.wantAlarms(event.HistoryStopped)
	if r.Status().Polls < 10 {
		t.Error("earlier polls were dropped in vain")
	}
	r.change(func() { r.limits.Bytes = 64 << 20 })
	r.flush() // a retry may have begun under the old limit
	r.wantAlarms()
	if last, _, _ := r.LastPoll(); !last.Time.Equal(r.now()) {
		t.Errorf("the poll that waited is lost: the last is of %v", last.Time)
	}
}

func TestALimitRaisedDuringAWriteLosesNothing(t *testing.T) {
	for readings := range 4 {
		r := newRig(t, true)
		r.change(func() { r.limits.Bytes = 1 << 20 })
		r.polls(5, time.Minute, 300)
		r.change(func() {
			r.onLimits = func() {
				if readings--; readings < 0 {
					r.limits.Bytes = 64 << 20
				}
			}
		})
		r.polls(1, time.Minute, 60_000)
		r.flush()
		r.wantAlarms()
		if s := r.Status(); s.Polls != 6 {
			t.Errorf("got %+v", s)
		}
	}
}

func TestFabricsTablesAndFindingsComeBack(t *testing.T) {
	r := newRig(t, true)
	whole := must(topology.FatTree(4, 2))
	self, gone := whole.Nodes[0].GUID, len(whole.Nodes)-1
	first := Fabric{r.pass(time.Minute), whole, self, map[mad.GUID]string{self: "edge"}, map[mad.GUID]survey.Firmware{self: {Version: "1.2.3"}}}
	slow := health.LinkSlow.At(health.WholeSubnet, "slow")
	r.RecordFabric(first)
	r.RecordTables(first.Time, map[mad.GUID][]byte{self: {1, 2, 3}})
	r.RecordFindings(first.Time, []health.Finding{slow})

	kept := slices.Repeat([]bool{true}, len(whole.Nodes))
	kept[gone] = false
	second := Fabric{Time: r.pass(time.Hour), Graph: whole.Subgraph(kept), Self: self}
	r.RecordFabric(second)
	r.RecordTables(second.Time, nil)
	r.RecordFindings(second.Time, nil)
	r.RecordFindings(r.pass(time.Hour), []health.Finding{slow})
	r.RecordFabric(Fabric{Time: r.now(), Graph: second.Graph, Self: self})
	r.restart()

	for at, want := range map[time.Time]Fabric{first.Time.Add(-time.Second): first, second.Time.Add(-time.Second): first, second.Time: second} {
		got, found, err := r.FabricAt(at)
		if !found || got.Graph.Fingerprint() != want.Graph.Fingerprint() || got.Self != self || got.Names[self] != want.Names[self] || got.Firmware[self] != want.Firmware[self] {
			t.Fatalf("at %v: %+v, %v", at, got, err)
		}
		for a := range got.Graph.Cables() {
			if p := got.Graph.Port(a); p.Speed != mad.HDR || p.Width != mad.Width4X {
				t.Fatalf("a cable is %+v", p)
			}
		}
	}
	if last, found := r.LastFabric(); !found || !last.Time.Equal(r.now()) || len(last.Graph.Nodes) != gone {
		t.Errorf("the last fabric is %+v", last)
	}
	then, _, _ := r.TablesAt(second.Time.Add(-time.Second))
	if _, known, _ := r.TablesAt(second.Time); known || !reflect.DeepEqual(then[self], []byte{1, 2, 3}) {
		t.Errorf("the tables were %v", then)
	}
	if all := must(r.Findings(Span{})); len(all) != 2 || !all[0].Span.To.Equal(second.Time) || !all[1].Span.To.IsZero() || !all[0].Same(slow) {
		t.Errorf("the findings are %+v", all)
	}
	if between := must(r.Findings(Span{second.Time.Add(time.Second), second.Time.Add(time.Minute)})); len(between) > 0 {
		t.Errorf("between them are %+v", between)
	}
}

func TestEventsOutlastTheLogAndAKill(t *testing.T) {
	r := newRig(t, true)
	r.log.Add(event.LinkDown, "stored")
	r.log.Add(event.LoginFailed, "noise")
	r.Close()
	r.log.Add(event.LinkUp, "only in the log")
	r.start()
	r.Close()
	r.log = event.NewLog(r.now, nil)
	r.log.Skip(3)
	r.start()
	r.log.Add(event.Login, "new noise")
	var messages []string
	for _, e := range must(r.Events(Span{})) {
		messages = append(messages, e.Message)
	}
	if want := []string{"stored", "only in the log", "new noise"}; !slices.Equal(messages, want) {
		t.Errorf("the events are %q", messages)
	}
}

func TestNobodyWaitsForTheDisk(t *testing.T) {
	r := newRig(t, false)
	hung, released := make(chan bool), make(chan bool)
	r.enqueue(repairing, func(*bolt.Tx) error { close(hung); <-released; return nil })
	<-hung
	g := must(topology.FatTree(4, 2))
	for i := range 100 {
		p := r.poll(1, uint64(i))
		p.HostTime = p.HostTime.Add(time.Duration(i) * time.Second)
		r.RecordPoll(p)
		r.RecordFabric(Fabric{Time: r.now(), Graph: g})
		r.log.Add(event.LinkDown, "down")
		r.log.Flush()
	}
	if _, found := r.LastFabric(); !found || len(r.queue.writes) > 20 {
		t.Errorf("%d writes wait", len(r.queue.writes))
	}
	close(released)
	if c := must(r.Counted(Span{From: r.now().Add(-time.Hour)}, Poll{})); c.Ports[0].Counts[mad.SymbolErrors] != 99 {
		t.Errorf("the latest poll is lost: %+v", c)
	}
}

// Whatever is done to the file, an answer is right or an error, and recording goes on.
func TestDamageIsSetAside(t *testing.T) {
	r := newRig(t, true)
	r.RecordFabric(Fabric{Time: r.now(), Graph: must(topology.FatTree(8, 2))})
	r.polls(4, time.Minute, 2000)
	r.Close()
	sound, random, noticed := must(os.ReadFile(r.path())), rand.New(rand.NewPCG(1, 2)), 0
	for round := range 40 {
		damaged, at := slices.Clone(sound), random.IntN(len(sound)/2)
		switch round % 4 {
		case 0:
			damaged = damaged[:at+1]
		case 1:
			damaged[at] ^= 0x10
		case 2:
			clear(damaged[at&^4095:][:8192])
		case 3:
			_, _ = rand.NewChaCha8([32]byte{byte(round)}).Read(damaged[at&^4095:][:4096])
		}
		os.Remove(r.path())
		if err := os.WriteFile(r.path(), damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		r.log = event.NewLog(r.now, nil)
		r.start()
		if c, err := r.Counted(Span{}, Poll{}); err == nil && (len(c.Ports) != 2000 || c.Ports[1999].Counts[mad.XmitData] != 2000*uint64(c.Seconds)) {
			t.Errorf("round %d gives a wrong answer", round)
		}
		r.polls(2, time.Minute, 10)
		if _, err := r.Counted(Span{From: r.now().Add(-time.Second)}, Poll{}); err != nil || r.Fault() != nil {
			t.Errorf("round %d: %v; %v", round, err, r.log.Alarms())
		}
		noticed += len(r.log.Alarms())
		r.Close()
	}
	if noticed < 15 || !r.folder.Has(fileName+".damaged") {
		t.Errorf("%d alarms", noticed)
	}
}

func TestARemovedFileIsMadeAnew(t *testing.T) {
	r := newRig(t, true)
	r.polls(2, time.Minute, 1)
	r.flush()
	os.Remove(r.path())
	r.polls(1, time.Minute, 1)
	r.wantAlarms(event.HistoryLost)
	if r.restart(); r.Status().Polls != 1 {
		t.Errorf("%+v", r.Status())
	}
}

func TestALossWhileStoppedHasAnAlarm(t *testing.T) {
	for _, lose := range []func(string) error{os.Remove, func(path string) error { return os.Truncate(path, 0) }} {
		r := newRig(t, true)
		r.polls(2, time.Minute, 1)
		r.Close()
		if err := lose(r.path()); err != nil {
			t.Fatal(err)
		}
		r.start()
		r.wantAlarms(event.HistoryLost)
	}
}

func TestANewerFormatIsLeftAlone(t *testing.T) {
	r := newRig(t, true)
	r.enqueue(repairing, func(tx *bolt.Tx) error { return tx.Bucket(metaBucket).Put(formatKey, []byte("2")) })
	r.Close()
	before := must(os.ReadFile(r.path()))
	r.start()
	r.polls(2, time.Minute, 1)
	r.wantAlarms(event.HistoryStopped)
	if _, err := r.Counted(Span{}, Poll{}); !errors.Is(err, errNewer) || !slices.Equal(before, must(os.ReadFile(r.path()))) {
		t.Errorf("the file has changed, or the error is %v", err)
	}
}

func TestALostEventLogNumbersOn(t *testing.T) {
	r := newRig(t, true)
	r.log.Add(event.LinkUp, "before")
	r.log.Add(event.LinkUp, "before")
	r.log.Flush()
	r.log = event.NewLog(r.now, nil)
	r.restart()
	r.log.Add(event.LinkUp, "after")
	if events := must(r.Events(Span{})); len(events) != 3 || events[2].Message != "after" || events[2].Sequence != 3 {
		t.Errorf("got %+v", events)
	}
}

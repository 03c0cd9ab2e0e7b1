// Package changes compares each look at the fabric with the one before, and tells of the nodes and links
// that came and went. A look is a master's sweep or else a scan, and the one before may be an earlier run's.
package changes

import (
	"slices"
	"sync"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// Fabric is what is kept of a look. It never changes.
type Fabric struct {
	Time     time.Time
	Graph    *topology.Graph
	Self     mad.GUID
	Names    map[mad.GUID]string
	Firmware map[mad.GUID]survey.Firmware
}

// Options are what a tracker works with. All but Events may be nil or zero.
type Options struct {
	Events *event.Log
	// Now is the switch's clock.
	Now func() time.Time
	// Names returns those that users gave, and Labels what the front panels call the ports.
	Names  func() map[mad.GUID]string
	Labels func() map[survey.Port]string
	// Firmware returns what a twin's source tells, or nil.
	Firmware func() map[mad.GUID]survey.Firmware
	// Last is the last look that an earlier run stored, and Polled its last poll of the counters, by the host's clock.
	Last   Fabric
	Polled time.Time
	// Ever has each port with the last cable that it had in earlier runs, and CutOff the times at which such cables went with their switch.
	Ever   *topology.Graph
	CutOff map[survey.Port]time.Time
	// Record stores a look, and RecordGap a time in which nobody was looking. They must not wait for the disk.
	Record    func(Fabric)
	RecordGap func(from, to time.Time)
}

// Look is one sweep or scan.
type Look struct {
	Subnet *discover.Subnet
	// Began is by the host's clock.
	Began time.Time
	// Names is called only if there is something to tell.
	Names  func() *naming.Directory
	Config config.Config
}

// Tracker remembers the last look, and what has left the fabric.
type Tracker struct {
	options Options

	mu sync.Mutex
	// last has no graph before the first look. Recorded is the Time with which it was last stored.
	last     Fabric
	recorded time.Time
	// since starts the span of what the next look finds. It is earlier than last.Time while ports are newly in doubt.
	since time.Time
	// attended is when, by the host's clock, someone last looked or listened for traps. A scan that began before notBefore is stale.
	attended, notBefore time.Time
	// interrupted tells of a gap since then, however short, and resumed that the last look is an earlier run's.
	interrupted, resumed bool
	// blind tells that our own link was down at the last attempt.
	blind bool
	// doubts has the ports that may hide what they led to, each with the time at which it began to.
	doubts  map[socket]time.Time
	losses  []loss
	former  formerPeers
	awaited []awaitedCable
	// silent has the ports whose far end did not answer the last look, each with the start of its span until it has an alarm.
	silent map[socket]time.Time
	// firmwareAsked has the nodes that have stayed in the fabric since they were asked for their firmware.
	firmwareAsked map[mad.GUID]time.Time
	// firmwareRead has the time, by the switch's clock, at which each version was last known to run.
	firmwareRead map[mad.GUID]time.Time
	forgotten    time.Time
}

// socket is a port by its node's GUID, which unlike an index holds from look to look.
type socket = survey.Port

// New returns a tracker that goes on from the last look of an earlier run.
func New(options Options) *Tracker {
	if options.Now == nil {
		options.Now = time.Now
	}
	t := &Tracker{options: options, former: formerPeers{}, firmwareAsked: map[mad.GUID]time.Time{}, firmwareRead: map[mad.GUID]time.Time{}}
	if last := options.Last; last.Graph != nil {
		t.last, t.recorded, t.since, t.interrupted, t.resumed = last, last.Time, last.Time, true, true
		t.attended = time.Now().Add(last.Time.Sub(options.Now()))
		// A poll shows that it lived on for a while. One much later was made without sight of the fabric.
		if later := options.Polled.Sub(t.attended); later > 0 && later < 2*recordEvery {
			t.attended = options.Polled
		}
		t.former.recall(options.Events.Alarms(), last.Graph, sync.OnceValue(func() *naming.Directory { return t.directory(last.Graph, last.Self) }))
		if options.Ever != nil {
			t.recallCables(options.Ever, options.CutOff)
		}
		for guid := range last.Firmware {
			t.firmwareRead[guid] = last.Time
		}
	}
	t.options.Last, t.options.Ever, t.options.CutOff = Fabric{}, nil, nil
	return t
}

// source says how a look came about.
type source int

const (
	// A watched sweep follows another by the same master, who has heard the traps in between.
	watchedSweep source = iota
	firstSweep
	scan
)

// Swept takes in a master's sweep. Watched tells that it has been master since the one before.
// It returns the findings for FaultAlarms.
func (t *Tracker) Swept(look Look, watched bool) []health.Finding {
	t.mu.Lock()
	defer t.mu.Unlock()
	if watched {
		return t.see(look, watchedSweep)
	}
	return t.see(look, firstSweep)
}

// Scanned takes in a scan that was made while no manager of ours sweeps.
func (t *Tracker) Scanned(look Look) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !look.Began.Before(t.notBefore) {
		t.see(look, scan)
	}
}

// recordEvery spares the disk the sweeps that find nothing.
const recordEvery = 30 * time.Second

// Unchanged takes in a light sweep that found the subnet as the last one left it.
func (t *Tracker) Unchanged(look Look) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.blind || t.last.Graph == nil || look.Began.Before(t.notBefore):
	case len(t.doubts) > 0 || t.interrupted:
		t.see(look, watchedSweep)
	default:
		t.last.Time = t.onClock(look.Began)
		t.since, t.attended = t.last.Time, time.Now()
		if t.last.Time.Sub(t.recorded).Abs() >= recordEvery {
			t.record()
		}
	}
}

// SteppedDown tells that a master has listened for traps until now.
func (t *Tracker) SteppedDown() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.interrupted {
		t.attended = time.Now()
	}
}

// Interrupt tells that nobody can look at the fabric for now, or could until now.
func (t *Tracker) Interrupt() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.interrupted, t.notBefore = true, time.Now()
}

// Forget drops all that is known, for the fabric is now another.
func (t *Tracker) Forget() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.forget()
}

func (t *Tracker) forget() {
	t.last, t.doubts, t.losses, t.notBefore, t.forgotten = Fabric{}, nil, nil, time.Now(), time.Now()
	t.awaited, t.silent = nil, nil
	clear(t.firmwareRead)
	clear(t.former)
	clear(t.firmwareAsked)
}

// Resumed reports whether an earlier run's last look is yet to be compared with one of this run.
func (t *Tracker) Resumed() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.resumed
}

// Close stores the time of the last look.
func (t *Tracker) Close() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.last.Graph != nil && !t.last.Time.Equal(t.recorded) {
		t.record()
	}
	return nil
}

func (t *Tracker) see(look Look, from source) (faults []health.Finding) {
	g := look.Subnet.Graph
	if t.last.Graph != nil && from != watchedSweep && !shareANode(t.last.Graph, g) {
		t.forget()
	}
	c := t.newComparison(look, from)
	if t.blind = c.isBlind(); t.blind {
		c.reportOwnLink()
		t.interrupted, t.notBefore = true, time.Now()
		return c.reportFaults(from)
	}
	at, isSure := t.onClock(look.Began), true
	if t.last.Graph != nil {
		t.noteGap(look, from)
		isSure = c.carryOverDoubts(from)
		c.reportChanges()
	}
	c.followAwaited()
	c.followLosses()
	c.clearOutages()
	faults = c.reportFaults(from)
	if isSure {
		t.since = at
	}
	t.last = Fabric{Time: at, Graph: c.now, Self: g.Nodes[look.Subnet.Self.Node].GUID, Names: orNil(t.options.Names), Firmware: t.last.Firmware}
	if ofSource := orNil(t.options.Firmware); ofSource != nil {
		t.last.Firmware = ofSource
	}
	t.attended, t.notBefore, t.interrupted, t.resumed = time.Now(), time.Now(), false, false
	t.record()
	return faults
}

// noteGap records the time before a look, if that was no mere wait for the next poll.
func (t *Tracker) noteGap(look Look, from source) {
	isLate := from != watchedSweep && look.Began.Sub(t.attended) > settings.MaxPollWait(look.Config)
	if (t.interrupted || isLate) && t.options.RecordGap != nil && t.attended.Before(look.Began) {
		t.options.RecordGap(t.onClock(t.attended), t.onClock(look.Began))
	}
}

func (t *Tracker) record() {
	if t.recorded = t.last.Time; t.options.Record != nil {
		t.options.Record(t.last)
	}
}

// onClock returns a time of the host's clock by the switch's.
func (t *Tracker) onClock(at time.Time) time.Time {
	return t.options.Now().Add(-time.Since(at)).Round(0)
}

func (t *Tracker) directory(g *topology.Graph, self mad.GUID) *naming.Directory {
	home, _ := g.Find(self)
	return naming.New(g, home, orNil(t.options.Names)).WithLabels(orNil(t.options.Labels))
}

func orNil[K comparable, V any](get func() map[K]V) map[K]V {
	if get == nil {
		return nil
	}
	return get()
}

func shareANode(a, b *topology.Graph) bool {
	return slices.ContainsFunc(a.Nodes, func(n topology.Node) bool { return has(b, n.GUID) })
}

func has(g *topology.Graph, guid mad.GUID) bool {
	_, found := g.Find(guid)
	return found
}

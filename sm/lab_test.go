package sm

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/emulator/hardware"
	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/event"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
	"isrsh/internal/store/state"
)

// twoSpines has ports 1 and 2 of each leaf going up, and its hosts from port 3.
const twoSpines = "L1-S1 L1-S2 L2-S1 L2-S2 L3-S1 L3-S2 L1-a L1-b L2-c L2-d L3-e L3-f"

// lab is an emulated fabric in a bubble of fake time.
type lab struct {
	*testing.T
	hardware *hardware.Network
	wiring   *topology.Graph
	// folder is given to the managers that start from now on.
	folder *state.Folder
}

func inLab(t *testing.T, g *topology.Graph, test func(*lab)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(&lab{T: t, wiring: g.Clone(), hardware: hardware.New(g)}) })
}

func inSketch(t *testing.T, cables string, test func(*lab)) {
	t.Helper()
	inLab(t, hardwaretest.Sketch(cables), test)
}

func (l *lab) must(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

func (l *lab) port(name string, number uint8) topology.End {
	return hardwaretest.Port(l.wiring, name, number)
}

func (l *lab) guid(name string) mad.GUID {
	return l.wiring.Nodes[hardwaretest.Node(l.wiring, name)].GUID
}

func (l *lab) plug(name string, port uint8, plugged bool) {
	l.must(l.hardware.SetPlugged(l.port(name, port), plugged))
	synctest.Wait()
}

func (l *lab) power(name string, on bool) {
	l.hardware.SetPower(hardwaretest.Node(l.wiring, name), on)
	synctest.Wait()
}

// pass lets fake time go by.
func (l *lab) pass(d time.Duration) {
	<-time.After(d)
	synctest.Wait()
}

func (l *lab) lids() map[mad.GUID]uint16 {
	lids := map[mad.GUID]uint16{}
	for _, port := range l.hardware.Wiring().EndPorts() {
		lids[port.GUID] = port.LID
	}
	return lids
}

func (l *lab) lid(name string) uint16 {
	return l.hardware.Wiring().Nodes[hardwaretest.Node(l.wiring, name)].LID()
}

// tap is a manager's port, at which a test may watch and meddle.
type tap struct {
	mad.Port
	deaf         atomic.Bool // to traps
	sets, blocks atomic.Int32
	// outgoing and incoming, if set, carry each packet in the tap's place.
	outgoing, incoming atomic.Pointer[carrier]
}

type carrier func(p *mad.Packet, onward func(*mad.Packet))

func carry(by *carrier, p *mad.Packet, onward func(*mad.Packet)) {
	if by == nil {
		onward(p)
	} else {
		(*by)(p, onward)
	}
}

func (t *tap) Send(p *mad.Packet) error {
	if p.Method() == mad.Set {
		if t.sets.Add(1); p.Attr() == mad.AttrLinearTable {
			t.blocks.Add(1)
		}
	}
	carry(t.outgoing.Load(), p, func(p *mad.Packet) { _ = t.Port.Send(p) })
	return nil
}

func (t *tap) Listen(receive func(*mad.Packet)) {
	t.Port.Listen(func(p *mad.Packet) {
		if p.Method() != mad.Trap || !t.deaf.Load() {
			carry(t.incoming.Load(), p, receive)
		}
	})
}

// running is a manager at work in a lab.
type running struct {
	*Manager
	lab      *lab
	tap      *tap
	probe    *mad.Client // a second program on the same port
	settings config.Config
	seen     int
	stop     func()
}

// prepare starts a manager that is still disabled.
func (l *lab) prepare(at string) *running {
	r := &running{lab: l, tap: &tap{Port: hardwaretest.Attach(l, l.hardware, at)}, probe: mad.NewClient(hardwaretest.Attach(l, l.hardware, at))}
	var err error
	r.Manager, err = New(Options{Client: mad.NewClient(r.tap), Events: event.NewLog(time.Now, nil), Folder: l.folder})
	l.must(err)
	ctx, cancel := context.WithCancel(l.Context())
	var done sync.WaitGroup
	done.Go(func() { r.Run(ctx) })
	r.stop = func() { cancel(); done.Wait(); synctest.Wait() }
	l.Cleanup(r.stop)
	return r
}

// start runs a manager with settings such as "lmc=2", and passes over the events of its start.
func (l *lab) start(at string, settings ...string) *running {
	l.Helper()
	r := l.prepare(at)
	r.set(settings...)
	r.news()
	return r
}

func (r *running) with(settings ...string) config.Config {
	c := r.settings
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		name, index, _ := strings.Cut(name, ".")
		declared := config.Declared()
		edit, err := declared[slices.IndexFunc(declared, func(d *config.Decl) bool { return d.Key == "sm."+name })].Edit(index, value)
		r.lab.must(err)
		c = c.With(edit)
	}
	return c
}

func (r *running) set(settings ...string) {
	r.lab.Helper()
	r.settings = r.with(settings...)
	r.Configure(r.settings, true)
	r.sweep(0)
}

func (r *running) sweep(depth Depth) {
	r.lab.Helper()
	r.lab.must(r.Sweep(r.lab.Context(), depth))
	synctest.Wait()
}

// news returns the events since it was last called, as "name: message".
func (r *running) news() (lines []string) {
	all := r.events.Events()
	for _, e := range all[r.seen:] {
		lines = append(lines, e.Name+": "+e.Message)
	}
	r.seen = len(all)
	return lines
}

// wantNews takes a pattern for each new event, in which * stands for any text. Reroutings are passed over.
func (r *running) wantNews(patterns ...string) {
	r.lab.Helper()
	got := slices.DeleteFunc(r.news(), func(line string) bool { return matches(line, "rerouted") })
	if !slices.EqualFunc(got, patterns, matches) {
		r.lab.Errorf("events:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(patterns, "\n"))
	}
}

func matches(text, pattern string) (found bool) {
	for part := range strings.SplitSeq(pattern, "*") {
		if _, text, found = strings.Cut(text, part); !found {
			break
		}
	}
	return found
}

func (r *running) readBack() (*discover.Subnet, routing.Tables) {
	r.lab.Helper()
	subnet, err := discover.Scan(r.lab.Context(), r.probe, discover.Options{})
	r.lab.must(err)
	tables, err := subnet.LinearTables(r.lab.Context(), r.probe, subnet.Switches())
	r.lab.must(err)
	return subnet, tables
}

// wantUp reads the fabric back, and demands that the manager knows it, has
// brought every port up with LIDs of its own, and has routed every pair safely.
func (r *running) wantUp() *discover.Subnet {
	l := r.lab
	l.Helper()
	subnet, tables := r.readBack()
	g, snapshot := subnet.Graph, r.Snapshot()
	if snapshot.State != mad.SMMaster || snapshot.Subnet == nil || snapshot.Subnet.Graph.Fingerprint() != g.Fingerprint() {
		l.Fatalf("the manager is %v and does not know the fabric as it is; problems: %q", snapshot.State, snapshot.Problems)
	}
	for end := range managedPorts(g) {
		if state := subnet.Info(end).State; state != mad.Active {
			l.Fatalf("port %d of %s is %v; problems: %q", end.Port, g.Nodes[end.Node].Description, state, snapshot.Problems)
		}
	}
	owners := g.IndexLIDs()
	for end, port := range g.EndPorts() {
		if owner, _ := owners.Owner(int(port.LID)); port.LID == 0 || owner != end || subnet.Info(end).SMLID != g.Port(subnet.Self).LID {
			l.Fatalf("%s has LID %d and SM LID %d", g.Nodes[end.Node].Description, port.LID, subnet.Info(end).SMLID)
		}
	}
	if report := routing.Verify(g, tables); report.Err() != nil {
		l.Fatalf("%v: %+v\nproblems: %q\nevents:\n%s", report.Err(), report.Broken, snapshot.Problems, strings.Join(r.news(), "\n"))
	}
	return subnet
}

// path names the switches that the tables in the hardware lead through from one host to another.
func (r *running) path(from, to string) string {
	subnet, tables := r.readBack()
	g := subnet.Graph
	var names []string
	at, _ := g.Port(hardwaretest.Port(g, from, 1)).Peer()
	for g.Nodes[at.Node].IsSwitch() {
		names = append(names, g.Nodes[at.Node].Description)
		at, _ = g.Nodes[at.Node].Ports[tables.Port(at.Node, int(r.lab.lid(to)))].Peer()
	}
	return strings.Join(names, " ")
}

func want[T comparable](l *lab, what string, got, wanted T) {
	l.Helper()
	if got != wanted {
		l.Errorf("%s: got %v, want %v", what, got, wanted)
	}
}

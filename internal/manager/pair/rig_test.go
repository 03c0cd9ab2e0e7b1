package pair_test

import (
	"context"
	"errors"
	"fmt"
	"os"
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
	"isrsh/internal/ib/topology"
	"isrsh/internal/manager/pair"
	"isrsh/internal/manager/pkeys"
	"isrsh/internal/manager/pm"
	"isrsh/internal/store/state"
	"isrsh/sm"
)

// cables has ports 1 to 3 of each leaf going up. The managers sit at a and f.
const cables = "L1-S1 L1-S2 L1-S3 L2-S1 L2-S2 L2-S3 L3-S1 L3-S2 L3-S3 L1-a L1-b L2-c L2-d L3-e L3-f L1-g L2-h L3-i"

// site is a fabric with two switches' managers, in a bubble of fake time.
type site struct {
	*testing.T
	hardware *hardware.Network
	wiring   *topology.Graph
	a, f     *member
	// cut parts the two on the management network: calls then hang.
	cut atomic.Bool
}

func atSite(t *testing.T, test func(*site)) {
	t.Helper()
	// A thousand rounds sync many files, which costs nothing in memory.
	folder, err := os.MkdirTemp("/dev/shm", "isrsh-pair") //nolint:usetesting // t.TempDir cannot choose its disk
	if err != nil {
		folder = t.TempDir()
	}
	defer os.RemoveAll(folder)
	synctest.Test(t, func(t *testing.T) {
		g := hardwaretest.Sketch(cables)
		s := &site{T: t, wiring: g.Clone(), hardware: hardware.New(g)}
		s.a, s.f = &member{site: s, name: "a", path: folder + "/a"}, &member{site: s, name: "f", path: folder + "/f"}
		defer s.hardware.Close()
		defer s.a.stop()
		defer s.f.stop()
		test(s)
	})
}

// paired has a as the master, and f as its standby.
func paired(t *testing.T, test func(*site)) {
	t.Helper()
	atSite(t, func(s *site) {
		s.a.start().set("sm.priority=9", "ha.key=k", "ha.peers/f=enable")
		s.f.start().set("ha.key=k", "ha.peers/a=enable")
		s.pass(2 * time.Second)
		test(s)
	})
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (s *site) port(name string) mad.GUID {
	return s.wiring.Port(hardwaretest.Port(s.wiring, name, 1)).GUID
}

// programmed is what the managers have put into the hardware.
type programmed struct{ lids, routes, keys string }

func (s *site) readBack(by *member) (p programmed) {
	s.Helper()
	subnet, err := discover.Scan(s.Context(), by.client, discover.Options{})
	s.must(err)
	tables, err := subnet.LinearTables(s.Context(), by.client, subnet.Switches())
	s.must(err)
	ports := pkeys.Ports(subnet, nil)
	s.must(pkeys.Read(s.Context(), by.client, subnet, ports, func(_ topology.End, err error) { s.Error(err) }))
	var lids, routes, keys []string
	for end, port := range subnet.Graph.EndPorts() {
		name := subnet.Graph.Nodes[end.Node].Description
		lids, routes = append(lids, fmt.Sprint(name, port.LID)), append(routes, fmt.Sprintf("%s %d", name, tables[end.Node]))
	}
	for _, port := range ports {
		keys = append(keys, fmt.Sprint(port.GUID, port.Usable(subnet)))
	}
	join := func(lines []string) string { return strings.Join(slices.Sorted(slices.Values(lines)), "\n") }
	return programmed{join(lids), join(routes), join(keys)}
}

// member is one switch, wired as package device does it.
type member struct {
	*site
	name, path string
	log        *event.Log
	store      *config.Store
	client     *mad.Client
	manager    *sm.Manager
	pair       atomic.Pointer[pair.Pair]
	end        func()
}

func (m *member) other() *member {
	if m == m.a {
		return m.f
	}
	return m.a
}

func (m *member) start() *member {
	m.Helper()
	folder, err := state.Open(m.path)
	m.must(err)
	m.store, err = config.Open(folder, time.Now)
	m.must(err)
	if m.log == nil {
		m.log = event.NewLog(time.Now, nil)
	}
	endpoint, err := m.hardware.AttachPort(hardwaretest.Port(m.wiring, m.name, 1))
	m.must(err)
	m.client = mad.NewClient(endpoint)
	p, err := pair.Open(pair.Options{Folder: folder, Config: m.store, Events: m.log, Local: m, Dial: m.dial})
	m.must(err)
	m.manager, err = sm.New(sm.Options{Client: m.client, Events: m.log, Folder: folder, Pair: p})
	m.must(err)
	var caughtUp atomic.Bool
	configure := func(config.Applied) { m.manager.Configure(m.store.Config(), caughtUp.Load()) }
	m.store.Watch(configure)
	m.must(m.store.Resume())
	configure(config.Applied{})
	ctx, cancel := context.WithCancel(m.Context())
	var running sync.WaitGroup
	running.Go(func() { m.manager.Run(ctx) })
	running.Go(func() { p.Run(ctx) })
	m.pair.Store(p)
	m.end = func() {
		m.pair.Store(nil)
		endpoint.Close()
		cancel()
		running.Wait()
		m.store.Close()
		folder.Close()
	}
	p.CatchUp(ctx, true)
	caughtUp.Store(true)
	configure(config.Applied{})
	_ = m.manager.Sweep(ctx, 0)
	return m
}

func (m *member) stop() {
	if m.end != nil {
		m.end()
		m.end = nil
	}
}

func (m *member) isUp() bool { return m.end != nil }

func (m *member) isMaster() bool { return m.isUp() && m.manager.Snapshot().State == mad.SMMaster }

func (m *member) Standing() pair.Standing {
	s := m.manager.Snapshot()
	return pair.Standing{Name: m.name, Port: m.port(m.name), State: s.State, Master: s.Master, Standbys: s.Standbys, Runs: true}
}

func (m *member) FollowPeers() { m.manager.Order(0) }

func (m *member) Avoid([]pm.AvoidedLink) {}

func (m *member) WatchLink(context.Context) {}

func (m *member) Legacy() []byte { return m.manager.Legacy() }

func (m *member) Inherit(master mad.GUID, legacy []byte) error {
	return m.manager.Inherit(master, legacy)
}

func (m *member) PortName(port mad.GUID) string { return port.String() }

type wire struct{ to *member }

func (m *member) dial(context.Context, string) (pair.Connection, error) { return wire{m.other()}, nil }

func (w wire) Close() error { return nil }

func (w wire) Call(ctx context.Context, request []byte) ([]byte, error) {
	if w.to.cut.Load() {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	if p := w.to.pair.Load(); p != nil {
		return p.Answer(request), nil
	}
	return nil, errors.New("connection refused")
}

// edits reads settings such as "sm.lmc=2" and "ha.peers/f=enable". An empty value removes one.
func (m *member) edits(settings ...string) (edits []config.Edit) {
	m.Helper()
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		key, index, _ := strings.Cut(name, "/")
		declared := config.Declared()
		d := declared[slices.IndexFunc(declared, func(d *config.Decl) bool { return d.Key == key })]
		edit, err := config.Edit{Decl: d}, error(nil)
		if value != "" {
			edit, err = d.Edit(index, value)
		} else if index != "" {
			edit.Index, err = d.Index.Normalize(index)
		}
		m.must(err)
		edits = append(edits, edit)
	}
	return edits
}

// propose does what a command does, and returns its warnings.
func (m *member) propose(p config.Proposal) ([]string, error) {
	p.Author, p.Guard = "admin", m.pair.Load().CheckChange
	if _, err := m.store.Commit(p); err != nil {
		return nil, err
	}
	_ = m.manager.Sweep(m.Context(), sm.Light)
	return m.pair.Load().Spread(m.Context()), nil
}

func (m *member) set(settings ...string) []string {
	m.Helper()
	warnings, err := m.propose(config.Proposal{Edits: m.edits(settings...)})
	m.must(err)
	return warnings
}

func (m *member) has(settings ...string) bool {
	return !slices.ContainsFunc(m.edits(settings...), func(e config.Edit) bool { return !m.store.Config().Holds(e) })
}

func (m *member) wantAlarms(kinds ...event.Kind) {
	m.Helper()
	var standing []event.Kind
	for _, a := range m.log.Alarms() {
		standing = append(standing, a.Kind)
	}
	if !slices.Equal(standing, kinds) {
		m.Errorf("the alarms of %s are %v, not %v", m.name, m.log.Alarms(), kinds)
	}
}

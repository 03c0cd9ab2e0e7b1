package sa_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/emulator/hardware"
	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/manager/sa"
	"isrsh/sm"
)

const (
	smKey = 0x5ec2e7
	saKey = 0x5a
	mKey  = 0x77
)

// twoLeaves has the server at S. Host c is on a 1X link, and the link of L2 runs at SDR.
func twoLeaves() *topology.Graph {
	g := hardwaretest.Sketch("S-L1 S-L2 L1-a L1-b L1-c L2-d")
	for near, far := range g.Cables() {
		for _, port := range []*topology.Port{g.Port(near), g.Port(far)} {
			port.Width, port.Speed = mad.Width4X, mad.QDR
			switch g.Nodes[near.Node].Description + g.Nodes[far.Node].Description {
			case "L1c", "cL1":
				port.Width, port.Speed = mad.Width1X, mad.SDR
			case "SL2", "L2S":
				port.Speed = mad.SDR
			}
		}
	}
	return g
}

// rig is a server on a fabric that a manager has brought up and left.
type rig struct {
	testing.TB
	*sa.Server
	hardware *hardware.Network
	fabric   sa.SweepResult
	refusals []string
	// wrongKeys has the ports that were reported for their key.
	wrongKeys chan mad.GUID
	client    *mad.Client
}

func inRig(t *testing.T, g *topology.Graph, test func(*rig), edits ...config.Edit) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(newRig(t, g, edits...)) })
}

func setting(tb testing.TB, decl *config.Decl, value string) config.Edit {
	tb.Helper()
	edit, err := decl.Edit("", value)
	if err != nil {
		tb.Fatal(err)
	}
	return edit
}

func newRig(tb testing.TB, g *topology.Graph, edits ...config.Edit) *rig {
	tb.Helper()
	r := &rig{TB: tb, hardware: hardware.New(g), wrongKeys: make(chan mad.GUID, 1000)}
	client := mad.NewClient(hardwaretest.Attach(tb, r.hardware, g.Nodes[0].Description))
	manager, err := sm.New(sm.Options{Client: client, Events: event.NewLog(time.Now, nil)})
	r.must(err)
	ctx, cancel := context.WithCancel(tb.Context())
	var running sync.WaitGroup
	running.Go(func() { manager.Run(ctx) })
	manager.Configure(config.Config{}.With(append(edits, setting(tb, settings.MKey.Decl, "0x77"))...), true)
	err = manager.Sweep(ctx, 0)
	cancel()
	running.Wait()
	r.must(errors.Join(err, client.Port().SetIsSM(true)))

	swept := manager.Snapshot()
	r.fabric = sa.SweepResult{Subnet: swept.Subnet, Tables: swept.Routing.Plan.Tables, Partitions: defaultPartitions()}
	r.client = client
	r.start()
	return r
}

// start begins a new term on the fabric as it is.
func (r *rig) start() {
	own := r.fabric.Subnet.Graph.Port(r.fabric.Subnet.Self).GUID
	r.Server = sa.Start(r.Context(), sa.Options{
		Client: r.client, Manager: func() mad.SMInfo { return mad.SMInfo{GUID: own, Key: smKey, State: mad.SMMaster} },
		TrustedKey: func() uint64 { return saKey }, WrongKey: func(port mad.GUID) { r.wrongKeys <- port },
		Regrouped: func() {}, Refused: func(_ mad.GUID, reason string) { r.refusals = append(r.refusals, reason) },
	}, r.fabric)
	r.client.Serve(r.Receive)
	r.Cleanup(r.Stop)
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) port(name string) *topology.Port {
	g := r.fabric.Subnet.Graph
	node := &g.Nodes[hardwaretest.Node(g, name)]
	return &node.Ports[node.FirstPort()]
}

func (r *rig) lid(name string) uint16 { return r.port(name).LID }

func (r *rig) gid(name string) mad.GID { return mad.NewGID(mad.DefaultPrefix, r.port(name).GUID) }

// host is a requester.
type host struct {
	*rig
	name   string
	client *mad.Client
	key    uint64
	// function is the index of the GID to ask from, with a global route header, or 0 to ask without.
	function uint8
}

func (r *rig) host(name string) host {
	return host{rig: r, name: name, client: mad.NewClient(hardwaretest.Attach(r, r.hardware, name))}
}

func (h host) withKey(key uint64) host {
	h.key = key
	return h
}

func (h host) asFunction(index uint8) host {
	h.function = index
	return h
}

func (h host) address(request *mad.Packet) {
	request.SetSMKey(h.key)
	if h.function != 0 {
		request.GID, request.LocalGID = mad.NewGID(mad.DefaultPrefix, mad.AdministrationGUID), h.function
	}
}

func (r *rig) request(method mad.Method, record mad.Record, named mad.Components) *mad.Packet {
	var p mad.Packet
	p.SARequest(r.fabric.Subnet.Graph.Port(r.fabric.Subnet.Self).LID, method, record, named)
	return &p
}

// ask leaves the answer in record, and returns the status.
func (h host) ask(method mad.Method, record mad.Record, named mad.Components) mad.Status {
	h.Helper()
	request := h.request(method, record, named)
	h.address(request)
	reply, err := h.client.Query(h.Context(), request)
	if reply == nil {
		h.Fatal(err)
		return 0
	}
	want(h.rig, "GID index of the response", reply.LocalGID, h.function)
	if reply.SMKey() != 0 {
		h.Error("the response carries an SM_Key")
	}
	if err == nil {
		reply.Load(record)
	}
	return reply.Status()
}

func table[T any, P interface {
	*T
	mad.Record
}](h host, like P, named mad.Components) []T {
	h.Helper()
	request := h.request(mad.GetTable, like, named)
	h.address(request)
	found, err := h.client.GetTable(h.Context(), request, sa.MaxReply)
	h.must(err)
	records := make([]T, found.Len())
	for i := range records {
		found.Load(i, P(&records[i]))
	}
	return records
}

func want[T comparable](r *rig, what string, got, wanted T) {
	r.Helper()
	if got != wanted {
		r.Errorf("%s: got %v, want %v", what, got, wanted)
	}
}

func pass(d time.Duration) {
	<-time.After(d)
	synctest.Wait()
}

// defaultPartitions makes every port a full member of the default partition, which carries IPoIB.
func defaultPartitions() []sa.Partition {
	p := sa.Partition{PKey: mad.DefaultPKey, MTU: mad.MTU2048, Rate: mad.Rate10, Membership: func(mad.GUID) sa.Membership { return sa.Full }}
	p.Groups = []mad.MemberRecord{p.Broadcast()}
	return []sa.Partition{p}
}

package job_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/check"
	"isrsh/internal/inspect/job"
	"isrsh/internal/inspect/report"
	"isrsh/internal/testkit/switchtest"
	"isrsh/sm"
)

// victim is a host's port to plant a fault at: in the hardware, or in what a twin's source recorded.
type victim struct {
	switchtest.Switch
	t                     *testing.T
	f                     view.Fabric
	host, facing, another topology.End
	source                *survey.Survey
}

func (v *victim) set(end topology.End, attr mad.Attr, modifier uint32, value mad.Attribute) {
	v.Must(v.Client.Set(v.t.Context(), v.f.Subnet.Route(end), attr, modifier, value))
}

func (v *victim) setPort(end topology.End, change func(*mad.PortInfo)) {
	info := v.f.Subnet.Info(end).Unchanged()
	change(&info)
	v.set(end, mad.AttrPortInfo, uint32(end.Port), &info)
}

func (v *victim) record() *survey.Survey {
	v.source = &survey.Survey{Graph: v.f.Graph.Clone()}
	return v.source
}

func (v *victim) recordLink(near, far survey.Link) {
	v.record().Links = map[survey.Port]survey.Link{survey.At(v.f.Graph, v.host): near, survey.At(v.f.Graph, v.facing): far}
}

var planted = []struct {
	code    string
	outcome job.Outcome
	// everywhere tells that it is not the host's alone.
	everywhere bool
	plant      func(v *victim)
}{
	{"no-lid", job.Fails, false, func(v *victim) { v.setPort(v.host, func(p *mad.PortInfo) { p.LID = 0 }) }},
	{"lid-duplicate", job.Fails, false, func(v *victim) {
		v.setPort(v.host, func(p *mad.PortInfo) { p.LID = v.f.Graph.Port(v.another).LID })
	}},
	{"master-unknown", job.AtRisk, false, func(v *victim) { v.setPort(v.host, func(p *mad.PortInfo) { p.SMLID = 9999 }) }},
	{"mtu-mismatch", job.Fails, false, func(v *victim) { v.setPort(v.facing, func(p *mad.PortInfo) { p.NeighborMTU = 2 }) }},
	{"lanes-mismatch", job.AtRisk, false, func(v *victim) { v.setPort(v.host, func(p *mad.PortInfo) { p.OperationalVLs = 2 }) }},
	{"port-errors", job.Slow, false, func(v *victim) { v.Run("emulator counter add " + v.f.Spell(v.facing) + " SymbolErrorCounter 500") }},
	{"pkey-table-wrong", job.Fails, false, func(v *victim) { v.set(v.facing, mad.AttrPKeyTable, uint32(v.facing.Port)<<16, &mad.PKeyBlock{0x8005}) }},
	{"lane-blocked", job.Fails, false, func(v *victim) { v.set(v.host, mad.AttrSLToVL, 0, &mad.SLToVL{15}) }},
	{"qos-differs", job.AtRisk, false, func(v *victim) { v.set(v.host, mad.AttrSLToVL, 0, &mad.SLToVL{0, 3}) }},
	{"no-master", job.AtRisk, true, func(v *victim) { v.Run("config sm sm-info mode set disable") }},
	{"no-master", job.AtRisk, true, func(v *victim) { v.record().Managers = []survey.Manager{} }},
	{"no-lid", job.Fails, false, func(v *victim) { v.record().Graph.Port(v.host).LID = 0 }},
	{"lid-duplicate", job.Fails, false, func(v *victim) { v.record().Graph.Port(v.host).LID = v.f.Graph.Port(v.another).LID }},
	{"link-inactive", job.Fails, false, func(v *victim) { v.recordLink(survey.Link{State: mad.Init}, survey.Link{State: mad.Init}) }},
	{"mtu-mismatch", job.Fails, false, func(v *victim) {
		v.recordLink(survey.Link{State: mad.Active, MTU: 4}, survey.Link{State: mad.Active, MTU: 5})
	}},
	{"bit-errors", job.Slow, false, func(v *victim) {
		v.record().BitErrors = map[survey.Port]survey.BitErrors{survey.At(v.f.Graph, v.facing): {Symbol: 1e-6}}
	}},
	{"temperature-high", job.AtRisk, false, func(v *victim) { v.record().Temperatures = map[mad.GUID]int{v.f.Graph.Nodes[v.host.Node].GUID: 110} }},
}

// The job on the fault meets all that the check warns of, and a job beside it on the same leaves only what is everywhere.
func TestWhatTheCheckFindsCountsForAJob(t *testing.T) {
	for seed, fault := range planted {
		t.Run(fault.code, func(t *testing.T) {
			s, random := switchtest.Start(t, rails(2)), rand.New(rand.NewPCG(uint64(seed), 1))
			s.Must(s.Manager.Sweep(t.Context(), sm.Light))
			v, order := &victim{Switch: s, t: t, f: s.Fabric()}, random.Perm(12)
			port := func(i int) topology.End {
				return s.End(v.f.Directory, fmt.Sprintf("gpu%02d mlx5_%d", order[i]+1, random.IntN(2)))
			}
			v.host, v.another = port(0), port(1)
			v.facing, _ = v.f.Graph.Port(v.host).Peer()
			fault.plant(v)
			q := question(s, "gpu[01-12]")
			if q.Sources.Twin, q.Path.Twin = v.source, v.source; v.source == nil {
				q.Sources.Manager = &sm.Snapshot{} // the tables of another manager are read
			}
			found, err := check.Run(t.Context(), q.Sources)
			s.Must(err)
			e, text := ask(t, q)
			if e.Verdict.Code != fault.code || e.Verdict.Outcome != fault.outcome || e.Err() == nil {
				t.Errorf("want %s, %s:\n%s", fault.outcome, fault.code, text)
			}
			for _, f := range found.Findings {
				if f.Code.Severity != event.Info && !slices.ContainsFunc(e.Findings, func(own report.Finding) bool { return own.Code.Name == f.Code.Name }) {
					t.Errorf("%s is not in\n%s", f.Cause, text)
				}
			}
			q.Nodes = fmt.Sprintf("gpu%02d,gpu%02d,gpu%02d", order[2]+1, order[3]+1, order[4]+1)
			if e, text = ask(t, q); (e.Err() != nil) != fault.everywhere {
				t.Errorf("beside it:\n%s", text)
			}
		})
	}
}

func wantText(t *testing.T, q job.Question, wanted ...string) {
	t.Helper()
	_, text := ask(t, q)
	for _, want := range wanted {
		if unwanted, not := strings.CutPrefix(want, "!"); strings.Contains(text, unwanted) == not {
			t.Errorf("want %q in\n%s", want, text)
		}
	}
}

func TestTheCureFitsTheCause(t *testing.T) {
	for _, c := range []struct {
		script, nodes string
		want          []string
	}{
		{"emulator node mute spine02", "node[001-016]", []string{"SLOW: nothing answers behind", "power-cycle the switch"}},
		{"emulator node mute spine02", "node[001-004]", []string{"Verdict: OK"}},
		{"emulator node mute leaf08", "node[001-016]", []string{"Verdict: OK"}},
		{"emulator node down leaf08", "node[001-016]", []string{"Verdict: OK"}},
		{"emulator node down spine04", "node[001-016]", []string{"SLOW", "!routes crowd"}},
		{"emulator link down leaf02 5", "node[001-016]", []string{"SLOW: leaf02", "!routes crowd"}},
		{"emulator node mute node003", "node[001-016]", []string{"FAILS", "leaf01 port 3", "or else check the spelling"}},
		{"emulator node mute node003", "node[001-002,004]", []string{"Verdict: OK"}},
		{"emulator node down leaf02", "node[001-016]", []string{"FAILS", "node[005-008]", "a possible cause is that the switch leaf02", "or else check the spelling"}},
		{"emulator node down spine02", "node001,nodde002", []string{"FAILS", "nodde002", "the spelling", "!possible cause"}},
		{"utilities port drain leaf02 5-6", "node[001-016]", []string{"LIMITED", "2 more drained", "port undrain leaf02 5", "!whole leaves"}},
		{"utilities port drain leaf02 5", "node[005-008]", []string{"Verdict: OK", "!drained"}},
		{"emulator traffic add node[017-024] node001", "node[001,017-024]", []string{"an incast, in which node[017-024] can be sending to node001", "!adaptively"}},
		{"emulator traffic add node[017-024] node001", "node[018,002,003]", []string{"an incast, in which node[017-024] can be sending to node001", "!no full link"}},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := switchtest.Start(t, hardwaretest.FatTree(8, 2))
			s.Run(c.script)
			s.Emulator.Hardware().Flows()
			time.Sleep(time.Millisecond)
			wantText(t, question(s, c.nodes), c.want...)
		})
	}
}

func TestErrorsThatOnlyThePollsSeeRise(t *testing.T) {
	s := switchtest.Start(t, rails(1))
	s.Run("emulator counter add gpu03 1 SymbolErrorCounter 2")
	_, err := s.PM.Poll(t.Context())
	s.Must(err)
	s.Run("emulator counter add gpu03 1 SymbolErrorCounter 2")
	wantText(t, question(s, "gpu[01-04]"), "SLOW", "counts errors now", "1 with errors")
}

func TestTheLastSweepIsTrustedOnlyWhileItHolds(t *testing.T) {
	s := switchtest.Start(t, rails(1))
	s.Must(s.Manager.Sweep(t.Context(), sm.Light))
	q := question(s, "gpu[01-04]")
	q.Swept = true
	wantText(t, q, "Verdict: OK")
	v := &victim{Switch: s, t: t, f: q.Sources.Fabric}
	v.setPort(s.End(v.f.Directory, "gpu02"), func(p *mad.PortInfo) { p.LID = 0 })
	if _, err := job.Explain(t.Context(), q); !errors.Is(err, job.ErrStale) {
		t.Errorf("a lost LID gives %v", err)
	}
}

func TestAWaiverHoldsOnlyForWhatDoesNotSlowTheJob(t *testing.T) {
	s := switchtest.Start(t, rails(1))
	s.Run("config health waiver add no-master all reason planned; config health waiver add link-slow all reason ordered; config sm sm-info mode set disable")
	wantText(t, question(s, "gpu[01-04]"), "Verdict: OK")
	s = switchtest.Start(t, rails(1))
	s.Run("config health waiver add link-slow all reason ordered; emulator link width gpu02 1 1x")
	wantText(t, question(s, "gpu[01-04]"), "Verdict: SLOW")
}

func TestAllWaitForTheHostWithTheFewestAdapters(t *testing.T) {
	s := switchtest.Start(t, rails(4))
	s.Run("emulator node down u2-leaf3")
	wantText(t, question(s, "gpu[09-11]"), "96 of 128 Gb/s", "go from 96 to 128")
	s.Run("emulator node down u2-leaf2; emulator node down u2-leaf1")
	wantText(t, question(s, "gpu[05-12]"), "All-to-all: 32 of 128 Gb/s", "drop gpu[09-12]", "!Verdict: OK")
}

func TestHostsThatNumberTheirAdaptersOtherwiseKeepTheirRails(t *testing.T) {
	g := rails(4)
	buses := map[mad.GUID]string{}
	for i := range g.Nodes {
		var host, rail int
		if n, _ := fmt.Sscanf(g.Nodes[i].Description, "gpu%d mlx5_%d", &host, &rail); n == 2 {
			if buses[g.Nodes[i].GUID] = fmt.Sprintf("%02x:00.0", rail); host == 3 || host == 7 {
				g.Nodes[i].Description = fmt.Sprintf("gpu%02d mlx5_%d", host, 4+(rail+1)%4)
			}
		}
	}
	s := switchtest.Start(t, g)
	for _, source := range []*survey.Survey{nil, {PCIAddresses: buses}} {
		for _, nodes := range []string{"gpu[01-04]", "gpu[02-03]"} {
			q := question(s, nodes)
			q.Sources.Twin = source
			wantText(t, q, "Verdict: OK", " 0 between switches")
		}
	}
}

func TestATwinIsNotBlamedForOurRoutes(t *testing.T) {
	q := question(switchtest.Start(t, rails(1)), "gpu[01-05,09]")
	wantText(t, q, "LIMITED", "its routes crowd")
	q.Sources.Twin = &survey.Survey{}
	wantText(t, q, "Verdict: OK", "the cabling allows all-to-all and ring 100%", "our own routes, which are not the cluster's, would give 20")
}

func TestUnnamedAdaptersAreCounted(t *testing.T) {
	g := rails(1)
	for i := range g.Nodes {
		if name := g.Nodes[i].Description; name == "gpu03 mlx5_0" || name == "gpu04 mlx5_0" {
			g.Nodes[i].Description = "MT4129 ConnectX7 Mellanox Technologies"
		}
	}
	e, _ := ask(t, question(switchtest.Start(t, g), "gpu[01,05]"))
	var text strings.Builder
	e.Verbose = true
	if e.WriteText(&text); !strings.Contains(text.String(), "beside gpu02 and 2 unnamed adapters") || strings.Contains(text.String(), "0x0") {
		t.Error(&text)
	}
}

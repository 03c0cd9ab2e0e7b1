package explain_test

import (
	"strings"
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/inspect/diag"
	"isrsh/internal/inspect/explain"
	"isrsh/internal/testkit/switchtest"
)

func explainPath(t *testing.T, s switchtest.Switch) *explain.Explanation {
	t.Helper()
	return explainThrough(t, s, s.Client)
}

func explainThrough(t *testing.T, s switchtest.Switch, client *mad.Client) *explain.Explanation {
	t.Helper()
	f := s.Fabric()
	e, err := explain.Path(t.Context(), explain.Question{
		Fabric: f, SA: diag.SA{Client: client, Key: 1}, From: s.End(f.Directory, "a"), To: s.End(f.Directory, "c"), SL: -1,
		Switch: explain.Switch{Config: s.Config.Config(), Manages: true, Emulates: true},
	})
	s.Must(err)
	return e
}

func TestEachFaultHasItsCodeAndARemedyThatWorks(t *testing.T) {
	for script, want := range map[string]health.Code{
		"config partition; member add Default all limited; add blue 0x10; member add blue a,b full": health.NotMember,
		"config qos; sl2vl set 0 15; enable":                        health.LaneBlocked,
		"config qos; vlarb high set 1:1; vlarb low set 1:1; enable": health.LaneBlocked,
		"emulator link width A 1 1x":                                health.LinkSlow,
	} {
		s := switchtest.Start(t, hardwaretest.Sketch("A-B A-a A-b B-c"))
		s.Run(script)
		e := explainPath(t, s)
		fault := e.Verdict.Fault
		if fault == nil || fault.Code != want || len(fault.Nodes) != 2 || (e.Err() != nil) != (want.Severity == event.Critical) {
			t.Fatalf("%s: the verdict is %+v, want %s", script, fault, want.Name)
		}
		s.Run(fault.Remedy + "; utilities zero-counters")
		if left := explainPath(t, s).Verdict.Fault; left != nil {
			t.Errorf("%s: after %q there is %+v", script, fault.Remedy, left)
		}
	}
}

// withoutCounters is a port from which no performance agent can be reached.
type withoutCounters struct {
	mad.Port
	receive func(*mad.Packet)
}

func (w *withoutCounters) Listen(receive func(*mad.Packet)) {
	w.receive = receive
	w.Port.Listen(receive)
}

func (w *withoutCounters) Send(p *mad.Packet) error {
	if p.Class() != mad.ClassPerformance {
		return w.Port.Send(p)
	}
	lost := *p
	lost.Lost = true
	w.receive(&lost)
	return nil
}

func TestCountersThatCannotBeReadAreNotCalledClean(t *testing.T) {
	s := switchtest.Start(t, hardwaretest.Sketch("A-B A-a A-b B-c"))
	e := explainThrough(t, s, mad.NewClient(&withoutCounters{Port: hardwaretest.Attach(t, s.Emulator.Hardware(), "A")}))
	var text strings.Builder
	e.WriteText(&text)
	if got := text.String(); strings.Contains(got, "no errors") || strings.Contains(got, "no link on the way") || !strings.HasSuffix(got, "its errors were not checked\n") {
		t.Error(got)
	}
}

func TestTheCureForAnInactivePortFitsTheManagerThatRuns(t *testing.T) {
	s := switchtest.Start(t, hardwaretest.Sketch("A-a A-c"))
	activate := func() string {
		f := s.Fabric()
		return explain.Question{Fabric: f}.Activate(s.End(f.Directory, "c"))
	}
	if cure := activate(); !strings.Contains(cure, "the subnet manager on A ") {
		t.Errorf("beside a manager: %s", cure)
	}
	s.Run("config sm sm-info mode set disable")
	if cure := activate(); cure != "config sm sm-info mode set enable" {
		t.Errorf("without one: %s", cure)
	}
}

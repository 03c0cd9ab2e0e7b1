package check_test

import (
	"slices"
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/check"
	"isrsh/internal/inspect/report"
)

func unalarmed(s *check.Sources) { s.Alarms = nil }

func all(o check.Outcome) []health.Finding {
	return slices.DeleteFunc(o.Findings, func(f health.Finding) bool { return f.Code == health.NoStandby })
}

func TestLosses(t *testing.T) {
	for _, c := range []struct {
		script string
		// named is found with the alarms, and traced is what is serious without them.
		named, traced []string
	}{
		{"node down leaf02", lines("critical switch-lost|leaf02 has left|4 adapters|alarm clear"), lines("critical switch-lost|spine01 port 2, spine02 port 2, spine03 port 2, spine04 port 2 have")},
		{"node down leaf02; node down leaf05", lines("switch-lost|leaf02", "switch-lost|leaf05"), lines("switch-lost|spine04 port 2 have", "switch-lost|spine04 port 5 have")},
		{"node down spine02", lines("critical switch-lost|spine02 has left"), lines("uplinks-missing|lack a spine")},
		{"node down leaf02; node up leaf02", nil, nil},
		{"link down leaf02 5", lines("uplinks-missing|leaf02"), lines("uplinks-missing|leaf02")},
		{"link down leaf02 5; link down leaf03 6; link down leaf04 7; link down leaf05 8", slices.Repeat(lines("uplinks-missing"), 4), slices.Repeat(lines("uplinks-missing"), 4)},
		{"node down node005; node down node006; node down node007; node down node008", slices.Repeat(lines("info link-down|leaf02"), 4), nil},
		{"exit; utilities port-manage -d leaf02 5", lines("uplinks-missing|leaf02 port 5 is disabled; enable it: utilities port-manage -e leaf02 5"), lines("uplinks-missing")},
		{"exit; utilities port-manage -d spine02 3", lines("uplinks-missing|enable it: utilities port-manage -e spine02 3"), lines("uplinks-missing")},
	} {
		t.Run(c.script, func(t *testing.T) {
			l := start(t, hardwaretest.FatTree(8, 2))
			l.Run("emulator; " + c.script)
			_, err := l.PM.Poll(t.Context())
			l.Must(err)
			want(t, all(l.check()), c.named...)
			want(t, all(l.check(l.background)), c.named...)
			want(t, serious(l.check(foreign, unalarmed).Findings), c.traced...)
			want(t, serious(l.check(l.background, unalarmed).Findings), c.traced...)
		})
	}
}

func TestALostSwitchStaysUntilItIsAccepted(t *testing.T) {
	l := start(t, hardwaretest.FatTree(4, 3))
	l.Run("emulator node down pod03-leaf01")
	want(t, serious(l.check(unalarmed).Findings), "critical switch-lost|seems")
	l.Run("utilities zero-counters")
	want(t, all(l.check()), "critical switch-lost|pod03-leaf01")
	l.Run("alarm clear all")
	want(t, all(l.check()))
}

func TestStandingAlarms(t *testing.T) {
	l := start(t, chassis.Model{Number: 9096}.Build())
	l.Run("emulator module pull L2")
	want(t, all(l.check()), "critical switch-lost|Line 2 Chip 1|12 adapters", "critical switch-lost|Line 2 Chip 2")
	want(t, serious(l.check(unalarmed).Findings), "critical switch-lost", "critical switch-lost")
	l.Run("emulator module insert L2")
	l.Events.Raise(event.ModuleFailed, event.Subject{Key: "fan"}, "the fan has failed")
	want(t, serious(l.check(l.background).Findings), "critical alarm-standing|the fan has failed (alarm module-failed)|fit a working")

	l = sketch(t, "A-h1 A-h2 B-h3 B-h4 A-B A-B")
	l.Run("emulator link down A 3")
	want(t, all(l.check()), "warning link-down|A port 3|B port 3")
}

func TestScansNameLostSwitches(t *testing.T) {
	t.Parallel()
	l := sketch(t, "A-h1 A-S S-B B-h2 B-h3 A-T T-C C-h4")
	l.Run("config sm sm-info mode set disable")
	lost := func(script string) []health.Finding {
		l.Run(script)
		return slices.DeleteFunc(l.check().Findings, func(f health.Finding) bool { return f.Code.Name != health.SwitchLost.Name })
	}
	want(t, lost(""))
	want(t, lost("emulator node down B"), "critical switch-lost|B has left|2 adapters")
	want(t, lost(""), "B has left")
	if want(t, lost("emulator node up B")); len(l.Events.Alarms()) > 0 {
		t.Errorf("%v stand", l.Events.Alarms())
	}
	want(t, lost("emulator node mute T")) // C may be well
}

func TestNoMasterIsTheCauseOfStaleRoutes(t *testing.T) {
	l := start(t, hardwaretest.FatTree(8, 2))
	l.Run("config sm sm-info mode set disable; emulator node down spine02")
	var ranked []health.Finding
	for _, f := range report.New("", l.f, l.check(), l.Config.Config(), l.Clock.Now()).Findings {
		ranked = append(ranked, f.Finding)
	}
	want(t, serious(ranked), "no-master", "critical unreachable|routes of 8 switches|port 6, which has no link|see to the subnet manager first", "switch-lost|spine02")
}

func TestTheBackgroundCheckJudgesOurQoS(t *testing.T) {
	for script, line := range map[string][]string{
		"sl2vl set 1 2":      nil,
		"sl2vl set 0 15":     lines("critical lane-blocked|16 ports|SL 0 to a lane that drops"),
		"vlarb low set 1:64": lines("critical lane-blocked|SL 0 to a lane without a weight"),
	} {
		l := sketch(t, small)
		l.Run("config qos; qos enable; " + script)
		want(t, own(l.check(l.background)), line...)
		want(t, own(l.check()), line...)
	}
}

func TestOnlyIbsimsSupportedRatesAreDisbelieved(t *testing.T) {
	l := sketch(t, small)
	for end := range l.f.Graph.Cables() {
		l.Run("emulator link speed " + l.f.Spell(end) + " SDR")
	}
	want(t, all(l.check()), "warning link-slow|8 links run at 4X SDR, but both ends support")

	ibsim := func(s *check.Sources) {
		for a, b := range s.Fabric.Graph.Cables() {
			for _, end := range []topology.End{a, b} {
				s.Fabric.Subnet.Info(end).WidthSupported = mad.Width(0x1f)
			}
		}
	}
	o := l.check(ibsim)
	if want(t, all(o)); !skips(o, "supported rates", "ibsim") {
		t.Errorf("skipped only %v", o.Skipped)
	}
	l.Run("emulator link width B 1 1x")
	want(t, all(l.check(ibsim)), "warning link-slow|h3 port 1|its like")
}

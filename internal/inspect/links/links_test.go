package links_test

import (
	"strings"
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/links"
	"isrsh/internal/testkit/switchtest"
)

func TestLinkHealth(t *testing.T) {
	for script, want := range map[string]struct {
		codes            string
		degraded, erring int
	}{
		"": {"", 0, 0},
		"emulator link width A 1 1x; utilities zero-counters":                          {"link-slow link-slow", 1, 0},
		"emulator counter add a 1 SymbolErrorCounter 70000":                            {"port-errors", 0, 1},
		"emulator node mute c; config sm sm-info sm-initiate-fabric-configuration set": {"no-answer", 0, 0},
	} {
		s := switchtest.Start(t, hardwaretest.Sketch("A-B A-B A-a A-b B-c"))
		s.Run(script)
		polled, err := s.PM.Poll(t.Context())
		s.Must(err)
		report := links.Verify(polled, false, func(topology.End) bool { return true })
		var codes []string
		for _, port := range report.Listed {
			for _, f := range port.Findings() {
				codes = append(codes, f.Code.Name)
			}
		}
		if got := strings.Join(codes, " "); got != want.codes || report.BadPorts != len(codes) ||
			len(links.Degraded(polled.Fabric)) != want.degraded || len(links.WithErrors(polled)) != want.erring {
			t.Errorf("%q: found %q in %+v", script, got, report)
		}
	}
}

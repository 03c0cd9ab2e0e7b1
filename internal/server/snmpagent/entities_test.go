package snmpagent

import (
	"testing"

	"github.com/gosnmp/gosnmp"
)

func TestEntitiesFollowTheModules(t *testing.T) {
	const class, reading = ".1.3.6.1.2.1.47.1.1.1.1.5", ".1.3.6.1.2.1.99.1.1.1.4"
	r := newRig(t)
	expect := func(values map[string]any) {
		t.Helper()
		for name, want := range values {
			if got := r.ask(request(v2c, gosnmp.GetRequest, name)).Variables[0].Value; got != want {
				t.Errorf("%s is %v, not %v", name, got, want)
			}
		}
	}
	expect(map[string]any{class + ".1": classChassis, class + ".31002": classCPU, class + ".51000": classPowerSupply, reading + ".1001": 48, reading + ".52001": 24})
	if err := r.device.Chassis.StopModule(t.Context(), "PS1", true); err != nil {
		t.Fatal(err)
	}
	expect(map[string]any{class + ".51000": nil, reading + ".51001": nil, reading + ".52001": 49})
}

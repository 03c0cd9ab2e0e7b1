package device

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/emulator"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/port/dial"
)

func model(number int) *emulator.Source { return emulator.FromModel(chassis.Model{Number: number}) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, options Options) *Device {
	t.Helper()
	options.Source = model(9024)
	d, err := Open(t.Context(), options)
	must(t, err)
	t.Cleanup(func() { d.Close() })
	must(t, d.Ready())
	return d
}

func commit(d *Device, edits ...config.Edit) error {
	_, err := d.Config.Commit(config.Proposal{Author: "tester", Edits: edits})
	return err
}

func nameEdit(guid mad.GUID, name string) config.Edit {
	return config.Edit{Decl: settings.NodeNames.Decl, Index: guid.String(), Value: name}
}

func TestConfiguredNamesGoFirst(t *testing.T) {
	d := start(t, Options{NodeNames: map[mad.GUID]string{1: "mapped", 2: "mapped too"}})
	if got := d.Name(); got != "ISR9024-2c0c" {
		t.Errorf("the factory's name is %s", got)
	}
	own := d.Identity().GUID
	must(t, commit(d, config.Edit{Decl: settings.SystemName.Decl, Value: "core"}, nameEdit(1, "given"), nameEdit(own, "top")))
	f, err := d.View(t.Context())
	must(t, err)
	if want := (map[mad.GUID]string{1: "given", 2: "mapped too", own: "top"}); d.Name() != "core" || !maps.Equal(d.Names(), want) || f.Name(f.Home) != "top" {
		t.Errorf("the switch is %s, its chip %s, and the nodes %v", d.Name(), f.Name(f.Home), d.Names())
	}
}

func TestModeAtTheStartHoldsUntilOneIsSet(t *testing.T) {
	d := start(t, Options{SMMode: new(false)})
	for _, c := range []struct {
		edit config.Edit
		want bool
	}{
		{config.Edit{Decl: settings.Priority.Decl, Value: "9"}, false},
		{config.Edit{Decl: settings.SMMode.Decl}, true}, // the stored mode already, so no change
		{config.Edit{Decl: settings.SMMode.Decl, Value: "disable"}, false},
	} {
		must(t, commit(d, c.edit))
		if got := d.SMEnabled(); got != c.want {
			t.Errorf("after %s %q: enabled is %t", c.edit.Name(), c.edit.Value, got)
		}
	}
}

func TestGuardsRefuseAChangeWhole(t *testing.T) {
	d := start(t, Options{})
	const address = "192.0.2.1 255.255.255.0"
	for want, edits := range map[string][]config.Edit{
		"no such rack":      {{Decl: settings.RackMembers.Decl, Index: mad.GUID(1).String(), Value: `"r1" 0 0 false ""`}},
		"no such partition": {{Decl: settings.Members.Decl, Index: "blue all", Value: "full"}},
		"have the address":  {{Decl: settings.Interfaces[0].Address.Decl, Value: address}, {Decl: settings.Interfaces[1].Address.Decl, Value: address}},
	} {
		if err := commit(d, edits...); err == nil || !strings.Contains(err.Error(), want) || d.Config.Current().Number != 0 {
			t.Errorf("got %v at revision %d, want %q", err, d.Config.Current().Number, want)
		}
	}
}

func TestCheckFabric(t *testing.T) {
	d := start(t, Options{})
	for name, c := range map[string]struct {
		options Options
		same    bool
	}{
		"none named": {Options{}, true},
		"the same":   {Options{Source: model(9024)}, true},
		"another":    {Options{Source: model(9096)}, false},
		"external":   {Options{External: "ibsim:sim"}, false},
	} {
		if err := d.CheckFabric(c.options.FabricID()); (err == nil) != c.same {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// The devices below are never opened, so they need no adapter.
const realFabric dial.Spec = "umad:"

func TestCheckTakeover(t *testing.T) {
	for want, d := range map[string]*Device{
		"":                       {external: realFabric, control: control{observes: true, mayTakeOver: true}},
		"only a real fabric":     {external: "ibsim:sim"},
		"taken over already":     {external: realFabric, control: control{mayTakeOver: true}},
		"only under isrsh serve": {external: realFabric, control: control{observes: true}},
	} {
		if err := d.CheckTakeover(); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if (&control{observes: true, override: new(true)}).mode(config.Config{}) {
		t.Error("the manager would run before a takeover")
	}
}

func TestKeepProtection(t *testing.T) {
	clearKey, setKey, other := config.Edit{Decl: settings.MKey.Decl}, config.Edit{Decl: settings.MKey.Decl, Value: "0x0000000000000007"}, config.Edit{Decl: settings.SMKey.Decl}
	for _, c := range []struct {
		fabric      dial.Spec
		edits, want []config.Edit
	}{
		{realFabric, []config.Edit{clearKey, other}, []config.Edit{other}},
		{realFabric, []config.Edit{setKey}, []config.Edit{setKey}},
		{"", []config.Edit{clearKey}, []config.Edit{clearKey}},
	} {
		if got, dropped := (&Device{external: c.fabric}).KeepProtection(c.edits); !slices.Equal(got, c.want) || dropped != (len(c.want) < len(c.edits)) {
			t.Errorf("%+v: got %v, %t", c, got, dropped)
		}
	}
}

package traps

import (
	"strings"
	"testing"

	"isrsh/internal/event"
)

func TestWrongTargetsChangeNothing(t *testing.T) {
	const a, b = "127.0.0.1:1", "127.0.0.1:2"
	s := NewSender(Origin{})
	defer s.Close()
	if err := s.SetTargets(Target{Address: a}); err != nil {
		t.Fatal(err)
	}
	user := User{Name: "ops", AuthKey: "12345678"}
	for cause, targets := range map[string][]Target{
		"no host name":      {{}},
		"write v1":          {{Address: b, Version: "v4"}},
		"v3 needs a user":   {{Address: b, Version: "v3"}},
		"only v3 a user":    {{Address: b, Version: "v2c", User: user}},
		"no community":      {{Address: b, Community: "lab", User: user}},
		"v1 has no informs": {{Address: b, Version: "v1", Inform: true}},
		"at least 8":        {{Address: b, User: User{Name: "ops"}}},
		"given twice":       {{Address: b}, {Address: b}},
		"other keys":        {{Address: a, User: user}, {Address: b, User: User{Name: "ops", AuthKey: "87654321"}}},
	} {
		if err := s.SetTargets(targets...); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
	if all := s.Managers(); len(all) != 1 || all[0].Address != a || all[0].Version != "v2c" {
		t.Errorf("the managers are %+v", all)
	}
	if err := s.Close(); err != nil { // and once more on return
		t.Error(err)
	}
}

func TestZeroValuesAreSafe(t *testing.T) {
	var s Sender
	var r Receiver
	for what, err := range map[string]error{
		"targets for a zero sender": s.SetTargets(Target{Address: "127.0.0.1:1"}),
		"an event of no kind":       s.Notify(Event{}),
		"an unknown severity":       s.Notify(Event{Name: event.TestTrap.Name, Severity: "dire"}),
		"a user without a name":     r.Accept("", User{}),
	} {
		if err == nil {
			t.Errorf("took %s", what)
		}
	}
	if err := s.Notify(Event{Name: event.TestTrap.Name}); err != nil {
		t.Error(err)
	}
	r.Serve(t.Context(), nil)
	if r = r.withDefaults(); r.Credentials().Community != "" || r.Deliver(Notification{}) == nil {
		t.Error("a zero receiver would take or acknowledge a notification")
	}
}

func TestEngineIDFollowsTheGUID(t *testing.T) {
	engine, err := Origin{}.WithGUID(0x0102030405060708).Engine()
	if id := engine.Now().ID; err != nil || id != "\x80\x00\x14\x56\x05\x01\x02\x03\x04\x05\x06\x07\x08" {
		t.Errorf("got %x, %v", id, err)
	}
}

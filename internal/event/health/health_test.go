package health

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
)

func TestAlarmsFollowFindings(t *testing.T) {
	node := Place{Subject: event.Subject{Key: "0x1"}}
	full := func(ports int) Finding { return PKeyTableFull.At(WholeSubnet, "%d full", ports) }
	for name, c := range map[string]struct {
		restated bool
		rounds   [][]Finding
		// want has the id and message of each alarm that stands in the end.
		want []string
	}{
		"other words are the same alarm":    {false, [][]Finding{{full(1)}, {full(2)}}, []string{"1 1 full"}},
		"a restated alarm has the new ones": {true, [][]Finding{{full(1)}, {full(2)}}, []string{"1 2 full"}},
		"codes of one event are apart":      {false, [][]Finding{{full(1), LIDsExhausted.At(WholeSubnet, "none")}}, []string{"1 1 full", "2 none"}},
		"subjects are apart":                {false, [][]Finding{{full(1), PKeyTableFull.At(node, "1 full")}}, []string{"1 1 full", "2 1 full"}},
		"a fault that is gone is cleared":   {false, [][]Finding{{full(1)}, {}}, nil},
		"and raised anew when it returns":   {false, [][]Finding{{full(1)}, {}, {full(1)}}, []string{"3 1 full"}},
	} {
		log := event.NewLog(time.Now, nil)
		for _, findings := range c.rounds {
			Alarms{Kinds: []event.Kind{event.ConfigError}, Restated: c.restated}.Follow(log, findings)
		}
		if got := standing(log); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func standing(log *event.Log) (alarms []string) {
	for _, a := range log.Alarms() {
		alarms = append(alarms, fmt.Sprint(a.Sequence, " ", a.Message, a.AcknowledgedBy))
	}
	return alarms
}

func TestAStoredAlarmKeyedByItsTextStays(t *testing.T) {
	log := event.NewLog(time.Now, nil)
	log.Raise(event.ConfigError, event.Subject{Key: "1 full"}, "1 full")
	log.Raise(event.LinkDown, event.Subject{Key: "cable"}, "not ours")
	if err := log.Acknowledge(1, ", says ann"); err != nil {
		t.Fatal(err)
	}
	own := Alarms{Kinds: []event.Kind{event.ConfigError}, Restated: true}
	own.Follow(log, []Finding{PKeyTableFull.At(WholeSubnet, "1 full")})
	if got, want := standing(log), []string{"1 1 full, says ann", "2 not ours"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	own.Follow(log, nil)
	if got, want := standing(log), []string{"2 not ours"}; !slices.Equal(got, want) {
		t.Errorf("once mended: got %q, want %q", got, want)
	}
}

func TestALinkHasOneKeyWhateverItsEndsAreCalled(t *testing.T) {
	g := hardwaretest.Sketch("A-B")
	a, b := hardwaretest.Port(g, "A", 1), hardwaretest.Port(g, "B", 1)
	plain, renamed := naming.New(g, 0, nil), naming.New(g, 0, map[mad.GUID]string{g.Nodes[0].GUID: "core"})
	if near, far := AtLink(plain, a), AtLink(renamed, b); near.Key != far.Key || near.Source == far.Source || len(near.Nodes) != 2 {
		t.Errorf("the ends give %+v and %+v", near, far)
	}
}

func TestCausesAreTextsInJSON(t *testing.T) {
	for want, list := range map[string]Causes{`[]`: nil, `["a 1"]`: {NoLID.At(WholeSubnet, "a %d", 1)}} {
		if got, err := json.Marshal(list); string(got) != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestAnAlarmThatChangesIsNewsUnlessNodesWereRenamed(t *testing.T) {
	for renamed, want := range map[bool]string{false: "1 2 full", true: "1 2 full, says ann"} {
		log := event.NewLog(time.Now, nil)
		own := Alarms{Kinds: []event.Kind{event.ConfigError}, Restated: true, Renamed: renamed}
		own.Follow(log, []Finding{PKeyTableFull.At(WholeSubnet, "1 full")})
		if err := log.Acknowledge(1, ", says ann"); err != nil {
			t.Fatal(err)
		}
		own.Follow(log, []Finding{PKeyTableFull.At(WholeSubnet, "2 full")})
		if afterRestart := event.NewLog(time.Now, log.Events()); len(log.Events()) != 3 || !slices.Equal(standing(afterRestart), []string{want}) {
			t.Errorf("renamed %v: got %q after %d events", renamed, standing(afterRestart), len(log.Events()))
		}
	}
}

package event

import (
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// Whatever happens, the alarms are those raised and not cleared, and any checkpoint with the later events gives them again.
func TestAlarmsFollowTheirEvents(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		log, stands, from := NewLog(time.Now, nil), map[string]bool{}, Checkpoint{}
		key := rapid.SampledFrom([]string{"a", "b", "c"})
		t.Repeat(map[string]func(*rapid.T){
			"raise": func(t *rapid.T) {
				k, before := key.Draw(t, "key"), len(log.Events())
				if log.Raise(LinkDown, Subject{Key: k}, k); len(log.Events()) > before == stands[k] {
					t.Fatal("an alarm makes one event, and only one")
				}
				stands[k] = true
			},
			"clear": func(t *rapid.T) {
				k := key.Draw(t, "key")
				if log.Clear(LinkDown, k, k) != stands[k] || stands[k] && log.Events()[len(log.Events())-1].Kind != LinkUp {
					t.Fatal("an alarm is cleared by its opposite, once")
				}
				delete(stands, k)
			},
			"acknowledge": func(t *rapid.T) {
				if all := log.Alarms(); len(all) > 0 && (log.Acknowledge(all[0].Sequence, "admin") != nil || log.Alarms()[0].AcknowledgedBy != "admin") {
					t.Fatal("not acknowledged")
				}
			},
			"checkpoint": func(*rapid.T) { from = log.Checkpoint() },
			"": func(t *rapid.T) {
				resumed := NewLog(time.Now, log.Events()[from.Sequence/2:])
				resumed.Resume(from)
				if len(log.Alarms()) != len(stands) || !reflect.DeepEqual(resumed.Alarms(), log.Alarms()) {
					t.Fatalf("%v stand, %v after a restart, want %v", log.Alarms(), resumed.Alarms(), stands)
				}
			},
		})
	})
}

func TestCatalogueHasNothingTwice(t *testing.T) {
	seen := map[any]bool{}
	for _, entry := range Catalogue() {
		if seen[entry.ID] || seen[entry.Name] || seen[entry.CategoryWord()] {
			t.Errorf("%+v is not unique", entry)
		}
		seen[entry.ID], seen[entry.Name] = true, true
	}
}

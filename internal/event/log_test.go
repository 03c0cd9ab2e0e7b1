package event

import (
	"encoding/json"
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"

	"isrsh/internal/ib/mad"
)

func noon() time.Time { return time.Date(2007, 3, 4, 12, 0, 0, 5_999_999, time.UTC) }

func TestEventGoesOnFromEarlierOnesAndSurvivesJSON(t *testing.T) {
	log := NewLog(noon, []Event{{Sequence: 41}})
	nodes := []mad.GUID{0xf000000000000001}
	log.Add(LinkDown, "gone", nodes...)
	nodes[0] = 0

	const want = `{"sequence":42,"time":"2007-03-04T12:00:00.005Z","id":329,"name":"link-down","severity":"warning",` +
		`"category":"Fabric Topology","message":"gone","nodes":["0xf000000000000001"]}`
	added := log.Events()[1]
	if got, err := json.Marshal(added); string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
	var read Event
	if err := json.Unmarshal([]byte(want), &read); !reflect.DeepEqual(read, added) {
		t.Errorf("read back %+v, %v", read, err)
	}
}

func TestLogIsOrderedAndBounded(t *testing.T) {
	log := NewLog(noon, nil)
	log.Add(NodeUp, "first")
	early, last := log.Events(), uint64(1)
	log.Subscribe(func(e Event) {
		if last++; e.Sequence != last {
			t.Errorf("got event %d, want %d", e.Sequence, last)
		}
	})
	var writers sync.WaitGroup
	for range 3 {
		writers.Go(func() {
			for range kept {
				log.Add(LinkUp, "")
			}
		})
	}
	writers.Wait()
	log.Flush()
	events := log.Events()
	if len(events) < kept || len(events) > 2*kept || events[len(events)-1].Sequence != 3*kept+1 || last != 3*kept+1 {
		t.Errorf("the log holds %d events, and the subscriber's last was %d", len(events), last)
	}
	if len(early) != 1 || early[0].Message != "first" {
		t.Errorf("an earlier listing changed to %v", early)
	}
}

func TestASlowSubscriberHoldsUpNobody(t *testing.T) {
	log, release := NewLog(noon, nil), make(chan struct{})
	var heard []int
	cancel := log.Subscribe(func(Event) {
		<-release
		heard = append(heard, len(log.Alarms()))
	})
	log.Add(NodeUp, "first")
	log.Raise(LinkDown, Subject{Key: "cable"}, "second")
	late := 0
	defer log.Subscribe(func(Event) { late++ })()
	if len(log.Events()) != 2 {
		t.Errorf("the log has %v", log.Events())
	}
	close(release)
	cancel()
	log.Add(NodeUp, "third")
	log.Flush()
	if !slices.Equal(heard, []int{1, 1}) || late != 1 {
		t.Errorf("the first subscriber saw %v alarms, and the second heard %d events", heard, late)
	}
}

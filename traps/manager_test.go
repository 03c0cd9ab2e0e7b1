package traps

import (
	"testing"

	"isrsh/internal/event"
)

func TestNoisePushesNoFaultOutOfTheQueue(t *testing.T) {
	m := newManager("")
	for _, kind := range []event.Kind{event.LinkDown, event.NodeDown} {
		m.enqueue(&event.Event{Kind: kind}, 0)
		for range queueLength {
			m.enqueue(&event.Event{Kind: event.Login}, 0)
		}
	}
	if status := m.report(); status.Queued != queueLength || status.Dropped != queueLength+2 {
		t.Errorf("got %+v", status)
	}
	for _, want := range []event.Kind{event.LinkDown, event.NodeDown, event.Login} {
		if n, _, _ := m.dequeue(); n.Kind != want {
			t.Errorf("got %s, want %s", n.Name, want.Name)
		}
	}
}

package syslog

import (
	"testing"

	"isrsh/internal/event"
)

func TestNoiseLeavesRoomForFaults(t *testing.T) {
	s := &server{queue: make(chan event.Event, backlog)}
	for _, kind := range []event.Kind{event.LoginFailed, event.LinkDown} {
		for range backlog {
			s.enqueue(event.Event{Kind: kind})
		}
	}
	close(s.queue)
	queued := map[event.Kind]int{}
	for e := range s.queue {
		queued[e.Kind]++
	}
	if queued[event.LinkDown] != backlog/2 || queued[event.LoginFailed] != backlog/2 || s.counts.Dropped != backlog {
		t.Errorf("queued %v, and dropped %d", queued, s.counts.Dropped)
	}
}

package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/server/login"
)

// events is a stream of server-sent events: each of the switch's, and "poll" when there are new counters.
// A client that falls behind loses some, and sees that by their sequence numbers.
func (s *server) events(w http.ResponseWriter, r *http.Request, browser *login.Browser) error {
	const backlog, keepAlive = 256, 15 * time.Second
	queue, control := make(chan event.Event, backlog), http.NewResponseController(w)
	defer s.device.Events.Subscribe(func(e event.Event) {
		if e.IsNoise() && len(queue) > backlog/2 {
			return // the rest is for faults
		}
		select {
		case queue <- e:
		default:
		}
	})()
	_ = control.SetReadDeadline(time.Time{})
	w.Header().Set("Content-Type", "text/event-stream")
	r.URL.RawQuery = "background" // an open stream is no sign of life
	polled, ticks, wrote := s.device.PM.Snapshot().Time, time.Tick(time.Second), time.Time{}
	for message := ": ready"; r.Context().Err() == nil && s.isLoggedIn(r, browser); {
		if message != "" {
			allow(w, timeout)
			if fmt.Fprint(w, message, "\n\n"); control.Flush() != nil {
				break
			}
			message, wrote = "", time.Now()
		}
		select {
		case e := <-queue:
			data, _ := json.Marshal(e) // it has nothing that cannot be encoded
			message = "data: " + string(data)
		case <-ticks:
			if latest := s.device.PM.Snapshot().Time; !latest.Equal(polled) {
				message, polled = "event: poll\ndata: {}", latest
			} else if time.Since(wrote) > keepAlive {
				message = ":"
			}
		case <-r.Context().Done():
		}
	}
	return nil
}

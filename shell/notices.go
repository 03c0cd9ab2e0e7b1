package shell

import (
	"context"
	"fmt"
	"strings"
	"sync"
)

// notices are lines that come from elsewhere, and are shown between commands or above the line being typed.
type notices struct {
	arrived chan struct{}
	stop    func()

	mu      sync.Mutex
	waiting []string
	dropped int
}

const maxNotices = 200

// StartNotices has subscribe give the session a source of notices, which lasts
// until StopNotices or the session's end. Any goroutine may call tell; it never waits.
func (s *Session) StartNotices(subscribe func(tell func(line string)) (cancel func())) {
	s.StopNotices()
	s.notices.stop = subscribe(s.notices.add)
}

// StopNotices ends the source, if there is one.
func (s *Session) StopNotices() {
	if s.notices.stop != nil {
		s.notices.stop()
		s.notices.stop = nil
	}
}

func (n *notices) add(line string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.waiting) < maxNotices {
		n.waiting = append(n.waiting, line)
	} else {
		n.dropped++
	}
	wake(n.arrived)
}

func (n *notices) take() string {
	n.mu.Lock()
	defer n.mu.Unlock()
	var text strings.Builder
	for _, line := range n.waiting {
		text.WriteString(oneLine(line) + "\n")
	}
	if n.dropped > 0 {
		fmt.Fprintf(&text, "(and %d more, too many to show)\n", n.dropped)
	}
	n.waiting, n.dropped = nil, 0
	return text.String()
}

// readPlainly shows notices until the line begins, since a stream cannot be redrawn.
func (s *Session) readPlainly(ctx context.Context, console *Console) (string, error) {
	console.print(printable(s.prompt()))
	for {
		key, err := console.keyOrNotice(ctx, s.notices.arrived)
		if err != nil || key != keyNotice {
			return console.readOn(ctx, key, err, false)
		}
		if text := s.notices.take(); text != "" {
			console.print("\n" + text + printable(s.prompt()))
		}
	}
}

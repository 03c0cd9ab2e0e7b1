package sa

import (
	"context"
	"slices"
	"time"

	"isrsh/internal/ib/mad"
)

// heldRequest comes from a port, or names an alias, that the server may be about to learn of. It is
// not answered Busy, because Linux repeats a request after silence and takes any status as final.
type heldRequest struct {
	mad.Packet
	since time.Time
}

func (h *heldRequest) expired() bool { return time.Since(h.since) > holdTime }

// handleOrHold drops a request that is one too many to hold.
func (s *Server) handleOrHold(ctx context.Context, p *mad.Packet) {
	if s.handle(ctx, p) {
		return
	}
	for len(s.held) > 0 && s.held[0].expired() {
		s.held = s.held[1:]
	}
	if len(s.held) < maxHeld {
		s.held = append(s.held, heldRequest{*p, time.Now()})
	}
}

// releaseHeld has the held requests tried again. It does not wait.
func (s *Server) releaseHeld() {
	select {
	case s.learnt <- struct{}{}:
	default:
	}
}

func (s *Server) retryHeld(ctx context.Context) {
	s.held = slices.DeleteFunc(s.held, func(h heldRequest) bool { return h.expired() || s.handle(ctx, &h.Packet) })
}

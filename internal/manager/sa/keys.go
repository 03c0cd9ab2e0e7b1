package sa

import (
	"context"
	"time"

	"isrsh/internal/ib/mad"
)

// Within each period, so many ports with a wrong key are reported, each once.
const wrongKeyPeriod, maxWrongKeys = time.Minute, 100

// wrongKeys has the ports that were reported in the current period.
type wrongKeys struct {
	since    time.Time
	reported map[mad.GUID]bool
}

func (s *Server) noteWrongKey(port mad.GUID) {
	seen := &s.wrongKeys
	if time.Since(seen.since) > wrongKeyPeriod {
		*seen = wrongKeys{time.Now(), map[mad.GUID]bool{}}
	}
	if !seen.reported[port] && len(seen.reported) < maxWrongKeys {
		seen.reported[port] = true
		s.spawn(func(context.Context) { s.WrongKey(port) })
	}
}

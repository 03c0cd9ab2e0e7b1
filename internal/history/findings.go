package history

import (
	"encoding/json"
	"hash/fnv"
	"maps"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
)

// findings has those of the background check, by a hash of their code and subject.
var findings = timeline{bucket: []byte("findings")}

type storedFinding struct {
	Code     string         `json:"code"`
	Severity event.Severity `json:"severity"`
	Title    string         `json:"title,omitzero"`
	event.Subject
	Nodes  []mad.GUID `json:"nodes,omitzero"`
	Cause  string     `json:"cause"`
	Remedy string     `json:"remedy,omitzero"`
	Impact int        `json:"impact,omitzero"`
}

// Episode is a finding, in its last words, and the span in which it stood. To is zero while it stands.
type Episode struct {
	health.Finding
	Span Span
}

// RecordFindings stores all that a check has found.
func (h *History) RecordFindings(t time.Time, found []health.Finding) {
	h.enqueue(ofFindings, func(tx *bolt.Tx) (err error) {
		encoded := make(map[uint64][]byte, len(found))
		for _, f := range found {
			id := fnv.New64a()
			_, _ = id.Write([]byte(f.Code.Name + " " + f.Key))
			encoded[id.Sum64()], err = json.Marshal(storedFinding{f.Code.Name, f.Code.Severity, f.Code.Title, f.Subject, f.Nodes, f.Cause, f.Remedy, f.Impact})
			if err != nil {
				return err
			}
		}
		return findings.set(tx, &h.written, t, maps.All(encoded))
	})
}

// Findings returns those that stood at some time in a span, oldest first.
func (h *History) Findings(s Span) (episodes []Episode, err error) {
	err = h.read(func(tx *bolt.Tx) error {
		return findings.each(tx, func(versions []version) error {
			for len(versions) > 0 {
				stood, end := Span{From: versions[0].time}, slices.IndexFunc(versions, func(v version) bool { return len(v.value) == 0 })
				if end < 0 {
					end = len(versions)
				} else {
					stood.To = versions[end].time
				}
				if last := inForce(versions[:end], s.end()); last >= 0 && stood.overlaps(s) {
					var f storedFinding
					if err := unsealJSON(NewDecoder(versions[last].value), &f); err != nil {
						return err
					}
					episodes = append(episodes, Episode{f.restore(), stood})
				}
				versions = versions[min(end+1, len(versions)):]
			}
			return nil
		})
	})
	slices.SortStableFunc(episodes, func(a, b Episode) int { return a.Span.From.Compare(b.Span.From) })
	return episodes, err
}

func (f storedFinding) restore() health.Finding {
	return health.Finding{
		Code:  health.Code{Name: f.Code, Severity: f.Severity, Title: f.Title},
		Place: health.Place{Subject: f.Subject, Nodes: f.Nodes}, Cause: f.Cause, Remedy: f.Remedy, Impact: f.Impact,
	}
}

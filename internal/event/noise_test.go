package event

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"unicode/utf8"
)

func TestNoiseTakesNoPartInAlarms(t *testing.T) {
	for _, entry := range Catalogue() {
		if entry.IsNoise() && entry.ClearedBy != (Kind{}) || entry.ClearedBy.IsNoise() {
			t.Errorf("%s depends on noise", entry.Name)
		}
	}
}

func TestLongNoiseKeepsItsEnds(t *testing.T) {
	got := ClipNoise("who" + strings.Repeat("€", 5000) + "why")
	if len(got) > maxNoiseText || !utf8.ValidString(got) || !strings.HasPrefix(got, "who€") || !strings.HasSuffix(got, "€why") {
		t.Errorf("got %q", got)
	}
}

func TestAFloodNeitherEvictsFaultsNorSwellsTheQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log, release := NewLog(noon, nil), make(chan struct{})
		var heard []Event
		log.Subscribe(func(e Event) {
			<-release
			heard = append(heard, e)
		})
		log.Add(NodeDown, "before")
		synctest.Wait()
		for range maxPendingNoise + 3*kept {
			log.Add(PKeyViolation, "")
		}
		log.Add(NodeDown, "after")
		close(release)
		synctest.Wait()
		rest := heard[1+maxPendingNoise:]
		if len(rest) != 2 || rest[0].Message != "after" || rest[1].Kind != NoiseSkipped || !strings.HasPrefix(rest[1].Message, "30000 ") {
			t.Errorf("after the noise came %d events: %.500v", len(rest), rest[:min(2, len(rest))])
		}
		events := log.Events()
		if events[0].Message != "before" || len(events) > 2*kept+2 || !slices.IsSortedFunc(events, func(a, b Event) int { return int(a.Sequence - b.Sequence) }) {
			t.Errorf("the log has %d events, from %v", len(events), events[0])
		}
	})
}

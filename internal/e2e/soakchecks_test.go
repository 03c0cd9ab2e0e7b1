package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"isrsh/internal/event"
)

// settles waits until a check has no more complaint, and otherwise fails with the last one.
func settles(t *testing.T, check func() (complaint string)) {
	t.Helper()
	for start := time.Now(); ; time.Sleep(200 * time.Millisecond) {
		complaint := check()
		if complaint == "" {
			return
		}
		if time.Since(start) > timeout {
			t.Fatal(complaint)
		}
	}
}

// checkRoutes asks for no sweep: the manager must have found every change by itself.
func (s *soak) checkRoutes(t *testing.T) {
	t.Helper()
	settles(t, func() string {
		a := s.try(t, "utilities route verify")
		if len(a.Results) == 0 {
			return "route verify: " + a.Error
		}
		var report struct {
			Unreachable int               `json:"unreachable_pairs"`
			Loop        []json.RawMessage `json:"credit_loop"`
		}
		// A switch that hangs fails the command, though all that can be seen is routed.
		if json.Unmarshal(a.Results[0].Result, &report) != nil || report.Unreachable+len(report.Loop) > 0 {
			return a.Results[0].Text + s.do(t, "routing show").Results[0].Text
		}
		return ""
	})
}

// checkMended wants the whole fabric back, and no alarm but those that count over a window of time.
func (s *soak) checkMended(t *testing.T) {
	t.Helper()
	settles(t, func() string {
		var alarms []event.Alarm
		s.read(t, "alarms show", &alarms)
		for _, a := range alarms {
			if a.Name != "link-flapping" && a.Category != "Port Counters" {
				return "all is mended, but this stands: " + a.Name + ": " + a.Message
			}
		}
		var interfaces []struct {
			Host      string
			Joined    int  `json:"groups_joined"`
			Wanted    int  `json:"groups_wanted"`
			Delivered bool `json:"gets_broadcasts"`
		}
		s.read(t, "emulator ipoib show", &interfaces)
		for _, each := range interfaces {
			if each.Joined < each.Wanted || !each.Delivered {
				return fmt.Sprintf("all is mended, but IPoIB is %+v", each)
			}
		}
		var whole struct{ Switches, Hosts, Links int }
		if s.read(t, "utilities route verify", &whole); whole.Switches != 12 || whole.Hosts != 96 || whole.Links != 192 {
			return fmt.Sprintf("all is mended, but the fabric is only %+v", whole)
		}
		return ""
	})
}

func (s *soak) wantSetting(t *testing.T, name, want string) {
	t.Helper()
	var shown map[string]any
	if s.read(t, "snmp show", &shown); shown[name] != want {
		t.Errorf("the %s is %q, though %q was acknowledged", name, shown[name], want)
	}
}

func (s *soak) checkChanges(t *testing.T) {
	t.Helper()
	s.wantSetting(t, "contact", s.changes.contact)
	s.wantSetting(t, "location", s.changes.location)
}

// checkLog reads on in the log, which must repeat what it said before and go on with no gap.
func (s *soak) checkLog(t *testing.T) {
	t.Helper()
	var events []event.Event
	// The whole log would swell the heap that is measured next. The overlap allows for events that come meanwhile.
	const overlap = 200
	seen := len(s.logged)
	s.read(t, "events show last 1", &events)
	// A burst can outrun the overlap: the first poll after a kill ends hundreds of alarms.
	for range 5 {
		count := max(int(events[len(events)-1].Sequence)-seen, 0) + overlap
		events = nil
		if s.read(t, fmt.Sprint("events show last ", count), &events); int(events[0].Sequence) <= seen+1 {
			break
		}
	}
	for i, e := range events {
		if int(e.Sequence) == len(s.logged)+1 {
			s.logged = append(s.logged, e.ID)
		}
		if int(e.Sequence) > len(s.logged) || s.logged[e.Sequence-1] != e.ID || e.Sequence != events[0].Sequence+uint64(i) {
			t.Fatalf("after %d events the log has %+v", len(s.logged), e)
		}
	}
	if int(events[len(events)-1].Sequence) <= seen {
		t.Fatalf("the log does not go on from event %d", seen)
	}
}

var (
	informed = regexp.MustCompile(`isrshTrapSequence=(\d+) isrshEventId=(\d+) `)
	streamed = regexp.MustCompile(`data: \{"sequence":(\d+),"time":"[^"]+",(?:"since":"[^"]+",)?"id":(\d+),`)
)

// checkListeners wants all that was logged since the test event at the receiver of informs, and in the event stream.
func (s *soak) checkListeners(t *testing.T) {
	t.Helper()
	want := s.logged[slices.Index(s.logged, event.TestTrap.ID):]
	for name, heard := range map[string]func() [][]string{
		"informs": func() [][]string { return informed.FindAllStringSubmatch(s.receiver.output.String(), -1) },
		"stream":  func() [][]string { return streamed.FindAllStringSubmatch(s.stream.String(), -1) },
	} {
		var got []int
		settles(t, func() string {
			got = nil
			// An inform comes twice if its acknowledgement was late.
			matches := slices.CompactFunc(heard(), slices.Equal)
			for i, match := range matches {
				if must(strconv.Atoi(match[1])) != must(strconv.Atoi(matches[0][1]))+i {
					t.Fatalf("%s: number %s follows %s", name, match[1], matches[i-1][1])
				}
				if id := must(strconv.Atoi(match[2])); got != nil || id == event.TestTrap.ID {
					got = append(got, id)
				}
			}
			if len(got) < len(want) {
				return fmt.Sprintf("%s: %d of %d events came", name, len(got), len(want))
			}
			return ""
		})
		if !slices.Equal(got[:len(want)], want) {
			t.Fatalf("%s: other events came than the log has", name)
		}
	}
}

// footprint is what a process holds.
type footprint struct{ Goroutines, Files, HeapKiB int }

func (s *soak) measure(t *testing.T) footprint {
	t.Helper()
	_, page := s.browser(t).ask("/metrics", "")
	metric := func(name string) int {
		_, rest, _ := strings.Cut(page, "\n"+name+" ")
		value, _, _ := strings.Cut(rest, "\n")
		return int(must(strconv.ParseFloat(value, 64)))
	}
	// The collector's goal is twice what its last run found alive, and so is free of garbage.
	return footprint{metric("go_goroutines"), metric("process_open_fds"), metric("go_memstats_next_gc_bytes") / 2 / 1024}
}

func (s *soak) checkFootprint(t *testing.T) {
	t.Helper()
	// The log grows to 20,000 events, and the revisions and the history of counters also have to fill.
	most := footprint{s.idle.Goroutines + 3, s.idle.Files + 3, s.idle.HeapKiB + 8<<10 + min(len(s.logged), 20_000)}
	var now footprint
	settles(t, func() string {
		if now = s.measure(t); now.Goroutines > most.Goroutines || now.Files > most.Files || now.HeapKiB > most.HeapKiB {
			return fmt.Sprintf("the process has grown from %+v to %+v", s.idle, now)
		}
		return ""
	})
	t.Logf("%d events; %+v, at first %+v", len(s.logged), now, s.idle)
}

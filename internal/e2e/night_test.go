package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

var nightSeed = flag.Uint64("night", 1, "the seed of the scripted night")

// nightFaults are each some steps in the machine room, and the entries that the report must have for them.
var nightFaults = []struct{ steps, entries []string }{
	{[]string{"link flap L1/P3 2", "link flap L1/P3 1"}, []string{"node003: flapped 3"}},
	{[]string{"link down L1/C1 4", "link up L1/C1 4", "link flap L1/C1 4 2"}, []string{"Line 1 Chip 1 port 4: flapped 3"}},
	{[]string{"link down L1/P5"}, []string{"node005: down 1, stands"}},
	{[]string{"link down L2/C2 1"}, []string{"Line 2 Chip 2 port 1: down 1, stands"}},
	{[]string{"node down node030", "node up node030"}, []string{"node030: down 1"}},
	{[]string{"node down S4/C1"}, []string{"Spine 4 Chip 1: down 1, stands"}},
	{[]string{"counter add L3/P9 SymbolErrorCounter 200", "counter add L3/P9 SymbolErrorCounter 100"}, []string{"node057: erred 300, symbol-errors 1, stands"}},
	{[]string{"link width L3/P12 1x"}, []string{"node060: slowed 1, stands"}},
	{[]string{"cable remove L4/P2; cable remove L4/P1; cable add L4/P2 node073 1"}, []string{"node073: moved 1", "node074: down 1"}},
	{[]string{"cable remove L4/P20; host add spare L4/P20"}, []string{"spare: replaced 1"}},
}

type morningReport struct {
	BlindSpots    []struct{ Kind string } `json:"blind_spots"`
	Configuration []struct{ User, Message string }
	Entries       []struct {
		Kind, Where, Hosts string
		Stands             bool
		Faults             []struct {
			What   string
			Count  int
			Errors map[string]int
		}
	}
}

func (s server) morningReport() morningReport {
	s.tb.Helper()
	var answer struct{ Result morningReport }
	if err := json.Unmarshal([]byte(s.run("report | json")), &answer); err != nil {
		s.tb.Fatal(err)
	}
	return answer.Result
}

func (r morningReport) isBlindBy(kind string) bool {
	return slices.Contains(r.BlindSpots, struct{ Kind string }{kind})
}

// entries words them as nightFaults does.
func (r morningReport) entries() (entries []string) {
	for _, e := range r.Entries {
		name, _, _ := strings.Cut(e.Where, " to ")
		if e.Kind == "host" {
			name, _, _ = strings.Cut(name, " ")
		}
		var words []string
		for _, f := range e.Faults {
			// Whether a sweep comes between the old cable and the new is a matter of chance.
			if isRecabled := name == "spare" || name == "node073"; !isRecabled || f.What != "down" {
				words = append(words, fmt.Sprint(f.What, " ", max(f.Count, f.Errors["SymbolErrorCounter"])))
			}
		}
		if e.Stands {
			words = append(words, "stands")
		}
		entries = append(entries, name+": "+strings.Join(words, ", "))
	}
	slices.Sort(entries)
	return entries
}

// TestANightOfFaultsAndKills kills the daemon in the midst of faults, and leaves it dead through others.
func TestANightOfFaultsAndKills(t *testing.T) {
	t.Parallel()
	random, sim := rand.New(rand.NewPCG(*nightSeed, 0)), newSimulator()
	room := serveWith(t, isrshPath(), t.TempDir(), "--model", "9096", "--sm", "disable", "--ibsim", string(sim))
	room.run("config pm pm disable")
	state := t.TempDir()
	start := func() server {
		return serveWith(t, isrshPath(), state, "--fabric", "ibsim:"+string(sim), "--attach", "node001")
	}
	manager := start()
	manager.run("config pm interval set 1")
	eventually(t, "the evening's polls", func() bool { return !manager.morningReport().isBlindBy("not-polled") })

	var waiting [][]string
	var want []string
	for _, fault := range nightFaults {
		waiting, want = append(waiting, fault.steps), append(want, fault.entries...)
	}
	kills := 0
	for len(waiting) > 0 {
		i := random.IntN(len(waiting))
		step := waiting[i][0]
		if waiting[i] = waiting[i][1:]; len(waiting[i]) == 0 {
			waiting = slices.Delete(waiting, i, i+1)
		}
		if manager.hasExited() && random.IntN(3) > 0 {
			manager = start()
		}
		// Short delays hit the sweep that the fault causes, and long ones the poll and the writing after it.
		delay := time.Duration(random.IntN(10<<random.IntN(8))) * time.Millisecond
		isKilled := !manager.hasExited() && random.IntN(3) > 0
		t.Logf("%s; alive: %v, killed: %v, after %v", step, !manager.hasExited(), isKilled, delay)
		room.run("emulator; " + step)
		if time.Sleep(delay); isKilled {
			manager.stop(os.Kill)
			kills++
		}
	}
	manager.stop(os.Kill)
	manager = start()

	slices.Sort(want)
	var morning morningReport
	for began := time.Now(); time.Since(began) < timeout/3; time.Sleep(200 * time.Millisecond) {
		if morning = manager.morningReport(); slices.Equal(morning.entries(), want) {
			break
		}
	}
	text := manager.run("report")
	t.Logf("after %d kills:\n%s", kills+1, text)
	if got := morning.entries(); !slices.Equal(got, want) {
		t.Errorf("the report has\n%s\n\nand not\n%s\n\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"), manager.run("events show"))
	}
	if !morning.isBlindBy("not-watched") || len(morning.Configuration) != 1 || morning.Configuration[0].User == "" {
		t.Errorf("the report must tell of the kills, and of who set the interval: %+v", morning)
	}
	if lines := strings.Count(text, "\n"); lines > 23 {
		t.Errorf("the report has %d lines", lines)
	}
}

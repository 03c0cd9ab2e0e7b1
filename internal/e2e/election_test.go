package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

// startManager runs a second isrsh on a simulator's fabric. It polls a master twice before it takes over.
func (s simulator) startManager(tb testing.TB, node string, priority int) server {
	tb.Helper()
	state, fabric := tb.TempDir(), []string{"--fabric", "ibsim:" + string(s), "--attach", node}
	isrsh(tb, append(fabric, "--state", state, "--sm", "disable", "-c", fmt.Sprintf("enable; config sm; sm-info polling-retries set 2; sm-info priority set %d", priority))...)
	return serve(tb, state, fabric...)
}

func (s simulator) startOpenSM(tb testing.TB, node string, priority int) *daemon {
	tb.Helper()
	options := writeFile(tb, "opensm.conf", "sminfo_polling_timeout 500\npolling_retry_number 2\nsweep_interval 1\nforce_log_flush TRUE\n")
	command := s.command(tb, "opensm", "-F", options, "-p", fmt.Sprint(priority), "-f", "stdout")
	command.Env = append(command.Env, "SIM_HOST="+node)
	return startDaemon(tb, command)
}

// hasManagers waits until sm-list show has just these lines, each given by its start and its priority.
func (s server) hasManagers(want ...string) {
	s.tb.Helper()
	eventually(s.tb, fmt.Sprint(want), func() bool {
		var got []string
		for line := range strings.Lines(s.run("sm-list show | exclude ^Adaptive")) {
			if words := strings.Fields(line); len(words) > 6 {
				got = append(got, words[0]+" "+strings.TrimPrefix(words[6], "Priority:"))
			}
		}
		return fmt.Sprint(got) == fmt.Sprint(want)
	})
}

const listLIDs = "utilities ibnetdiscover -p"

func TestElectionBetweenOurOwn(t *testing.T) {
	t.Parallel()
	sim := serveSim(t, "--model", "9096")
	observer := sim.server
	lids := observer.run("config sm sm-info mode set disable; " + listLIDs)
	second := sim.startManager(t, "node002", 14)
	first := sim.startManager(t, "L2/C1", 15)
	observer.hasManagers("Master 15", "Standby 14")
	wantAll(t, observer.run("sm-list show"),
		"Master SM: Port=0 LID=4 GUID=0x0008f104003f0a12 devid=23049 Priority:15 Node_Type=SW Node_Description=ISR9288/ISR9096 Voltaire sLB-24\n",
		"Standby SM: Port=1 LID=14 GUID=0x0002c90200200005 devid=23108 Priority:14 Node_Type=CA Node_Description=node002 HCA-1\n")
	const edit = "config sm; begin; sm-info hoq set 17; sm-info priority set 13; preview; abort; begin; sm-info hoq set 17; commit; sm-info hoq set 16"
	if got := finish(t, isrshCommand(t, "--state", second.state, "--connect", "-c", "enable; "+edit)).stderr; strings.Count(got, "warning: this does not reach the fabric now: the subnet manager is standby") != 3 {
		t.Errorf("a standby's preview, commit and typed change:\n%s", got)
	}
	const outrank = "enable; config sm; begin; sm-info priority set 15; preview; abort"
	if got := finish(t, isrshCommand(t, "--state", second.state, "--connect", "-c", outrank)).stderr; !strings.Contains(got, "only if it has the same SM_Key") {
		t.Errorf("a preview of outranking the master:\n%s", got)
	}
	first.stop(os.Kill)
	second.shows("events show", "did not answer as master to 2 polls")
	observer.hasManagers("Master 14")
	serve(t, first.state, "--attach", "L2/C1")
	observer.hasManagers("Master 15", "Standby 14")
	wantSameLines(t, observer.run(listLIDs), lids)
}

func TestElectionWithOpenSM(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(*testing.T) simulator{
		"on ibsim": func(t *testing.T) simulator { t.Helper(); return startIbsim(t, modelFile(t, "9096")).simulator },
		"on our fabric": func(t *testing.T) simulator {
			t.Helper()
			return serveSim(t, "--model", "9096", "--sm", "disable").simulator
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sim := start(t)
			ours := sim.startManager(t, "node002", 5)
			lids := ours.run(listLIDs)
			theirs := sim.startOpenSM(t, "node003 HCA-1", 9)
			ours.hasManagers("Master 9", "Standby 5")
			theirs.await(t, "SUBNET UP")

			ours.run("config sm sm-info priority set 12")
			ours.hasManagers("Master 12", "Standby 9")
			ours.run("config sm sm-info mode set disable")
			ours.hasManagers("Master 9")

			ours.run("config sm; sm-info priority set 1; sm-info mode set enable")
			ours.hasManagers("Master 9", "Standby 1")
			theirs.stop(os.Kill)
			ours.hasManagers("Master 1")
			ours.shows("routing show", "Active engine:    balanced-routing")
			wantAll(t, ours.run("utilities route verify"), "all 9120 host pairs")
			wantSameLines(t, ours.run(listLIDs), lids)
		})
	}
}

func BenchmarkTakeover(b *testing.B) {
	for b.Loop() {
		sim := serveSim(b, "--model", "9288", "--sm", "disable")
		first, second := sim.startManager(b, "node001", 15), sim.startManager(b, "node002", 14)
		sim.server.hasManagers("Master 15", "Standby 14")
		first.stop(os.Kill)
		start := time.Now()
		second.shows("events show", "subnet-up")
		b.ReportMetric(time.Since(start).Seconds(), "s-with-2-polls-of-1s")
	}
}

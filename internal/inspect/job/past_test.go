package job_test

import (
	"cmp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"isrsh/internal/testkit/switchtest"
)

// The bubble's clock starts at midnight. A fault stands from 00:03 to 00:04, and the question is asked at 00:06.
func TestAFaultThatIsOverIsExplained(t *testing.T) {
	for _, c := range []struct {
		name, fault, repair, nodes string
		want                       []string
	}{
		{"sound", "traffic clear", "traffic clear", "", []string{"Verdict: OK: no fault was found in what could be seen", "no port has waited"}},
		{"slow", `link width gpu03 1 1x`, `link width gpu03 1 4x`, "", []string{"Verdict: SLOW: from 2000-01-01 00:03:", "runs at 1X", "drop gpu03", "from 8 to 32"}},
		{"slow elsewhere", `link width gpu03 1 1x`, `link width gpu03 1 4x`, "gpu[05-12]", []string{"Verdict: OK"}},
		{"host away", "node down gpu07", "node up gpu07", "", []string{"Verdict: FAILS", "gpu07 mlx5_0", "was down from 2000-01-01 00:03:", "meets 1 fault"}},
		{"host gone", "node down gpu07", "traffic clear", "", []string{"Verdict: FAILS", "gpu07 mlx5_0", "stayed so"}},
		{"uplink", "link down u0-leaf0 5", "link up u0-leaf0 5", "", []string{"Verdict: SLOW", "u0-leaf0 port 5", "was down from"}},
		{"uplink unused", "link down u0-leaf0 5", "link up u0-leaf0 5", "gpu[01-04]", []string{"Verdict: OK"}},
		{"spine", "node down spine2", "node up spine2", "", []string{"Verdict: SLOW", "switch spine2 was down from"}},
		{"flaps", "link flap u1-leaf0 6 6", "traffic clear", "", []string{"Verdict: SLOW", "u1-leaf0 port 6", "6 times"}},
		{"errors", "errors set u1-leaf0 6 PortRcvErrors 2", "errors set u1-leaf0 6 PortRcvErrors 0", "", []string{"Verdict: SLOW", "counted errors: PortRcvErrors 120 at u1-leaf0"}},
		{"dying", "counter add u1-leaf0 6 SymbolErrorCounter 300", "link down u1-leaf0 6", "", []string{"SymbolErrorCounter 300 at u1-leaf0", "stayed so"}},
		{"one error", "counter add u1-leaf0 6 SymbolErrorCounter 1", "traffic clear", "", []string{"Verdict: OK"}},
		{"waiting", "traffic add gpu01 gpu05; traffic add gpu02 gpu09", "traffic clear", "gpu01,gpu05", []string{"Verdict: SLOW: from 2000-01-01 00:03", "wait up to", "outside the job, gpu02 can be sending"}},
		{"intruder", "traffic add gpu02 gpu09", "traffic clear", "gpu01,gpu05", []string{"others' traffic takes 100%", "busy then"}},
		{"no tables", "counter add u1-leaf0 6 SymbolErrorCounter 300; exit; config sm sm-info mode set disable", "traffic clear", "", []string{"SymbolErrorCounter 300", "today's were followed"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := switchtest.Start(t, rails(1))
				time.Sleep(3 * time.Minute)
				s.Run("emulator; " + c.fault)
				time.Sleep(time.Minute)
				s.Run("emulator; " + c.repair)
				time.Sleep(2 * time.Minute)
				command := "utilities job explain " + cmp.Or(c.nodes, "gpu[01-12]")
				text, ok := s.Try(command + " since 5m until 1m")
				for _, want := range c.want {
					if !strings.Contains(text, want) || ok != strings.HasPrefix(text, "Verdict: OK") {
						t.Errorf("want %q; succeeded: %v\n%s", want, ok, text)
					}
				}
				if text, _ := s.Try("utilities job explain gpu07 since 1m"); c.name == "host gone" && !strings.Contains(text, "had left the fabric: gpu07, last seen on") {
					t.Errorf("after it left:\n%s", text)
				}
				if text, ok := s.Try(command + " since 5m until 4m"); !ok {
					t.Errorf("before the fault:\n%s", text)
				}
			})
		})
	}
}

func TestWhatThePastCannotTellIsSaid(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := switchtest.Start(t, rails(1))
		s.Run("emulator counter add gpu01 1 PortXmitWait 9000000000")
		time.Sleep(2 * time.Minute)
		if text, _ := s.Try("utilities job explain gpu01,gpu05 since 30s"); !strings.Contains(text, "PortXmitWait is saturated") || strings.Contains(text, "no port has waited") {
			t.Errorf("with a counter that has stopped:\n%s", text)
		}
		for words, want := range map[string]string{
			"gpu01 since 3d until 2d": "the history begins at", "gpu01 since 2030-01-01": "yet to come",
			"gpu99 since 30s": `no node is called "gpu99"`, "gpu01 sl 1 since 30s": "no partitions or lanes",
		} {
			if text, ok := s.Try("utilities job explain " + words); ok || !strings.Contains(text, want) {
				t.Errorf("%s: want %q in\n%s", words, want, text)
			}
		}
	})
}

package commands

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"isrsh/internal/event"
)

// wantLines matches each pattern to one line of a text, and lets no other line match other.
func wantLines(t *testing.T, text, other string, patterns ...string) {
	t.Helper()
	rest := text
	for _, pattern := range patterns {
		line := regexp.MustCompile(`(?m)^` + pattern + `.*\n`)
		if len(line.FindAllString(text, -1)) != 1 {
			t.Errorf("want one line like %q in\n%s", pattern, text)
		}
		rest = line.ReplaceAllString(rest, "")
	}
	if extra := regexp.MustCompile(`(?m)^(` + other + `).*`).FindString(rest); extra != "" {
		t.Errorf("%q is too much in\n%s", extra, text)
	}
}

const anyEntry = "STANDS|over|gone|cleared|note"

func TestReport(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t)
		for _, step := range []string{
			"config sm sm-info priority set 7",
			"emulator; link flap L1/P3 3; node down S2/C1; link down L1/P5; node mute node020; link width L1/P12 1x; counter add L1/P9 SymbolErrorCounter 300",
			"emulator; node down L2/C1; cable remove L1/P14; cable remove L1/P15; cable add L1/P15 node014 1; cable remove L1/P7; host add fresh L1/P7",
			"emulator node up L2/C1; alarm clear all",
		} {
			time.Sleep(time.Minute)
			b.run("enable; " + step)
		}
		const width = `STANDS  node012 .*: slowed since .*alarm cleared by hand by tester \(runs at 1X\)$`
		const pulled = `STANDS  node005 .*\(L1/P5\): down since \S+, for 2m00s, alarm cleared by hand by tester$`
		wantLines(t, b.run("report"), anyEntry, width, pulled,
			`STANDS  switch Spine 2 Chip 1: down since`,
			`gone    node015 .*: down .*, then its socket got another cable`,
			`STANDS  node020 .*: did not answer since`,
			`STANDS  node009 .*: counted 300 SymbolErrorCounter; alarm symbol-errors since`,
			`over    node003 .*: flapped 3 times at`,
			`over    switch Line 2 Chip 1: down from \S+ to \S+, for 1m00s; 12 hosts node\[025-030,037-042\]`,
			`over    node014 .*\(L1/P15\): down .*; moved .*\(from .*L1/P14\)\)`,
			`over    fresh .*: down .*; replaced .*\(was node007`,
			`Configuration: changed at .* by tester`, `Routes: `, `Blind spot: the history begins`)
		wantLines(t, b.run("report since 1h node005,node012,ghost"), "STANDS  node0|over    node0", width, pulled, "warning: .* ghost")
		wantLines(t, b.run("report node007 since 1h"), anyEntry, "over    fresh")
		wantLines(t, b.run("report since 1h until 160s"), anyEntry, "From .*no fault")

		diff, err := b.try(NewSession(b.who), "enable; utilities topology diff since 170s")
		if err == nil {
			t.Error("a fabric that differs passes")
		}
		wantLines(t, diff, "extra", "missing node: node005", "missing node: Spine 2", "    before   node014", "replaced node: node007")
		wantLines(t, b.run("enable; utilities topology diff since 1h until 170s"), "missing", "No differences", "warning: the history begins")
		wantLines(t, b.run("events show since 150s until 90s event link-down node node005"), `\d`, `\S+ \S+ +warning +329`)

		for line, want := range map[string]string{
			"report since 1m until 2m": "would end", "report until 2d": "the history begins", "report since 2999-01-01": "yet to come", "report ghost": `no node is called "ghost"`,
		} {
			if got, err := b.try(NewSession(b.who), line); err == nil || !strings.Contains(got, want) {
				t.Errorf("%s: want a failure with %q, got\n%s", line, want, got)
			}
		}
	})
}

// TestReportStates has a minute pass before each step, and before the report.
func TestReportStates(t *testing.T) {
	const leaf = `over    switch Line 1 Chip 1: down`
	for name, c := range map[string]struct{ steps, want []string }{
		"a board that is out": {[]string{"emulator module pull L2"},
			[]string{`STANDS  module-removed since \S+, for 1m00s`, "STANDS  switch Line 2 Chip 1", "STANDS  switch Line 2 Chip 2"}},
		"a board that is back": {[]string{"emulator module pull L2", "emulator module insert L2"},
			[]string{`over    module-removed from \S+ to \S+, for 1m0`, "over    switch Line 2 Chip 1", "over    switch Line 2 Chip 2", "note    module-inserted"}},
		"a notice": {[]string{"smb failover"}, []string{"note    smb-failover", "note    reloaded", "From .*none known to stand"}},
		"a hung host whose switch restarts": {[]string{"emulator node mute node003", "emulator node down L1/C1", "emulator node up L1/C1"},
			[]string{leaf, `STANDS  node003 .*P3\): did not answer [^;]*$`}},
		"a cable that returns with its switch": {[]string{"emulator link down L1/P3; alarm clear all", "emulator node down L1/C1; emulator link up L1/P3", "emulator node up L1/C1"},
			[]string{leaf, `over    node003 .*: down from .* for 1m00s to 2m00s, alarm cleared`}},
		"a slow link beside another manager": {[]string{"config sm sm-info mode set disable", "emulator link width L1/P3 1x", "config sm sm-info mode set enable"},
			[]string{`STANDS  node003 .*: slowed since (between )?00:0[12]:00.*1X`}},
		"a hung host beside another manager": {[]string{"config sm sm-info mode set disable", "emulator node mute node003", "", "", "config sm sm-info mode set enable"},
			[]string{`STANDS  node003 .*: did not answer since between .*, for [23]m.* to [45]m`}},
		"the clock set back": {[]string{"emulator link down L1/P3; emulator link down L1/P5; emulator counter add L1/P9 SymbolErrorCounter 300", "", "clock set 010100001999", "emulator link up L1/P3"},
			[]string{`over    node003 .*: down from 00:00:00 to 00:01:00, for 1m00s$`, `STANDS  node005 .*: down since 00:00:00, for 2m00s$`,
				"STANDS  node009 .*: counted 300 ", "Blind spot: tester set the clock from 2000-.* to 1999-01-01 00:00:00"}},
		"the clock set forward": {[]string{"emulator link down L1/P3", "clock set 010112002000"}, []string{"STANDS  node003", "Blind spot: tester set the clock"}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				b := newBench(t)
				for _, step := range append(c.steps, "") {
					time.Sleep(time.Minute)
					b.run("enable; utilities counters summary; " + step)
				}
				wantLines(t, b.run("report"), anyEntry, c.want...)
			})
		})
	}
}

func TestEventsOfAHostThatLeftAreFoundByItsLID(t *testing.T) {
	b := newBench(t)
	f, err := b.who.Device.View(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	lid := fmt.Sprint(f.Graph.Port(f.HostsByName()[4]).LID)
	b.run("enable; emulator link down L1/P5; emulator link down L1/P6")
	wantLines(t, b.run("events show event link-down node "+lid), `\d`, ".*link-down .*node005")
}

func TestEventsOfASpanOutlastTheLog(t *testing.T) {
	b := newBench(t)
	b.run("enable; emulator link down L1/P5")
	for range 20_000 {
		b.who.Device.Events.Add(event.TestTrap, "filler")
	}
	wantLines(t, b.run("events show event link-down"), `\d`, "There are no such events")
	wantLines(t, b.run("events show since 1h event link-down"), `\d`, ".*link-down .*node005")
}

package commands_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"testing/synctest"
	"time"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/testkit/switchtest"
)

func TestCountersOfASpan(t *testing.T) {
	file := filepath.Join(t.TempDir(), "span.csv")
	synctest.Test(t, func(t *testing.T) {
		s := switchtest.Start(t, hardwaretest.Sketch("A-h1 A-h2 A-h3"))
		expect := func(command string, succeeds bool, want string) {
			t.Helper()
			if text, ok := s.Try("utilities " + command); ok != succeeds || !regexp.MustCompile("(?s)"+want).MatchString(text) {
				t.Errorf("%s: want %v and %q in\n%s", command, succeeds, want, text)
			}
		}
		s.Run("emulator; counter add h1 1 SymbolErrorCounter 7")
		time.Sleep(10 * time.Minute)
		s.Run("emulator; errors set h2 1 PortRcvErrors 2; traffic add h2 h3 gbps 4")
		time.Sleep(10 * time.Minute)
		for range 3 {
			expect("counters show h2 1", true, `PortRcvErrors +\d+ +(2\.0|1\.9|2\.1) `)
		}
		s.Run("emulator; traffic clear; node down h2; counter add h3 1 LocalLinkIntegrityErrors 99")
		time.Sleep(20 * time.Minute)

		expect("counters show h2 1 since 28m until 22m", true, `Counted from 2000-01-01 \S+ to .*PortRcvErrors +780 +2\.0 .*Waits a second.*500\.00 MB/s +0 B/s +0 +PortRcvErrors=60\n`)
		expect("counters show h2 1 since 28m until 22m | json", true, `"span":\{"from":.*"course":\[\{"from"`)
		expect("counters show h2 1 since 35m", true, `1 port could not be read.*PortRcvErrors +120\d `)
		expect("counters show h1 1 since 35m", true, `SymbolErrorCounter +0 `)
		expect("counters show h1 1 since 3d", true, `the history begins at .*SymbolErrorCounter +7 `)
		expect("counters show sort PortRcvErrors top 1 since 35m", true, `saturated counter.*\nh2 port 1 to A port \d`)
		expect("counters show since 35m sort PortRcvErrors top 1", true, `\nh2 port 1 to A port \d`)
		expect("counters show h3 s PortRcvErrors", true, `Link from +PortRcvErrors`)
		expect("counters show h3 since 35m", true, `LocalLinkIntegrityErrors=15 \(saturated\)`)
		expect("counters show since 10m", true, `No port has counted anything`)
		expect("counters show h2 since 10m", false, `in the fabric as it was from`)
		expect("counters show since 3d until 2d", false, `the history begins at`)
		expect("counters summary since 28m until 22m", true, `1 with errors. Hosts sent 195\.00 GB, or 500\.00 MB/s`)
		expect("counters export "+file+" h2 since 28m until 22m", true, `1 port`)
	})
	if text, err := os.ReadFile(file); err != nil || !regexp.MustCompile(`,Since,Seconds,Unread\n.*,h2,.*,780,.*,390\.000,no\n$`).Match(text) {
		t.Errorf("the export: %v\n%s", err, text)
	}
}

package commands

import (
	"crypto/ed25519"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"isrsh/internal/config/settings"
	"isrsh/internal/testkit"
)

// allocated runs a line for each number from first to last in one candidate, and returns the bytes that this allocates.
func (b bench) allocated(line func(n int) string, first, last int) uint64 {
	b.tb.Helper()
	var script strings.Builder
	for n := first; n <= last; n++ {
		fmt.Fprintln(&script, line(n))
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	b.run("enable\nconfig\nbegin\n" + script.String() + "commit\n")
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestCostOfALineDoesNotGrowWithItsTable(t *testing.T) {
	testkit.LongComputation(t)
	numbered := func(format string) func(int) string {
		return func(n int) string { return strings.ReplaceAll(format, "#", fmt.Sprintf("%04d", n)) }
	}
	key := func(n int) string {
		public, _ := ssh.NewPublicKey(ed25519.PublicKey(fmt.Sprintf("%032d", n)))
		return "security ssh-key add admin " + settings.KeyText(public)
	}
	for name, line := range map[string]func(int) string{
		"racks":      numbered("group rack add r#\ngroup rack assign r# 0xabc#\ngroup rack rename r# s#\ngroup rack add t#\ngroup rack delete t#"),
		"names":      numbered("names node-name set 0xabc# a#\nnames node-name set a# b#"),
		"partitions": numbered("partition add p# #\npartition member add p# 0xabc# full\npartition add q# 3#\npartition delete q#"),
		"spines":     numbered("sm spines # set 0xabc#"),
		"keys":       key,
	} {
		const few, many = 50, 600
		b := newBench(t)
		small := b.allocated(line, 1, few)
		large := b.allocated(line, few+1, few+many)
		if perSmall, perLarge := small/few, large/many; perLarge > perSmall*5/4 {
			t.Errorf("%s: an entry takes %d bytes among %d, and %d among %d", name, perSmall, few, perLarge, many)
		}
	}
}

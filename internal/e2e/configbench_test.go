package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// BenchmarkLongBatch takes the CPU time of whole processes that fill a table of an ISR 9288, line by line.
func BenchmarkLongBatch(b *testing.B) {
	for _, table := range []struct{ name, first, line string }{
		{"racks", "", "group rack add r%d"},
		{"names", "", "names node-name set 0xabc%06d host%[1]d"},
		{"members", "partition add p 5", "partition member add p 0xabc%06d full"},
	} {
		for _, batch := range []struct {
			lines  int
			atomic bool
		}{{2000, true}, {8000, true}, {249_999, true}, {2000, false}, {8000, false}} {
			if table.name != "racks" && batch.lines > 2000 && !batch.atomic {
				continue // minutes, most of them spent on the fabric
			}
			b.Run(fmt.Sprintf("%s/%d/atomic=%v", table.name, batch.lines, batch.atomic), func(b *testing.B) {
				var script strings.Builder
				fmt.Fprintf(&script, "enable\nconfig\n%s\n", table.first)
				for n := range batch.lines {
					fmt.Fprintf(&script, table.line+"\n", n)
				}
				file := writeFile(b, "batch", script.String())
				for b.Loop() {
					command := isrshCommand(b, "--model", "9288", "--state", b.TempDir(), "-f", file, fmt.Sprint("--atomic=", batch.atomic))
					succeed(b, command)
					b.ReportMetric((command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds(), "s-cpu")
				}
			})
		}
	}
}

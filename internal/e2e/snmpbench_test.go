package e2e

import (
	"bytes"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// BenchmarkTrapDelay times from just before a command reaches a running batch until its link's trap arrives.
func BenchmarkTrapDelay(b *testing.B) {
	manager, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		b.Fatal(err)
	}
	defer manager.Close()
	batch := isrshCommand(b, "--model", "9288")
	commands, err := batch.StdinPipe()
	if err != nil {
		b.Fatal(err)
	}
	running := startDaemon(b, batch)
	fmt.Fprintf(commands, "enable\nconfig snmp manager add %v\nclock show\n", manager.LocalAddr())
	running.await(b, ":")
	var delays []time.Duration
	datagram := make([]byte, 2048)
	for i := range 96 {
		panel, start := fmt.Sprintf("L%d/P%d", i%12+1, i/12+1), time.Now()
		fmt.Fprintf(commands, "emulator link down %s\n", panel)
		_ = manager.SetReadDeadline(start.Add(timeout))
		for size := 0; !bytes.Contains(datagram[:size], []byte("("+panel+")")); {
			if size, _, err = manager.ReadFrom(datagram); err != nil {
				b.Fatal(err, running.output)
			}
		}
		delays = append(delays, time.Since(start))
	}
	slices.Sort(delays)
	b.ReportMetric(delays[len(delays)/2].Seconds()*1000, "ms-median")
	b.ReportMetric(delays[len(delays)-1].Seconds()*1000, "ms-worst")
}

// BenchmarkInforms sends 10,000 in a row, and fails if one is missing at the receiver.
func BenchmarkInforms(b *testing.B) {
	const informs = 10_000
	run := func(b *testing.B, how, address string, received func() string) {
		b.Helper()
		s := serve(b, b.TempDir(), "--model", "9024")
		s.run(fmt.Sprintf("%s; config snmp manager add %s %s inform", addOps, address, how))
		script, start := writeFile(b, "tests", "enable\nconfig snmp\n"+strings.Repeat("trap test\n", informs)), time.Now()
		isrsh(b, "--state", s.state, "--connect", "-f", script)
		s.shows("snmp show | json", `"failed":0,"dropped":0,"queued":0`)
		b.ReportMetric(time.Since(start).Seconds(), "s")
		numbers := map[string]bool{}
		eventually(b, "every sequence number", func() bool {
			for _, found := range regexp.MustCompile(`isrshTrapSequence(?:=|\.0 = Counter32: )(\d+)\s`).FindAllStringSubmatch(received(), -1) {
				numbers[found[1]] = true
			}
			return len(numbers) == informs
		})
		b.ReportMetric(float64(len(numbers)), "received")
	}
	for _, how := range []string{"v2c", "v3 user ops"} {
		version, _, _ := strings.Cut(how, " ")
		b.Run(version+"-to-snmptrapd", func(b *testing.B) {
			trapd, address := startTrapd(b, "authCommunity log public\ncreateUser "+trapdOps)
			run(b, how, address, trapd.output.String)
		})
		b.Run(version+"-to-trap-log", func(b *testing.B) {
			receiver := serve(b, b.TempDir(), "--model", "9024", "--trap-listen", ":0")
			receiver.run(addOps)
			run(b, how, receiver.address("trap-listen"), func() string { return receiver.run("logs trap-log show") })
		})
	}
}

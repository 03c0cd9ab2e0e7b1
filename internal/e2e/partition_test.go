package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const tenants = `config partition; begin; member add Default all limited; member add Default node024 full
	add blue 0x12 mtu 4096 rate 2.5 sl 1 ipoib; member add blue node[001-004] full; member add blue match ^node00[4-8] limited
	add red 0x8301 index0; member add red node003 both; member add red node009 limited
	add wide 0x200; member add wide all limited; member add wide all-switches full; member add wide node002 full
	add empty 0x44; add groups 0x45; multicast add groups ff12::9; multicast add blue ff12:401b::16; commit`

func TestStockToolsReadOurKeys(t *testing.T) {
	t.Parallel()
	own, stock := serveSim(t, "--model", "9024"), startIbsim(t, modelFile(t, "9024"))
	for sim, s := range map[simulator]server{own.simulator: own.server, stock.simulator: serve(t, t.TempDir(), "--fabric", "ibsim:"+string(stock.simulator))} {
		s.run(tenants)
		for _, port := range []string{"0,1", "0 1"} {
			wantAll(t, sim.run(t, "smpquery -D pkeys "+port), "0: 0x7fff 0x0200 0x8012 0x0000")
		}
		wantAll(t, s.run("partition verify"), "Host ports:                   24")
	}
	wantAll(t, own.run(t, "smpquery -D portinfo 0 1"), "PartEnforceInb:..................1", "PartEnforceOutb:.................1")
}

func TestOpenSMWritesTheSameKeysFromOurExport(t *testing.T) {
	t.Parallel()
	ours, theirs, file := serveSim(t, "--model", "9024"), serveSim(t, "--model", "9024", "--sm", "disable"), filepath.Join(t.TempDir(), "partitions.conf")
	ours.server.run(tenants + "; export " + file)
	if log := theirs.run(t, "opensm --once -f stdout -P "+file); strings.Contains(log, "PARSE") {
		t.Error(log)
	}
	queries := "utilities; smpquery -D pkeys 0"
	for port := 1; port <= 24; port++ {
		queries += fmt.Sprintf("; smpquery -D pkeys 0,%d; smpquery -D pkeys 0 %[1]d", port)
	}
	if got, want := ours.server.run(queries), theirs.server.run(queries); got != want {
		t.Error(firstDifference(got, want))
	}
}

// TestCrowdedTablesAreOpenSMs has a cloud's file, which puts every port in more partitions than any table holds.
func TestCrowdedTablesAreOpenSMs(t *testing.T) {
	t.Parallel()
	conf := "Default=0x7fff, ipoib, colour=red : ALL=full;\nodd=010, def=full : NONE, ALL_CA, ALL_SW=ful1;\n"
	for i := range 100 {
		conf += fmt.Sprintf("net%d=%#x, defmember=full : ALL, SELF;\n", i, 0x109+i*0x41)
	}
	file, fabric := writeFile(t, "partitions.conf", conf), generated(t, "fattree2 2")
	ours, theirs := startIbsim(t, fabric), startIbsim(t, fabric)
	s := serve(t, t.TempDir(), "--fabric", "ibsim:"+string(ours.simulator))
	s.run("config partition import " + file)
	theirs.run(t, "opensm --once -f stdout -P "+file)
	for route, keys := range map[string]string{"0": "8 pkeys", "0,1": "64 pkeys", "0,2": "8 pkeys", "0,2,2,1": "64 pkeys"} {
		got, want := ours.run(t, "smpquery -D pkeys "+route), theirs.run(t, "smpquery -D pkeys "+route)
		if wantAll(t, want, keys); got != want || strings.Contains(got, "0x0000") {
			t.Errorf("at %s: %s", route, firstDifference(got, want))
		}
	}
}

// BenchmarkAddMember times the whole command on 3,456 hosts, with the start of a client and the stored revision.
func BenchmarkAddMember(b *testing.B) {
	s := serve(b, b.TempDir(), "--fabric", "fattree:24:3", "--telnet", ":0")
	s.run("config partition; member add Default all limited; add blue 0x12")
	var times []time.Duration
	for b.Loop() {
		for range 21 {
			start := time.Now()
			s.run(fmt.Sprintf("config partition member add blue %d full", 1000+len(times)%3000))
			times = append(times, time.Since(start))
		}
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "ms-median")
	b.ReportMetric(times[len(times)-1].Seconds()*1000, "ms-worst")
}

package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
)

// servedSim is isrsh in the place of ibsim.
type servedSim struct {
	simulator
	server server
}

func serveSim(tb testing.TB, args ...string) servedSim {
	tb.Helper()
	sim := newSimulator()
	return servedSim{sim, serve(tb, tb.TempDir(), append(args, "--ibsim", string(sim))...)}
}

// varying are the parts of an output that differ from one run to the next.
var varying = regexp.MustCompile(`generated on .*|activity count \d+`)

// TestUtilitiesPrintWhatStockOnesDo runs both on one fabric, and compares byte for byte.
func TestUtilitiesPrintWhatStockOnesDo(t *testing.T) {
	t.Parallel()
	common := []string{
		"ibnetdiscover", "ibnetdiscover -g", "ibnetdiscover -p", "ibnetdiscover -l", "ibnetdiscover -H", "ibnetdiscover -f", "ibswitches", "ibhosts",
		"iblinkinfo", "iblinkinfo -l", "iblinkinfo -d", "iblinkinfo -p --switches-only", "iblinkinfo --cas-only", "iblinkinfo -D 0,7",
		"smpquery nodeinfo 2", "smpquery -D nodeinfo 0,1", "smpquery nodedesc 40", "smpquery portinfo 40", "smpquery portinfo 2 0", "smpquery portinfo 2 1",
		"smpquery switchinfo 2", "smpquery pkeys 40", "smpquery pkeys 2 1", "smpquery sl2vl 40", "smpquery sl2vl 2 3", "smpquery vlarb 40 1",
		"smpquery vlarb 2 0", "smpquery guidinfo 40", "smpquery -c nodeinfo 2 0,1",
		"ibroute 2", "ibroute -n 2", "ibroute -a 2 0 9", "ibroute -D 0,7", "ibroute -M 2", "dump_fts", "dump_fts -n",
		"ibtracert 40 60", "ibtracert -n 40 60", "ibtracert 2 60", "ibtracert 40 1", "sminfo",
	}
	for fabric, setup := range map[string]string{
		"--model=9288D": "emulator; link down L2/P2; link width L3/P3 1x; link speed L4/P4 sdr", "--model=9096": "config sm sm-info lmc set 1",
		"--fabric=fattree:12:2": "emulator; link speed node009 1 FDR10; link speed node010 1 EDR",
	} {
		t.Run(fabric, func(t *testing.T) {
			t.Parallel()
			s := serveSim(t, fabric)
			s.server.run(setup)
			for _, line := range common {
				ours, stock := varying.ReplaceAllString(s.server.run("utilities "+line), ""), varying.ReplaceAllString(s.run(t, line), "")
				// The stock tools list a node later if it takes them one more question, as FDR10 does.
				if strings.Contains(setup, "FDR10") {
					ours, stock = strings.Join(sortedLines(ours), "\n"), strings.Join(sortedLines(stock), "\n")
				}
				if ours != stock {
					t.Errorf("%s: %s", line, firstDifference(ours, stock))
				}
			}
		})
	}
}

func firstDifference(got, want string) string {
	a, b := strings.Split(got+"(the end)", "\n"), strings.Split(want+"(the end)", "\n")
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return fmt.Sprintf("line %d differs:\n got %q\nwant %q", i+1, a[i], b[i])
		}
	}
	return "no difference"
}

func TestStockToolsOnOurFabric(t *testing.T) {
	t.Parallel()
	s := serveSim(t, "--model", "9288")
	wantAll(t, s.run(t, "ibnetdiscover -g"), "Chassis 1 (guid 0x8f10400401a2c)", "ISR9288 Spine 4 Chip 3", "ISR9288 Line 12 Chip 2", "[13][ext 6]")
	wantAll(t, s.run(t, "vendstat -N 2"), "hw_dev_id:   0x5a09", "fw_version:  01.00.00")
	wantAll(t, s.run(t, "ibping -c 2 100"), "Pong from node064", "2 received, 0% packet loss")
	wantAll(t, s.run(t, "perfquery -x 2 1"), "PortXmitData:")

	port := func() string { return s.run(t, "smpquery portinfo 2 19") }
	s.run(t, "ibportstate 2 19 disable")
	wantAll(t, port(), "Disabled")
	s.server.shows("ports show | include ^L1/P1\\s", "Disabled")
	s.run(t, "ibportstate 2 19 enable")
	s.server.shows("ports show | include ^L1/P1\\s", "Active")
	s.run(t, "ibportstate 2 19 width 1")
	s.run(t, "ibportstate 2 19 reset")
	s.server.shows("ports show | include ^L1/P1\\s", "Active  1x")

	wantAll(t, s.run(t, "perfquery 2 19"), "LinkDownedCounter:...............2")
	wantAll(t, s.run(t, "perfquery -a 2"), "port 255", "LinkDownedCounter:...............2")
	wantAll(t, finish(t, s.command(t, "ibqueryerrors")).stdout, "port 19: [LinkDownedCounter == 2]", "324 nodes checked, 2 bad nodes found")
	s.run(t, "perfquery -R 2 19")
	wantAll(t, s.run(t, "perfquery 2 19"), "LinkDownedCounter:...............0")

	onHost := s.command(t, "smpquery", "-D", "nodedesc", "0")
	onHost.Env = append(onHost.Env, "SIM_HOST=node017 HCA-1")
	wantAll(t, succeed(t, onHost).stdout, "node017 HCA-1")
}

func TestHundredStockClients(t *testing.T) {
	t.Parallel()
	s := serveSim(t, "--model", "9288")
	// Each of these stays attached until it is killed.
	var pings []*daemon
	for host := range 100 {
		pings = append(pings, startDaemon(t, s.command(t, "ibping", fmt.Sprint(37+host))))
	}
	eventually(t, "100 clients", func() bool {
		sockets, _ := os.ReadFile("/proc/net/unix")
		return strings.Count(string(sockets), string(s.simulator)+":out") == 100
	})
	var all sync.WaitGroup
	for range 4 {
		command := s.command(t, "ibhosts")
		all.Go(func() {
			if hosts, err := command.Output(); err != nil || strings.Count(string(hosts), "\n") != 288 {
				t.Errorf("%v: %.200s", err, hosts)
			}
		})
	}
	all.Wait()
	for _, ping := range pings {
		ping.stop(os.Kill)
	}
	eventually(t, "the killed clients to be dropped", func() bool {
		sockets, _ := os.ReadFile("/proc/net/unix")
		return !strings.Contains(string(sockets), string(s.simulator)+":out")
	})
}

func TestStockOpenSMBringsOurFabricUp(t *testing.T) {
	t.Parallel()
	s := serveSim(t, "--model", "9288", "--sm", "disable")
	partitions := writeFile(t, "partitions.conf", "Default=0x7fff, ipoib : ALL=limited, SELF=full ;\nblue=0x12 : 0x0002c90200200001=full ;\n")
	options := writeFile(t, "opensm.conf", "qos TRUE\nqos_sl2vl 0,1,2,3,3,3,3,3,3,3,3,3,3,3,3,3\nqos_vlarb_low 0:64,1:128,2:192\nqos_max_vls 8\n")
	wantAll(t, s.run(t, "opensm --once -R ftree -e -f stdout -F "+options+" -P "+partitions), "SUBNET UP")
	wantAll(t, s.server.run("utilities; route verify; smpquery pkeys node001; smpquery sl2vl L1/P1; smpquery vlarb node001"),
		"all 82656 host pairs are reachable", "0x7fff 0x8012", "out 19: | 0| 1| 2| 3| 3|", "WEIGHT: |0x40|0x80|0xC0|")
}

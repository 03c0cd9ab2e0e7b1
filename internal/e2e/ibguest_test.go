package e2e

import (
	"bufio"
	"cmp"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"isrsh/internal/e2e/bridge"
	"isrsh/internal/emulator/hardware"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/testkit"
)

var (
	guestControl  = flag.Bool("opensm", false, "let OpenSM manage TestKernel's fabric, as a control")
	guestBinaries = flag.String("binaries", "", "the folder with the isrsh and isrsh-rdma that TestKernel runs, in place of this checkout's")
)

// rig is a running guest/ib.sh, on the fabric fattree:4:2. Ports 1 and 2 of leaf01 to leaf04 go to hosts, port 3 to
// spine01 and port 4 to spine02. The host on port 1 of each leaf is an adapter of the guest.
type rig struct {
	// t is the scenario that is running.
	t       *testing.T
	qemu    *daemon
	bridge  *bridge.Bridge
	network *hardware.Network
	shell   net.Conn
	output  *bufio.Reader
	// last is the latest command with its output, for the report of a failure.
	last string
}

func bootIBGuest(t *testing.T) *rig {
	t.Helper()
	testkit.Program(t, "qemu-system-x86_64")
	if exec.Command("guest/ib.sh", "prepared").Run() != nil {
		testkit.Missing(t, "the InfiniBand guest's image (internal/e2e/guest/ib.sh prepare)")
	}
	folder := cmp.Or(*guestBinaries, binaries)
	command := exec.Command("guest/ib.sh", "run", t.TempDir(), filepath.Join(folder, "isrsh"), filepath.Join(folder, "isrsh-rdma"))
	frames, theirFrames := socketPair(t)
	defer theirFrames.Close()
	shell, theirShell := socketPair(t)
	command.ExtraFiles = []*os.File{theirFrames, theirShell}
	r := &rig{qemu: startDaemon(t, command), bridge: bridge.New(frames), shell: shell, output: bufio.NewReader(shell)}
	theirShell.Close()                                 // so that a QEMU that ends is noticed
	_ = shell.SetDeadline(time.Now().Add(3 * timeout)) // a failure shows in the read
	if _, err := r.output.ReadString('\n'); err != nil {
		t.Fatalf("the guest did not boot: %v\n%s", err, r.qemu.output)
	}
	t.Cleanup(func() {
		if r.network != nil {
			r.network.Close()
		}
	})
	return r
}

func socketPair(t *testing.T) (ours net.Conn, theirs *os.File) {
	t.Helper()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		t.Fatal(err)
	}
	file := os.NewFile(uintptr(pair[0]), "guest")
	defer file.Close()
	if ours, err = net.FileConn(file); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { ours.Close() })
	return ours, os.NewFile(uintptr(pair[1]), "guest")
}

// guestHosts has the nodes of soft0 to soft3. The manager runs on soft0. The others are hosts 1 to 3, with IPoIB
// interfaces ib1 to ib3 at 192.0.2.1 to 192.0.2.3.
var guestHosts = []string{"node001", "node003", "node005", "node007"}

const broadcastGroup = "ff12:401b:ffff::ffff:ffff"

// enter starts a scenario, which shows the guest's logs if it fails.
func (r *rig) enter(t *testing.T) {
	t.Helper()
	r.t = t
	t.Cleanup(func() {
		if t.Failed() && !r.qemu.hasExited() {
			logs, _ := r.try("cat isrsh.log; tail -n 20 opensm*.log; sm 'events show last 40; alarms show'; dmesg | tail -n 15")
			t.Log(logs, r.qemu.output)
		}
	})
}

// reset ends the managers, and gives the guest new adapters on a new fabric.
func (r *rig) reset() {
	r.t.Helper()
	r.resetWith(false)
}

// resetWith can make host 3 require a global route header.
func (r *rig) resetWith(grhRequired bool) {
	r.t.Helper()
	if r.network != nil {
		r.try(`for pid in $(cat *.pid); do kill -9 $pid; wait $pid; done; cd /; rm -r /tmp/run; dmesg -c`)
		for i := range guestHosts {
			r.bridge.Remove(uint8(i))
		}
		r.sh("while [ -e /sys/class/infiniband/soft3 ]; do sleep 0.05; done")
		r.network.Close()
	}
	wiring, err := topology.FatTree(4, 2)
	r.check(err)
	r.network = hardware.New(wiring)
	r.check(r.bridge.SetNetwork(r.network))
	for i, host := range guestHosts {
		r.check(r.bridge.Add(uint8(i), r.port(host, 1), grhRequired && i == 3))
	}
	r.sh(`mkdir /tmp/run && cd /tmp/run && until [ -e /sys/class/net/ib3 ]; do sleep 0.05; done &&
		for n in 1 2 3; do ip link set ib$n netns $(cat /tmp/net$n.pid) && on $n sh -c "
			echo 1 >/proc/sys/net/ipv6/conf/ib$n/disable_ipv6; ip addr add 192.0.2.$n/24 dev ib$n; ip link set ib$n up"; done`)
}

func (r *rig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// try runs a script in the guest's one shell, which has the functions of guest/ib-init.sh.
func (r *rig) try(script string) (output string, succeeded bool) {
	r.t.Helper()
	const marker = "guest: status "
	start := time.Now()
	_ = r.shell.SetDeadline(start.Add(2 * timeout)) // a failure shows in the read
	fmt.Fprintln(r.shell, strings.ReplaceAll(script, "\n", `\n`))
	for {
		line, err := r.output.ReadString('\n')
		if err != nil {
			r.qemu.stop(os.Kill) // or each later scenario would wait as long
			r.t.Fatalf("%s: %v\n%s%s", script, err, output, r.qemu.output)
		}
		text, status, done := strings.Cut(line, marker)
		if output += text; done {
			r.t.Logf("%.1f s, status %s: %.70q", time.Since(start).Seconds(), strings.TrimSpace(status), script)
			r.last = script + "\n" + output
			return output, status == "0\n"
		}
	}
}

func (r *rig) sh(script string) string {
	r.t.Helper()
	output, succeeded := r.try(script)
	if !succeeded {
		r.t.Fatalf("failed: %s", r.last)
	}
	return output
}

func (r *rig) mustFail(script string) string {
	r.t.Helper()
	output, succeeded := r.try(script)
	if succeeded {
		r.t.Fatalf("did not fail: %s", r.last)
	}
	return output
}

// await polls less often than eventually does, since each look costs the guest's one processor much.
func (r *rig) await(what string, done func() bool) {
	r.t.Helper()
	for start := time.Now(); !done(); time.Sleep(200 * time.Millisecond) {
		if time.Since(start) > timeout {
			r.t.Fatalf("waited in vain for %s; the last command was %s", what, r.last)
		}
	}
}

// shows waits until a script succeeds and prints each text.
func (r *rig) shows(script string, texts ...string) {
	r.t.Helper()
	r.await(fmt.Sprintf("%q from %s", texts, script), func() bool {
		output, succeeded := r.try(script)
		return succeeded && !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(output, text) })
	})
}

// sm returns the script that gives privileged commands to isrsh.
func sm(commands string) string { return "sm '" + commands + "'" }

func (r *rig) needsIsrsh() {
	r.t.Helper()
	if *guestControl {
		r.t.Skip("this needs isrsh's own commands")
	}
}

// startIsrsh starts a daemon that only observes until its takeover.
func (r *rig) startIsrsh() {
	r.t.Helper()
	r.needsIsrsh()
	r.sh(`: >isrsh.log; isrsh --fabric umad:soft0:1 --state state serve --telnet 127.0.0.1:0 >>isrsh.log 2>&1 & echo $! >manager.pid
		until grep -q ^ready isrsh.log || ! kill -0 $!; do sleep 0.1; done; grep -q ^ready isrsh.log`)
}

// startOpenSM writes NAME.pid and opensm-NAME.log. Each option is a line of opensm.conf.
func (r *rig) startOpenSM(name string, adapter int, options ...string) {
	r.t.Helper()
	guid := r.network.Wiring().Port(r.port(guestHosts[adapter], 1)).GUID
	options = append(options, "force_log_flush TRUE", "sminfo_polling_timeout 1000", "polling_retry_number 3")
	r.sh(fmt.Sprintf(`mkdir %[1]s; echo '%[2]s' >%[1]s/conf
		OSM_CACHE_DIR=%[1]s OSM_TMP_DIR=%[1]s opensm -F %[1]s/conf -g %[3]v -f opensm-%[1]s.log >/dev/null 2>&1 & echo $! >%[1]s.pid`,
		name, strings.Join(options, "\n"), guid))
}

// setting is one of sm-info, and the same as a line of opensm.conf.
type setting struct{ isrsh, openSM string }

// startManager lets isrsh take over on soft0, or in the control OpenSM.
func (r *rig) startManager(settings ...setting) {
	r.t.Helper()
	commands, options := "config sm; sm-info polling-retries set 3; ", []string{}
	for _, s := range settings {
		commands, options = commands+"sm-info "+s.isrsh+"; ", append(options, s.openSM)
	}
	if *guestControl {
		r.startOpenSM("manager", 0, options...)
		return
	}
	r.startIsrsh()
	r.sh(sm(commands + "sm-info takeover"))
}

// change alters a setting of the manager while it runs.
func (r *rig) change(s setting) {
	r.t.Helper()
	if *guestControl {
		r.sh("echo " + s.openSM + " >>manager/conf; kill -HUP $(cat manager.pid)")
	} else {
		r.sh(sm("config sm sm-info " + s.isrsh))
	}
}

// startRival lets OpenSM bring the fabric up from soft1.
func (r *rig) startRival(options ...string) {
	r.t.Helper()
	r.startOpenSM("rival", 1, options...)
	r.shows("cat opensm-rival.log", "SUBNET UP")
}

// managerIs waits until the manager on soft0 tells host 2 that it has a state.
func (r *rig) managerIs(state string) {
	r.t.Helper()
	r.shows("sminfo -C soft2 -t 2000 -D 0,1,3,1,1", "SMINFO_"+state)
}

// countEvents counts the texts in isrsh's events. The control has none.
func (r *rig) countEvents(texts ...string) (count int) {
	r.t.Helper()
	if *guestControl {
		return 0
	}
	events := r.sh(sm("events show"))
	for _, text := range texts {
		count += strings.Count(events, text)
	}
	return count
}

// causes calls f and waits for a new event with the text. The control has time for a few sweeps instead.
func (r *rig) causes(text string, f func()) {
	r.t.Helper()
	before := r.countEvents(text)
	f()
	if *guestControl {
		time.Sleep(15 * time.Second)
		return
	}
	r.await(text, func() bool { return r.countEvents(text) > before })
}

// sweepAll makes the manager discover the whole fabric again.
func (r *rig) sweepAll() {
	r.t.Helper()
	if *guestControl {
		r.sh("kill -HUP $(cat manager.pid)")
	} else {
		r.sh(sm("config sm sm-info sm-initiate-fabric-configuration set"))
	}
}

// allPing succeeds if each host reaches the next, starting with ARP.
const allPing = "reaches 1 192.0.2.2 && reaches 2 192.0.2.3 && reaches 3 192.0.2.1"

// works waits until the hosts ping, and isrsh finds no fault in the tables.
func (r *rig) works() {
	r.t.Helper()
	r.shows(allPing)
	if !*guestControl {
		r.shows(sm("utilities route verify"), "all 56 host pairs")
	}
}

// hasAllMembers waits until subnet administration lists the three hosts in the broadcast group.
func (r *rig) hasAllMembers() {
	r.t.Helper()
	r.await("three members", func() bool {
		output, succeeded := r.try("saquery -C soft1 --smkey 1 MCMR --mgid " + broadcastGroup)
		return succeeded && strings.Count(output, "fe80::") == 3
	})
}

func (r *rig) port(node string, number uint8) topology.End {
	r.t.Helper()
	index := slices.IndexFunc(r.network.Wiring().Nodes, func(n topology.Node) bool { return strings.HasPrefix(n.Description, node) })
	if index < 0 {
		r.t.Fatalf("the fabric has no %s", node)
	}
	return topology.End{Node: index, Port: number}
}

func (r *rig) setPlugged(plugged bool, node string, ports ...uint8) {
	r.t.Helper()
	for _, number := range ports {
		r.check(r.network.SetPlugged(r.port(node, number), plugged))
	}
}

func (r *rig) portInfo(at topology.End) (info mad.PortInfo) {
	mad.Decode(r.bridge.Ask(at.Node, mad.Get, mad.AttrPortInfo, uint32(at.Port), nil), &info)
	return info
}

func (r *rig) lid(node string) uint16 { return r.portInfo(r.port(node, 0)).LID }

// delay makes the answers of a class late. Attribute 0 stands for all.
func (r *rig) delay(class mad.Class, attr mad.Attr, by time.Duration) {
	r.bridge.SetFaults(bridge.Faults{Delay: func(answer *mad.Packet) time.Duration {
		if answer.Class() == class && (attr == 0 || answer.Attr() == attr) {
			return by
		}
		return 0
	}})
}

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"isrsh/internal/e2e/bridge"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// scenario is a part of TestKernel.
type scenario struct {
	name string
	run  func(*rig)
}

// managedScenarios start with a manager and hosts that work, and leave them so.
var managedScenarios = []scenario{
	{"pings follow the tables", pingsFollowTheTables},
	{"path for an SL", pathForAnSL},
	{"leaf cut off", leafCutOff},
	{"index0 partition", index0Partition},
	{"refused PortInfo", refusedPortInfo},
	{"helper killed", helperKilled},
	{"driver reloaded", driverReloaded},
	{"unanswered request", unansweredRequest},
	{"loss", lossAndADeadLink},
	{"IPv6", ipv6Works},
	{"own cable out", ownCableOut},
}

// freshScenarios start with a fabric that has never had a manager.
var freshScenarios = []scenario{
	{"slow master", slowMaster},
	{"silent claim", silentClaim},
	{"silent master", silentMaster},
	{"lanes kept", lanesKept},
	{"handover", handover},
	{"pair", pairFailsOver},
	{"SMPs in flight", smpsInFlight},
	{"slow queries", slowQueries},
	{"GRH", answersKeepTheGRH},
	{"M_Key protection", mKeyProtection},
	{"SA key", saKey},
}

var quickSweeps = setting{"sweep-interval set 1", "sweep_interval 1"}

// TestKernel runs the subnet manager on Linux's own InfiniBand stack, in a guest that boots once.
func TestKernel(t *testing.T) {
	t.Parallel()
	r := bootIBGuest(t)
	managed := false
	for _, s := range managedScenarios {
		t.Run(s.name, func(t *testing.T) {
			r.enter(t)
			if !managed {
				r.reset()
				r.startManager()
				r.works()
			}
			defer func() { managed = !t.Failed() }()
			s.run(r)
		})
	}
	for _, s := range freshScenarios {
		t.Run(s.name, func(t *testing.T) {
			r.enter(t)
			r.reset()
			s.run(r)
		})
	}
}

// pingsFollowTheTables is the negative control of every other scenario.
func pingsFollowTheTables(r *rig) {
	r.hasAllMembers()

	r.sh("kill -STOP $(cat manager.pid)") // or it might mend the tables
	defer r.sh("kill -CONT $(cat manager.pid)")
	leaf := r.port("leaf03", 0).Node
	for attr, spoil := range map[mad.Attr]func(block []byte){
		mad.AttrLinearTable: func(block []byte) { block[r.lid("node005")] = mad.NoRoute },
		mad.AttrMulticastTable: func(block []byte) {
			for low := 1; low < len(block); low += 2 {
				block[low] &^= 1 << 1 // port 1 leaves every group
			}
		},
	} {
		right := r.bridge.Ask(leaf, mad.Get, attr, 0, nil)
		wrong := append([]byte(nil), right...)
		spoil(wrong)
		r.bridge.Ask(leaf, mad.Set, attr, 0, wrong)
		r.mustFail("reaches 1 192.0.2.2")
		r.shows("reaches 3 192.0.2.1")
		r.bridge.Ask(leaf, mad.Set, attr, 0, right)
		r.shows("reaches 1 192.0.2.2")
	}
}

// ipv6Works needs each host's solicited-node group, which its neighbours join as senders.
func ipv6Works(r *rig) {
	r.sh(`for n in 1 2 3; do on $n sh -c "cd /proc/sys/net/ipv6/conf/ib$n
		echo 0 >accept_dad; echo 0 >disable_ipv6; ip addr add 2001:db8::$n/64 dev ib$n"; done`)
	r.shows("reaches 1 2001:db8::2 && reaches 2 2001:db8::3 && reaches 3 2001:db8::1")
	r.shows("saquery -C soft1 -g", "ff12:601b:ffff::1:ff00:1\n", "ff12:601b:ffff::1:ff00:2\n", "ff12:601b:ffff::1:ff00:3\n")
	r.works()
}

// ownCableOut loses every host from the sweep, while none of them sees its own link change.
func ownCableOut(r *rig) {
	r.change(quickSweeps) // no trap can arrive
	r.causes("the fabric cannot be seen", func() { r.setPlugged(false, "node001", 1) })
	r.setPlugged(true, "node001", 1)
	r.hasAllMembers()
	r.works()
}

func leafCutOff(r *rig) {
	r.causes("leaf03 is down", func() { r.setPlugged(false, "leaf03", 3, 4) })
	r.mustFail("reaches 1 192.0.2.2")
	r.setPlugged(true, "leaf03", 3, 4)
	r.works()
	r.hasAllMembers()
}

func slowMaster(r *rig) {
	r.startRival("sm_priority 15")
	r.delay(mad.ClassDirected, mad.AttrSMInfo, 400*time.Millisecond)
	r.startManager(setting{"priority set 1", "transaction_timeout 1000"})
	r.managerIs("STANDBY")
	r.delay(mad.ClassDirected, mad.AttrSMInfo, 700*time.Millisecond)
	r.await("more polls than it may miss", func() bool { return r.bridge.Stats().Delayed > 4 })
	r.managerIs("STANDBY")
	if !*guestControl && strings.Contains(r.sh(sm("events show")), "manager is master") {
		r.t.Errorf("there were two masters: %s", r.last)
	}
}

func silentClaim(r *rig) {
	r.needsIsrsh()
	r.startRival()
	r.sh("kill -STOP $(cat rival.pid)")
	r.startIsrsh()
	wantAll(r.t, r.mustFail(sm("config sm sm-info takeover")), "node003", "force")
	if r.portInfo(r.port("node001", 1)).Capabilities&mad.CapIsSM != 0 {
		r.t.Error("the manager runs although its takeover was refused")
	}
	r.sh(sm("config sm; sm-info polling-retries set 2; sm-info takeover force"))
	r.managerIs("MASTER")
	r.works()
}

func silentMaster(r *rig) {
	r.startRival("sm_priority 15")
	r.startManager()
	r.managerIs("STANDBY")
	r.sh("kill -STOP $(cat rival.pid)")
	r.managerIs("MASTER")
	r.hasAllMembers()
	r.works()
}

// lanesKept takes over links that run fewer lanes and a smaller MTU than they could. Only a reset may change those.
func lanesKept(r *rig) {
	r.needsIsrsh() // OpenSM resets the links of hosts instead
	r.startRival("max_op_vls 2")
	r.sh("kill -9 $(cat rival.pid); wait $(cat rival.pid); rm rival.pid")
	var ends []topology.End
	for a, b := range r.network.Wiring().Cables() {
		ends = append(ends, a, b)
	}
	for _, end := range ends {
		info := r.portInfo(end).Unchanged()
		info.NeighborMTU = mad.MTU2048
		data := make([]byte, mad.Size)
		mad.Encode(data, &info)
		r.bridge.Ask(end.Node, mad.Set, mad.AttrPortInfo, uint32(end.Port), data)
	}
	r.startManager()
	r.hasAllMembers()
	r.works()
	for _, end := range ends {
		if info := r.portInfo(end); info.State != mad.Active || info.OperationalVLs != 2 || info.NeighborMTU != mad.MTU2048 {
			r.t.Fatalf("%s port %d is %v, with %d lanes and an MTU of %d", r.network.Wiring().Nodes[end.Node].Description, end.Port,
				info.State, mad.DataVLs(info.OperationalVLs), info.NeighborMTU.Bytes())
		}
	}
}

func handover(r *rig) {
	r.startRival("sm_priority 5", "sweep_interval 1")
	r.startManager()
	r.managerIs("STANDBY")
	r.change(setting{"priority set 14", "sm_priority 14"})
	r.managerIs("MASTER")
	r.shows("cat opensm-rival.log", "Entering STANDBY state")
	if !*guestControl { // OpenSM sends none
		r.await("the acknowledgement", func() bool { return r.bridge.Stats().Acknowledgements > 0 })
	}
	r.hasAllMembers()
	r.works()
	r.mustFail("grep 'ERR 2F04' opensm-rival.log")
}

func index0Partition(r *rig) {
	r.needsIsrsh()
	const firstKey = "cat /sys/class/infiniband/soft2/ports/1/pkeys/0"
	r.sh(sm("config partition; partition add tenant 0x12 ipoib index0; member add tenant node005 full"))
	r.shows(firstKey, "0x8012")
	r.shows("saquery -C soft1 --smkey 1 MCMR --mgid ff12:401b:8012::ffff:ffff", "fe80::")
	r.sh(sm("config partition partition delete tenant"))
	r.shows(firstKey, "0xffff")
	r.works()
}

func refusedPortInfo(r *rig) {
	r.bridge.SetFaults(bridge.Faults{Refuse: func(node string, answer *mad.Packet) bool {
		return strings.HasPrefix(node, "spine") && answer.Attr() == mad.AttrPortInfo && uint8(answer.Modifier()) == 2
	}})
	// A host that leaves makes the manager sweep, and tells when it has.
	r.setPlugged(false, "node002", 1)
	r.sweepAll()
	r.await("a sweep that is refused", func() bool {
		output, succeeded := r.try("saquery -C soft2 -N")
		return r.bridge.Stats().Refused > 0 && succeeded && !strings.Contains(output, "node002")
	})
	wantAll(r.t, r.last, "spine01", "spine02")
	r.shows("reaches 2 192.0.2.3")
	r.bridge.SetFaults(bridge.Faults{})
	r.setPlugged(true, "node002", 1)
	r.works()
}

// pullUplink pulls the cable of leaf03 by which host 2 answers host 1, and returns its port.
func (r *rig) pullUplink() uint8 {
	r.t.Helper()
	uplink := r.bridge.Ask(r.port("leaf03", 0).Node, mad.Get, mad.AttrLinearTable, 0, nil)[r.lid("node003")]
	r.setPlugged(false, "leaf03", uplink)
	return uplink
}

// unansweredRequest makes certain what loss does by chance, and in a fabric this small seldom: all tries of a request fail.
func unansweredRequest(r *rig) {
	r.bridge.SetFaults(bridge.Faults{Delay: func(answer *mad.Packet) time.Duration {
		const hopsToSpines = 2
		if answer.Attr() == mad.AttrPortInfo && answer.HopCount() == hopsToSpines && uint8(answer.Modifier()) == 2 {
			return time.Hour
		}
		return 0
	}})
	uplink := r.pullUplink()
	r.shows(allPing)
	if r.bridge.Stats().Delayed == 0 {
		r.t.Error("every request was answered")
	}
	r.bridge.SetFaults(bridge.Faults{})
	r.setPlugged(true, "leaf03", uplink)
	r.works()
}

func lossAndADeadLink(r *rig) {
	r.change(quickSweeps) // the traps may be lost
	troubles := func() int { return r.countEvents("node-down", "no-answer", "sweep-failed") }
	before := troubles()
	r.bridge.SetFaults(bridge.Faults{Loss: 0.2})
	uplink := r.pullUplink()
	r.shows(allPing)
	r.sweepAll() // a reroute alone takes too few datagrams to meet bad luck
	if r.bridge.Stats().Lost == 0 {
		r.t.Error("nothing was lost")
	}
	r.bridge.SetFaults(bridge.Faults{})
	if troubles() != before {
		r.t.Errorf("the manager gave up on a node: %s", r.last)
	}
	r.setPlugged(true, "leaf03", uplink)
	r.works()
}

func smpsInFlight(r *rig) {
	// Late answers let the manager fill its window, however slow the guest is.
	r.delay(mad.ClassDirected, 0, 30*time.Millisecond)
	r.startManager()
	r.hasAllMembers()
	if got := r.bridge.Stats().MaxInFlight; got < 2 || got > 4 {
		r.t.Errorf("up to %d SMPs waited at one node, want 2 to 4", got)
	}
}

// recovers proves that the manager works again, by a link that only it can bring up.
func (r *rig) recovers() {
	r.t.Helper()
	r.managerIs("MASTER")
	r.setPlugged(false, "node005", 1)
	r.setPlugged(true, "node005", 1)
	r.hasAllMembers()
	r.works()
	r.await("the alarm's end", func() bool { return !strings.Contains(r.sh(sm("alarms show")), "port-lost") })
}

func helperKilled(r *rig) {
	r.needsIsrsh()
	r.causes("port-lost", func() { r.sh("kill -9 $(cat /proc/$(cat manager.pid)/task/*/children)") })
	r.recovers()
}

func driverReloaded(r *rig) {
	r.needsIsrsh()
	r.bridge.Remove(0)
	r.setPlugged(false, "node001", 1)
	r.shows(sm("alarms show"), "port-lost")
	if strings.Contains(r.sh(sm("sm-info show")), "state= master") {
		r.t.Errorf("it is master without a port: %s", r.last)
	}
	r.setPlugged(true, "node001", 1)
	r.check(r.bridge.Add(0, r.port("node001", 1), false))
	r.recovers()
}

func slowQueries(r *rig) {
	r.needsIsrsh()
	r.startRival()
	r.startIsrsh()
	r.delay(mad.ClassPerformance, 0, 400*time.Millisecond)
	if output, _ := r.try(sm(fmt.Sprintf("utilities perfquery %d 1", r.lid("node005")))); !strings.Contains(output, "SymbolErrorCounter") {
		r.t.Errorf("a slow agent: %s", r.last)
	}
	r.delay(mad.ClassAdministration, 0, 1500*time.Millisecond)
	wantAll(r.t, r.sh(sm("utilities saquery -O "+fmt.Sprint(r.lid("node005")))), "node005")
}

func pathForAnSL(r *rig) {
	query := fmt.Sprintf("saquery -C soft1 -p --slid %d --dlid %d --sl 1", r.lid("node003"), r.lid("node005"))
	r.shows(query, "sl......................0x1\n")
}

// answersKeepTheGRH has a host whose kernel drops each answer of subnet administration that lacks the header.
// It joins, but cannot ping: its kernel takes only paths with a hop limit, which OpenSM does not give either.
func answersKeepTheGRH(r *rig) {
	r.resetWith(true)
	r.startManager()
	r.works()
	if r.bridge.Stats().AnswersWithGRH == 0 {
		r.t.Error("no answer had a global route header")
	}
}

func mKeyProtection(r *rig) {
	const key, query = "0x00000000005ec7e7", "smpquery -C soft1 -t 300 -K -D portinfo 0,1 0"
	protected := func(level uint8) func() bool {
		return func() bool { return r.portInfo(r.port("leaf02", 0)).ProtectBits == level }
	}
	r.startManager(setting{"m-key set " + key, "m_key " + key}, setting{"m-key-protection set 1", "m_key_protection_level 1"})
	r.await("level 1", protected(1))
	r.shows(query, "Mkey:............................0x0000000000000000")
	r.works()

	r.change(setting{"m-key-protection set 2", "m_key_protection_level 2"})
	r.await("level 2", protected(2))
	r.mustFail(query)
	r.shows(query+" -y "+key, key)
	r.setPlugged(false, "node005", 1)
	r.setPlugged(true, "node005", 1)
	r.works()
}

func saKey(r *rig) {
	r.startManager(setting{"sa-key set 0x5a", "sa_key 0x5a"})
	r.works()
	const query = "saquery -C soft1 -t 500 MCMR --mgid " + broadcastGroup
	r.shows(query+" --smkey 0x5a | grep -c fe80::", "3\n")
	for _, untrusted := range []string{"", " --smkey 1"} {
		r.mustFail(query + untrusted + " | grep fe80::")
	}
}

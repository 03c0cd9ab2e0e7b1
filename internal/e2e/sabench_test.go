package e2e

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

const (
	// loadWindow is how many requests are under way at once: as many as Linux's queue pair 1 has room to receive.
	loadWindow = 512
	// loadRetry is the silence after which they are sent again, as Linux does with a join.
	loadRetry = 3 * time.Second
)

// loadedHost is an adapter of a watchedSim that sends requests from within the simulator's process.
type loadedHost struct {
	port mad.Port
	gid  mad.GID
	// leafPort is the switch port that it is cabled to.
	leafPort uint8
}

// saLoad is a manager that has brought a fat tree up, and all the hosts.
type saLoad struct {
	testing.TB
	graph   *topology.Graph
	sim     *watchedSim
	manager *daemon
	hosts   []loadedHost
	smLID   uint16
	replies chan mad.Packet
	lastTID uint32
}

// underLoad runs a sub-benchmark for each manager, on a three-level fat tree of switches with so many ports.
func underLoad(b *testing.B, radix int, measure func(*testing.B, *saLoad)) {
	b.Helper()
	for _, name := range []string{"ours", "opensm"} {
		b.Run(fmt.Sprintf("%d/%s", radix*radix*radix/4, name), func(b *testing.B) {
			for b.Loop() {
				l := &saLoad{TB: b, graph: readGraph(b, generated(b, fmt.Sprint("fattree3 ", radix))), replies: make(chan mad.Packet, 16*loadWindow)}
				l.sim = startWatchedSim(b, l.graph.Clone())
				began := time.Now()
				if name == "ours" {
					l.manager = serve(b, b.TempDir(), "--fabric", "ibsim:"+string(l.sim.simulator)).daemon
				} else {
					l.manager = startDaemon(b, l.sim.command(b, "opensm", "--maxsmps", "64", "--consolidate_ipv6_snm_req", "-d2", "-f", "stdout"))
					l.await("SUBNET UP", func() bool { return strings.Contains(l.manager.output.String(), "SUBNET UP") })
				}
				l.sim.untilLastTable(b, began)
				l.attachHosts()
				measure(b, l)
				l.manager.stop(os.Kill)
			}
		})
	}
}

// await is eventually for what takes minutes.
func (l *saLoad) await(what string, done func() bool) {
	l.Helper()
	for start := time.Now(); !done(); time.Sleep(200 * time.Millisecond) {
		if time.Since(start) > 15*time.Minute || l.manager.hasExited() {
			l.Fatalf("waited in vain for %s:\n%.2000s", what, l.manager.output)
		}
	}
}

func (l *saLoad) attachHosts() {
	for end, port := range l.graph.EndPorts() {
		if peer, linked := port.Peer(); linked {
			h := loadedHost{must(l.sim.hardware.AttachPort(end)), mad.NewGID(mad.DefaultPrefix, port.GUID), peer.Port}
			h.port.Listen(func(p *mad.Packet) {
				select {
				case l.replies <- *p:
				default: // it is asked for again
				}
			})
			l.hosts = append(l.hosts, h)
		}
	}
	var info mad.PortInfo
	l.read(l.hosts[0], nil, mad.AttrPortInfo, 0, &info)
	l.smLID = info.SMLID
}

// read asks a node's agent by directed route from a host.
func (l *saLoad) read(h loadedHost, path mad.Path, attr mad.Attr, modifier uint32, into mad.Attribute) {
	var request mad.Packet
	request.SMP(mad.Route{Path: path}, mad.Get, attr, modifier)
	l.send(h, &request)
	for reply := range l.replies {
		if reply.Class().IsSMP() {
			reply.Load(into)
			return
		}
	}
}

func (l *saLoad) send(h loadedHost, request *mad.Packet) {
	if err := h.port.Send(request); err != nil {
		l.Fatal(err)
	}
}

// run has count requests answered, each from the host that build returns. It returns how many were refused, and the longest wait.
func (l *saLoad) run(count int, build func(i int, request *mad.Packet) loadedHost, granted func(i int, reply *mad.Packet)) (refused int, longest time.Duration) {
	first, open := l.lastTID+1, map[int]time.Time{}
	l.lastTID += uint32(count)
	send := func(i int) {
		var request mad.Packet
		h := build(i, &request)
		request.SetTID(uint64(first) + uint64(i))
		l.send(h, &request)
	}
	retry := time.NewTicker(loadRetry / 10)
	defer retry.Stop()
	for next, heard := 0, time.Now(); next < count || len(open) > 0; {
		for ; next < count && len(open) < loadWindow; next++ {
			open[next] = time.Now()
			send(next)
		}
		select {
		case reply := <-l.replies:
			i := int(uint32(reply.TID()) - first)
			since, isOpen := open[i]
			if !isOpen || reply.Lost {
				continue
			}
			delete(open, i)
			heard = time.Now()
			longest = max(longest, heard.Sub(since))
			if reply.Status() != 0 {
				refused++
			} else {
				granted(i, &reply)
			}
		case <-retry.C:
			if time.Since(heard) > 5*time.Minute {
				l.Fatalf("the manager has stopped answering:\n%.2000s", l.manager.output)
			}
			for i, since := range open {
				if waited := time.Since(since); waited > loadRetry && waited%loadRetry < loadRetry/10 {
					send(i)
				}
			}
		}
	}
	return refused, longest
}

// cpuSeconds is the user and system time of the manager's process.
func (d *daemon) cpuSeconds() float64 {
	const userTime, ticksPerSecond = 11, 100
	_, stat, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", d.Process.Pid)))), ") ")
	fields := strings.Fields(stat)
	return float64(must(strconv.Atoi(fields[userTime]))+must(strconv.Atoi(fields[userTime+1]))) / ticksPerSecond
}

// BenchmarkPathRecords has every host ask for the paths to 64 others as rdma_cm does, and then again while a cable is pulled.
func BenchmarkPathRecords(b *testing.B) {
	const peers = 64
	const named = mad.PathByDGID | mad.PathBySGID | mad.PathByPKey | mad.PathByPaths | mad.PathByReversible | mad.PathByServiceID | mad.PathByQoSClass
	for _, radix := range []int{12, 24} {
		underLoad(b, radix, func(b *testing.B, l *saLoad) {
			b.Helper()
			hosts := len(l.hosts)
			peerOf := func(i int) loadedHost { return l.hosts[(i+1+i/hosts*(hosts/peers))%hosts] }
			for _, phase := range []string{"", "-rerouting"} {
				cpu, start, answers := l.manager.cpuSeconds(), time.Now(), 0
				refused, longest := l.run(hosts*peers, func(i int, request *mad.Packet) loadedHost {
					h := l.hosts[i%hosts]
					request.SARequest(l.smLID, mad.Get, &mad.PathRecord{SGID: h.gid, DGID: peerOf(i).gid, PKey: mad.DefaultPKey, Paths: 1, Reversible: true, ServiceID: 0x1064000}, named)
					return h
				}, func(i int, reply *mad.Packet) {
					var path mad.PathRecord
					if reply.Load(&path); path.DGID != peerOf(i).gid || path.DLID == 0 {
						b.Fatalf("a wrong path: %+v", path)
					}
					if answers++; phase != "" && answers == hosts {
						if err := l.sim.hardware.SetPlugged(hardwaretest.Port(l.graph, "pod01-leaf00", uint8(radix)), false); err != nil {
							b.Fatal(err)
						}
					}
				})
				took := time.Since(start)
				if phase != "" {
					b.ReportMetric(l.sim.untilLastTable(b, start).Seconds(), "s-to-last-table")
				}
				b.ReportMetric(float64(answers)/(l.manager.cpuSeconds()-cpu), "paths/cpu-s"+phase)
				b.ReportMetric(float64(answers)/took.Seconds(), "paths/s"+phase)
				b.ReportMetric(longest.Seconds()*1000, "ms-longest"+phase)
				b.ReportMetric(float64(refused), "refused"+phase)
			}
		})
	}
}

// ipoibGroups is how many groups an interface joins when it comes up.
const ipoibGroups = 4

// ipoibJoin returns Linux's join of the broadcast group, of IPv4's and IPv6's all-hosts groups, or of the host's solicited-node group.
func ipoibJoin(which int, port mad.GID) (*mad.MemberRecord, mad.Components) {
	record := &mad.MemberRecord{PortGID: port, PKey: mad.DefaultPKey, JoinState: mad.JoinFull, MGID: [ipoibGroups]mad.GID{
		{0xff, 0x12, 0x40, 0x1b, 0xff, 0xff, 12: 0xff, 0xff, 0xff, 0xff},
		{0xff, 0x12, 0x40, 0x1b, 0xff, 0xff, 15: 1},
		{0xff, 0x12, 0x60, 0x1b, 0xff, 0xff, 15: 1},
		{0xff, 0x12, 0x60, 0x1b, 0xff, 0xff, 11: 1, 0xff, port[13], port[14], port[15]},
	}[which]}
	named := mad.MemberByMGID | mad.MemberByPortGID | mad.MemberByPKey | mad.MemberByJoinState
	if which == 0 {
		return record, named
	}
	record.QKey, record.MTU, record.Rate = 0xb1b, mad.Exact(mad.MTU2048), mad.Exact(mad.Rate10)
	return record, named | mad.MemberByQKey | mad.MemberByMTU.WithSelector() | mad.MemberByRate.WithSelector() |
		mad.MemberByTClass | mad.MemberBySL | mad.MemberByFlowLabel | mad.MemberByHopLimit
}

// BenchmarkJoins times the joins of all hosts, from the first request until the last multicast table is written.
func BenchmarkJoins(b *testing.B) {
	for _, radix := range []int{16, 36} {
		underLoad(b, radix, func(b *testing.B, l *saLoad) {
			b.Helper()
			hosts := len(l.hosts)
			mlids, cpu, start := make([]uint16, hosts*ipoibGroups), l.manager.cpuSeconds(), time.Now()
			refused, _ := l.run(len(mlids), func(i int, request *mad.Packet) loadedHost {
				record, named := ipoibJoin(i/hosts, l.hosts[i%hosts].gid)
				request.SARequest(l.smLID, mad.Set, record, named)
				return l.hosts[i%hosts]
			}, func(i int, reply *mad.Packet) {
				var record mad.MemberRecord
				reply.Load(&record)
				mlids[i] = record.MLID
			})
			b.ReportMetric(time.Since(start).Seconds(), "s-to-last-answer")
			b.ReportMetric(float64(refused), "refused")
			l.await("every member's port in its leaf's table", func() bool { return l.sim.isSilent() && l.leavesHave(mlids) })
			b.ReportMetric(l.sim.untilLastTable(b, start).Seconds(), "s-to-last-table")
			b.ReportMetric(l.manager.cpuSeconds()-cpu, "cpu-s")
		})
	}
}

// leavesHave reports whether each host's switch sends it the MLID of each join that was granted.
func (l *saLoad) leavesHave(mlids []uint16) bool {
	for i, mlid := range mlids {
		if mlid == 0 {
			continue
		}
		var masks mad.MulticastBlock
		h, entry := l.hosts[i%len(l.hosts)], int(mlid-mad.FirstMulticastLID)
		l.read(h, mad.Path{1}, mad.AttrMulticastTable, mad.MulticastModifier(entry/len(masks), int(h.leafPort/16)), &masks)
		if masks[entry%len(masks)]>>(h.leafPort%16)&1 == 0 {
			return false
		}
	}
	return true
}

package e2e

import (
	"bytes"
	"crypto/ed25519"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"testing"

	"golang.org/x/crypto/ssh"
)

const pairKey = "a-long-secret-for-both"

// relay gives a server's SSH listener an address that outlasts its restarts, and records what passes.
type relay struct {
	net.Listener
	mu     sync.Mutex
	target string
	passed bytes.Buffer
}

func newRelay(tb testing.TB, target string) *relay {
	tb.Helper()
	r := &relay{Listener: must(net.Listen("tcp", "127.0.0.1:0"))}
	r.lead(target)
	tb.Cleanup(func() { r.Close() })
	go func() {
		for near, err := r.Accept(); err == nil; near, err = r.Accept() {
			go r.carry(near)
		}
	}()
	return r
}

// lead names the listener behind the relay, or none.
func (r *relay) lead(target string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.target = target
}

func (r *relay) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.passed.Write(p)
}

func (r *relay) carry(near net.Conn) {
	defer near.Close()
	r.mu.Lock()
	target := r.target
	r.mu.Unlock()
	if target == "" {
		return
	}
	far, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	go func() { _, _ = io.Copy(far, io.TeeReader(near, r)); far.Close() }()
	_, _ = io.Copy(near, io.TeeReader(far, r))
}

func (s server) warnings(script string) string {
	s.tb.Helper()
	return succeed(s.tb, isrshCommand(s.tb, "--state", s.state, "--connect", "-c", "enable; "+script)).stderr
}

func TestAPairOverSSH(t *testing.T) {
	t.Parallel()
	sim := serveSim(t, "--fabric", "fattree:8:2", "--sm", "disable")
	first, second := sim.startManager(t, "node001", 9), sim.startManager(t, "node032", 5)
	first.run("config names system-name set first; config partition; partition add blue 0x10; member add blue node[002-009] full;" +
		"member add Default all limited; exit; exit; utilities port drain leaf02 5; config sm sm-info m-key set 0x5ec2e75ec2e7")
	wantAll(t, first.warnings("config sm sm-info hoq set 17"), "a standby lacks this change: the standby at node032")

	toFirst, toSecond := newRelay(t, first.address("ssh")), newRelay(t, second.address("ssh"))
	first.run("config ha; key set " + pairKey + "; peer add " + toSecond.Addr().String())
	wantAll(t, second.warnings("config ha; key set another-long-secret; peer add "+toFirst.Addr().String()), "does not have the same key")
	second.run("config ha key set " + pairKey)
	first.shows("config ha show | json", `"ok":true`)
	second.fails("config partition partition delete blue", "change it on the master, first (")
	wantAll(t, second.run("running-config show; sm-info show"), "partition add blue", "sm priority= 5")
	own := second.run("running-config show")
	second.fails("config replace "+writeFile(t, "other", strings.Replace(own, "hoq set 17", "hoq set 3", 1)), "change it on the master, first (")
	wantAll(t, second.run("config replace "+writeFile(t, "own", strings.Replace(own, "priority set 5", "priority set 4", 1))), "1 change in revision")

	const programmed = "utilities dump_fts; utilities ibnetdiscover -p; utilities smpquery pkeys node002"
	before := first.run(programmed)
	toFirst.lead("")
	first.stop(os.Kill)
	second.shows("events show event subnet-up", "the subnet is up")
	wantAll(t, second.warnings("config sm sm-info hoq set 18"), "a standby lacks this change: the peer first at")
	first = serve(t, first.state)
	toFirst.lead(first.address("ssh"))
	first.shows("sm-info show", "state= master")
	wantAll(t, first.run("sm-info show"), "sm hoq= 18")
	wantSameLines(t, first.run(programmed), before)
	if events := second.run("events show event rerouted"); strings.Contains(events, "entries") {
		t.Errorf("the failover changed routes:\n%s", events)
	}

	for _, r := range []*relay{toFirst, toSecond} {
		r.mu.Lock()
		if passed := r.passed.String(); len(passed) < 1000 || strings.Contains(passed, pairKey) || strings.Contains(passed, "5ec2e7") {
			t.Errorf("%d bytes passed, perhaps with a secret", len(passed))
		}
		r.mu.Unlock()
	}
}

func TestAPairIsSoundOnlyIfAFailoverWouldChangeNothing(t *testing.T) {
	t.Parallel()
	sim := serveSim(t, "--fabric", "fattree:8:2", "--sm", "disable")
	first, second := sim.startManager(t, "node001", 9), sim.startManager(t, "node032", 5)
	toFirst := newRelay(t, first.address("ssh"))
	first.run("config ha; key set " + pairKey + "; peer add " + second.address("ssh"))
	second.run("config pm interval set 3600; config ha; key set " + pairKey + "; peer add " + toFirst.Addr().String())
	isSound := func(sound bool) {
		t.Helper()
		for _, s := range []server{first, second} {
			s.shows("config ha show | json", fmt.Sprintf(`"ok":%v`, sound))
		}
	}
	isSound(true)
	if warnings := first.warnings("config sm sm-info sm-key set 0x77"); warnings != "" {
		t.Errorf("a new SM_Key gives %s", warnings)
	}

	stranger := sim.startManager(t, "node010", 1)
	stranger.run("config sm sm-info sm-key set 0x77")
	isSound(false)
	stranger.run("config sm sm-info mode set disable")
	second.run("config sm sm-info polling-retries set 1000")
	isSound(true)
	sim.server.run("emulator link down node032 1")
	isSound(false)
	wantAll(t, second.run("config ha show"), "discovering")
	sim.server.run("emulator link up node032 1")
	isSound(true)

	// The standby does not poll meanwhile, and so knows of the bad link only from its master.
	first.run("config; sm sm-info bad-ports set enable; pm flapping set 1; pm interval set 1")
	sim.server.run("emulator link down leaf02 5; emulator link up leaf02 5")
	second.run("config sm sm-info polling-retries set 2")
	second.shows("alarms show", "is bad, and routed round")
	first.shows("routing show", "leaf02")
	tables := sim.server.run("utilities dump_fts")
	toFirst.lead("")
	first.stop(os.Kill)
	second.shows("events show event subnet-up", "the subnet is up")
	wantSameLines(t, sim.server.run("utilities dump_fts"), tables)
	wantAll(t, second.run("config sm bad-ports restore leaf02 5; logs bad-ports-log show"), "back in use")
}

func TestAPeerThatLacksTheKeyIsToldNothing(t *testing.T) {
	t.Parallel()
	_, private, _ := ed25519.GenerateKey(nil)
	signer := must(ssh.NewSignerFromKey(private))
	admitsAll := &ssh.ServerConfig{PublicKeyCallback: func(ssh.ConnMetadata, ssh.PublicKey) (*ssh.Permissions, error) { return &ssh.Permissions{}, nil }}
	admitsAll.AddHostKey(signer)
	listener, told := must(net.Listen("tcp", "127.0.0.1:0")), make(chan []byte, 1)
	defer listener.Close()
	go func() {
		caller, err := listener.Accept()
		if err != nil {
			return
		}
		conn, channels, _, _ := ssh.NewServerConn(caller, admitsAll)
		channel, _, _ := (<-channels).Accept()
		proof := ssh.Marshal(must(signer.Sign(nil, append([]byte("pair@isrsh answers "), conn.SessionID()...))))
		_, _ = channel.Write(append([]byte{0, 0, 0, byte(len(proof))}, proof...))
		heard, _ := io.ReadAll(channel)
		told <- heard
	}()
	s := serve(t, t.TempDir(), "--model", "9024")
	s.run("config ha; key set " + pairKey + "; peer add " + listener.Addr().String())
	if heard := <-told; len(heard) > 0 {
		t.Errorf("it was told %q", heard)
	}
	s.run("config ha peer delete " + listener.Addr().String())
	if client, err := ssh.Dial("tcp", s.address("ssh"), &ssh.ClientConfig{User: "isrsh:peer", HostKeyCallback: ssh.InsecureIgnoreHostKey(),
		Auth: []ssh.AuthMethod{ssh.PublicKeys(signer), ssh.Password(pairKey)}}); err == nil {
		client.Close()
		t.Error("a stranger logged in as a peer")
	}
}

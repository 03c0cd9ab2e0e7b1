package e2e

import (
	"crypto/ed25519"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
)

var (
	soakTime = flag.Duration("soak", 0, "how long TestSoak goes on beyond its first rounds")
	soakSeed = flag.Uint64("seed", 1, "the seed of TestSoak's faults")
)

// soak is an ISR 9096 under faults and clients, and what has been seen of it so far.
type soak struct {
	server   server
	sim      simulator
	web      webClient
	key      ssh.Signer
	receiver *daemon
	stream   *transcript
	hands    []*hand
	changes  ledger
	// logged holds the id of each event, from the one with sequence number 1.
	logged []int
	// idle is the size of the process before the first round.
	idle footprint
}

// TestSoak breaks and mends a switch at random while every kind of client works on it.
// The seed fixes each hand's choices, but not how they interleave.
func TestSoak(t *testing.T) {
	t.Parallel()
	const leastRounds = 2
	s := startSoak(t)
	for round, start := 1, time.Now(); round <= leastRounds || time.Since(start) < *soakTime; round++ {
		if !t.Run(fmt.Sprint("round", round), s.round) {
			t.Fatalf("with seed %d; the switch printed:\n%.20000s", *soakSeed, s.server.output)
		}
	}

	s.server.stop(os.Kill)
	s.server = serve(t, s.server.state, "--http", ":0")
	s.web = newWebClient(t, s.server).logIn("admin", "123456")
	s.checkChanges(t)
	s.checkLog(t)
	s.checkRoutes(t)
	s.checkMended(t)
}

func startSoak(t *testing.T) *soak {
	t.Helper()
	s := &soak{sim: newSimulator(), key: must(ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))))}
	for i, choose := range []func(*rand.Rand) fault{cableFault, moduleFault, agentFault} {
		s.hands = append(s.hands, &hand{random: rand.New(rand.NewPCG(*soakSeed, uint64(i))), choose: choose})
	}
	var manager string
	s.receiver, manager = startTrapListener(t, "--community", "public")
	s.server = serve(t, t.TempDir(), "--model", "9096", "--http", ":0", "--snmp", ":0", "--ibsim", string(s.sim))
	// A password takes long to check under the race detector, so most clients do without.
	s.server.run("config security; account set admin privileged; metrics-access set open; ssh-key add admin " + string(ssh.MarshalAuthorizedKey(s.key.PublicKey())))
	s.web = newWebClient(t, s.server)
	// An idle connection would count as a goroutine that leaked.
	s.web.Transport = &http.Transport{DisableKeepAlives: true, ResponseHeaderTimeout: timeout}
	s.web.logIn("admin", "123456")
	s.stream = converse(t, s.openStream(t), nil).seen
	s.do(t, "config pm interval set 2", "config sm sm-info sweep-interval set 3", "config snmp manager add "+manager+" inform", "config snmp trap test",
		"emulator ipoib up node[001-032]")
	s.idle = s.measure(t)
	return s
}

// round has two quiet points: one with faults standing, and one with all of them mended.
func (s *soak) round(t *testing.T) {
	var hands, clients sync.WaitGroup
	done := make(chan struct{})
	for name, c := range s.clients() {
		clients.Go(func() { t.Run(name, func(t *testing.T) { c.repeat(t, done) }) })
	}
	for _, h := range s.hands {
		hands.Go(func() { t.Run("hand", func(t *testing.T) { h.work(t, s) }) })
	}
	hands.Wait()
	close(done)
	clients.Wait()
	defer func() {
		for _, h := range s.hands {
			if t.Failed() {
				t.Logf("a hand did:\n%s", strings.Join(h.diary, "\n"))
			}
			h.diary = nil
		}
	}()
	// A switch that the manager cannot write to is seen by the check, but gets no routes.
	s.hands[2].mendAll(t, s)
	s.checkRoutes(t)
	s.checkChanges(t)

	// Modules go before cables, since a cable needs its board.
	s.hands[1].mendAll(t, s)
	s.hands[0].mendAll(t, s)
	s.checkRoutes(t)
	s.fullDisk(t)
	s.checkMended(t)
	s.checkLog(t)
	s.checkListeners(t)
	s.checkFootprint(t)
}

// answer is what the API says to some commands.
type answer struct {
	Results []struct {
		Result json.RawMessage
		Text   string
	}
	Error string
}

func (s *soak) browser(t *testing.T) webClient {
	t.Helper()
	return webClient{s.web.Client, t, s.web.base}
}

// try runs commands that may fail.
func (s *soak) try(t *testing.T, lines ...string) (a answer) {
	t.Helper()
	status, text := s.browser(t).ask(commandsRoute, commandsBody(lines...))
	if err := json.Unmarshal([]byte(text), &a); err != nil || status != http.StatusOK && status != http.StatusUnprocessableEntity {
		t.Fatalf("%q: status %d, %v: %.2000s", lines, status, err, text)
	}
	return a
}

func (s *soak) do(t *testing.T, lines ...string) answer {
	t.Helper()
	a := s.try(t, lines...)
	if a.Error != "" {
		t.Fatalf("%q: %s", lines, a.Error)
	}
	return a
}

// read decodes the result of a command.
func (s *soak) read(t *testing.T, line string, result any) {
	t.Helper()
	if err := json.Unmarshal(s.do(t, line).Results[0].Result, result); err != nil {
		t.Fatalf("%s: %v", line, err)
	}
}

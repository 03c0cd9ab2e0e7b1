package traps

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/gosnmp/gosnmp"
	"go.uber.org/goleak"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/snmp"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	keys    = snmp.Keys{Hash: "sha256", AuthKey: "auth-secret", Cipher: "aes", PrivKey: "priv-secret"}
	allowed = snmp.Credentials{Community: "public", Users: map[string]*snmp.User{"ops": snmp.NewUser("ops", keys)}}
	down    = event.Event{Sequence: 9, Kind: event.LinkDown, Message: "a link is down", Raises: true}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func socket(t *testing.T, address string) *net.UDPConn {
	t.Helper()
	conn := must(net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.MustParseAddrPort(address))))
	t.Cleanup(func() { conn.Close() })
	return conn
}

func receiver(deliver func(Notification) error) Receiver {
	return Receiver{snmp.NewEngine(), func() snmp.Credentials { return allowed }, &snmp.Stats{}, time.Now, deliver}
}

// listen receives on conn until stop is called or the test ends.
func listen(t *testing.T, conn *net.UDPConn) (got chan Notification, stop func()) {
	t.Helper()
	got, done := make(chan Notification, queueLength), make(chan struct{})
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer close(done)
		receiver(func(n Notification) error { got <- n; return nil }).Serve(ctx, conn)
	}()
	return got, func() { cancel(); conn.Close(); <-done }
}

func sendingTo(conn *net.UDPConn, how string) config.Edit {
	return must(settings.TrapManagers.Edit(conn.LocalAddr().String(), how))
}

func sender(t *testing.T, edits ...config.Edit) *Sender {
	t.Helper()
	engine := snmp.NewEngine()
	s := NewSender(Origin{func() string { return "sw1" }, time.Now, func() time.Duration { return 3 * time.Second }, func() (snmp.Clock, error) { return engine, nil }})
	s.Configure(config.Config{}.With(must(settings.SNMPUsers.Set("ops", keys))).With(edits...))
	t.Cleanup(func() { s.Close() })
	return s
}

const timeout = 45 * time.Second

func next(t *testing.T, got chan Notification) Notification {
	t.Helper()
	select {
	case n := <-got:
		return n
	case <-time.After(timeout):
		t.Fatal("nothing arrived")
		return Notification{}
	}
}

func await(t *testing.T, s *Sender, done func(Status) bool) Status {
	t.Helper()
	for start := time.Now(); !done(s.Managers()[0]); time.Sleep(time.Millisecond) {
		if time.Since(start) > timeout {
			t.Fatalf("still %+v", s.Managers())
		}
	}
	return s.Managers()[0]
}

func TestEveryWayOfSending(t *testing.T) {
	for _, how := range []string{"v1", "v2c", "v2c inform", "v3 user ops", "v3 user ops inform"} {
		conn := socket(t, "127.0.0.1:0")
		got, _ := listen(t, conn)
		s := sender(t, sendingTo(conn, how))
		for sequence := 1; sequence <= 2; sequence++ {
			s.Send(down)
			n := next(t, got)
			want := fmt.Sprintf(`isrshLinkDown isrshTrapSequence=%d isrshEventId=329 isrshEventSeverity=2`, sequence)
			if !strings.Contains(n.String(), want) || !strings.HasSuffix(n.String(), `isrshEventAlarm=9 isrshEventSwitch="sw1"`) ||
				n.Uptime != 300 || !strings.HasPrefix(how, n.Version) || n.Inform != strings.HasSuffix(how, "inform") {
				t.Errorf("%s: uptime %d, %v", how, n.Uptime, n)
			}
		}
		await(t, s, func(m Status) bool { return m.Sent == 2 })
	}
}

func TestInformsOutlastARestartOfTheManager(t *testing.T) {
	t.Parallel()
	conn := socket(t, "127.0.0.1:0")
	_, stop := listen(t, conn)
	s := sender(t, sendingTo(conn, "v3 user ops inform"))
	s.Send(down)
	await(t, s, func(m Status) bool { return m.Sent == 1 })
	stop()
	s.Send(down)
	await(t, s, func(m Status) bool { return m.Retries > 0 && m.Problem == errNobody.Error() })
	got, _ := listen(t, socket(t, conn.LocalAddr().String())) // with another engine id
	if n := next(t, got); n.Variables[0].Value != "2" {
		t.Error(n)
	}
}

func TestATrapAfterARefusedOneLeaves(t *testing.T) {
	conn := socket(t, "127.0.0.1:0")
	s := sender(t, sendingTo(conn, "v2c"))
	conn.Close()
	s.Send(down)
	await(t, s, func(m Status) bool { return m.Sent == 1 })
	got, _ := listen(t, socket(t, conn.LocalAddr().String()))
	s.Send(down)
	if n := next(t, got); n.Variables[0].Value != "2" {
		t.Error(n)
	}
}

func TestADeadManagerHoldsUpNobody(t *testing.T) {
	t.Parallel()
	dead, alive := socket(t, "127.0.0.1:0"), socket(t, "127.0.0.2:0")
	got, _ := listen(t, alive)
	s := sender(t, sendingTo(dead, "v2c inform"), sendingTo(alive, "v2c inform"))
	const sent = queueLength + 100
	for i := 1; i <= sent; i++ {
		s.Send(down)
		if n := next(t, got); n.Variables[0].Value != fmt.Sprint(i) {
			t.Fatalf("number %d is %v", i, n)
		}
	}
	if m := s.Managers()[0]; m.Sent != 0 || m.Dropped == 0 || m.Queued > queueLength+1 || m.Dropped+m.Failed+uint64(m.Queued) != sent {
		t.Errorf("%+v", m)
	}
}

func TestARefusalIsNamed(t *testing.T) {
	conn := socket(t, "127.0.0.1:0")
	listen(t, conn)
	for want, edits := range map[string][]config.Edit{
		"refused it: wrong key":    {sendingTo(conn, "v3 user ops inform"), must(settings.SNMPUsers.Set("ops", snmp.Keys{Hash: "sha256", AuthKey: "a-mistake", Cipher: "aes", PrivKey: "a-mistake"}))},
		"refused it: unknown user": {sendingTo(conn, "v3 user bob inform"), must(settings.SNMPUsers.Set("bob", keys))},
		"there is no user bob":     {sendingTo(conn, "v3 user bob")},
	} {
		s := sender(t, edits...)
		s.Send(down)
		if m := await(t, s, func(m Status) bool { return m.Failed == 1 }); !strings.Contains(m.Problem, want) {
			t.Errorf("want %q: %+v", want, m)
		}
	}
}

func TestTestsAndHeartbeatsPassAnyFilter(t *testing.T) {
	t.Parallel()
	conn := socket(t, "127.0.0.1:0")
	got, _ := listen(t, conn)
	s := sender(t, sendingTo(conn, "v2c"), must(settings.LeastSeverity.Edit("", "critical")), must(settings.Heartbeat.Edit("", "1")))
	s.Send(down)
	s.Send(event.Event{Kind: event.TestTrap})
	seen := map[string]int{}
	for seen["isrshHeartbeat"] < 2 || seen["isrshTest"] == 0 {
		seen[next(t, got).Name]++
	}
	if len(seen) != 2 {
		t.Error(seen)
	}
}

func TestAnInformThatWasNotDeliveredIsNotAcknowledged(t *testing.T) {
	inform := must(snmp.Encode(&gosnmp.SnmpPacket{Version: gosnmp.Version2c, Community: "public", PDUType: gosnmp.InformRequest}))
	for _, failure := range []error{nil, net.ErrClosed} {
		if reply := receiver(func(Notification) error { return failure }).gate().Answer(inform, netip.AddrPort{}); (reply == nil) != (failure != nil) {
			t.Errorf("after %v the reply is % x", failure, reply)
		}
	}
}

func FuzzReceiver(f *testing.F) {
	engine := snmp.NewEngine()
	variables := append(notice{Event: &down}.variables("\x1b[2J\n"), gosnmp.SnmpPDU{Name: "1.3.6", Type: gosnmp.IPAddress, Value: "127.0.0.1"})
	for _, p := range []*gosnmp.SnmpPacket{
		{PDUType: gosnmp.Trap, SnmpTrap: gosnmp.SnmpTrap{Enterprise: "1.3.6", AgentAddress: "127.0.0.1"}},
		{Version: gosnmp.Version2c, PDUType: gosnmp.SNMPv2Trap}, {Version: gosnmp.Version2c, PDUType: gosnmp.InformRequest},
		{Version: gosnmp.Version3, PDUType: gosnmp.InformRequest},
	} {
		if p.Community, p.Variables = "public", variables; p.Version == gosnmp.Version3 {
			allowed.Users["ops"].Secure(p, engine.Now(), gosnmp.AuthPriv|gosnmp.Reportable)
		}
		f.Add(must(snmp.Encode(p)))
	}
	f.Fuzz(func(t *testing.T, datagram []byte) {
		r := receiver(func(n Notification) error {
			if line := n.String(); strings.ContainsFunc(line, func(r rune) bool { return r < ' ' || r >= 0x7f && r < 0xa0 }) {
				t.Errorf("%q could steer a terminal", line)
			}
			return nil
		})
		r.Engine = engine
		r.gate().Answer(datagram, netip.AddrPort{})
		counted := uint64(0)
		for outcome := range snmp.Outcomes {
			counted += r.Stats[outcome].Load()
		}
		if counted != 1 {
			t.Errorf("counted %d times", counted)
		}
	})
}

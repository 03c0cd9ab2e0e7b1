package snmp

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"net"
	"net/netip"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/gosnmp/gosnmp"

	"isrsh/internal/store/state"
)

var (
	alice  = NewUser("alice", Keys{"sha256", "auth-secret", "aes", "priv-secret"})
	engine = Stamp{"our-engine", 7, 1000}
)

func testGate() *Gate {
	return &Gate{
		Engine: ClockAt(engine), Stats: &Stats{}, Takes: []gosnmp.PDUType{gosnmp.GetRequest, gosnmp.GetBulkRequest, gosnmp.SNMPv2Trap},
		Credentials: func() Credentials { return Credentials{"sesame", map[string]*User{"alice": alice}} },
		Handle: func(r *Request) []byte {
			reply, _ := r.Response(gosnmp.NoError, 0, r.Variables)
			return reply
		},
	}
}

func message(t *testing.T, pdu gosnmp.PDUType, secure func(*gosnmp.SnmpPacket)) []byte {
	t.Helper()
	p := &gosnmp.SnmpPacket{PDUType: pdu, MsgID: 5, RequestID: 6, Variables: []gosnmp.SnmpPDU{Text("plain words").At(UpTime)}}
	secure(p)
	datagram, err := Encode(p)
	if err != nil {
		t.Fatal(err)
	}
	return datagram
}

func as(u *User, at Stamp, level gosnmp.SnmpV3MsgFlags) func(*gosnmp.SnmpPacket) {
	return func(p *gosnmp.SnmpPacket) { u.Secure(p, at, level|gosnmp.Reportable) }
}

func with(version gosnmp.SnmpVersion, community string) func(*gosnmp.SnmpPacket) {
	return func(p *gosnmp.SnmpPacket) { p.Version, p.Community = version, community }
}

func TestGate(t *testing.T) {
	const get, private = gosnmp.GetRequest, gosnmp.AuthPriv
	sound := message(t, get, with(gosnmp.Version2c, "sesame"))
	for name, c := range map[string]struct {
		datagram []byte
		want     Outcome
	}{
		"community":        {sound, Accepted},
		"other community":  {message(t, get, with(gosnmp.Version2c, "public")), WrongCommunity},
		"cut short":        {sound[:len(sound)-1], Malformed},
		"bulk in v1":       {message(t, gosnmp.GetBulkRequest, with(gosnmp.Version1, "sesame")), Unexpected},
		"response":         {message(t, gosnmp.GetResponse, with(gosnmp.Version2c, "sesame")), Unexpected},
		"user":             {message(t, get, as(alice, engine, private)), Accepted},
		"other auth key":   {message(t, get, as(NewUser("alice", Keys{"sha256", "a-mistake", "aes", "priv-secret"}), engine, private)), WrongKey},
		"other priv key":   {message(t, get, as(NewUser("alice", Keys{"sha256", "auth-secret", "aes", "a-mistake"}), engine, private)), WrongKey},
		"other user":       {message(t, get, as(NewUser("bob", alice.Keys), engine, private)), UnknownUser},
		"not encrypted":    {message(t, get, as(alice, engine, gosnmp.AuthNoPriv)), LowSecurity},
		"not signed":       {message(t, get, as(alice, engine, gosnmp.NoAuthNoPriv)), LowSecurity},
		"earlier boot":     {message(t, get, as(alice, Stamp{engine.ID, 6, 1000}, private)), Untimely},
		"old":              {message(t, get, as(alice, Stamp{engine.ID, 7, 800}, private)), Untimely},
		"to another":       {message(t, get, as(alice, Stamp{"other-engine", 7, 1000}, private)), UnknownEngine},
		"trap, own engine": {message(t, gosnmp.SNMPv2Trap, as(alice, Stamp{"other-engine", 1, 1}, private)), Accepted},
	} {
		g := testGate()
		reply := g.Answer(c.datagram, netip.AddrPort{})
		if g.Stats[c.want].Load() != 1 {
			t.Errorf("%s: not counted as %v", name, c.want)
		}
		if c.want > WrongKey {
			if reply != nil {
				t.Errorf("%s: answered", name)
			}
			continue
		}
		h, _ := ReadHeader(reply)
		p, err := h.Decode(reply, alice)
		switch {
		case err != nil:
			t.Errorf("%s: the reply: %v", name, err)
		case c.want == Accepted && (p.PDUType != gosnmp.GetResponse || p.RequestID != 6):
			t.Errorf("%s: the reply is %s", name, p.SafeString())
		case c.want != Accepted && (p.PDUType != gosnmp.Report || p.Variables[0].Name != fmt.Sprintf(".%v.%d.0", USMStats, c.want) || h.Engine.ID != engine.ID):
			t.Errorf("%s: the report is %s", name, p.SafeString())
		}
	}
}

func TestAnOldTrapIsNotTakenAgain(t *testing.T) {
	g := testGate()
	for _, at := range []Stamp{{"sender", 2, 500}, {"sender", 2, 400}, {"sender", 2, 300}, {"sender", 1, 900}, {"sender", 3, 0}} {
		g.Answer(message(t, gosnmp.SNMPv2Trap, as(alice, at, gosnmp.AuthPriv)), netip.AddrPort{})
	}
	if taken, refused := g.Stats[Accepted].Load(), g.Stats[Untimely].Load(); taken != 3 || refused != 2 {
		t.Errorf("%d taken and %d refused", taken, refused)
	}
}

func TestEachMessageHasItsOwnSalt(t *testing.T) {
	first, second := message(t, gosnmp.GetRequest, as(alice, engine, gosnmp.AuthPriv)), message(t, gosnmp.GetRequest, as(alice, engine, gosnmp.AuthPriv))
	if bytes.Contains(first, []byte("plain words")) || bytes.Equal(first[len(first)-16:], second[len(second)-16:]) {
		t.Errorf("% x\n% x", first, second)
	}
}

// The keys are those of RFC 3414, A.3.
func TestLocalizedKeys(t *testing.T) {
	at := Stamp{ID: strings.Repeat("\x00", 11) + "\x02"}
	for hash, want := range map[string]string{"md5": "526f5eed9fcce26f8964c2930787d82b", "sha": "6695febc9288e36282235fc7151f128497b38f3f"} {
		if got := hex.EncodeToString(NewUser("u", Keys{Hash: hash, AuthKey: "maplesyrup"}).parameters(at).SecretKey); got != want {
			t.Errorf("%s: %s", hash, got)
		}
	}
}

func TestManyEnginesTakeBoundedMemory(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	const senders = 5 * maxSenders
	g, before := testGate(), heap()
	for i := range senders {
		g.Answer(message(t, gosnmp.SNMPv2Trap, as(alice, Stamp{ID: fmt.Sprint("engine", i)}, gosnmp.AuthPriv)), netip.AddrPort{})
	}
	if grown := heap() - before; grown > 1<<20 || g.Stats[Accepted].Load() != senders {
		t.Errorf("%d accepted, and %d bytes kept", g.Stats[Accepted].Load(), grown)
	}
	runtime.KeepAlive(g)
}

func TestEveryDatagramOfAFloodIsCounted(t *testing.T) {
	conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	client, err := net.Dial("udp", conn.LocalAddr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	g, busy, resume := testGate(), make(chan struct{}), make(chan struct{})
	g.Handle = func(*Request) []byte {
		close(busy)
		<-resume
		return nil
	}
	go g.Serve(t.Context(), conn)
	sent := uint64(0)
	send := func(datagram []byte) {
		if _, err := client.Write(datagram); err != nil {
			t.Fatal(err)
		}
		sent++
	}
	send(message(t, gosnmp.GetRequest, with(gosnmp.Version2c, "sesame")))
	<-busy
	for range 1000 {
		send(make([]byte, 30_000))
	}
	close(resume)
	// The kernel tells of its losses with the next datagram that gets through.
	for g.Stats[Overflowed].Load() == 0 && sent < 1e6 {
		send([]byte("junk"))
	}
	if lost, malformed := g.Stats[Overflowed].Load(), g.Stats[Malformed].Load(); lost < 500 || malformed == 0 || lost+malformed >= sent {
		t.Errorf("of %d, %d overflowed and %d were malformed", sent, lost, malformed)
	}
}

func TestEncodeContainsPanics(t *testing.T) {
	for _, pdu := range []gosnmp.SnmpPDU{{Name: "1.3", Type: gosnmp.IPAddress, Value: "nonsense"}, {Name: "1.3", Type: gosnmp.ObjectIdentifier, Value: 7}} {
		if _, err := Encode(&gosnmp.SnmpPacket{PDUType: gosnmp.GetResponse, Variables: []gosnmp.SnmpPDU{pdu}}); err == nil {
			t.Errorf("%v was encoded", pdu)
		}
	}
}

func TestANegativeRequestIDComesBack(t *testing.T) {
	const id = "\x02\x04\x81\x02\x03\x04"
	request := "\x30\x1b\x02\x01\x01\x04\x06sesame\xa0\x0e" + id + "\x02\x01\x00\x02\x01\x00\x30\x00"
	if reply := testGate().Answer([]byte(request), netip.AddrPort{}); string(reply) != strings.Replace(request, "\xa0", "\xa2", 1) {
		t.Errorf("% x", reply)
	}
}

func TestEngineBoots(t *testing.T) {
	folder, err := state.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Close()
	start := func() Stamp {
		boot, err := OpenEngine(folder, 1)
		if err != nil {
			t.Fatal(err)
		}
		clock, err := boot()
		if err != nil {
			t.Fatal(err)
		}
		return clock.Now()
	}
	if first, second := start(), start(); first.ID != second.ID || first.Boots != 1 || second.Boots != 2 {
		t.Errorf("%+v, then %+v", first, second)
	}
	if err := os.WriteFile(folder.Path(engineFile), []byte("format = 1\nengine-id = \"zz\"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if fresh := start(); fresh.Boots != 1 || !folder.Has(engineFile+".damaged") {
		t.Errorf("after a damaged file: %+v", fresh)
	}
}

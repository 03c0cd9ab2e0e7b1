package ibsim

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
	"golang.org/x/sys/unix"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type testNetwork struct{ *hardware.Network }

func (h testNetwork) AttachAt(node string) (mad.Port, error) {
	g := h.Wiring()
	index := hardwaretest.Node(g, node)
	if index < 0 && node != "" {
		return nil, errors.New("no such node")
	}
	return h.Attach(g.Nodes[max(index, 0)].GUID)
}

func nameOf(tb testing.TB) string {
	tb.Helper()
	return fmt.Sprintf("isrsh-%d-%s", os.Getpid(), tb.Name())
}

func startServer(tb testing.TB) (stop func()) {
	tb.Helper()
	server, err := Listen(nameOf(tb), testNetwork{hardware.New(hardwaretest.FatTree(4, 2))})
	if err != nil {
		tb.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { server.Serve(ctx) })
	stop = func() {
		cancel()
		running.Wait()
	}
	tb.Cleanup(stop)
	return stop
}

func dial(tb testing.TB, node string) *Port {
	tb.Helper()
	port, err := Dial(nameOf(tb), node)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { port.Close() })
	return port
}

func wantFabric(tb testing.TB, client *mad.Client) {
	tb.Helper()
	subnet, err := discover.Scan(tb.Context(), client, discover.Options{})
	if err != nil || len(subnet.Nodes) != 14 {
		tb.Fatalf("the scan gave %+v, %v", subnet, err)
	}
}

func TestBadClientsHarmNoOther(t *testing.T) {
	startServer(t)
	stalled := &link{}
	if err := stalled.open(nameOf(t), ""); err != nil {
		t.Fatal(err)
	}
	defer stalled.close()
	var request mad.Packet
	var wire [packetSize]byte
	request.SMP(mad.Route{}, mad.Get, mad.AttrNodeInfo, 0)
	encodePacket(&wire, &request)
	for i := range 2 * longestBacklog {
		if err := stalled.data.send(wire[:len(wire)-i%3/2*i%len(wire)], true); err != nil {
			t.Fatal(err)
		}
	}
	good := dial(t, "leaf02")
	// It also reads no replies to its control messages, and tries to end another's slot.
	for i := range 1000 {
		message := (&control{Slot: good.link.slot, Kind: uint32(i%12 + disconnect)}).encode()
		if err := stalled.control.send(message[:len(message)-i%5/4], true); err != nil {
			t.Fatal(err)
		}
	}
	wantFabric(t, mad.NewClient(good))
	wantFabric(t, mad.NewClient(dial(t, "")))
}

func TestKilledManagerFreesItsPort(t *testing.T) {
	startServer(t)
	first, second := dial(t, "leaf01"), dial(t, "leaf01")
	if err := first.SetIsSM(true); err != nil || second.SetIsSM(true) == nil {
		t.Fatalf("the first got %v, or the second the port too", err)
	}
	first.link.close()
	// The socket goes once its reader has noticed.
	for tries := 0; second.SetIsSM(true) != nil; tries++ {
		if time.Sleep(50 * time.Millisecond); tries == 25 {
			t.Fatal("the port stays taken")
		}
	}
}

func TestARestartIsNoticed(t *testing.T) {
	stop := startServer(t)
	port := dial(t, "")
	if err := port.Check(); err != nil {
		t.Fatal(err)
	}
	stop()
	if _, err := port.Reopen(); err == nil {
		t.Fatal("a simulator that is gone was opened")
	}
	startServer(t)
	if port.Check() == nil {
		t.Fatal("the new simulator passes for the old one")
	}
	next, err := port.Reopen()
	if err != nil {
		t.Fatal(err)
	}
	defer next.Close()
	wantFabric(t, mad.NewClient(next))
	port.node = "leaf02"
	if _, err := port.Reopen(); err == nil {
		t.Error("another port was taken for the same")
	}
}

func TestOtherUsersAreRefused(t *testing.T) {
	for uid, want := range map[int]bool{0: true, os.Geteuid(): true, os.Geteuid() + 1: false} {
		if isTrusted(unix.UnixCredentials(&unix.Ucred{Uid: uint32(uid)})) != want {
			t.Errorf("uid %d: want %v", uid, want)
		}
	}
	if isTrusted(nil) {
		t.Error("a message without credentials is trusted")
	}
}

func FuzzDecodePacket(f *testing.F) {
	f.Add(make([]byte, packetSize))
	f.Fuzz(func(t *testing.T, wire []byte) {
		var first, second mad.Packet
		var again [packetSize]byte
		if decodePacket(append(wire, again[:]...)[:packetSize], &first) {
			if encodePacket(&again, &first); !decodePacket(again[:], &second) || first != second {
				t.Errorf("%+v came back as %+v", first, second)
			}
		}
	})
}

func TestSendAllSendsEachDatagramInOrder(t *testing.T) {
	startServer(t)
	port, packets := dial(t, ""), make([]mad.Packet, 2*batchSize+10)
	returned := make(chan uint32, len(packets))
	port.Listen(func(p *mad.Packet) { returned <- uint32(p.TID()) })
	// Nothing is routed, so each comes back as lost.
	for i := range packets {
		packets[i].SARequest(9, mad.Get, &mad.SAInfo{}, 0)
		if i == 3 {
			packets[i].Request(9, mad.ClassPerformance, mad.Get, 1, 0)
		}
		packets[i].SetTID(uint64(i))
	}
	if err := mad.SendAll(port, packets); err != nil {
		t.Fatal(err)
	}
	for i := range uint32(len(packets)) {
		select {
		case tid := <-returned:
			if tid != i {
				t.Fatalf("datagram %d came back in place of %d", tid, i)
			}
		case <-time.After(10 * time.Second):
			t.Fatalf("datagram %d did not come back", i)
		}
	}
}

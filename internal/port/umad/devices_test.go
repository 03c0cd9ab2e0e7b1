package umad

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/Mellanox/rdmamap"

	"isrsh/internal/ib/mad"
)

// fakeHost builds a sysfs tree from ports given as "DEVICE PORT LAYER STATE".
func fakeHost(t *testing.T, ports ...string) {
	t.Helper()
	class, devices, before := t.TempDir(), t.TempDir(), rdmamap.RdmaClassDir
	rdmamap.RdmaClassDir = class
	t.Cleanup(func() { rdmamap.RdmaClassDir = before })
	for _, port := range ports {
		words := strings.Fields(port)
		folder := filepath.Join(devices, words[0], "ports", words[1])
		_ = os.Symlink(filepath.Join(devices, words[0]), filepath.Join(class, words[0])) // a second port finds it there
		if os.MkdirAll(folder, 0o700) != nil || os.WriteFile(folder+"/link_layer", []byte(words[2]+"\n"), 0o600) != nil ||
			os.WriteFile(folder+"/phys_state", []byte("5: "+words[3]+"\n"), 0o600) != nil {
			t.Fatal("cannot build the tree")
		}
	}
}

func TestChoose(t *testing.T) {
	fakeHost(t, "mlx4_0 1 Ethernet LinkUp", "mlx5_0 1 InfiniBand Polling", "mlx5_0 2 InfiniBand LinkUp")
	for text, want := range map[string]string{
		"": "mlx5_0:2 <nil>", "mlx5_0:1": "mlx5_0:1 <nil>", ":1": "mlx5_0:1 <nil>",
		"mlx4_0": "its RDMA ports are mlx4_0:1 (Ethernet), mlx5_0:1, mlx5_0:2", "mlx5_0:3": "no such InfiniBand port",
	} {
		wanted, _ := ParsePlace(text)
		if place, err := choose(wanted); !strings.Contains(fmt.Sprint(place, " ", err), want) {
			t.Errorf("%q: got %v, %v; want %s", text, place, err, want)
		}
	}
}

func TestFrame(t *testing.T) {
	sent := Frame{Announce, mad.Packet{DLID: 1, SLID: 2, DestQP: 3, SrcQP: 4, SL: 5, PKeyIndex: 6, Lost: true, MAD: [mad.Size]byte{0: 7, 255: 8}}}
	sent.Packet.GID, sent.Packet.FlowLabel = [16]byte{0: 9, 15: 10}, 0xabcde
	sent.Packet.LocalGID, sent.Packet.TrafficClass, sent.Packet.HopLimit = 11, 12, 13
	var pipe bytes.Buffer
	var got Frame
	if sent.Write(&pipe) != nil || got.Read(&pipe) != nil || got != sent {
		t.Errorf("got %+v", got)
	}
}

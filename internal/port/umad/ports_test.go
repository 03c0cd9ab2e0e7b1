package umad

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/Mellanox/rdmamap"
)

func TestPorts(t *testing.T) {
	fakeHost(t, "mlx5_0 2 InfiniBand LinkUp", "rxe0 1 Ethernet Disabled")
	before := netClassDir
	netClassDir = t.TempDir()
	t.Cleanup(func() { netClassDir = before })
	ib, roce := rdmamap.RdmaClassDir+"/mlx5_0/ports/2/", rdmamap.RdmaClassDir+"/rxe0/ports/1/"
	const ipoib = "80:00:02:08:fe:80:00:00:00:00:00:00:00:02:c9:03:00:00:00:"
	for path, text := range map[string]string{
		ib + "state": "4: ACTIVE", ib + "rate": "100 Gb/sec (4X EDR)", ib + "lid": "0x1a", ib + "counters/symbol_error": "7",
		ib + "gids/0":                "fe80:0000:0000:0000:0002:c903:0000:0012",
		netClassDir + "/ib0/address": ipoib + "11", netClassDir + "/ib1/address": ipoib + "12", netClassDir + "/ib1.8001/address": ipoib + "12",
		roce + "state": "1: DOWN", roce + "hw_counters/sent_pkts": "9", roce + "hw_counters/lifespan": "10",
		roce + "gid_attrs/ndevs/0": "eth0", roce + "gid_attrs/ndevs/1": "eth0", roce + "gid_attrs/ndevs/2": "",
	} {
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text+"\n"), 0o600) != nil {
			t.Fatal("cannot write", path)
		}
	}
	got := Ports()
	for i := range got {
		got[i].CharDevices = nil // those are the real host's
	}
	if want := []PortStatus{
		{"mlx5_0", 2, "InfiniBand", "ACTIVE", "LinkUp", "100 Gb/sec (4X EDR)", 26, []string{"ib1", "ib1.8001"}, nil, map[string]uint64{"symbol_error": 7}},
		{"rxe0", 1, "Ethernet", "DOWN", "Disabled", "", 0, []string{"eth0"}, nil, map[string]uint64{"sent_pkts": 9}},
	}; !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

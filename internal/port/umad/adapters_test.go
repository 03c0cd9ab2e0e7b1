package umad

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/Mellanox/rdmamap"

	"isrsh/internal/ib/mad"
)

func TestAdapters(t *testing.T) {
	fakeHost(t, "mlx4_0 1 InfiniBand LinkUp", "mlx4_0 2 Ethernet LinkUp", "rxe0 1 Ethernet LinkUp")
	for name, text := range map[string]string{
		"fw_ver": "2.30.8000", "board_id": "MT_1090120019", "device/device": "0x1003",
		"node_guid": "0002:c903:07e2:5050", "sys_image_guid": "0002:c903:07e2:5053",
		"ports/1/gids/0": "fe80:0000:0000:0000:0002:c903:07e2:5051", "ports/2/gids/0": "fe80:0000:0000:0000:0202:c9ff:fee2:5751",
	} {
		path := filepath.Join(rdmamap.RdmaClassDir, "mlx4_0", name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text+"\n"), 0o600) != nil {
			t.Fatal("cannot build the tree")
		}
	}
	want := []Adapter{
		{"mlx4_0", "2.30.8000", "MT_1090120019", 4099, 0x0002c90307e25050, 0x0002c90307e25053, []mad.GUID{0x0002c90307e25051}},
		{Name: "rxe0"},
	}
	if got := Adapters(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

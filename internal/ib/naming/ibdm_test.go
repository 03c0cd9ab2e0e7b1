package naming

import (
	"fmt"
	"testing"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

func TestIBDMsNames(t *testing.T) {
	g := &topology.Graph{}
	edge := g.AddSwitch("edge", 12)
	for i, description := range []string{"H-1", "H-2/U1", "node1 HCA-2", "gpu1 mlx5_1", "gpu1 mlx5_0", "twin", "twin"} {
		g.AddHost(description, i, topology.End{Node: edge, Port: uint8(i + 1)}, mad.SDR)
	}
	d, guid := New(g, edge, nil), uint64(g.Nodes[3].GUID)
	for name, want := range map[string]string{
		"H-1/U1": "H-1", "h-1/u1": "H-1", "H-2": "H-2/U1", "edge/U1": "edge", "node1/U2": "node1 HCA-2", "gpu1/U1": "gpu1 mlx5_0", "gpu1/mlx5_1": "gpu1 mlx5_1",
		fmt.Sprintf("S%016x/U1", guid): "node1 HCA-2", fmt.Sprintf("S%016x/N%016[1]x", guid): "node1 HCA-2",
		"H-1/U2": "", "H-1/U0": "", "node1/U1": "", "twin/U1": "", "/U1": "",
	} {
		got := ""
		if end, err := d.Resolve(name); err == nil {
			got = d.Description(end.Node)
		}
		if got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

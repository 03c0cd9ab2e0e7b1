package event

import (
	"testing"
	"time"
)

func TestNodesThatLeftAreFoundByName(t *testing.T) {
	l := NewLog(time.Now, nil)
	l.Raise(LinkDown, Subject{Key: "1"}, "the link from MF0;edge-a:MQM8700/U1 port 1 to gpu1.example.org mlx5_0 port 1 is down")
	l.Raise(NodeDown, Subject{Key: "2", Source: "MF0;core1:CS7500/L01/U1", CutOff: "gpu2 mlx5_1, gpu3 mlx5_1"}, "switch core1/L01/U1 is down")
	l.Raise(NodeDown, Subject{Key: "3", CutOff: "gpu4 mlx5_1"}, "switch edge-b is down")
	l.Clear(NodeDown, "3", "switch edge-b is up")
	for name, want := range map[string]bool{
		"edge-a": true, "GPU1": true, "gpu1.example.org mlx5_0": true, "gpu2": true, "gpu2 mlx5_1": true, "core1": true, "MF0;core1:CS7500/L01/U1": true,
		"gpu": false, "edge": false, "gpu2 mlx5_0": false, "gpu4": false, "1": false, "": false,
	} {
		if _, got := l.LastLinkDown(name); got != want {
			t.Errorf("%q: got %v", name, got)
		}
	}
}

package outline

import (
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/mad"
)

// The check makes one finding of a leaf's slow uplinks, and the drawing must still mark each.
func TestEachSlowLinkIsMarked(t *testing.T) {
	g := hardwaretest.FatTree(8, 2)
	leaf := hardwaretest.Node(g, "leaf03")
	for port, peer := range g.Nodes[leaf].Links() {
		if g.Nodes[peer.Node].IsSwitch() {
			g.Nodes[leaf].Ports[port].Speed, g.Port(peer).Speed = mad.SDR, mad.SDR
		}
	}
	d, slow := Of(viewOf(g)).Drawing(), 0
	for _, line := range d.Lines {
		if line.Slow != (line.Rate == "4X SDR") || d.Boxes[line.From].Row != d.Boxes[line.To].Row+1 && d.Boxes[line.To].Row != d.Boxes[line.From].Row+1 {
			t.Errorf("from %v to %v: %+v", d.Boxes[line.From], d.Boxes[line.To], line)
		}
		if line.Slow {
			slow++
		}
	}
	if slow != 4 {
		t.Errorf("%d lines are slow, want 4", slow)
	}
}

package sm

import (
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/mad"
)

func TestTablesGoFirstAfterALoss(t *testing.T) {
	g := hardwaretest.FatTree(4, 3)
	// The manager is at the first switch, and the last LID is lost with one of the others.
	for _, node := range g.Subnets()[0][1:] {
		inLab(t, g.Clone(), func(l *lab) {
			r := l.start(g.Nodes[0].Description)
			var scanned bool
			var lost, early, late, read int
			r.tap.outgoing.Store(new(carrier(func(p *mad.Packet, onward func(*mad.Packet)) {
				switch {
				case p.Attr() == mad.AttrNodeInfo:
					scanned = true
				case p.Attr() != mad.AttrLinearTable:
				case p.Method() == mad.Get:
					read++
				case scanned:
					late++
				default:
					early++
				}
				onward(p)
			})))
			r.tap.incoming.Store(new(carrier(func(p *mad.Packet, onward func(*mad.Packet)) {
				if p.Lost {
					lost++
				}
				onward(p)
			})))
			l.power(g.Nodes[node].Description, false)
			if early == 0 || !scanned || late+read+lost > 0 {
				l.Errorf("%s: %d blocks written before the scan and %d after, %d read, %d requests lost", g.Nodes[node].Description, early, late, read, lost)
			}
			r.wantUp()
			r.wantNews("node-down: switch " + g.Nodes[node].Description + " is down")
		})
	}
}

package pathqos_test

import (
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/mad"
	"isrsh/internal/manager/pathqos"
	"isrsh/internal/testkit/switchtest"
)

func TestAPeersPortIsSelf(t *testing.T) {
	s := switchtest.Start(t, hardwaretest.Sketch("A-a A-b"))
	s.Run(`config qos enable; config qos policy ulp set 1 "default : 3"`)
	f := s.Fabric()
	subnet, peer, other := *f.Subnet, s.End(f.Directory, "a"), s.End(f.Directory, "b")
	subnet.Peers = []mad.GUID{f.Graph.Port(peer).GUID}
	if policy := pathqos.InForce(&subnet, s.Config.Config(), nil); !policy.Port(peer).Self || policy.Port(other).Self {
		t.Errorf("the peer is %+v, and the other host %+v", policy.Port(peer), policy.Port(other))
	}
}

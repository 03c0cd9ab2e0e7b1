package sm

import (
	"fmt"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
)

// violations keeps a port that goes on refusing packets from filling the log. It belongs to the goroutine of respond.
type violations struct {
	since    time.Time
	reported map[violator]bool
}

type violator struct {
	issuer uint16
	mad.PKeyViolation
}

// Within each period, so many different violations are reported, each once.
const violationPeriod, maxViolations = time.Minute, 100

func (m *Manager) reportViolation(trap *mad.Packet) {
	var notice mad.Notice
	trap.Load(&notice)
	violation, isOne := notice.Violation()
	seen, subnet, who := &m.violations, m.Snapshot().Subnet, violator{notice.IssuerLID, violation}
	if time.Since(seen.since) > violationPeriod {
		*seen = violations{time.Now(), map[violator]bool{}}
	}
	if !isOne || subnet == nil || seen.reported[who] || len(seen.reported) >= maxViolations {
		return
	}
	seen.reported[who] = true
	names := naming.New(subnet.Graph, subnet.Self.Node, m.names())
	var concerned []mad.GUID
	describe := func(lid uint16, port uint8) string {
		end, known := names.LIDs.Owner(int(lid))
		if !known {
			return fmt.Sprintf("LID %d", lid)
		}
		if concerned = append(concerned, subnet.Graph.Nodes[end.Node].GUID); port == 0 || int(port) > subnet.Graph.Nodes[end.Node].PortCount() {
			return names.Name(end.Node)
		}
		return names.Port(topology.End{Node: end.Node, Port: port})
	}
	source := describe(notice.IssuerLID, violation.Port)
	text := fmt.Sprintf("%s refused packets from %s to %s for their P_Key 0x%04x", source, describe(violation.SLID, 0), describe(violation.DLID, 0), violation.PKey)
	m.events.AddAbout(event.PKeyViolation, event.Subject{Source: source}, text, concerned...)
}

package sm

import (
	"fmt"
	"slices"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
)

// violations keeps a port that goes on sending traps from filling the log. It belongs to the goroutine of respond.
type violations struct {
	since    time.Time
	reported map[trapSubject]bool
}

// trapSubject is what tells one trap from its repeats.
type trapSubject struct {
	trap, issuer uint16
	mad.PKeyViolation
}

// Within each period, so many different traps are reported, each once.
const violationPeriod, maxViolations = time.Minute, 100

var trapEvents = map[uint16]event.Kind{
	mad.TrapLinkIntegrity: event.LinkIntegrityTrap, mad.TrapBufferOverrun: event.BufferOverrunTrap, mad.TrapFlowControl: event.FlowControlTrap,
	mad.TrapBadMKey: event.MKeyViolation, mad.TrapBadQKey: event.QKeyViolation, mad.TrapBadPKey: event.PKeyViolation, mad.TrapBadPKeyAtSwitch: event.PKeyViolation,
}

func subjectOf(notice *mad.Notice) trapSubject {
	subject := trapSubject{trap: notice.Trap, issuer: notice.IssuerLID}
	switch notice.Trap {
	case mad.TrapBadPKey, mad.TrapBadPKeyAtSwitch:
		subject.PKeyViolation, _ = notice.Violation()
	case mad.TrapBadMKey, mad.TrapBadQKey:
		subject.SLID = notice.KeyViolation().Sender
	default:
		subject.Port = notice.Port()
	}
	return subject
}

// reportViolation makes an event of a trap that tells of a refused packet or a failing link.
func (m *Manager) reportViolation(trap *mad.Packet) {
	var notice mad.Notice
	trap.Load(&notice)
	kind, known := trapEvents[notice.Trap]
	seen, subnet, subject := &m.violations, m.Snapshot().Subnet, subjectOf(&notice)
	if time.Since(seen.since) > violationPeriod {
		*seen = violations{time.Now(), map[trapSubject]bool{}}
	}
	if !known || !notice.Generic || subnet == nil || seen.reported[subject] || len(seen.reported) >= maxViolations {
		return
	}
	seen.reported[subject] = true
	t := trapWords{Fabric: m.viewOf(subnet)}
	formal := trapWords{Fabric: view.Fabric{Subnet: subnet, Directory: t.Formal()}}
	source := formal.describe(subject.issuer, subject.Port)
	text := t.describe(subject.issuer, subject.Port) + " " + t.predicate(&notice, subject)
	m.events.AddAbout(kind, event.Subject{Source: source}, text, t.concerned...)
}

// trapWords names the nodes of a trap, and collects their GUIDs.
type trapWords struct {
	view.Fabric
	concerned []mad.GUID
}

func (t *trapWords) describe(lid uint16, port uint8) string {
	end, known := t.LIDs.Owner(int(lid))
	if !known {
		return fmt.Sprintf("LID %d", lid)
	}
	t.concerned = append(t.concerned, t.Graph.Nodes[end.Node].GUID)
	if port == 0 || int(port) > t.Graph.Nodes[end.Node].PortCount() {
		return t.Name(end.Node)
	}
	return t.Port(topology.End{Node: end.Node, Port: port})
}

func (t *trapWords) predicate(notice *mad.Notice, subject trapSubject) string {
	switch notice.Trap {
	case mad.TrapLinkIntegrity:
		return "has passed its threshold of physical errors, and retrains its link"
	case mad.TrapBufferOverrun:
		return "has passed its threshold of buffer overruns, and retrains its link"
	case mad.TrapFlowControl:
		return "gets no flow control updates, and retrains its link"
	case mad.TrapBadMKey: // the key stays out of the log: it may be a secret that was ours
		return fmt.Sprintf("refused a management datagram from %s for its M_Key", t.sender(notice))
	case mad.TrapBadQKey:
		return fmt.Sprintf("refused packets from %s for their Q_Key 0x%08x", t.sender(notice), notice.KeyViolation().Key)
	default:
		return fmt.Sprintf("refused packets from %s to %s for their P_Key 0x%04x", t.describe(subject.SLID, 0), t.describe(subject.DLID, 0), subject.PKey)
	}
}

// sender follows a directed route back from the port that refused it.
func (t *trapWords) sender(notice *mad.Notice) string {
	violation := notice.KeyViolation()
	if violation.Sender != mad.PermissiveLID && violation.Sender != 0 {
		return t.describe(violation.Sender, 0)
	}
	at, known := t.LIDs.Owner(int(notice.IssuerLID))
	for _, port := range slices.Backward(violation.ReturnPath) {
		if known = known && int(port) <= t.Graph.Nodes[at.Node].PortCount(); known {
			at, known = t.Graph.Nodes[at.Node].Ports[port].Peer()
		}
	}
	if !known {
		return "a directed route"
	}
	t.concerned = append(t.concerned, t.Graph.Nodes[at.Node].GUID)
	return t.Name(at.Node)
}

package traps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"syscall"
	"time"

	"github.com/gosnmp/gosnmp"

	"isrsh/internal/snmp"
)

// A manager's name is looked up again after this long.
const addressLife = time.Minute

// link is the socket to one manager. gosnmp's SendTrap will not do: it cannot be
// interrupted, and spends all retries at once on a manager that is restarting.
type link struct {
	address  string
	origin   Origin
	retiring <-chan struct{}
	retrying func(why error)

	conn    net.Conn
	release func() bool
	dialled time.Time
	user    *snmp.User
	// peer is the manager's engine, by which a version 3 inform goes; it is zero until discovered.
	peer   snmp.Clock
	buffer []byte
}

func (l *link) dial(ctx context.Context) error {
	if l.conn != nil && time.Since(l.dialled) < addressLife {
		return nil
	}
	// Managers mostly listen on IPv4 alone, even where their name has both kinds of address.
	dialer := net.Dialer{Timeout: 5 * time.Second}
	conn, err := dialer.DialContext(ctx, "udp4", l.address)
	if err != nil {
		conn, err = dialer.DialContext(ctx, "udp", l.address)
	}
	switch {
	case err == nil:
		l.hangUp()
		l.conn, l.release = conn, context.AfterFunc(ctx, func() { conn.Close() })
	case l.conn == nil:
		return err
	}
	l.dialled = time.Now() // while the name service is down, the old address is the best there is
	return nil
}

func (l *link) hangUp() {
	if l.conn != nil {
		l.release()
		l.conn.Close()
	}
}

func (l *link) write(p *gosnmp.SnmpPacket) error {
	datagram, err := snmp.Encode(p)
	if err != nil {
		return err
	}
	// A refusal is that of an earlier datagram, and this one has not left.
	if _, err = l.conn.Write(datagram); errors.Is(err, syscall.ECONNREFUSED) {
		_, err = l.conn.Write(datagram)
	}
	return err
}

func newID() uint32 { return 1 + rand.Uint32N(1<<31-1) }

func (l *link) deliver(ctx context.Context, t target, n notice) error {
	if err := l.dial(ctx); err != nil {
		return err
	}
	p := &gosnmp.SnmpPacket{Version: gosnmp.Version2c, Community: t.community, PDUType: gosnmp.SNMPv2Trap, RequestID: newID(), Variables: n.variables(l.origin.Name())}
	switch t.Version {
	case "v1":
		from := net.IPv4zero // gosnmp panics on an address that is not IPv4
		if own := l.conn.LocalAddr().(*net.UDPAddr).IP.To4(); own != nil {
			from = own
		}
		const enterpriseSpecific = 6
		p.Version, p.PDUType, p.Variables = gosnmp.Version1, gosnmp.Trap, p.Variables[2:]
		p.SnmpTrap = gosnmp.SnmpTrap{
			Enterprise: snmp.Ours.String(), AgentAddress: from.String(), GenericTrap: enterpriseSpecific, SpecificTrap: n.ID, Timestamp: uint(snmp.Hundredths(n.uptime)),
		}
	case "v3":
		if t.keys == (snmp.Keys{}) {
			return fmt.Errorf("there is no user %s", t.User)
		}
		if l.user == nil || l.user.Name != t.User || l.user.Keys != t.keys {
			l.user = snmp.NewUser(t.User, t.keys)
		}
		engine, err := l.origin.Engine()
		if err != nil {
			return err
		}
		p.MsgID, p.ContextEngineID = newID(), engine.Now().ID
		l.user.Secure(p, engine.Now(), l.user.Level())
	}
	if t.Inform {
		p.PDUType = gosnmp.InformRequest
		return l.inform(ctx, p)
	}
	return l.write(p)
}

func (n notice) variables(system string) []gosnmp.SnmpPDU {
	return []gosnmp.SnmpPDU{
		snmp.Ticks(n.uptime).At(snmp.UpTime),
		snmp.Identifier(snmp.Notifications.Sub(uint32(n.ID))).At(snmp.TrapOID),
		snmp.Counter32(n.sequence).At(snmp.TrapSequence.Sub(0)),
		snmp.Integer(n.ID).At(snmp.EventID.Sub(0)),
		snmp.Severity(n.Severity).At(snmp.EventSeverity.Sub(0)),
		snmp.Text(n.Category).At(snmp.EventCategory.Sub(0)),
		snmp.Time(n.Time).At(snmp.EventTime.Sub(0)),
		snmp.Text(cmp.Or(n.Source, system)).At(snmp.EventSource.Sub(0)),
		snmp.Cut(n.Message, snmp.MostText).At(snmp.EventMessage.Sub(0)),
		snmp.GUIDs(n.Nodes).At(snmp.EventGUIDs.Sub(0)),
		snmp.Gauge(n.alarm()).At(snmp.EventAlarm.Sub(0)),
		snmp.Text(system).At(snmp.EventSwitch.Sub(0)),
	}
}

func (n notice) alarm() uint64 {
	if n.Raises {
		return n.Sequence
	}
	return cmp.Or(n.Clears, n.Acknowledges)
}

package traps

import (
	"context"
	"fmt"
	"net"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/gosnmp/gosnmp"

	"isrsh/internal/snmp"
)

// Notification is a trap or an inform that arrived. It does not hold the community.
type Notification struct {
	Time    time.Time `json:"time"`
	From    string    `json:"from"`
	Version string    `json:"version"`
	User    string    `json:"user,omitempty"`
	Inform  bool      `json:"inform"`
	// OID identifies the kind, for version 1 as RFC 3584 translates it. Name is set for ours and the generic ones.
	OID  string `json:"oid"`
	Name string `json:"name,omitempty"`
	// Uptime is the sender's, in hundredths of a second.
	Uptime    uint32     `json:"uptime"`
	Variables []Variable `json:"variables"`
}

// Variable is one binding of a notification. Octets that are not text have the Type "Hex".
type Variable struct {
	OID   string `json:"oid"`
	Name  string `json:"name,omitempty"`
	Type  string `json:"type"`
	Value string `json:"value"`
}

// String returns one line without the time, safe for a terminal.
func (n Notification) String() string {
	var line strings.Builder
	kind := "trap"
	if n.Inform {
		kind = "inform"
	}
	fmt.Fprintf(&line, "%s %s %s %s", n.From, n.Version, kind, label(n.Name, n.OID))
	for _, v := range n.Variables {
		format := " %s=%s"
		if v.Type == gosnmp.OctetString.String() {
			format = " %s=%q"
		}
		fmt.Fprintf(&line, format, label(v.Name, v.OID), v.Value)
	}
	return line.String()
}

func label(name, oid string) string {
	if name == "" {
		return oid
	}
	return name
}

// Receiver takes notifications that carry the right community or key. Only Deliver
// need be set, but it takes none until it has Credentials, which Accept gives it.
type Receiver struct {
	Engine      snmp.Clock
	Credentials func() snmp.Credentials
	Stats       *snmp.Stats
	Now         func() time.Time
	// Deliver gets each in turn. An inform is acknowledged only if it succeeds.
	Deliver func(Notification) error
}

// Serve receives until ctx ends, and closes conn.
func (r Receiver) Serve(ctx context.Context, conn *net.UDPConn) {
	if conn != nil {
		r.withDefaults().gate().Serve(ctx, conn)
	}
}

func (r Receiver) gate() *snmp.Gate {
	return &snmp.Gate{
		Engine: r.Engine, Credentials: r.Credentials, Stats: r.Stats, Handle: r.handle,
		Takes: []gosnmp.PDUType{gosnmp.Trap, gosnmp.SNMPv2Trap, gosnmp.InformRequest},
	}
}

func (r Receiver) handle(request *snmp.Request) []byte {
	n := describe(request)
	if n.Time = r.Now().Truncate(time.Millisecond); r.Deliver(n) != nil || !n.Inform {
		return nil
	}
	reply, err := request.Response(gosnmp.NoError, 0, request.Variables)
	if err != nil { // gosnmp reads some values that it cannot write
		reply, _ = request.Response(gosnmp.NoError, 0, nil)
	}
	return reply
}

func describe(r *snmp.Request) Notification {
	n := Notification{From: r.From.Addr().String(), Version: "v" + r.Version.String(), Inform: r.PDUType == gosnmp.InformRequest, Variables: []Variable{}}
	if r.User != nil {
		n.User = r.User.Name
	}
	if r.PDUType == gosnmp.Trap {
		n.Uptime, n.OID = uint32(r.Timestamp), fmt.Sprintf("%v.%d", snmp.GenericTrap, r.GenericTrap+1)
		if r.GenericTrap < 0 || r.GenericTrap >= len(genericNames) {
			enterprise, _ := snmp.ParseOID(r.Enterprise) // gosnmp lets any text stand for it
			n.OID = enterprise.Sub(0, uint32(r.SpecificTrap)).String()
		}
	}
	upTime, trapOID := snmp.UpTime.String(), snmp.TrapOID.String()
	for _, pdu := range r.Variables {
		v := describeVariable(pdu)
		switch ticks, isTicks := pdu.Value.(uint32); {
		case v.OID == upTime && isTicks:
			n.Uptime = ticks
		case v.OID == trapOID && pdu.Type == gosnmp.ObjectIdentifier && n.OID == "":
			n.OID = v.Value
		default:
			n.Variables = append(n.Variables, v)
		}
	}
	n.Name = names()[n.OID]
	return n
}

func describeVariable(pdu gosnmp.SnmpPDU) Variable {
	oid, _ := snmp.ParseOID(pdu.Name)
	v := Variable{OID: oid.String(), Type: pdu.Type.String()}
	v.Name = names()[v.OID]
	switch value := pdu.Value.(type) {
	case nil:
	case []byte:
		v.Value = string(value)
		if pdu.Type != gosnmp.OctetString || !utf8.Valid(value) || strings.ContainsFunc(v.Value, isBinary) {
			v.Type, v.Value = "Hex", fmt.Sprintf("0x%x", value)
		}
	default:
		v.Value = strings.TrimPrefix(fmt.Sprint(value), ".")
	}
	return v
}

func isBinary(r rune) bool { return !unicode.IsGraphic(r) && !strings.ContainsRune("\t\r\n", r) }

// Package snmp is what the agent, the trap sender and the trap receiver share:
// typed values, our objects, and the checks that gosnmp leaves to its caller.
package snmp

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gosnmp/gosnmp"
)

// OID is an object identifier. slices.Compare gives the order of a walk.
type OID []uint32

// ParseOID reads dotted numbers.
func ParseOID(text string) (oid OID, err error) {
	for word := range strings.SplitSeq(strings.TrimPrefix(text, "."), ".") {
		arc, err := strconv.ParseUint(word, 10, 32)
		if err != nil {
			return nil, fmt.Errorf("%.40q is no OID", text)
		}
		oid = append(oid, uint32(arc))
	}
	return oid, nil
}

// Sub returns an OID below o.
func (o OID) Sub(arcs ...uint32) OID { return slices.Concat(o, arcs) }

// Under reports whether o is root or lies below it.
func (o OID) Under(root OID) bool { return len(o) >= len(root) && slices.Equal(o[:len(root)], root) }

func (o OID) String() string {
	var text []byte
	for _, arc := range o {
		text = strconv.AppendUint(append(text, '.'), uint64(arc), 10)
	}
	return strings.TrimPrefix(string(text), ".")
}

// Value can only be made with the Go type that gosnmp wants for it: with another, gosnmp fails or panics.
// The zero Value is none.
type Value struct {
	kind  gosnmp.Asn1BER
	value any
}

// Type returns the value's tag.
func (v Value) Type() gosnmp.Asn1BER { return v.kind }

// Exists reports whether v is a value.
func (v Value) Exists() bool { return v.value != nil }

// At binds the value to a name.
func (v Value) At(name OID) gosnmp.SnmpPDU {
	return gosnmp.SnmpPDU{Name: name.String(), Type: v.kind, Value: v.value}
}

// Integer is an INTEGER.
func Integer(n int) Value { return Value{gosnmp.Integer, int(int32(n))} }

// Gauge is a Gauge32 or Unsigned32, which stays at its maximum.
func Gauge(n uint64) Value { return Value{gosnmp.Gauge32, uint32(min(n, 1<<32-1))} }

// Counter32 wraps.
func Counter32(n uint64) Value { return Value{gosnmp.Counter32, uint32(n)} }

// Counter64 does not exist in version 1.
func Counter64(n uint64) Value { return Value{gosnmp.Counter64, n} }

// Ticks is a TimeTicks.
func Ticks(d time.Duration) Value { return Value{gosnmp.TimeTicks, Hundredths(d)} }

// Hundredths counts as TimeTicks do.
func Hundredths(d time.Duration) uint32 { return uint32(d / (10 * time.Millisecond)) }

// Identifier is an OBJECT IDENTIFIER.
func Identifier(oid OID) Value { return Value{gosnmp.ObjectIdentifier, oid.String()} }

// Text is an OCTET STRING of at most 255 bytes.
func Text(text string) Value { return Cut(text, 255) }

// Cut is an OCTET STRING that ends after a whole character, at most bytes.
func Cut(text string, most int) Value {
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "")
	}
	return Value{gosnmp.OctetString, text}
}

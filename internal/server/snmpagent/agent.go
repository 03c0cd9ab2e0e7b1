// Package snmpagent is the switch's read-only SNMP agent.
package snmpagent

import (
	"context"
	"math"
	"net"
	"slices"

	"github.com/gosnmp/gosnmp"

	"isrsh/internal/device"
	"isrsh/internal/event"
	"isrsh/internal/snmp"
)

const (
	// maxReply bounds what a small request can make the switch send.
	maxReply = 8192
	// maxVariables is as far as gosnmp's error index counts.
	maxVariables = math.MaxUint8
)

// agent serves one goroutine, so its caches need no lock.
type agent struct {
	device *device.Device
	engine snmp.Clock
	tree   tree

	ports    portCache
	alarms   []event.Alarm
	entities entityCache
	// The caches hold for these versions of the event log.
	alarmsOf, entitiesOf uint64
}

// Serve answers requests until ctx ends, and closes conn.
func Serve(ctx context.Context, conn *net.UDPConn, d *device.Device, engine snmp.Clock) {
	newGate(ctx, d, engine).Serve(ctx, conn)
}

func newGate(ctx context.Context, d *device.Device, engine snmp.Clock) *snmp.Gate {
	a := &agent{device: d, engine: engine, tree: newTree(systemObjects(), engineObjects(), interfaceObjects(), managerObjects(), alarmObjects(), entityObjects())}
	return &snmp.Gate{
		Engine: engine, Credentials: d.SNMP.Credentials, Stats: &d.SNMP.AgentStats,
		Takes:  []gosnmp.PDUType{gosnmp.GetRequest, gosnmp.GetNextRequest, gosnmp.GetBulkRequest, gosnmp.SetRequest},
		Handle: func(r *snmp.Request) []byte { return (&lookup{a, ctx, map[any]any{}}).answer(r) },
	}
}

func (v *lookup) answer(r *snmp.Request) []byte {
	v1 := r.Version == gosnmp.Version1
	switch {
	case len(r.Variables) > maxVariables:
		return tooBig(r)
	case r.PDUType == gosnmp.SetRequest && v1:
		return reply(r, gosnmp.NoSuchName, min(1, len(r.Variables)), r.Variables)
	case r.PDUType == gosnmp.SetRequest:
		return reply(r, gosnmp.NotWritable, min(1, len(r.Variables)), r.Variables)
	case r.PDUType == gosnmp.GetBulkRequest:
		return reply(r, gosnmp.NoError, 0, v.bulk(r))
	}
	find := v.tree.get
	if r.PDUType == gosnmp.GetNextRequest {
		find = v.tree.next
	}
	var found []gosnmp.SnmpPDU
	for i, asked := range r.Variables {
		if found = append(found, find(v, asked.Name, r.Version)); v1 && found[i].Value == nil {
			return reply(r, gosnmp.NoSuchName, i+1, r.Variables)
		}
	}
	return reply(r, gosnmp.NoError, 0, found)
}

// bulk follows RFC 3416, 4.2.3.
func (v *lookup) bulk(r *snmp.Request) (found []gosnmp.SnmpPDU) {
	step := func(from []gosnmp.SnmpPDU) []gosnmp.SnmpPDU {
		for _, pdu := range from {
			found = append(found, v.tree.next(v, pdu.Name, r.Version))
		}
		return found[len(found)-len(from):]
	}
	once := min(int(r.NonRepeaters), len(r.Variables))
	step(r.Variables[:once])
	row := r.Variables[once:]
	for range r.MaxRepetitions {
		row = step(row)
		if len(found) >= maxVariables || !slices.ContainsFunc(row, func(pdu gosnmp.SnmpPDU) bool { return pdu.Type != gosnmp.EndOfMibView }) {
			break
		}
	}
	return found
}

func limit(r *snmp.Request) int {
	if r.Version == gosnmp.Version3 {
		return int(min(r.MsgMaxSize, maxReply))
	}
	return maxReply
}

// reply cuts a GetBulk short if it must, and else says tooBig. It is nil if the request held what cannot be echoed.
func reply(r *snmp.Request, status gosnmp.SNMPError, index int, variables []gosnmp.SnmpPDU) []byte {
	for {
		datagram, _ := r.Response(status, index, variables)
		switch {
		case len(datagram) <= limit(r):
			return datagram
		case r.PDUType != gosnmp.GetBulkRequest || len(variables) <= 1:
			return tooBig(r)
		}
		variables = variables[:max(1, len(variables)*limit(r)/len(datagram))]
	}
}

func tooBig(r *snmp.Request) []byte {
	var echoed []gosnmp.SnmpPDU
	if r.Version == gosnmp.Version1 {
		echoed = r.Variables
	}
	datagram, _ := r.Response(gosnmp.TooBig, 0, echoed)
	return datagram
}

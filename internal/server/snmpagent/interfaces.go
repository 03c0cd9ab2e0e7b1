package snmpagent

import (
	"isrsh/internal/ib/mad"
	"isrsh/internal/snmp"
)

// Values of IF-MIB.
const (
	infiniband        = 199
	up, down, dormant = 1, 2, 5
	yes, no           = 1, 2
	// wordSize is the unit of InfiniBand's data counters.
	wordSize = 4
)

func pick(condition bool, then, otherwise int) snmp.Value {
	if condition {
		return snmp.Integer(then)
	}
	return snmp.Integer(otherwise)
}

func operStatus(_ *lookup, p *port) snmp.Value {
	if p.info.State == mad.Active {
		return snmp.Integer(up)
	}
	return pick(p.info.State > mad.Down, dormant, down)
}

// total sums counters as of the performance manager's latest poll. Before a port's first poll it has no value,
// since a zero would make the first reading look like a burst.
func total(as func(uint64) snmp.Value, unit uint64, counters ...mad.Counter) func(*lookup, *port) snmp.Value {
	return func(v *lookup, p *port) snmp.Value {
		polled := v.device.PM.Snapshot().Port(p.node, p.number)
		if polled == nil {
			return snmp.Value{}
		}
		sum := uint64(0)
		for _, counter := range counters {
			sum += polled.Totals[counter]
		}
		return as(sum * unit)
	}
}

// interfaceObjects are ifTable and ifXTable of RFC 2863.
func interfaceObjects() []object {
	ifEntry, ifXEntry := snmp.OID{1, 3, 6, 1, 2, 1, 2, 2, 1}, snmp.OID{1, 3, 6, 1, 2, 1, 31, 1, 1, 1}
	return []object{
		scalar(snmp.OID{1, 3, 6, 1, 2, 1, 2, 1}, func(v *lookup) snmp.Value { return snmp.Integer(len(ports.in(v))) }),

		ports.column(ifEntry.Sub(1), func(_ *lookup, p *port) snmp.Value { return snmp.Integer(int(p.index)) }),
		ports.column(ifEntry.Sub(2), func(_ *lookup, p *port) snmp.Value { return snmp.Text(p.description) }),
		ports.column(ifEntry.Sub(3), func(*lookup, *port) snmp.Value { return snmp.Integer(infiniband) }),
		ports.column(ifEntry.Sub(4), func(_ *lookup, p *port) snmp.Value { return snmp.Integer(p.info.NeighborMTU.Bytes()) }),
		ports.column(ifEntry.Sub(5), func(_ *lookup, p *port) snmp.Value { return snmp.Gauge(uint64(p.mbps) * 1e6) }),
		ports.column(ifEntry.Sub(6), func(*lookup, *port) snmp.Value { return snmp.Text("") }), // a switch's outer ports have no address
		ports.column(ifEntry.Sub(7), func(_ *lookup, p *port) snmp.Value { return pick(p.info.Phys == mad.Disabled, down, up) }),
		ports.column(ifEntry.Sub(8), operStatus),
		ports.column(ifEntry.Sub(10), total(snmp.Counter32, wordSize, mad.RcvData)),
		ports.column(ifEntry.Sub(11), total(snmp.Counter32, 1, mad.RcvPackets)),
		ports.column(ifEntry.Sub(13), total(snmp.Counter32, 1, mad.RcvConstraintErrors, mad.VL15Dropped)),
		ports.column(ifEntry.Sub(14), total(snmp.Counter32, 1, mad.RcvErrors, mad.RcvRemotePhysicalErrors)),
		ports.column(ifEntry.Sub(16), total(snmp.Counter32, wordSize, mad.XmitData)),
		ports.column(ifEntry.Sub(17), total(snmp.Counter32, 1, mad.XmitPackets)),
		ports.column(ifEntry.Sub(19), total(snmp.Counter32, 1, mad.XmitDiscards, mad.XmitConstraintErrors)),
		ports.column(ifEntry.Sub(20), total(snmp.Counter32, 1)), // InfiniBand sees errors only at the receiver

		ports.column(ifXEntry.Sub(1), func(_ *lookup, p *port) snmp.Value { return snmp.Text(p.name) }),
		ports.column(ifXEntry.Sub(6), total(snmp.Counter64, wordSize, mad.RcvData)),
		ports.column(ifXEntry.Sub(7), total(snmp.Counter64, 1, mad.RcvPackets)),
		ports.column(ifXEntry.Sub(10), total(snmp.Counter64, wordSize, mad.XmitData)),
		ports.column(ifXEntry.Sub(11), total(snmp.Counter64, 1, mad.XmitPackets)),
		ports.column(ifXEntry.Sub(15), func(_ *lookup, p *port) snmp.Value { return snmp.Gauge(uint64(p.mbps)) }),
		ports.column(ifXEntry.Sub(17), func(_ *lookup, p *port) snmp.Value { return pick(p.front, yes, no) }),
		ports.column(ifXEntry.Sub(18), func(_ *lookup, p *port) snmp.Value { return snmp.Cut(p.far, 64) }),
	}
}

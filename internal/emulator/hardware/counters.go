package hardware

import "isrsh/internal/ib/mad"

// counters are those of one port. The two attributes are cleared apart.
type counters struct {
	basic    [mad.CounterCount]uint32
	extended [8]uint64
	// additional moves only where the node has it.
	additional [14]uint64
}

// hasAdditionalCounters reports whether the chip keeps its errors and PortXmitWait in 64 bits too.
func (n *node) hasAdditionalCounters() bool { return n.ports[0].best >= mad.EDR }

// tick is the unit of the chip's PortXmitWait.
func (n *node) tick() mad.Tick {
	if n.ports[0].best >= mad.HDR {
		return mad.QuantumTick
	}
	return mad.LaneTick
}

// count adds to a counter, which stops at its maximum. Management datagrams are not counted.
func (p *port) count(c mad.Counter, amount uint64) {
	if p.counters == nil {
		p.counters = &counters{}
	}
	p.counters.basic[c] = saturatingSum(c, p.counters.basic[c], amount)
	if c >= mad.XmitData && c <= mad.RcvPackets {
		p.counters.extended[c-mad.XmitData] += amount
	}
	if mad.AdditionalSet.Has(c) && p.node.hasAdditionalCounters() {
		p.counters.additional[c.AdditionalIndex()] += amount
	}
	if c == mad.XmitPackets || c == mad.RcvPackets {
		p.counters.extended[c-mad.XmitData+2] += amount // all are unicast
	}
}

// held returns a counter in the most bits that the port has for it.
func (p *port) held(c mad.Counter) uint64 {
	switch {
	case p.counters == nil:
		return 0
	case c >= mad.XmitData && c <= mad.RcvPackets:
		return p.counters.extended[c-mad.XmitData]
	case mad.AdditionalSet.Has(c) && p.node.hasAdditionalCounters():
		return p.counters.additional[c.AdditionalIndex()]
	default:
		return uint64(p.counters.basic[c])
	}
}

// clear sets a counter to zero in each attribute that has it.
func (p *port) clear(c mad.Counter) {
	p.counters.basic[c] = 0
	if c >= mad.XmitData && c <= mad.RcvPackets {
		p.counters.extended[c-mad.XmitData] = 0
	}
	if mad.AdditionalSet.Has(c) {
		p.counters.additional[c.AdditionalIndex()] = 0
	}
	if c == mad.XmitPackets || c == mad.RcvPackets {
		p.counters.extended[c-mad.XmitData+2] = 0
	}
}

func saturatingSum(c mad.Counter, value uint32, amount uint64) uint32 {
	return value + uint32(min(amount, uint64(c.Max()-value)))
}

// performanceAgent answers for the counters of the node entered at a port.
func performanceAgent(at *port, packet *mad.Packet) mad.Status {
	switch attr := packet.Attr(); {
	case packet.ClassVersion() != 1:
		return mad.StatusBadVersion
	case attr == attrClassPortInfo:
		capabilities := uint16(mad.CapExtendedCounters | mad.CapXmitWait)
		if at.node.kind == mad.Switch {
			capabilities |= mad.CapAllPortSelect
		}
		status := classPortInfo(packet, capabilities)
		if at.node.hasAdditionalCounters() {
			// CapabilityMask2 ends above the five bits of the response time.
			packet.Data()[7] |= mad.Cap2AdditionalCounters << 5
		}
		return status
	case attr == mad.AttrPortSamplesControl && packet.Method() == mad.Get:
		var control mad.SamplesControl
		packet.Load(&control)
		clear(packet.Data())
		packet.Store(&mad.SamplesControl{Port: control.Port, Tick: at.node.tick()})
		return 0
	case attr != mad.AttrPortCounters && attr != mad.AttrPortCountersExtended:
		return mad.StatusBadAttribute
	}
	const portSelectAt = 1
	ports := at.node.ports
	switch number := int(packet.Data()[portSelectAt]); {
	case number == mad.AllPorts && at.node.kind == mad.Switch:
	case number == 0 && at.node.kind != mad.Switch:
		ports = ports[at.number:][:1]
	case number < len(ports):
		ports = ports[number:][:1]
	default:
		return mad.StatusBadValue
	}
	for i := range ports {
		ports[i].accrueNow()
	}
	switch {
	case packet.Attr() == mad.AttrPortCounters:
		answerBasic(ports, packet)
	case at.node.hasAdditionalCounters():
		answerAdditional(ports, packet)
	default:
		answerExtended(ports, packet)
	}
	return 0
}

func answerBasic(ports []port, packet *mad.Packet) {
	var sum mad.PortCounters
	packet.Load(&sum)
	clear(sum.Values[:])
	for i := range ports {
		for c := mad.Counter(0); ports[i].counters != nil && c < mad.CounterCount; c++ {
			value := &ports[i].counters.basic[c]
			if packet.Method() == mad.Set && sum.Select&(1<<c) != 0 {
				*value = 0
			}
			sum.Values[c] = saturatingSum(c, sum.Values[c], uint64(*value))
		}
	}
	clear(packet.Data())
	packet.Store(&sum)
}

func answerExtended(ports []port, packet *mad.Packet) {
	var sum mad.ExtendedCounters
	packet.Load(&sum)
	clear(sum.Values[:])
	for i := range ports {
		for c := 0; ports[i].counters != nil && c < len(sum.Values); c++ {
			value := &ports[i].counters.extended[c]
			if packet.Method() == mad.Set && sum.Select&(1<<c) != 0 {
				*value = 0
			}
			sum.Values[c] += *value
		}
	}
	clear(packet.Data())
	packet.Store(&sum)
}

// answerAdditional answers with the whole of PortCountersExtended.
func answerAdditional(ports []port, packet *mad.Packet) {
	var sum mad.AdditionalCounters
	packet.Load(&sum)
	clear(sum.Values[:])
	for i := range ports {
		for c := 0; ports[i].counters != nil && c < len(sum.Values); c++ {
			value := &ports[i].counters.additional[c]
			if packet.Method() == mad.Set && sum.Select&(1<<c) != 0 {
				*value = 0
			}
			sum.Values[c] += *value
		}
	}
	answerExtended(ports, packet)
	mad.Encode(packet.Data(), &sum)
}

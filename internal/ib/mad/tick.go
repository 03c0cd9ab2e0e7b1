package mad

// AttrPortSamplesControl tells, among other things, how long a tick of PortXmitWait is (16.1.3.2).
const AttrPortSamplesControl Attr = 0x10

// Tick is the length of a port's tick, in symbol times less one.
type Tick uint8

// The ticks that NVIDIA documents for its switches before Quantum, and from it on.
const (
	LaneTick    Tick = 31
	QuantumTick Tick = 7
)

// Bytes returns how much a link could have sent in one tick. Quantum counts the bytes of the whole port, not those of a lane.
func (t Tick) Bytes(width Width) int {
	if t == QuantumTick {
		return int(t) + 1
	}
	return (int(t) + 1) * width.Lanes()
}

// SamplesControl is the start of PortSamplesControl.
type SamplesControl struct {
	Port uint8
	Tick Tick
}

func (s *SamplesControl) layout(c codec) {
	c.u8(&s.Port, 8)
	c.u8((*uint8)(&s.Tick), 16)
}

package mad

var pathRecords = RecordKind{0x35, 64, []int{8, 56, 128, 128, 16, 16, 1, 3, 20, 8, 8, 1, 7, 16, 12, 4, 2, 6, 2, 6, 2, 6, 8}}

// PathRecord tells a port how to address another (15.2.5.16).
type PathRecord struct {
	ServiceID        uint64
	DGID, SGID       GID
	DLID, SLID       uint16
	Raw              bool
	FlowLabel        uint32
	HopLimit, TClass uint8
	Reversible       bool
	// Paths is the most records that a query wants for each pair of ports.
	Paths      uint8
	PKey       uint16
	QoSClass   uint32
	SL         uint8
	MTU        Selected[MTU]
	Rate       Selected[Rate]
	Life       Selected[uint8]
	Preference uint8
}

// Components of a PathRecord. The bit of a selector is the one below its value's.
const (
	PathByServiceID  Components = 3
	PathByDGID       Components = 1 << 2
	PathBySGID       Components = 1 << 3
	PathByDLID       Components = 1 << 4
	PathBySLID       Components = 1 << 5
	PathByRaw        Components = 1 << 6
	PathByFlowLabel  Components = 1 << 8
	PathByHopLimit   Components = 1 << 9
	PathByTClass     Components = 1 << 10
	PathByReversible Components = 1 << 11
	PathByPaths      Components = 1 << 12
	PathByPKey       Components = 1 << 13
	PathByQoSClass   Components = 1 << 14
	PathBySL         Components = 1 << 15
	PathByMTU        Components = 1 << 17
	PathByRate       Components = 1 << 19
	PathByLife       Components = 1 << 21
)

// WithSelector adds to the component of an MTU, a rate or a lifetime that of its selector.
func (c Components) WithSelector() Components { return c | c>>1 }

// Kind implements Record.
func (*PathRecord) Kind() *RecordKind { return &pathRecords }

func (r *PathRecord) layout(c codec) {
	c.u64(&r.ServiceID, 0)
	c.bytes(r.DGID[:], 64)
	c.bytes(r.SGID[:], 192)
	c.u16(&r.DLID, 320)
	c.u16(&r.SLID, 336)
	c.flag(&r.Raw, 352)
	c.wide(&r.FlowLabel, 356, 20)
	c.u8(&r.HopLimit, 376)
	c.u8(&r.TClass, 384)
	c.flag(&r.Reversible, 392)
	c.bits(&r.Paths, 393, 7)
	c.u16(&r.PKey, 400)
	c.wide(&r.QoSClass, 416, 12)
	c.bits(&r.SL, 428, 4)
	r.MTU.layout(c.at(432))
	r.Rate.layout(c.at(440))
	r.Life.layout(c.at(448))
	c.u8(&r.Preference, 456)
}

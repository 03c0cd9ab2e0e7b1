package mad

// AttrInformInfo subscribes to a class's notices (13.4.8.3).
const AttrInformInfo Attr = 0x03

// The statuses of subnet administration (15.2.2).
const (
	StatusNoResources      Status = 0x0100
	StatusInvalidRequest   Status = 0x0200
	StatusNoRecords        Status = 0x0300
	StatusTooManyRecords   Status = 0x0400
	StatusInvalidGID       Status = 0x0500
	StatusTooFewComponents Status = 0x0600
	StatusDenied           Status = 0x0700
)

// SACause puts the class's own half of a status from subnet administration into words.
func (s Status) SACause() string {
	return nameOf(uint8(s>>8), "the request failed", "the reply would exceed a limit", "the request is invalid", "no record matches",
		"more than one record matches", "the GID is invalid", "the request names too few components", "the request is denied")
}

// SAVersion is the class version of subnet administration.
const SAVersion = 2

// Components says which fields of a record a request means: a bit for each, in the record's order.
type Components uint64

// Has reports whether all of the wanted components are named.
func (c Components) Has(wanted Components) bool { return c&wanted == wanted }

// ByLID is the first component of each record that describes a node, a port or a table.
const ByLID Components = 1

// Record is an attribute of subnet administration (15.2.5).
type Record interface {
	Attribute
	Kind() *RecordKind
}

// RecordKind is what all records of one type have in common.
type RecordKind struct {
	Attr Attr
	// Size is the room that a record takes in a table, a multiple of 8 bytes.
	Size int
	// widths has the bits of each component, reserved ones included.
	widths []int
}

// Bits returns a record in which just the bits of the named components are set.
func (k *RecordKind) Bits(named Components) []byte {
	bits, offset := make([]byte, k.Size), 0
	for component, width := range k.widths {
		for bit := offset; named>>component&1 != 0 && bit < offset+width; bit++ {
			bits[bit/8] |= 0x80 >> (bit % 8)
		}
		offset += width
	}
	return bits
}

// SARequest resets p to a request about the named components of a record (15.2.1).
func (p *Packet) SARequest(lid uint16, method Method, record Record, named Components) {
	p.Request(lid, ClassAdministration, method, record.Kind().Attr, 0)
	wire.PutUint64(p.MAD[48:], uint64(named))
	p.Store(record)
}

// SetModifier replaces the attribute modifier.
func (p *Packet) SetModifier(modifier uint32) { wire.PutUint32(p.MAD[20:], modifier) }

// SMKey returns the key by which a requester of subnet administration asks for trust.
func (p *Packet) SMKey() uint64 { return wire.Uint64(p.MAD[36:]) }

// SetSMKey replaces that key.
func (p *Packet) SetSMKey(key uint64) { wire.PutUint64(p.MAD[36:], key) }

// Components returns the component mask of a request to subnet administration.
func (p *Packet) Components() Components { return Components(wire.Uint64(p.MAD[48:])) }

// RecordSize returns how many bytes apart the records of a response lie.
func (p *Packet) RecordSize() int { return 8 * int(wire.Uint16(p.MAD[44:])) }

// SetRecordSize takes a multiple of 8 bytes.
func (p *Packet) SetRecordSize(size int) { wire.PutUint16(p.MAD[44:], uint16(size/8)) }

// at returns the codec of an attribute that lies within another.
func (c codec) at(offset int) codec { return codec{c.data[offset/8:], c.encoding} }

// wide moves a field that lies within one aligned 32-bit word.
func (c codec) wide(v *uint32, offset, width int) {
	word, shift, mask := c.data[offset/32*4:], 32-offset%32-width, uint32(1<<width-1)
	if c.encoding {
		wire.PutUint32(word, wire.Uint32(word)&^(mask<<shift)|*v&mask<<shift)
	} else {
		*v = wire.Uint32(word) >> shift & mask
	}
}

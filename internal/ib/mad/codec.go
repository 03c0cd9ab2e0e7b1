package mad

// Attribute is a value with a wire format. Its layout is written once, as
// fields at the specification's bit offsets, and serves both directions.
type Attribute interface{ layout(c codec) }

// Encode writes attribute over the start of data. Reserved bits are left alone.
func Encode(data []byte, attribute Attribute) { attribute.layout(codec{data, true}) }

// Decode fills attribute from the start of data.
func Decode(data []byte, attribute Attribute) { attribute.layout(codec{data, false}) }

type codec struct {
	data     []byte
	encoding bool
}

// bits moves a field that lies within one byte.
func (c codec) bits(v *uint8, offset, width int) {
	b, shift, mask := &c.data[offset/8], 8-offset%8-width, uint8(1<<width-1)
	if c.encoding {
		*b = *b&^(mask<<shift) | *v&mask<<shift
	} else {
		*v = *b >> shift & mask
	}
}

func (c codec) flag(v *bool, offset int) {
	b, mask := &c.data[offset/8], uint8(0x80)>>(offset%8)
	switch {
	case !c.encoding:
		*v = *b&mask != 0
	case *v:
		*b |= mask
	default:
		*b &^= mask
	}
}

func (c codec) u8(v *uint8, offset int) {
	if c.encoding {
		c.data[offset/8] = *v
	} else {
		*v = c.data[offset/8]
	}
}

func (c codec) u16(v *uint16, offset int) {
	if c.encoding {
		wire.PutUint16(c.data[offset/8:], *v)
	} else {
		*v = wire.Uint16(c.data[offset/8:])
	}
}

func (c codec) u24(v *uint32, offset int) {
	b := c.data[offset/8:]
	if c.encoding {
		b[0], b[1], b[2] = byte(*v>>16), byte(*v>>8), byte(*v)
	} else {
		*v = uint32(b[0])<<16 | uint32(b[1])<<8 | uint32(b[2])
	}
}

func (c codec) u32(v *uint32, offset int) {
	if c.encoding {
		wire.PutUint32(c.data[offset/8:], *v)
	} else {
		*v = wire.Uint32(c.data[offset/8:])
	}
}

func (c codec) u64(v *uint64, offset int) {
	if c.encoding {
		wire.PutUint64(c.data[offset/8:], *v)
	} else {
		*v = wire.Uint64(c.data[offset/8:])
	}
}

func (c codec) guid(v *GUID, offset int) { c.u64((*uint64)(v), offset) }

func (c codec) bytes(v []byte, offset int) {
	if c.encoding {
		copy(c.data[offset/8:], v)
	} else {
		copy(v, c.data[offset/8:])
	}
}

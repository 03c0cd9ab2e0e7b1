package mad

// The attributes of adaptive routing. They are our own, in the vendors' range of
// subnet management, and only emulated switches know them.
const (
	AttrAdaptiveInfo Attr = 0xffe0
	// AttrAdaptiveGroups holds two PortGroups a block, the first being group 1.
	AttrAdaptiveGroups Attr = 0xffe1
	// AttrAdaptiveTable holds a group's number, or 0 for none, for each of 64 LIDs.
	AttrAdaptiveTable Attr = 0xffe2
)

// AdaptiveSignature tells our attribute from whatever another vendor has under its number.
const AdaptiveSignature = 0x6973727368_415201

// AdaptiveInfo says which service levels a switch routes adaptively.
type AdaptiveInfo struct {
	Signature uint64
	SLMask    uint16
}

func (a *AdaptiveInfo) layout(c codec) {
	c.u64(&a.Signature, 0)
	c.u16(&a.SLMask, 64)
}

// PortGroups is a block of AttrAdaptiveGroups. Port N is bit N%64 of word N/64.
type PortGroups [2][4]uint64

func (g *PortGroups) layout(c codec) {
	for i := range g {
		for j := range g[i] {
			c.u64(&g[i][j], 256*i+64*j)
		}
	}
}

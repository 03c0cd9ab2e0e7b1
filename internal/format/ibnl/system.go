// Package ibnl knows the system types that an IBDM topology names: those
// defined in .ibnl netlists on a search path, and those built in.
package ibnl

import (
	"cmp"
	"fmt"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// System is one type of box with its boards fitted, flattened to chips.
type System struct {
	Chips []Chip
	Links []Link
	// Panel has the sockets by their labels, in upper case.
	Panel map[string]Socket
}

// Chip is a node without addresses. Its description is its path in the system, such as "leaf1/U1".
type Chip struct {
	Node  topology.Node
	Ports int
}

// Rate is a width and a speed; either is zero where nothing says it.
type Rate struct {
	Width mad.Width
	Speed mad.Speed
}

// Socket is a chip's port, and the rate that it is made for.
type Socket struct {
	topology.End
	Rate
}

// Link joins two chips inside a system.
type Link struct {
	From, To topology.End
	Rate
}

// Or fills in what r leaves open.
func (r Rate) Or(other Rate) Rate {
	return Rate{cmp.Or(r.Width, other.Width), cmp.Or(r.Speed, other.Speed)}
}

// Meet returns the rate at which two sockets train. One that states no speed keeps up with the other.
func (r Rate) Meet(other Rate) Rate {
	width, otherWidth := cmp.Or(r.Width, mad.Width4X), cmp.Or(other.Width, mad.Width4X)
	if otherWidth.Lanes() < width.Lanes() {
		width = otherWidth
	}
	return Rate{width, cmp.Or(min(r.Or(other).Speed, other.Or(r).Speed), mad.SDR)}
}

var laneSpeeds = map[string]mad.Speed{
	"2.5G": mad.SDR, "5G": mad.DDR, "10G": mad.QDR, "14G": mad.FDR, "25G": mad.EDR, "50G": mad.HDR, "100G": mad.NDR, "200G": mad.XDR,
}

// Connection is a line such as "P1 -4x-5G-> leaf2 P3", which netlists and topologies share.
type Connection struct {
	Port string
	Rate
	// To has the words behind the arrow.
	To []string
}

// ParseConnection reads a line that has an arrow.
func ParseConnection(line string) (c Connection, err error) {
	left, right, _ := strings.Cut(line, "->")
	words := strings.Fields(left)
	if len(words) == 0 {
		return c, fmt.Errorf("no port stands before the arrow in %.60q", line)
	}
	c.Port, c.To = words[0], strings.Fields(right)
	for word := range strings.FieldsFuncSeq(strings.Join(words[1:], "-"), func(r rune) bool { return r == '-' }) {
		var width mad.Width
		var speed mad.Speed
		switch known := laneSpeeds[strings.ToUpper(word)]; {
		case known != 0:
			c.Speed = known
		case strings.HasSuffix(strings.ToLower(word), "x") && width.UnmarshalText([]byte(strings.ToLower(word))) == nil:
			c.Width = width
		case speed.UnmarshalText([]byte(word)) == nil:
			c.Speed = speed
		default:
			return c, fmt.Errorf("%.20q is neither a width such as 4x nor a lane's speed such as 2.5G, 10G or HDR", word)
		}
	}
	return c, nil
}

// Uncomment returns a line without what follows a #.
func Uncomment(line string) string {
	line, _, _ = strings.Cut(line, "#")
	return strings.TrimSpace(line)
}

package mad

import (
	"fmt"
	"strconv"
	"strings"
)

// MaxHops is the length of the longest directed route.
const MaxHops = 63

// Path is a directed route: the port to leave by at each hop.
type Path []uint8

// ParsePath reads a path as infiniband-diags writes it, such as "0,1,4".
func ParsePath(text string) (Path, error) {
	fields := strings.Split(text, ",")
	if fields[0] != "0" || len(fields) > MaxHops+1 {
		return nil, fmt.Errorf("%q is no directed route: give 0 and then up to %d ports, as in 0,1,4", text, MaxHops)
	}
	path := Path{}
	for _, field := range fields[1:] {
		port, err := strconv.ParseUint(field, 10, 8)
		if err != nil {
			return nil, fmt.Errorf("%q in directed route %s is no port number", field, text)
		}
		path = append(path, uint8(port))
	}
	return path, nil
}

func (p Path) String() string {
	text := []byte("0")
	for _, port := range p {
		text = strconv.AppendUint(append(text, ','), uint64(port), 10)
	}
	return string(text)
}

// Then returns a new path that goes one hop further.
func (p Path) Then(port uint8) Path { return append(p[:len(p):len(p)], port) }

// Route says how an SMP reaches its node: by LID, by Path, or by LID and then by Path.
type Route struct {
	LID  uint16
	Path Path
	// ReturnLID is the sender's own LID, which only a mixed route needs.
	ReturnLID uint16
	// MKey is the key that the node is believed to have. A client tries that first, if it holds it.
	MKey uint64
}

// String spells the route as infiniband-diags does.
func (r Route) String() string {
	switch {
	case r.LID == 0:
		return "DR path slid 65535; dlid 65535; " + r.Path.String()
	case len(r.Path) == 0:
		return fmt.Sprintf("Lid %d", r.LID)
	default:
		return fmt.Sprintf("Lid %d DR path slid %d; dlid 65535; %s", r.LID, r.ReturnLID, r.Path)
	}
}

// SMP resets p to a subnet management request (14.2.1).
func (p *Packet) SMP(route Route, method Method, attr Attr, modifier uint32) {
	if route.LID != 0 && len(route.Path) == 0 {
		p.Request(route.LID, ClassSubnet, method, attr, modifier)
		p.SetMKey(route.MKey)
		return
	}
	p.Request(PermissiveLID, ClassDirected, method, attr, modifier)
	p.SLID = PermissiveLID
	p.SetMKey(route.MKey)
	wire.PutUint32(p.MAD[32:], PermissiveLID<<16|PermissiveLID)
	if route.LID != 0 {
		p.DLID, p.SLID = route.LID, route.ReturnLID
		wire.PutUint16(p.MAD[32:], route.ReturnLID)
	}
	// A path that is too long keeps its length, and is dropped. Cut short, it would reach the wrong node.
	p.MAD[7] = uint8(min(len(route.Path), MaxHops+1))
	copy(p.MAD[129:129+MaxHops], route.Path)
}

// MKey returns the management key of an SMP.
func (p *Packet) MKey() uint64 { return wire.Uint64(p.MAD[24:]) }

// SetMKey replaces the management key of an SMP.
func (p *Packet) SetMKey(key uint64) { wire.PutUint64(p.MAD[24:], key) }

// HopCount returns the length that a directed route claims, which may exceed MaxHops.
func (p *Packet) HopCount() int { return int(p.MAD[7]) }

// InitialPath returns the outgoing ports of a directed route.
func (p *Packet) InitialPath() Path { return p.MAD[129 : 129+min(p.HopCount(), MaxHops)] }

// ReturnPath returns the ports at which a directed route arrived, hop by hop.
func (p *Packet) ReturnPath() Path { return p.MAD[193 : 193+min(p.HopCount(), MaxHops)] }

// DrSLID returns where a directed route's LID-routed first part began, or PermissiveLID.
func (p *Packet) DrSLID() uint16 { return wire.Uint16(p.MAD[32:]) }

// DrDLID returns where a directed route's LID-routed last part ends, or PermissiveLID.
func (p *Packet) DrDLID() uint16 { return wire.Uint16(p.MAD[34:]) }

// Package qos describes InfiniBand quality of service as plain values: which
// virtual lane (VL) each service level (SL) takes, and how the lanes share a
// link. It reads OpenSM's syntax and fits a policy to a port. It does no I/O.
package qos

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

const (
	levels = 16
	// dropVL is the management lane, on which a port discards data.
	dropVL     = 15
	maxEntries = 64
)

// Class is a kind of port.
type Class string

// The classes. All stands for the whole fabric.
const (
	All            Class = "all"
	Adapter        Class = "adapter"
	SwitchExternal Class = "switch-external"
	SwitchPort0    Class = "switch-port0"
	Router         Class = "router"
)

// Policy has the rules for each class. What a class leaves unset comes from
// All. If that leaves it unset too, SL n takes VL n but SL 15 takes VL 7, the
// low table gives each lane the same weight, the high one is empty, and the
// high limit is 0.
type Policy map[Class]Rules

// Rules are what is set for one class. Nil is unset.
type Rules struct {
	// SLToVL need not name every SL. VL 15 drops an SL's packets.
	SLToVL    map[uint8]uint8
	High, Low Table
	// HighLimit is how many times 4096 bytes the high table may send before the
	// low one has a turn. 0 is one packet, and 255 is unlimited.
	HighLimit *uint8
}

// Validate returns the first value that is out of range.
func (p Policy) Validate() error {
	for _, class := range slices.Sorted(maps.Keys(p)) {
		if _, known := optionPrefixes[class]; !known {
			return fmt.Errorf("%q is no port class", class)
		}
		if err := p[class].validate(); err != nil {
			return fmt.Errorf("%s: %w", class, err)
		}
	}
	return nil
}

func (r Rules) validate() error {
	for _, sl := range slices.Sorted(maps.Keys(r.SLToVL)) {
		if vl := r.SLToVL[sl]; sl >= levels || vl > dropVL {
			return fmt.Errorf("SL %d to VL %d: both go from 0 to 15", sl, vl)
		}
	}
	return cmp.Or(r.High.validate(), r.Low.validate())
}

package qos

import "cmp"

// Port is what a policy must fit.
type Port struct {
	Class Class
	// VLs is the number of data lanes that the link runs: 1, 2, 4, 8 or 15.
	VLs int
	// HighCap and LowCap are the sizes of the arbitration tables.
	HighCap, LowCap int
}

// Tables are what one port is to hold. High and Low are as long as the port's.
type Tables struct {
	SLToVL    [16]uint8
	High, Low Table
	HighLimit uint8
}

// Compile fits a valid policy to a port as OpenSM does: a lane that the link
// lacks becomes that lane modulo their number, and a table is cut to size.
func (p Policy) Compile(port Port) Tables {
	own, all, lanes := p[port.Class], p[All], uint8(min(max(port.VLs, 1), dropVL))
	var even Table
	for vl := range lanes {
		even = append(even, Entry{vl, 4})
	}
	t := Tables{
		High:      fit(lanes, port.HighCap, own.High, all.High),
		Low:       fit(lanes, port.LowCap, own.Low, all.Low, even),
		HighLimit: *cmp.Or(own.HighLimit, all.HighLimit, new(uint8)),
	}
	for sl := range uint8(levels) {
		vl := sl
		if sl == dropVL {
			vl = 7
		}
		for _, rules := range []Rules{all, own} {
			if chosen, isSet := rules.SLToVL[sl]; isSet {
				vl = chosen
			}
		}
		if vl != dropVL {
			vl %= lanes
		}
		t.SLToVL[sl] = vl
	}
	return t
}

// fit takes the first of the tables that is set.
func fit(lanes uint8, size int, tables ...Table) Table {
	fitted := make(Table, min(max(size, 0), maxEntries))
	for _, table := range tables {
		if table != nil {
			copy(fitted, table)
			break
		}
	}
	for i := range fitted {
		fitted[i].VL %= lanes
	}
	return fitted
}

// Package arbitration works out how a port's arbitration tables divide its link among the virtual lanes.
package arbitration

import "isrsh/internal/ib/mad"

const (
	dataLanes  = 15
	weightUnit = 64
	limitUnit  = 4096
	unlimited  = 255
)

// Shares returns each VL's share of a full link when every VL that has a weight
// is busy with packets of mtu bytes. The shares sum to 1, or are all 0 if no VL
// has a weight. A port never cuts a packet, so a turn is rounded up to whole ones.
func Shares(high, low []mad.Weight, highLimit uint8, mtu int) [15]float64 {
	mtu = max(mtu, 1)
	highTurns, highTotal := turns(high, mtu)
	lowTurns, lowTotal := turns(low, mtu)
	// The low table gets one packet each time the high table has used up its limit.
	burst := float64(max(packets(int(highLimit)*limitUnit, mtu), 1))
	highPart := burst / (burst + 1)
	switch {
	case highTotal == 0:
		highPart = 0
	case lowTotal == 0 || highLimit == unlimited:
		highPart = 1
	}
	var shares [dataLanes]float64
	for vl := range shares {
		shares[vl] = highPart*highTurns[vl]/max(highTotal, 1) + (1-highPart)*lowTurns[vl]/max(lowTotal, 1)
	}
	return shares
}

// turns counts the packets that each lane sends in one round of a table.
func turns(table []mad.Weight, mtu int) (byLane [dataLanes]float64, total float64) {
	for _, entry := range table {
		if entry.VL < dataLanes {
			sent := float64(packets(int(entry.Weight)*weightUnit, mtu))
			byLane[entry.VL] += sent
			total += sent
		}
	}
	return byLane, total
}

func packets(bytes, mtu int) int { return (bytes + mtu - 1) / mtu }

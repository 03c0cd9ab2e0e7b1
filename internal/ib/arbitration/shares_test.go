package arbitration

import (
	"math"
	"testing"

	"isrsh/internal/ib/mad"
)

func TestShares(t *testing.T) {
	table := func(pairs ...uint8) (weights []mad.Weight) {
		for i := 0; i < len(pairs); i += 2 {
			weights = append(weights, mad.Weight{VL: pairs[i], Weight: pairs[i+1]})
		}
		return weights
	}
	for name, c := range map[string]struct {
		high, low []mad.Weight
		limit     uint8
		want      [15]float64
	}{
		"no weights":           {table(0, 0), table(1, 0, 15, 9), 0, [15]float64{}},
		"low table alone":      {nil, table(0, 64, 1, 128, 2, 192), 255, [15]float64{1. / 6, 2. / 6, 3. / 6}},
		"high table alone":     {table(1, 4), nil, 0, [15]float64{0, 1}},
		"a lane repeats":       {nil, table(0, 64, 1, 64, 0, 128), 0, [15]float64{.75, .25}},
		"packets are whole":    {nil, table(0, 1, 1, 32), 0, [15]float64{.5, .5}},
		"one high packet":      {table(0, 255), table(1, 255), 0, [15]float64{.5, .5}},
		"four high packets":    {table(0, 4), table(0, 64, 1, 64), 2, [15]float64{.9, .1}},
		"no limit starves low": {table(0, 4), table(1, 255), 255, [15]float64{1}},
	} {
		got := Shares(c.high, c.low, c.limit, 2048)
		for vl := range got {
			if !(math.Abs(got[vl]-c.want[vl]) < 1e-9) {
				t.Errorf("%s: VL%d gets %v, want %v", name, vl, got[vl], c.want[vl])
			}
		}
	}
}

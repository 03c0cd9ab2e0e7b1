package traffic

import (
	"fmt"
	"testing"
)

func TestTheLinksBeforeAQueueWait(t *testing.T) {
	over := func(mbps float64, links ...int32) (f Flow) {
		for depth, link := range links {
			f.Hops = append(f.Hops, Hop{Link: link, Depth: uint8(depth)})
		}
		f.Mbps = mbps
		return f
	}
	links := []Link{{Mbps: 8000}, {Mbps: 8000}, {Mbps: 8000}, {Mbps: 8000}, {Mbps: 2000}}
	for name, c := range map[string]struct {
		flows []Flow
		want  string
	}{
		"alone":                {[]Flow{over(0, 0, 1, 2)}, "[0.00 0.00 0.00 0.00 0.00]"},
		"modest":               {[]Flow{over(3000, 0, 2), over(5000, 1, 2)}, "[0.00 0.00 0.00 0.00 0.00]"},
		"two into one":         {[]Flow{over(0, 0, 2, 3), over(0, 1, 2, 3)}, "[0.50 0.50 0.00 0.00 0.00]"},
		"slightly too much":    {[]Flow{over(4800, 0, 2), over(4800, 1, 2)}, "[0.10 0.10 0.00 0.00 0.00]"},
		"one gets all it asks": {[]Flow{over(2000, 0, 2), over(0, 1, 2)}, "[0.00 0.25 0.00 0.00 0.00]"},
		"a slow receiver":      {[]Flow{over(0, 0, 1, 4)}, "[0.75 0.75 0.00 0.00 0.00]"},
		"a slow sender":        {[]Flow{over(0, 4, 1, 0)}, "[0.00 0.00 0.00 0.00 0.00]"},
		"one sender to two":    {[]Flow{over(0, 0, 1), over(0, 0, 2)}, "[0.00 0.00 0.00 0.00 0.00]"},
	} {
		if got := fmt.Sprintf("%.2f", Waits(links, c.flows, Solve(links, c.flows))); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

package diag

import "testing"

func TestLoadBoundBesideALoad(t *testing.T) {
	for _, c := range []struct {
		bound LoadBound
		load  int64
		want  string
	}{
		{LoadBound{LowerBound: 1}, 1, "1 pair on some link under any routes; these reach it"},
		{LoadBound{LowerBound: 630}, 631, "630 pairs on some link under any routes; these are within 1% of it"},
		{LoadBound{LowerBound: 100, AvoidsDrained: true}, 120, "100 pairs on some link under any routes over the links left in use; these have 20% more"},
		{LoadBound{LowerBound: 10, MixedRates: true}, 25, "10 pairs on some link under any routes; these have 2.5 times as many, but links differ in rate, so pairs may mislead"},
	} {
		if got := c.bound.Beside(c.load); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

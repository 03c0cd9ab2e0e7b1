package diag

import "fmt"

// LoadBound says how few pairs the busiest link could carry. Its zero value says nothing.
type LoadBound struct {
	LowerBound    int64 `json:"load_lower_bound,omitempty"`
	AvoidsDrained bool  `json:"lower_bound_avoids_drained,omitempty"`
	MixedRates    bool  `json:"mixed_link_rates,omitempty"`
}

// Beside compares the bound with the load of some routes.
func (b LoadBound) Beside(load int64) string {
	pairs := "pairs"
	if b.LowerBound == 1 {
		pairs = "pair"
	}
	text := fmt.Sprintf("%d %s on some link under any routes", b.LowerBound, pairs)
	if b.AvoidsDrained {
		text += " over the links left in use"
	}
	switch excess := float64(load)/float64(b.LowerBound) - 1; {
	case load == b.LowerBound:
		text += "; these reach it"
	case excess < 0.01:
		text += "; these are within 1% of it"
	case excess < 1:
		text += fmt.Sprintf("; these have %.0f%% more", 100*excess)
	default:
		text += fmt.Sprintf("; these have %.1f times as many", 1+excess)
	}
	if b.MixedRates {
		text += ", but links differ in rate, so pairs may mislead"
	}
	return text
}

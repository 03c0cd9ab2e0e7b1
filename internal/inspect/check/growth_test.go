package check

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestGrowth(t *testing.T) {
	const down = -1
	for _, c := range []struct {
		days []int
		want string
	}{
		{[]int{2, 4, 8}, "today"},
		{[]int{0, 0, 0, 1, 3, 9}, "today"},
		{[]int{10, 20, 30, 40, 50, 60}, "today"},
		{[]int{2, 4, 8, 0}, "yesterday"},
		{[]int{0, 5000, 0, 0, 2, 6, 18}, "today"},
		{[]int{2, down, 6, 18}, "today"},
		{[]int{2, 4, 8, 0, 0}, ""},
		{[]int{2, 4, 8, down}, ""},
		{[]int{2, 4, 8, down, 0}, ""},
		{[]int{1, 2, 3}, ""},
		{[]int{7, 7, 7, 7, 7}, ""},
		{[]int{100, 110, 125}, ""},
		{[]int{0, 0, 300, 0}, ""},
		{[]int{0, 100, 200}, ""},
		{[]int{3, 3, 4, 300}, ""},
		{[]int{down, down, down, 5}, ""},
	} {
		days := make([]linkDay, len(c.days))
		for i, n := range c.days {
			if days[i] = (linkDay{uint64(n), n == down}); n == down {
				days[i].errors = 1000 << i
			}
		}
		if _, when := growth(days); when != c.want {
			t.Errorf("%v: got %q, want %q", c.days, when, c.want)
		}
	}
}

func TestChanceSeldomMakesATrickleGrow(t *testing.T) {
	const weeks = 10000
	random := rand.New(rand.NewPCG(1, 2))
	for _, mean := range []float64{0.5, 2, 3, 5, 20} {
		found := 0
		for range weeks {
			counts := make([]uint64, daysRead)
			for i := range counts {
				for product := random.Float64(); product > math.Exp(-mean); product *= random.Float64() {
					counts[i]++
				}
			}
			if grows(counts) {
				found++
			}
		}
		if found > weeks/100 {
			t.Errorf("%g errors a day by chance grew in %d of %d weeks", mean, found, weeks)
		}
	}
}

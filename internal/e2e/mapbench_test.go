package e2e

import (
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/systeminfo"
	"github.com/chromedp/chromedp"
	"golang.org/x/sys/unix"
)

// mapSteps zooms from Fit to the closest view and back, towards the top row and then towards the hosts, and pans at each scale.
func mapSteps() (steps []string) {
	const zooms = 15
	for _, height := range []float64{0.1, 0.9} {
		for i := range zooms {
			steps = append(steps, wheelOnMap(-135, height), keyOnMap("ArrowRight"), keyOnMap([]string{"ArrowDown", "ArrowUp"}[i%2]))
		}
		steps = append(steps, slices.Repeat([]string{wheelOnMap(135, height)}, zooms-1)...)
		steps = append(steps, keyOnMap("0"))
	}
	return steps
}

// cpu returns the CPU time that Chromium has spent on scripts, layout, painting and compositing, for all tabs.
func (b browser) cpu() (sum time.Duration) {
	for _, process := range must(chromedp.CallBrowser(b.ctx, systeminfo.GetProcessInfo, cdp.Empty{})).ProcessInfo {
		// Chromium's own figure counts in steps of 10 ms. This is the clock that clock_getcpuclockid(3) gives.
		var spent unix.Timespec
		if (process.Type == "renderer" || process.Type == "GPU") && unix.ClockGettime(^int32(process.ID)<<3|2, &spent) == nil {
			sum += time.Duration(spent.Nano())
		}
	}
	return sum
}

// cost returns the milliseconds of CPU time for a script and the next four frames, by when its frame has been rastered and composited.
func (b browser) cost(script string) float64 {
	b.tb.Helper()
	before := b.cpu()
	b.do(script, chromedp.Evaluate[chromedp.Void]("(async () => {"+script+"; for (let i = 0; i < 4; i++) await new Promise(requestAnimationFrame)})()", chromedp.EvalAwaitPromise))
	return (b.cpu() - before).Seconds() * 1000
}

// BenchmarkMapSteps takes the same steps on a small and a large map by turns, with all groups open.
// A step costs its median over the rounds, less the least cost of four frames in which nothing happens.
func BenchmarkMapSteps(b *testing.B) {
	const rounds = 5
	type subject struct {
		name     string
		args     []string
		tab      browser
		costs    [][]float64
		idle     []float64
		elements int
	}
	steps := mapSteps()
	subjects := []*subject{{name: "9288", args: []string{"--model", "9288"}}, {name: "11664", args: []string{"--fabric", "fattree:36:3"}}}
	for _, each := range subjects {
		s := serveWith(b, isrshPath(), b.TempDir(), append(each.args, "--http", ":0")...)
		s.run("config health background-check set disable; counters show | count; config pm pm disable")
		each.tab, each.costs = s.browse(), make([][]float64, len(steps))
		each.tab.resize(1440)
		each.tab.visit("map")
	}
	middle := func(costs []float64) float64 { return slices.Sorted(slices.Values(costs))[len(costs)/2] }
	for b.Loop() {
		for _, each := range subjects {
			b.ReportMetric(each.tab.cost(find("button", "Open all")+".click()"), "ms-open-"+each.name)
		}
		for range rounds {
			for _, each := range subjects {
				for i, step := range steps {
					each.costs[i] = append(each.costs[i], each.tab.cost(step))
					each.elements = max(each.elements, each.tab.mapElements())
				}
				for range 9 {
					each.idle = append(each.idle, each.tab.cost(""))
				}
			}
		}
		var worst []float64
		for _, each := range subjects {
			idle := slices.Min(each.idle)
			var costs []float64
			for _, taken := range each.costs {
				costs = append(costs, middle(taken)-idle)
			}
			worst = append(worst, slices.Max(costs))
			b.ReportMetric(slices.Max(costs), "ms-worst-"+each.name)
			b.ReportMetric(middle(costs), "ms-median-"+each.name)
			b.ReportMetric(float64(each.elements), "elements-"+each.name)
		}
		b.ReportMetric(worst[1]/worst[0], "ratio")
		if worst[1] > 2*worst[0] {
			b.Errorf("the worst step costs %.1f ms on the large map, more than twice the small one's %.1f ms", worst[1], worst[0])
		}
	}
}

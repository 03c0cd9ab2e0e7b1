package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"isrsh/internal/testkit"
)

func TestBrowser(t *testing.T) {
	t.Parallel()
	const hostile = "<script>document.title=1</script><img src=x>"
	s := serve(t, t.TempDir(), "--model", "9096", "--http", ":0")
	s.run(fmt.Sprintf(`emulator cable remove L4/P24; emulator host add %[1]q L4/P24; config group rack add %[1]q; config group rack assign %[1]q %[1]q; emulator link width L4/P24 1x`, hostile))
	s.run(fmt.Sprintf(`config names node-name set node030 "gpu mlx5_0"; config names node-name set node060 "gpu mlx5_1"; config group rack assign %q gpu location 3`, hostile))
	b := openBrowser(t, s)
	b.logIn("admin", "123456")
	b.visit("map")

	b.enter("find", "gpu\r")
	b.sees("aside", "gpu has 2 adapters")
	b.sees(".host.chosen", "gpu mlx5_0")
	b.sees(".host.chosen", "gpu mlx5_1")
	b.visit("racks")
	if b.sees(".elevation", "gpu"); !b.holds(`document.querySelectorAll(".elevation g").length === 1`) {
		t.Error("the rack does not show the host as one machine")
	}
	b.visit("map")

	b.enter("find", "node017\r")
	b.sees("aside", "L1/P17")
	b.press("aside button", "Pull")
	b.enter("enable", "voltaire\r")
	b.sees("#toasts", "node017 HCA-1 port 1 is down")
	b.sees(".host.bad", "node017")
	b.enter("from", "node001")
	b.enter("to", "node017\r")
	b.sees("aside", "FAILS: the port of node017 HCA-1 is down")
	b.visit("alarms")
	b.sees("main", "node017 HCA-1 port 1 is down")

	b.visit("routing")
	b.enter("priority", "14\r")
	b.sees("dialog", "+ config sm sm-info priority set 14")
	wantAll(t, s.run("sm-info show"), "sm priority= 3")
	b.press("dialog button", "Apply")
	s.shows("sm-info show", "sm priority= 14")

	b.logIn("guest", "voltaire")
	b.visit("map")
	b.enter("find", "<script>\r")
	b.sees("aside h2", hostile)
	for page := range strings.FieldsSeq("inventory counters alarms qos partitions racks thresholds device settings maintenance routing") {
		if b.visit(page); b.holds(`document.querySelector("main script, main img, .page > .notice.bad")`) {
			t.Errorf("the page %s takes a name for markup, or shows an error", page)
		}
	}
	b.hasValue("priority", "14")
	b.awaits(`document.querySelector("[name=priority]").matches(":disabled")`)
}

// BenchmarkSeleneMap times a load of the page until its map has been painted.
func BenchmarkSeleneMap(b *testing.B) {
	tab := openBrowser(b, serve(b, b.TempDir(), "--fabric", testkit.Corpus(b, "ibnetdiscover/selene-compute.txt"), "--http", ":0"))
	tab.logIn("guest", "voltaire")
	tab.visit("map")
	painted := chromedp.Evaluate[chromedp.Void]("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))", chromedp.EvalAwaitPromise)
	for b.Loop() {
		start := time.Now()
		tab.do("loading", chromedp.Reload())
		tab.sees(".page-map:not([aria-busy])", "666")
		tab.do("painting", painted)
		b.ReportMetric(time.Since(start).Seconds(), "s")
		start = time.Now()
		tab.press("button", "Open all")
		tab.do("painting", painted)
		b.ReportMetric(time.Since(start).Seconds(), "s-all-open")
	}
}

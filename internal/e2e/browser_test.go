package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"isrsh/internal/testkit"
)

// browser is a tab of Chromium on one switch. A script that throws fails the test.
type browser struct {
	ctx  context.Context
	tb   testing.TB
	base string
}

func openBrowser(tb testing.TB, s server) browser {
	tb.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testkit.Program(tb, "chromium")), chromedp.WindowSize(1400, 900), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WSURLReadTimeout(timeout))
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(tb.Context()), options...)
	tb.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	tb.Cleanup(closeTab)
	err := chromedp.Listen(ctx, func(event any) {
		if thrown, is := event.(*runtime.EventExceptionThrown); is {
			tb.Error(string(must(json.Marshal(thrown.ExceptionDetails))))
		}
	})
	if err != nil {
		tb.Fatal(err)
	}
	return browser{ctx, tb, "http://" + s.address("http")}
}

func (b browser) do(what string, actions ...chromedp.Action[chromedp.Void]) {
	b.tb.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, timeout)
	defer cancel()
	if err := chromedp.Do(ctx, actions...); err != nil {
		b.tb.Fatalf("%s: %v", what, err)
	}
}

func (b browser) holds(script string) bool {
	b.tb.Helper()
	yes, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+script+")")) // a page may be loading
	return yes
}

// find returns a script for the first element that has a text.
func find(selector, text string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].find((e) => e.textContent.includes(%q))", selector, text)
}

func (b browser) sees(selector, text string) {
	b.tb.Helper()
	eventually(b.tb, fmt.Sprintf("%q in %s", text, selector), func() bool { return b.holds(find(selector, text)) })
}

// press clicks in one step, since a live page may draw the element anew at any time.
func (b browser) press(selector, text string) {
	b.tb.Helper()
	eventually(b.tb, "a button "+text, func() bool {
		return b.holds(find(selector, text) + `?.dispatchEvent(new MouseEvent("click", {bubbles: true, cancelable: true})) !== undefined`)
	})
}

// enter types into the field of that name in place of what it holds.
func (b browser) enter(name, text string) {
	b.tb.Helper()
	field := fmt.Sprintf("input[name=%s]", name)
	b.sees(field, "")
	b.do("typing into "+name, chromedp.Evaluate[chromedp.Void](fmt.Sprintf("{const field = %s; field.focus(); field.select()}", find(field, ""))), chromedp.KeyEvent(text))
}

func (b browser) logIn(user, password string) {
	b.tb.Helper()
	b.do("opening the form", chromedp.Navigate(b.base+"/login"))
	b.enter("username", user)
	b.enter("password", password+"\r")
	b.sees(".page-map:not([aria-busy])", "Switches")
}

func (b browser) visit(page string) {
	b.tb.Helper()
	b.do("opening "+page, chromedp.Evaluate[chromedp.Void](fmt.Sprintf("location.hash = %q", "#/"+page)))
	b.sees(".page-"+page+":not([aria-busy])", "")
}

func TestBrowser(t *testing.T) {
	t.Parallel()
	const hostile = "<script>document.title=1</script><img src=x>"
	s := serve(t, t.TempDir(), "--model", "9096", "--http", ":0")
	s.run(fmt.Sprintf(`emulator cable remove L4/P24; emulator host add %[1]q L4/P24; config group rack add %[1]q; config group rack assign %[1]q %[1]q; emulator link width L4/P24 1x`, hostile))
	s.run(fmt.Sprintf(`config names node-name set node030 "gpu mlx5_0"; config names node-name set node060 "gpu mlx5_1"; config group rack assign %q gpu location 3`, hostile))
	b := openBrowser(t, s)
	b.logIn("admin", "123456")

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
	b.enter("find", "<script>\r")
	b.sees("aside h2", hostile)
	for page := range strings.FieldsSeq("inventory counters alarms qos partitions racks thresholds device settings maintenance routing") {
		if b.visit(page); b.holds(`document.querySelector("main script, main img, .page > .notice.bad")`) {
			t.Errorf("the page %s takes a name for markup, or shows an error", page)
		}
	}
	b.enter("priority", "2\r")
	b.sees("main .notice", "the account guest is read-only")
	wantAll(t, s.run("sm-info show"), "sm priority= 14")
}

// BenchmarkSeleneMap times a load of the page until its map has been painted.
func BenchmarkSeleneMap(b *testing.B) {
	tab := openBrowser(b, serve(b, b.TempDir(), "--fabric", testkit.Corpus(b, "ibnetdiscover/selene-compute.txt"), "--http", ":0"))
	tab.logIn("guest", "voltaire")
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

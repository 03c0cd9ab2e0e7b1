package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"isrsh/internal/testkit"
)

// chromium is started once, since that costs more than most tests. Each switch has its own port, and so its own cookie and storage.
var chromium struct {
	once sync.Once
	ctx  context.Context
	stop func()
	err  error
}

func startChromium(program string) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.WindowSize(1400, 900), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WSURLReadTimeout(timeout))
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeFirstTab := chromedp.NewContext(ctx)
	chromium.ctx, chromium.stop, chromium.err = ctx, func() { closeFirstTab(); stop() }, chromedp.Do(ctx)
}

func stopChromium() {
	if chromium.stop != nil {
		chromium.stop()
	}
}

// browser is a window of Chromium on one switch. A script that throws fails the test.
type browser struct {
	ctx  context.Context
	tb   testing.TB
	base string
}

func openBrowser(tb testing.TB, s server) browser {
	tb.Helper()
	program := testkit.Program(tb, "chromium")
	if chromium.once.Do(func() { startChromium(program) }); chromium.err != nil {
		tb.Fatal(chromium.err)
	}
	ctx, closeTab := chromedp.NewContext(chromium.ctx, chromedp.WithNewBrowserContext())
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

// serveWeb starts the program as it is shipped, since the pages are what is tested, and logs in as an account that needs no enable password.
func serveWeb(tb testing.TB, args ...string) (server, browser) {
	tb.Helper()
	s := serveWith(tb, isrshPath(), tb.TempDir(), append(args, "--http", ":0")...)
	return s, s.browse()
}

func (s server) browse() browser {
	s.tb.Helper()
	s.run("config security account add operator privileged password s3cret")
	b := openBrowser(s.tb, s)
	b.logIn("operator", "s3cret")
	return b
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
	b.awaits(find(selector, text))
}

// lacks waits until no such element has the text.
func (b browser) lacks(selector, text string) {
	b.tb.Helper()
	b.awaits("!" + find(selector, text))
}

// awaits shows the page's text if the script never holds.
func (b browser) awaits(script string) {
	b.tb.Helper()
	held := false
	defer func() {
		if !held {
			text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("location.hash + '\\n' + document.body.innerText"))
			b.tb.Logf("the page says:\n%.3000s", text)
		}
	}()
	eventually(b.tb, script, func() bool { return b.holds(script) })
	held = true
}

func (b browser) evaluate(script string) {
	b.tb.Helper()
	b.do(script, chromedp.Evaluate[chromedp.Void]("{"+script+"}"))
}

// hasValue waits until the field of that name holds a text.
func (b browser) hasValue(name, text string) {
	b.tb.Helper()
	b.awaits(fmt.Sprintf("%s?.value === %q", find(fmt.Sprintf("[name=%s]", name), ""), text))
}

// pick chooses an option of the select of that name.
func (b browser) pick(name, value string) {
	b.tb.Helper()
	field := fmt.Sprintf("select[name=%s]", name)
	b.sees(field, "")
	b.evaluate(fmt.Sprintf(`const field = %s; field.value = %q; for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, {bubbles: true}))`, find(field, ""), value))
}

// pointAt returns a click of the mouse at where an element is now, for whatever is there when it is made.
func (b browser) pointAt(selector, text string) (click func()) {
	b.tb.Helper()
	b.sees(selector, text)
	at := must(chromedp.Run(b.ctx, chromedp.Evaluate[[2]float64](
		"{const e = "+find(selector, text)+"; e.scrollIntoView({block: 'nearest'}); const r = e.getBoundingClientRect(); [r.x + r.width / 2, r.y + r.height / 2]}")))
	return func() { b.do("clicking", chromedp.MouseClickXY(at[0], at[1])) }
}

func (b browser) resize(width int64) {
	b.tb.Helper()
	b.do("resizing", chromedp.EmulateViewport(width, 900))
}

// photograph saves the window in the folder $ISRSH_SCREENSHOTS, if that is set.
func (b browser) photograph(name string) {
	b.tb.Helper()
	if folder := os.Getenv("ISRSH_SCREENSHOTS"); folder != "" {
		if err := os.WriteFile(filepath.Join(folder, name+".png"), must(chromedp.Run(b.ctx, chromedp.CaptureScreenshot())), 0o600); err != nil {
			b.tb.Fatal(err)
		}
	}
}

// press clicks in one step, since a live page may draw the element anew at any time.
func (b browser) press(selector, text string) {
	b.tb.Helper()
	b.awaits(find(selector, text) + `?.dispatchEvent(new MouseEvent("click", {bubbles: true, cancelable: true})) !== undefined`)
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
	b.sees(".page:not([aria-busy])", "")
}

// visit opens a page anew. Its name may have parameters behind it.
func (b browser) visit(page string) {
	b.tb.Helper()
	b.evaluate(fmt.Sprintf(`document.querySelector(".page")?.setAttribute("aria-busy", true)
		if (location.hash === %[1]q) dispatchEvent(new Event("hashchange")); else location.hash = %[1]q`, "#/"+page))
	name, _, _ := strings.Cut(page, "?")
	b.sees(".page-"+name+":not([aria-busy])", "")
}

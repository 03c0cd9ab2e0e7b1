package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

func keyOnMap(key string) string {
	return fmt.Sprintf(`document.querySelector("svg.map").dispatchEvent(new KeyboardEvent("keydown", {key: %q}))`, key)
}

// wheelOnMap returns a script that turns the wheel over the middle of the map, at a share of its height.
func wheelOnMap(delta int, height float64) string {
	return fmt.Sprintf(`const map = document.querySelector("svg.map"), r = map.getBoundingClientRect()
		map.dispatchEvent(new WheelEvent("wheel", {deltaY: %d, clientX: r.x + r.width / 2, clientY: r.y + r.height * %g}))`, delta, height)
}

func (b browser) mapElements() int {
	return must(chromedp.Run(b.ctx, chromedp.Evaluate[int](`document.querySelectorAll("svg.map *").length`)))
}

// Drawn whole, this fabric has 13,000 elements.
func TestMapDrawsWhatIsInView(t *testing.T) {
	t.Parallel()
	const most = 1200
	s, b := serveWeb(t, "--fabric", "fattree:16:3")
	b.resize(1440)
	b.visit("map")
	b.press("button", "Open all")
	b.sees(".block", "Leaves 16: 8 switches")

	// From afar, what is down and what is on a path still show. The rest is not drawn again.
	b.evaluate("window.kept = " + find(".block", "Core 1:") + "; kept.focus()")
	s.run("emulator link down node0500 1; emulator link down pod03-leaf02 12")
	b.sees(".block.of-hosts:has(.stripes.bad)", "Leaves 8: 64 adapters, 1 absent")
	b.sees(".bundle.bad", "1 link, 1 down")
	b.sees(".block.warn", "Leaves 3:")
	b.awaits(`document.activeElement.textContent.includes("Core 1:") && kept.isConnected`)
	b.enter("from", "node0001")
	b.enter("to", "node1000\r")
	b.sees(".block.of-hosts.chosen", "Leaves 16:")
	b.awaits(`document.querySelector(".route.forward").getAttribute("d").split("M").length === 7`)

	b.press("button", "Fit")
	for _, step := range mapSteps()[:30] {
		if b.evaluate(step); b.mapElements() > most {
			t.Fatalf("%d elements after %s", b.mapElements(), step)
		}
	}

	// A block opens by the keyboard, which keeps its place, and Tab leads on to what was out of view.
	b.press("button", "Fit")
	b.evaluate(find(".block", "Leaves 8: 8 switches") + ".focus()")
	b.do("opening a block", chromedp.KeyEvent("\r"))
	b.sees(".box:focus", "pod08-leaf01")
	b.sees(".host.bad", "node0500")
	b.lacks(".box", "pod12-leaf01")
	b.do("tabbing", chromedp.KeyEvent(strings.Repeat("\t", 32)))
	b.sees(".box:focus", "pod12-leaf01")

	// A healthy host has no element of its own, and can still be clicked.
	at := must(chromedp.Run(b.ctx, chromedp.Evaluate[[2]float64](`{
		const leaf = `+find(".box", "pod11-leaf01")+`.getBoundingClientRect(), middle = (r) => r.x + r.width / 2
		const seats = [...document.querySelectorAll(".seats")].map((e) => e.getBoundingClientRect()).find((r) => Math.abs(middle(r) - middle(leaf)) < 5);
		[seats.x + 2, seats.y + 2]}`)))
	b.do("clicking", chromedp.MouseClickXY(at[0], at[1]))
	b.sees("aside h2", "node0641")
	b.sees(".host.chosen", "node0641")
}

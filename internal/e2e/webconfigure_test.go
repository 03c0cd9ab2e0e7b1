package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// visitEveryPage follows the links of the navigation, and those of the tabs that they lead to.
func (b browser) visitEveryPage() {
	b.tb.Helper()
	const links = `[...document.querySelectorAll("nav a, main .tabs a, main [role=navigation] a")].map((link) => link.hash.slice(2))`
	const fault = `document.querySelector("#outdated .notice, .page > .notice.bad")?.textContent ?? ""`
	pages := must(chromedp.Run(b.ctx, chromedp.Evaluate[[]string](links)))
	for i := 0; i < len(pages); i++ {
		b.visit(pages[i])
		if said := must(chromedp.Run(b.ctx, chromedp.Evaluate[string](fault))); said != "" {
			b.tb.Errorf("%s says: %s", pages[i], said)
		}
		for _, page := range must(chromedp.Run(b.ctx, chromedp.Evaluate[[]string](links))) {
			if !slices.Contains(pages, page) {
				pages = append(pages, page)
			}
		}
	}
	if !slices.Contains(pages, "qos?class=router") {
		b.tb.Errorf("no tabs were found among %q", pages)
	}
}

func TestEveryPageOnEveryKindOfFabric(t *testing.T) {
	t.Parallel()
	look := func(s server) browser {
		s.run(`config sm spines 1 set 0x0008f104003f0a10; config group rack add A; config group rack assign A node001 location 1; config qos qos enable; config qos policy level set DEFAULT "sl: 1"`)
		b := s.browse()
		b.visitEveryPage()
		b.visit("routing")
		b.sees("td a", "Line 1 Chip 1")
		return b
	}
	t.Run("emulated", func(t *testing.T) {
		t.Parallel()
		look(serveWith(t, isrshPath(), t.TempDir(), "--model", "9096", "--http", ":0"))
	})
	t.Run("simulated and observed", func(t *testing.T) {
		t.Parallel()
		sim := startIbsim(t, modelFile(t, "9096"))
		look(serveWith(t, isrshPath(), t.TempDir(), "--fabric", "ibsim:"+string(sim.simulator), "--http", ":0"))

		state := t.TempDir()
		s := server{startDaemon(t, sim.onAdapter(t, "--state", state, "serve", "--telnet", ":0", "--http", ":0")), t, state}
		s.await(t, "ready\n")
		b := look(s)
		b.visit("qos")
		b.sees(".notice", "Enabled, but not in force")
		b.visit("partitions")
		b.sees(".notice", "may be in other partitions")
	})
}

// applyPreview accepts a preview that holds a text.
func (b browser) applyPreview(text string) {
	b.tb.Helper()
	b.sees("dialog", text)
	b.press("dialog button", "Apply")
	b.lacks("dialog", "")
	b.lacks("form[aria-busy]", "")
}

func TestRoutingQoSAndThresholdsSayWhatIsSo(t *testing.T) {
	t.Parallel()
	s, b := serveWeb(t, "--model", "9096")
	s.run("utilities switch drain S1; utilities port drain L1/C1 4")
	b.visit("routing")
	b.press("button", "Verify routes")
	b.sees(".verdict", "No fault was found")
	b.press("td [data-key*='switch undrain']", "")
	b.applyPreview("- utilities switch drain")
	b.sees(".verdict", "out of date")
	b.lacks(".verdict", "No fault was found")
	b.lacks("td [data-key*='switch undrain']", "")
	b.press("td button", "Undrain")
	b.applyPreview("- utilities port drain")
	b.sees(".card", "No switch or link is drained")

	s.run("config pm threshold set PortXmitWait 7 per 60")
	b.visit("thresholds")
	b.pick("counter", "PortXmitWait")
	b.hasValue("seconds", "60")
	b.enter("count", "9\r")
	b.applyPreview("+ config pm threshold set PortXmitWait 9 per 60")

	s.run("config qos; qos enable; sl2vl set 1 3; sl2vl set 1 2 adapter")
	b.visit("qos")
	b.sees(".status", "written to the ports")
	b.hasValue("sl1", "3")
	b.sees(".card", "Adapters set their own: SL 1 = 2")
	b.enter("sl2", "5")
	b.visit("qos?class=router")
	b.hasValue("sl2", "")
	b.awaits(`document.querySelector("[name=sl1]:placeholder-shown")?.placeholder === "3"`)
	b.visit("qos?class=all")
	b.hasValue("sl2", "5")

	s.run(`config qos; policy level set DEFAULT "sl: 0"; policy level set Bulk "sl: 1"; policy port-group set Ghosts "port-guid: 0x1234567"`)
	b.visit("qos?view=policy")
	b.sees(".notice.warn", "Ghosts")
	b.enter("rule-index", "1")
	b.enter("rule-value", "qos-class: 7; qos-level-name: Bulk\r")
	b.applyPreview("+ config qos policy rule set 1")
	b.press("td [data-key='edit Bulk']", "")
	b.hasValue("level-value", "sl: 1")
	b.enter("level-value", "sl: 4\r")
	b.applyPreview(`+ config qos policy level set Bulk "sl: 4"`)
	b.sees("td", "SL 4")
	b.press("td [data-key*='port-group delete']", "")
	b.applyPreview("- config qos policy port-group set Ghosts")
	b.lacks("main", "Ghosts")

	s.run("config sm sm-info mode set disable")
	b.sees(".status", "Not in force")
	b.visit("qos")
	b.sees(".notice", "Enabled, but not in force")
	b.lacks("main", "written to the ports")
}

func TestFormsBelongToTheChosenPartitionOrRack(t *testing.T) {
	t.Parallel()
	s, b := serveWeb(t, "--model", "9024")
	b.visit("partitions")
	b.enter("partition", "blue")
	b.evaluate(`document.querySelector("[name=partition]").form.pkey.focus()`)
	b.do("typing", chromedp.KeyEvent("0x10\r"))
	b.applyPreview("partition add blue")
	b.sees("h2", "Members of blue")
	s.run("config partition partition delete blue")
	b.sees(".notice", `There is no partition "blue"`)
	b.lacks("h2", "Members of Default")

	s.run(`config group rack add A; config names node-name set node003 "gpu mlx5_0"; config names node-name set node004 "gpu mlx5_1"`)
	b.visit("racks")
	b.enter("added", "B\r")
	b.applyPreview("rack add B")
	b.sees("h2", "Assign nodes to B")
	b.enter("renamed", "C\r")
	b.applyPreview("+ config group rack add C")
	b.sees("h2", "Assign nodes to C")

	s.run("config group rack assign C gpu location 3 height 2; config group rack assign C gpu")
	b.sees("td", "3–4")
	b.sees("td", "mlx5_0, mlx5_1")
	b.enter("nodes", "node001")
	b.enter("location", "4\r")
	const shared = "gpu, node001 share unit 4 of the rack C"
	b.applyPreview(shared)
	b.sees(".card > div > .notice.warn", shared)
	b.awaits(`new Set([...document.querySelectorAll(".elevation .shared rect")].map((box) => box.getAttribute("x"))).size === 2`)
	if racks := s.run("rack show"); strings.Count(racks, shared) != 1 {
		t.Errorf("the racks are %s", racks)
	}
	s.run("config group rack delete C")
	b.sees(".notice", `There is no rack "C"`)
	b.lacks("h2", "In A")
}

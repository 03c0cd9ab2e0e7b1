package e2e

import (
	"os"
	"strings"
	"testing"
)

func TestApplyCommitsWhatWasPreviewedOrRefuses(t *testing.T) {
	t.Parallel()
	s, b := serveWeb(t, "--model", "9096")
	s.run("config partition partition add blue 0x10")
	b.visit("partitions")
	b.press("td button", "Delete")
	b.sees("dialog", "- config partition partition add blue")
	s.run("config partition member add blue node[001-050] full")
	b.press("dialog button", "Apply")
	b.sees("#toasts", "has changed since the preview")
	wantAll(t, s.run("partition show blue"), "node050")

	b.press("td button", "Delete")
	b.sees("dialog", "- config partition member add blue")
	b.evaluate("history.back()")
	b.lacks("dialog", "")
	wantAll(t, s.run("partition show"), "blue")
}

func TestFormsFollowTheSwitchAndKeepEdits(t *testing.T) {
	t.Parallel()
	s, b := serveWeb(t, "--model", "9024")
	b.visit("routing")
	b.enter("priority", "7")
	s.run("config sm; sm-info hoq set 17; sm-info priority set 5")
	b.hasValue("hoq", "17")
	b.sees("form .notice", `Priority was changed elsewhere to "5"`)
	b.visit("racks")
	b.visit("routing")
	b.hasValue("priority", "7")

	// The commit is held up, and a field is typed meanwhile.
	b.evaluate(`const send = fetch; window.fetch = async (url, options) => {
		if (options?.body?.includes("config commit")) await new Promise((go) => { window.release = go });
		return send(url, options) }`)
	b.enter("priority", "8\r")
	b.press("dialog button", "Apply")
	b.awaits("window.release")
	b.enter("hoq", "16")
	b.evaluate("release()")
	b.sees("form .notice", "What you have typed since is not applied")
	b.sees("form .cli", "hoq set 16")
	wantAll(t, s.run("sm-info show"), "sm priority= 8", "sm hoq= 17")
}

func TestALoginThatEndsSaysWhyAndLeadsBack(t *testing.T) {
	t.Parallel()
	s, b := serveWeb(t, "--model", "9024")
	b.visit("inventory")
	b.evaluate(`const filter = document.querySelector("main input[type=search]"); filter.value = "voltaire"; filter.dispatchEvent(new Event("input"))`)
	s.run("users logout operator")
	b.sees(".login .notice", "logged out")
	b.enter("username", "operator")
	b.enter("password", "s3cret\r")
	b.sees(".page-inventory:not([aria-busy])", "")
	b.awaits(`document.querySelector("main input[type=search]").value === "voltaire"`)

	s.stop(os.Kill)
	b.sees("header .notice", "not up to date")
	b.awaits(`document.getElementById("alarms").hidden`)
}

func TestADoubleClickActsOnce(t *testing.T) {
	t.Parallel()
	s, b := serveWeb(t, "--model", "9024")
	s.run("emulator link down P1; emulator link down P2")
	b.visit("alarms")
	// A loaded machine must not stretch the time between the clicks.
	b.evaluate(`window.twice = (first, second) => { for (const find of [first, second]) find().dispatchEvent(new MouseEvent("click", {bubbles: true, cancelable: true, detail: 1})) }`)
	b.awaits(`document.querySelectorAll("td [data-key^='alarm acknowledge']").length >= 2`)
	b.evaluate(`const [one, other] = document.querySelectorAll("td [data-key^='alarm acknowledge']"); twice(() => one, () => other)`)
	b.sees("td", "by operator")
	if alarms := s.run("alarms show | json"); strings.Count(alarms, "operator") != 1 {
		t.Errorf("the alarms are %s", alarms)
	}
}

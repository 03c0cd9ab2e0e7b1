package e2e

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// clicksTwice clicks one spot twice, the second time on whatever is there once the script holds.
// That click bears the time of the first, so that a loaded machine cannot stretch the pause.
func (b browser) clicksTwice(selector, text, between string) {
	b.tb.Helper()
	b.evaluate(`window.first = null; addEventListener("click", ({clientX, clientY}) => {
		window.first = {clientX, clientY, second: new MouseEvent("click", {bubbles: true, cancelable: true, detail: 2})} }, {capture: true, once: true})`)
	eventually(b.tb, "a click that counts", func() bool {
		b.pointAt(selector, text)()
		return b.holds("window.first")
	})
	b.awaits(between)
	b.evaluate(`document.elementFromPoint(first.clientX, first.clientY).dispatchEvent(first.second)`)
}

// submit sends the form that has a button.
func (b browser) submit(button string) {
	b.tb.Helper()
	b.press("form button:enabled", button)
}

func TestSettingsAndMaintenancePages(t *testing.T) {
	t.Parallel()
	ftp, proceed := haltingFTP(t)
	s, b := serveWeb(t, "--model", "9024")
	s.run("config interface fast ip-address-fast set 10.0.0.2 255.255.255.0")
	b.visit("settings")
	b.enter("address", "10.0.0.3")
	s.run("config interface fast ip-address-fast set 10.0.0.2 255.255.0.0; config ntp time-zone set Asia/Tokyo")
	b.hasValue("mask", "255.255.0.0")
	b.hasValue("time_zone", "Asia/Tokyo")
	b.submit("Apply")
	s.shows("running-config show", "10.0.0.3 255.255.0.0")
	for view, change := range map[string][3]string{
		"snmp": {"config snmp heartbeat set 77", "heartbeat", "77"}, "ftp": {"config ftp timeout 78", "timeout", "78"},
		"accounts": {"config security max-logins set 79", "max_logins", "79"},
	} {
		b.visit("settings?view=" + view)
		s.run(change[0])
		b.hasValue(change[1], change[2])
	}

	b.visit("settings?view=tokens")
	b.enter("user", "operator")
	b.enter("name", "ansible\r")
	b.sees(".new-token pre", "")
	token := must(chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.querySelector(".new-token pre").textContent`)))
	request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, b.base+"/api/v1/alarms", nil))
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	if response.Body.Close(); response.StatusCode != http.StatusOK {
		t.Errorf("the token that was shown gives %s", response.Status)
	}
	b.awaits(fmt.Sprintf(`(document.body.textContent + location + JSON.stringify([sessionStorage, localStorage])).split(%q).length === 2`, token))
	b.press("td button", "Revoke")
	b.press("dialog button", "Revoke")
	b.sees("main", "There are no API tokens")
	b.lacks("body", token)

	s.run(ftp.login())
	b.visit("maintenance")
	b.enter("path", "new.img\r")
	b.sees(".tasks .transfer", "new.img")
	b.visit("settings")
	b.visit("maintenance")
	b.sees(".tasks .transfer", "new.img")
	b.visit("settings")
	s.run("tasks cancel")
	proceed()
	b.sees("#failed-task:not([hidden])", "did not finish")
	b.visit("maintenance")
	b.sees(".tasks", "cancelled")
	b.sees("#failed-task[hidden]", "")

	revisions := s.run("revisions show")
	_, first, _ := strings.Cut(revisions, "\n1 ")
	b.sees("td", strings.TrimSpace(first)[:len("2006-01-02 15:04:05")])
	b.press("button", "Factory default")
	b.sees("dialog", "- config snmp heartbeat set 77")
	b.press("dialog button", "Cancel")
	b.lacks("dialog", "")
	b.press("td button", "Roll back")
	b.sees("dialog .forecast", "- config ftp")
	s.run("config snmp location set attic")
	b.press("dialog button", "Apply")
	b.sees("#toasts", "has changed since the preview")
	b.sees("td", "attic")
	b.press("td button", "Roll back")
	b.sees("dialog", "- config snmp location set attic")
	b.press("dialog button", "Apply")
	b.sees("td", "config rollback")

	b.logIn("guest", "voltaire")
	for page := range strings.FieldsSeq("maintenance device?part=PS1 settings settings?view=pair settings?view=snmp settings?view=accounts settings?view=tokens settings?view=ftp") {
		b.visit(page)
		b.awaits(`![...document.querySelectorAll("main button:not(.plain, [data-key=close]), main .fields input:enabled, #outdated *")].some((e) => e.checkVisibility())`)
	}
}

func TestSwitchPage(t *testing.T) {
	t.Parallel()
	s, b := serveWeb(t, "--model", "9288")
	s.run("emulator module pull PS2; config security account add spare")
	b.resize(1024)
	b.visit("device?part=PS2&side=Rear")
	b.clicksTwice("aside button", "Insert", find("aside button", "Pull module"))
	b.awaits(`!document.querySelector("dialog")`)
	b.clicksTwice("aside button", "Pull module", `document.querySelector("dialog")`)
	b.clicksTwice("dialog button", "Pull module", find("aside button", "Insert"))
	if audit := s.run("logs audit-log show"); strings.Count(audit, "module insert") != 1 || strings.Count(audit, "module pull") != 2 {
		t.Error(audit)
	}

	b.press("main button", "Front")
	b.press(`.part[data-key="port L1/P1"]`, "")
	b.sees("aside h2", "Port L1/P1")
	b.awaits(`document.querySelector("aside").getBoundingClientRect().bottom <= innerHeight + 1`)
	b.press("aside a", "Counter graphs")
	b.sees(".page-counters", "")
	b.evaluate("history.back()")
	b.sees("aside h2", "Port L1/P1")

	b.resize(1280)
	b.visit("maintenance")
	b.awaits(`[...document.querySelectorAll("main .scroll")].every((e) => e.scrollWidth <= e.clientWidth)`)
	b.visit("settings?view=accounts")
	b.clicksTwice(`[data-key$="delete spare"]`, "", `document.querySelector("dialog")`)
	b.sees("dialog", "- config security account add spare")
	b.awaits(`document.querySelectorAll("dialog").length === 1`)
	wantAll(t, s.run("account show"), "spare")
}

func TestDevicePagesOfAPairOnOtherFabrics(t *testing.T) {
	t.Parallel()
	sim := serveSim(t, "--model", "9096", "--sm", "disable")
	state := t.TempDir()
	observer := server{startDaemon(t, sim.onAdapter(t, "--state", state, "serve", "--telnet", ":0", "--http", ":0")), t, state}
	observer.await(t, "ready\n")
	b := observer.browse()
	tour := func() {
		for page := range strings.FieldsSeq("settings settings?view=snmp settings?view=pair maintenance device") {
			b.visit(page)
			b.awaits(`!document.querySelector(".page > .notice.bad, #outdated *")`)
		}
		b.lacks("main", "none has failed")
	}
	observer.run("config ftp server 127.0.0.1")
	tour()
	b.visit("maintenance")
	b.sees("main", "never flashed")
	b.lacks("main button", "Roll back firmware")

	first, b := serveWeb(t, "--fabric", "ibsim:"+string(sim.simulator))
	first.shows("sm-info show", "sm state= master")
	tour()
	b.sees(".pair-line", "not paired")
	second := sim.startManager(t, "node032", 1)
	second.run("config ha; key set " + pairKey + "; peer add " + first.address("ssh"))
	b.visit("settings?view=pair")
	b.enter("key", pairKey+"\r")
	b.enter("peer", second.address("ssh")+"\r")
	b.sees(".pair-state .notice.good", "the same fabric settings")
	second.stop(os.Kill)
	b.sees(".pair-state", "not sound")
	b.press("td button", "Delete")
	b.press("dialog button", "Apply")
	b.sees("main", "This switch has no peer")

	first.run("config sm sm-info priority set 9")
	sim.server.stop(os.Kill)
	first.shows("sm-info show", "sm state= not active")
	b.visit("routing")
	b.sees("#outdated", "is lost")
	b.hasValue("priority", "9")
	b.awaits(`!document.querySelector("[name=adaptive]").checkVisibility()`)
	b.visit("maintenance")
	b.press("td button", "Roll back")
	b.sees("dialog .notice.warn", "There is no preview")
	b.sees("dialog .forecast", "- config sm sm-info priority set 9")
	b.press("dialog button", "Apply without a preview")
	b.sees("td", "config rollback")
}

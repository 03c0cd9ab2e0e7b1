package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func TestHealthFollowsTheCheckAndTheAlarms(t *testing.T) {
	t.Parallel()
	s := serveWith(t, isrshPath(), t.TempDir(), "--model", "9024", "--http", ":0")
	s.run("emulator link width node003 1 1x")
	b := openBrowser(t, s)
	b.logIn("guest", "voltaire")
	b.sees(".page-health .findings li", "node003")
	b.sees(".findings li", "Cure: ")
	b.sees(".findings a[href*='&port=']", "Map")
	b.sees("main dl", "Not checked")
	b.lacks("main button:not([hidden])", "Check now")
	b.lacks("main button", "Waive")
	b.visit("health?tab=waivers")
	b.sees("main", "No finding is waived")
	b.evaluate(`fetch("/api/v1/report.html?source=background").then((r) => r.text()).then((text) => { window.report = text })`)
	b.awaits(`window.report?.includes("node003")`)

	b.logIn("admin", "123456")
	b.press(".findings button", "Waive")
	b.enter("reason", "a cable is on order\r")
	b.enter("enable", "voltaire\r")
	b.sees(".findings li", "Waived: a cable is on order")
	b.sees(".headline.warn", "The check found no fault, but")
	b.visit("health?tab=waivers")
	b.sees("td", "node003")
	b.press("td button", "Delete")
	b.press("dialog button", "Delete")
	b.sees("main", "No finding is waived")

	s.run("emulator link width node003 1 4x; config health background-check set disable; utilities zero-counters; alarm clear all")
	b.visit("health")
	b.sees(".headline.muted", "not known")
	b.press("button", "Check now")
	b.sees(".headline.good", "No fault was found")
	s.run("emulator link down node005 1")
	b.sees(".headline.muted", "out of date")

	b.visit("health?since=1h")
	b.sees("td", "node005")
	b.sees(".notice", "Blind spot: the background check does not run")
}

func TestAlarmsPageDoesWhatItShows(t *testing.T) {
	t.Parallel()
	s, b := serveWeb(t, "--model", "9024")
	s.run("emulator link down node003 1; emulator link down node004 1; emulator link width node005 1 1x")
	b.resize(1024)
	b.visit("alarms")
	b.awaits(find("td.message", "node003") + "?.offsetWidth > 300")
	b.enter("text", "warning topology node003")
	b.lacks("td", "node004")
	b.visit("inventory")
	b.evaluate("history.back()")
	b.hasValue("text", "warning topology node003")
	b.press("button:enabled", "Acknowledge all shown")
	b.sees("dialog li", "node003")
	s.run("emulator link down node006 1")
	b.press("dialog button", "Acknowledge")
	b.sees("#toasts", "Acknowledged 1 alarm.")
	if alarms := s.run("alarms show"); strings.Count(alarms, "operator") != 1 {
		t.Errorf("one alarm should be acknowledged:\n%s", alarms)
	}

	b.press("td button", "Clear")
	b.sees("dialog", "does not come back")
	b.press("dialog button", "Clear")
	b.sees("main", "Nothing matches")
	wantAll(t, s.warnings("alarm clear all"), "link-down: the alarm does not come back", "link-1x", ": the alarm comes back when")
	s.shows("alarms show", "link-1x")
	if alarms := s.run("alarms show"); strings.Contains(alarms, "link-down") {
		t.Errorf("a link-down alarm has come back:\n%s", alarms)
	}

	b.visit("alarms?since=2001-01-01&until=2001-01-02")
	b.sees("main", "There are no such events")
	b.sees(".notice", "history")
}

func TestCountersKeepWhatIsDownAndHostsAreOneRow(t *testing.T) {
	t.Parallel()
	s, b := serveWeb(t, "--model", "9024")
	s.run(`config names node-name set node007 "gpu mlx5_0"; config names node-name set node008 "gpu mlx5_1"`)
	s.run("emulator cable remove P10; emulator cable add node009 2 P10; counters show")
	s.run("emulator errors set node003 1 PortRcvErrors 400; emulator errors set P4 PortRcvErrors 400")
	s.shows("counters show node003", "PortRcvErrors=")
	s.shows("counters show P4 | include ^PortRcvErrors.*[1-9]", "PortRcvErrors")
	s.run("emulator link down node003 1; emulator cable remove P4; counters show")
	for _, page := range []string{"counters?since=1h", "counters"} {
		b.visit(page)
		b.awaits(find("tr", "node003") + `?.textContent.includes("absent")`)
		b.awaits(find("tr", "(P4)") + `?.textContent.includes("down")`)
	}
	b.press("td a", "(P4)")
	b.sees("h2", "port 4")
	errorsAre := func(test string) {
		b.awaits(fmt.Sprintf("%s?.cells[1].textContent %s", find("tr", "PortRcvErrors"), test))
	}
	errorsAre(`> "0"`)
	s.run("utilities zero-counters")
	errorsAre(`=== "0"`)

	b.visit("inventory?tab=hosts&filter=gpu")
	b.awaits(`document.querySelectorAll("tbody tr").length === 1 && document.querySelectorAll(".adapter").length === 2`)
	portInfo := s.run("utilities smpquery nodeinfo -D 0,10; utilities smpquery portinfo -D 0,10 2")
	guid, lid := regexp.MustCompile(`PortGuid:\.+(\w+)`).FindStringSubmatch(portInfo)[1], regexp.MustCompile(`(?m)^Lid:\.+(\d+)`).FindStringSubmatch(portInfo)[1]
	for _, tab := range []string{"hosts", "ports"} {
		b.visit("inventory?tab=" + tab + "&filter=" + guid + "+" + lid)
		b.awaits(`document.querySelector("tbody")?.rows.length === 1`)
		b.sees("td", "node009")
	}
	b.visit("inventory?tab=hosts&filter=node009")
	b.sees(".adapter", guid+" LID "+lid)
}

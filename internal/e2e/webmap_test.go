package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestMapKeepsWhatIsDownAndDrains(t *testing.T) {
	t.Parallel()
	s, b := serveWeb(t, "--fabric", "fattree:4:2")
	s.run(`emulator switch add near 4; emulator switch add far 4; emulator cable remove node001 1; emulator cable remove node008 1; emulator cable add near 1 leaf01 1
		emulator cable add near 2 far 1; emulator host add remote far 2`)
	b.resize(1024)
	b.visit("map?from=node003&to=remote")
	b.sees("aside .notice.good", "OK")
	b.press("summary", "Checks")
	b.photograph("map-path")

	// The verdict changes, and the row stays under the pointer.
	const row = `[...document.querySelectorAll("aside li")].find((e) => /near.*leaf01|leaf01.*near/.test(e.textContent))`
	b.evaluate(row + `.querySelector(".danger").classList.add("aim")`)
	click := b.pointAt(".aim", "Pull")
	b.evaluate(`window.was = ` + row + `.getBoundingClientRect().top
		const send = fetch; window.fetch = async (url, options) => {
			if (options?.body?.includes("emulator link")) await new Promise((go) => { window.release = go });
			return send(url, options) }
		window.mend = () => { window.fetch = send; release() }`)
	click()
	click()
	b.evaluate("mend()")
	b.sees("aside .notice.bad", "FAILS: remote is cut off from this switch by the link from leaf01 port 1 to near port 1: the cable is pulled")
	b.sees("aside li", "Plug in")
	b.awaits(`Math.abs(` + row + `.getBoundingClientRect().top - was) < 2 && document.querySelector("aside details").open`)
	b.photograph("map-pulled")
	wantAll(t, s.run("alarms show"), "it was the only way to 2 switches and 1 host")
	b.visit("alarms")
	b.evaluate(find("td.message", "the only way") + `.querySelector("a").click()`)
	b.sees("aside", "Cables to look at between these")
	b.sees("aside li", "Plug in")
	b.visit("map?find=remote")
	b.sees("aside li", "Plug in")
	b.visit("map")
	b.sees("aside", "2 links down")
	b.sees("aside li", "the cable was removed")

	s.run("emulator node down near")
	b.sees("aside li", "near is switched off")
	b.evaluate(`document.getElementById("toasts").replaceChildren()`)
	b.press("aside button", "Plug in")
	b.sees("#toasts", "its link stays down: near is switched off")
	b.lacks("#toasts .good", "")
	s.run("emulator node up near")

	b.visit("map?job=node[002-004]")
	b.sees("aside .verdict .notice", ":")
	b.awaits(`document.querySelectorAll(".host.chosen").length === 3`)
	b.photograph("map-job")
	s.run("emulator link down node004 1")
	b.sees("aside .outdated", "out of date")

	b.enter("find", "spine01\r")
	b.press("aside button", "Drain the switch")
	b.sees("aside .verdict", "NOT SAFE")
	b.photograph("map-drain")
	b.press("aside .verdict button", "Drain")
	b.press("dialog button", "Apply")
	b.sees("aside .notice.good", "SAFE to pull")
	b.press("aside button", "Undrain")
	b.press("dialog button", "Apply")
	b.press("aside li button", "Drain…")
	b.sees("aside", "Before draining this link")
	b.press("aside .verdict button", "Drain")
	b.press("dialog button", "Apply")
	b.press(".chosen-port button", "Undrain")
	b.press("dialog button", "Apply")
	b.sees(".chosen-port button", "Drain…")

	b.visit("map")
	b.enter("since", "1h\r")
	b.sees(".past .notice", "This is the past")
	b.sees("aside li", "the only way to 2 switches")
	b.lacks("aside .actions, [name=from]", "")
	b.photograph("map-past")
}

func TestMapFindsAsTheShellDoes(t *testing.T) {
	t.Parallel()
	s, b := serveWeb(t, "--model", "9096")
	s.run(`config names node-name set node030 "gpu mlx5_0"; config names node-name set node060 "gpu mlx5_1"`)
	b.visit("map?from=L1/P3&to=node00")
	b.sees("aside h2", "Path to which node?")
	b.press(".matches button", "node005")
	b.sees("aside .cli", "path explain node003 node005")

	b.logIn("guest", "voltaire")
	b.visit("map")
	info := s.run("utilities smpquery nodeinfo 15")
	guid := func(field string) string {
		return regexp.MustCompile(`\n` + field + `:\.*(0x\w+)`).FindStringSubmatch(info)[1]
	}
	for text, want := range map[string]string{"15": guid("Guid"), guid("PortGuid"): guid("Guid"), "L2/P3": "node027", "gpu": "gpu has 2 adapters",
		"node[001-003],gpu,nobody": "4 matches", "S1": "Spine 1", "9999": "no port has LID 9999"} {
		b.visit("map")
		b.enter("find", text+"\r")
		b.sees("aside:has(.close)", want)
	}
	b.enter("find", "gpu\r")
	b.sees("aside h2", "gpu")
	b.pick("colour", "load")
	b.evaluate(`document.querySelector(".page").setAttribute("aria-busy", true); dispatchEvent(new Event("hashchange"))`)
	b.sees(".page:not([aria-busy]) aside h2", "gpu")
	b.hasValue("colour", "load")
	b.lacks("aside .actions, aside .row button, [name=from]", "")
	b.photograph("map-host")
	b.visit(fmt.Sprintf("map?nodes=%s,0x1", guid("Guid")))
	b.sees("aside", "The map lacks 1 node")
	b.sees(".map .chosen", "")
}

func TestMapOfASimulatedFabricKeepsWhatIsDown(t *testing.T) {
	t.Parallel()
	sim := startIbsim(t, modelFile(t, "9024"))
	s, b := serveWeb(t, "--fabric", "ibsim:"+string(sim.simulator))
	b.visit("map?find=node007")
	b.sees("aside .status.good", "up")
	id := regexp.MustCompile(`(?m)^Ca\s+\d+ (".*?").*node007`).FindStringSubmatch(sim.run(t, "ibnetdiscover"))[1]
	sim.tell(t, "Unlink "+strings.TrimSpace(id))
	s.shows("alarms show", "node007")
	b.sees("aside .status.bad", "absent")
	b.sees(".host.bad", "node007")
	b.lacks("aside .actions button", "")
	b.visit("map?since=1h&find=node007")
	b.sees(".past .notice", "This is the past")
	b.sees("aside li", "is down")

	s.run("config sm sm-info mode set disable; counters show")
	b.visit("health")
	b.sees(".summary .notice", "not the master")
	b.visit("counters")
	sim.stop(os.Kill)
	b.sees(".notice", "nothing is counted now")
	b.visit("map")
	b.sees("body", "not up to date: the port to the fabric is lost")
}

func TestPagesSayWhatWasNotLookedAt(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	isrsh(t, "--state", state, "--model", "9024", "-c", "enable; config pm pm disable; emulator node mute node003")
	b := serveWith(t, isrshPath(), state, "--http", ":0").browse()
	for _, page := range []string{"inventory", "map"} {
		b.visit(page)
		b.sees("main", "errors and load are unknown")
		b.sees("main", "no answer comes over 1 link")
		b.photograph(page + "-unpolled")
	}
	b.lacks("aside", "All links are active")
}

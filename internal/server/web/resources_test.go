package web

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"isrsh/internal/config/settings"
	"isrsh/internal/device"
)

const twoLeaves = "A-h1 A-h2 B-h3 B-h4 A-B"

// onDaemon has the token of a privileged account.
func onDaemon(t *testing.T, test func(*client)) {
	t.Helper()
	onFabric(t, twoLeaves, device.Options{Serving: true}, func(c *client) {
		c.addRobot()
		test(c)
	})
}

type answer struct {
	Complete, OK, Stale, Managed bool
	Source                       string
	Warnings                     []string
	Total                        int
	Items                        []map[string]any
}

func (c *client) get(resource string) (a answer) {
	c.t.Helper()
	if err := json.Unmarshal(c.expect("GET /api/v1/"+resource, "", 200, `"items":[`).Body.Bytes(), &a); err != nil {
		c.t.Fatal(err)
	}
	return a
}

// column joins one field of all items.
func (a answer) column(field string) string {
	var cells []string
	for _, item := range a.Items {
		cell, _ := json.Marshal(item[field])
		cells = append(cells, strings.Trim(string(cell), `"`))
	}
	return strings.Join(cells, " ")
}

func (a answer) warnsOf(text string) bool {
	return strings.Contains(strings.Join(a.Warnings, "\n"), text)
}

func TestFilters(t *testing.T) {
	onDaemon(t, func(c *client) {
		c.run("config partition partition add blue 0x10; config partition member add blue h1 full; config sm sm-info priority set 9; emulator link width h2 1 1x")
		time.Sleep(time.Hour)
		c.run("emulator link down h4 1")
		for _, want := range []struct{ resource, field, column string }{
			{"nodes", "node", "A B h1 h2 h3"},
			{"nodes?type=switch", "links", "3 2"},
			{"nodes?nodes=h[2-3]", "host", "h2 h3"},
			{"nodes?limit=2&offset=1&background", "node", "B h1"},
			{"nodes?offset=9", "node", ""},
			{"links", "width", "4x 1x 4x 4x"},
			{"links?nodes=h2", "state", "Active"},
			{"links?state=armed", "state", ""},
			{"ports?nodes=B&state=Down&limit=1", "port", "2"},
			{"ports?type=adapter", "node", "h1 h2 h3"},
			{"partitions?offset=1", "name", "blue"},
			{"partitions?name=blue", "full_members", "1"},
			{"alarms?nodes=h4&event=link-down", "name", "link-down"},
			{"alarms?nodes=h1", "name", ""},
			{"events-log?since=5m&event=link-down", "name", "link-down"},
			{"events-log?until=5m&event=link-down", "name", ""},
			{"events-log?event=config-changed&limit=1&offset=1", "message", "revision 4 by owner (batch): config partition member add blue h1 full"},
			{"events-log?event=config-changed&severity=warning", "name", ""},
			{"findings?nodes=h2&severity=warning&limit=1", "code", "link-slow"},
		} {
			if got := c.get(want.resource).column(want.field); got != want.column {
				c.t.Errorf("%s: %s is %q, want %q", want.resource, want.field, got, want.column)
			}
		}
		if a := c.get("ports?type=adapter&limit=1"); a.Total != 3 || !a.Complete || !a.warnsOf("h4") {
			c.t.Errorf("got %+v", a)
		}
		if a := c.get("findings?offset=99"); a.OK || a.Total == 0 {
			c.t.Errorf("a filter changed the verdict: %+v", a)
		}
		c.expect("GET /api/v1/links?nodes=h2", "", 200, `"shortfall":"runs at 1X`)
		c.expect("GET /api/v1/config?scope=own", "", 200, `{"setting":"sm.priority","value":9,"default":false,"scope":"own"}`)
	})
}

func TestBadParameters(t *testing.T) {
	onDaemon(t, func(c *client) {
		for resource, want := range map[string]string{
			"nodes?node=h1":                "takes nodes, type",
			"nodes?nodes=":                 "empty",
			"nodes?nodes=h1&nodes=h2":      "more than once",
			"nodes?nodes=h[1-":             "nodes:",
			"nodes?nodes=%zz":              "malformed",
			"ports?nodes=nobody":           "nobody",
			"ports?state=up":               "one of down",
			"links?state=down":             "ports?state=down",
			"config?limit=0":               "from 1",
			"config?offset=-1":             "from 0",
			"findings?nodes=nobody":        "nobody",
			"findings?severity=bad":        "one of info",
			"alarms?nodes=nobody":          "nobody",
			"alarms?nodes=h1%0Areload":     "control character",
			"alarms?event=nothing":         "nothing",
			"events-log?since=soon":        "since:",
			"events-log?since=1m&until=2m": "before it starts",
			"partitions?name=red":          "red",
			"partitions?name=" + url.QueryEscape(`x"; config sm sm-info priority set 9`): "",
		} {
			c.expect("GET /api/v1/"+resource, "", 400, want)
		}
	})
}

func TestConfigHasNoSecret(t *testing.T) {
	onDaemon(t, func(c *client) {
		c.run("password update guest hunter22; config snmp community set hunter23; config ha key set hunter24-hunter24-hunter24")
		body := c.expect("GET /api/v1/config", "", 200, `{"setting":"security.tokens","index":"robot ci","secret":true,"default":false,"scope":"own"}`).Body.String()
		if strings.Contains(body, "hunter") || strings.Contains(body, "$2a$") {
			c.t.Error(body)
		}
	})
}

func TestNoFalseOK(t *testing.T) {
	onDaemon(t, func(c *client) {
		lacks := func(resource, why string) {
			c.t.Helper()
			if a := c.get(resource); a.Complete || !a.warnsOf(why) {
				c.t.Errorf("%s does not tell of %q: %+v", resource, why, a)
			}
		}
		lacks("alarms", "not yet checked")
		lacks("nodes?nodes=h1,h9", "h9")
		lacks("events-log?since=2d", "history begins")
		time.Sleep(time.Minute)
		if !c.get("alarms").Complete || !c.get("links").Complete || !c.get("partitions").Managed {
			c.t.Error("a sound fabric is incomplete")
		}
		c.run(`config qos enable; config qos policy ulp set 1 "default : 3"; config pm pm disable`)
		if a := c.get("partitions"); !a.Complete || !a.warnsOf("QoS policy") {
			c.t.Errorf("a policy makes the partitions incomplete: %+v", a)
		}
		lacks("alarms", "not polled")
		c.expect("GET /api/v1/counters", "", http.StatusOK, "polling is disabled")
		c.run("config sm sm-info mode set disable; config health background-check set disable; emulator node mute h3")
		lacks("alarms", "check is off")
		lacks("partitions", "did not write")
		lacks("links", "no answer comes")
		c.expect("GET /api/v1/fabric", "", http.StatusOK, `"gaps":["no answer comes`)
		if a := c.get("findings"); a.OK {
			c.t.Errorf("got %+v", a)
		}
		c.device.Emulator.Hardware().SetLoss(100, 1)
		for name := range strings.FieldsSeq("nodes links ports partitions") {
			c.expect("GET /api/v1/"+name, "", http.StatusServiceUnavailable, "no view of the fabric")
		}
	})
}

func TestAHostThatHasLostAnAdapterIsIncomplete(t *testing.T) {
	onDaemon(t, func(c *client) {
		c.run(`config names; node-name set h1 "gpu1 mlx5_0"; node-name set h3 "gpu1 mlx5_1"`)
		c.run(`emulator link down "gpu1 mlx5_1" 1`)
		for name := range strings.FieldsSeq("nodes links ports") {
			if a := c.get(name + "?nodes=gpu1"); a.Complete || !a.warnsOf("not all adapters of gpu1") || !c.get(name+"?nodes=h2").Complete {
				t.Errorf("%s: %+v", name, a)
			}
		}
	})
}

func TestFindingsForAReadOnlyAccount(t *testing.T) {
	onDaemon(t, func(c *client) {
		c.token = c.run("config security token add guest monitor")
		c.expect("GET /api/v1/findings?source=now", "", 403, "read-only")
		if a := c.get("findings"); !a.OK || a.Source != "background" {
			c.t.Errorf("at first: %+v", a)
		}
		c.run("emulator link width h2 1 1x")
		if a := c.get("findings?nodes=h3"); a.Stale || strings.Contains(a.column("code"), "link-slow") {
			c.t.Errorf("of another node: %+v", a)
		}
		if a := c.get("findings"); a.OK || !strings.Contains(a.column("code"), "link-slow") {
			c.t.Errorf("after a change: %+v", a)
		}
		c.run("emulator link width h2 1 4x; config sm sm-info mode set disable")
		time.Sleep(time.Minute)
		c.device.Emulator.Hardware().Mute(0) // the switch's own chip
		time.Sleep(10 * time.Minute)
		if a := c.get("findings"); a.OK || !a.Stale || a.Complete {
			c.t.Errorf("without a fabric: %+v", a)
		}
		c.expect("GET /api/v1/alarms", "", 200, "cannot be now")
		c.set(settings.BackgroundCheck.Decl, "", "disable")
		c.expect("GET /api/v1/findings", "", 503, "background check is off")
	})
}

func FuzzQuery(f *testing.F) {
	for _, seed := range []string{"limit=2&offset=2147483647", "nodes=h[1-2]&since=2d", "severity=Info;x", "limit=%00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		q, err := parseQuery(&http.Request{URL: &url.URL{RawQuery: text}}, strings.Fields(resources["alarms"].parameters))
		if from, to := q.window(5); from < 0 || to < from || to > 5 || err == nil && strings.ContainsAny(q["nodes"], "\r\n") {
			t.Errorf("got %q, and the items from %d to %d", q, from, to)
		}
	})
}

package web

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"isrsh/internal/ib/topology"
)

func TestTheMapKeepsLossesAndTheirErrors(t *testing.T) {
	onDaemon(t, func(c *client) {
		want := func(query, text string, times int) {
			c.t.Helper()
			if body := c.expect("GET /api/v1/fabric?"+query, "", 200, "").Body.String(); strings.Count(body, text) != times {
				c.t.Errorf("%s: %s is not %d times in %s", query, text, times, body)
			}
		}
		c.run("emulator errors set h2 1 PortRcvErrors 2")
		time.Sleep(10 * time.Minute)
		c.run("emulator cable remove h2 1")
		time.Sleep(10 * time.Minute)
		want("", `"the cable was removed"`, 1)
		want("since=5m", `"state":"down"`, 1)
		want("since=18m&until=12m", `"state":"down"`, 0)
		want("since=18m&until=12m", `"errors"`, 1)
		c.expect("GET /api/v1/fabric?since=3d&until=2d", "", 400, "the history begins")

		c.run("alarm clear all")
		time.Sleep(10 * time.Minute)
		want("", `"state":"down"`, 0)
		want("", `"uncabled"`, 2)
		want("since=5m", `"state":"down"`, 0)
	})
}

func TestFindTakesASecondPortsAddresses(t *testing.T) {
	onDaemon(t, func(c *client) {
		c.run("emulator cable add h1 2 B 9")
		f := c.device.LastView()
		host, _ := f.Resolve("h1")
		port := f.Graph.Port(topology.End{Node: host.Node, Port: 2})
		guid, _ := json.Marshal(f.Graph.Nodes[host.Node].GUID)
		for _, text := range []any{port.LID, port.GUID, "h1+2"} {
			c.expect(fmt.Sprint("GET /api/v1/find?text=", text), "", 200, fmt.Sprintf(`{"matches":[{"node":%s,"port":2}],"exact":true}`, guid))
		}
		c.expect("GET /api/v1/find?text=h", "", 200, `"exact":false`)
		c.expect("GET /api/v1/find?text=h[1-", "", 200, `"problem"`)
		c.expect("GET /api/v1/find", "", 400, "give text")
	})
}

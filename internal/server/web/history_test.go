package web

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"
)

func TestHistoryOfASpan(t *testing.T) {
	onSwitch(t, func(c *client) {
		c.logIn(admin)
		c.expect("POST /api/v1/enable", `{"password":"voltaire"}`, 200, "")
		c.expect("POST /api/v1/commands", `{"commands":["emulator errors set A 1 PortRcvErrors 2"]}`, 200, "")
		for range 20 {
			time.Sleep(15 * time.Second)
			c.expect("POST /api/v1/commands", `{"commands":["counters show A 1"]}`, 200, "")
		}
		route := fmt.Sprintf("GET /api/v1/history?node=%v&port=1", c.device.PM.Snapshot().Fabric.Graph.Nodes[0].GUID)
		for query, want := range map[string]struct {
			least, most int
			cut         bool
		}{
			"": {10, 11, false}, "&since=4m&until=2m": {4, 5, false}, "&until=3m": {4, 5, false}, "&since=2d": {10, 11, true}, "&since=2d&until=1d": {0, 0, true},
		} {
			w := c.expect(route+query, "", 200, "[")
			var samples []sample
			if err := json.Unmarshal(w.Body.Bytes(), &samples); err != nil || len(samples) < want.least || len(samples) > want.most ||
				strings.Contains(w.Header().Get(noteHeader), "the history begins") != want.cut {
				t.Errorf("%s: %d samples, note %q, error %v", query, len(samples), w.Header().Get(noteHeader), err)
			}
			for _, s := range samples {
				if math.Abs(s.Errors-2) > 0.2 {
					t.Errorf("%s: %+v", query, s)
				}
			}
		}
		c.expect(route+"&since=soon", "", 400, "is no time")
		c.expect(route+"&since=1m&until=2m", "", 400, "before it starts")
	})
}

package web

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/getkin/kin-openapi/openapi3"

	"isrsh/internal/account"
	"isrsh/internal/update/task"
)

func loadDescription(t *testing.T, text []byte) (doc *openapi3.T, operations map[string]*openapi3.Operation) {
	t.Helper()
	doc, err := openapi3.NewLoader().LoadFromData(text)
	if err == nil {
		err = doc.Validate(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, schema := range doc.Components.Schemas {
		forbidOtherFields(schema)
	}
	operations = map[string]*openapi3.Operation{}
	for path, item := range doc.Paths.Map() {
		for method, operation := range item.Operations() {
			operations[method+" "+path] = operation
		}
	}
	return doc, operations
}

// forbidOtherFields is for the test alone: a client must bear the fields of later releases.
func forbidOtherFields(s *openapi3.SchemaRef) {
	if s == nil {
		return
	}
	forbidOtherFields(s.Value.Items)
	for _, field := range s.Value.Properties {
		s.Value.AdditionalProperties.Has = new(false)
		forbidOtherFields(field)
	}
}

func validate(schema *openapi3.SchemaRef, text string) error {
	var value any
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		return err
	}
	return schema.Value.VisitJSON(value, openapi3.EnableFormatValidation())
}

func TestEveryRouteAndParameterIsDescribed(t *testing.T) {
	_, operations := loadDescription(t, description)
	if served, described := slices.Sorted(maps.Keys(new(server).api())), slices.Sorted(maps.Keys(operations)); !slices.Equal(served, described) {
		t.Fatalf("served are\n%q, but described are\n%q", served, described)
	}
	for name, of := range resources {
		var described []string
		for _, p := range operations["GET /api/v1/"+name].Parameters {
			described = append(described, p.Value.Name)
			if enum := p.Value.Schema.Value.Enum; fmt.Sprint(enum) != fmt.Sprint(choices[p.Value.Name]) {
				t.Errorf("%s takes %v, but described is %v", p.Value.Name, choices[p.Value.Name], enum)
			}
		}
		if strings.Join(described, " ") != of.parameters {
			t.Errorf("%s takes %s, but described are %v", name, of.parameters, described)
		}
	}
}

// startTransfer runs a task until the channel is closed.
func (c *client) startTransfer() chan struct{} {
	end := make(chan struct{})
	_, err := c.device.Tasks.Start(task.Transfer, account.User{Name: "robot"}, "exportLogs", func(ctx context.Context, t *task.Task) (string, error) {
		t.Report(task.Progress{Label: "sending", Done: 1, Total: 2, Unit: task.Bytes})
		select {
		case <-end:
		case <-ctx.Done():
		}
		return "", nil
	})
	if synctest.Wait(); err != nil {
		c.t.Fatal(err)
	}
	return end
}

func TestAnswersAreAsDescribed(t *testing.T) {
	onDaemon(t, func(c *client) {
		doc, operations := loadDescription(c.t, c.expect("GET /api/v1/openapi.json", "", 200, "").Body.Bytes())
		untried := maps.Clone(operations)
		try := func(route, body string, status int, want string) {
			c.t.Helper()
			w := c.expect(route, body, status, want)
			route, _, _ = strings.Cut(route, "?")
			kind, _, _ := strings.Cut(w.Header().Get("Content-Type"), ";")
			described := operations[route].Responses.Status(w.Code)
			if described == nil || described.Value.Content[kind] == nil {
				c.t.Fatalf("%s: %d with %s is not described", route, w.Code, kind)
			}
			if err := validate(described.Value.Content[kind].Schema, w.Body.String()); err != nil && kind == "application/json" {
				c.t.Errorf("%s: %v", route, err)
			}
			if status == http.StatusOK {
				if body != "" && validate(operations[route].RequestBody.Value.Content["application/json"].Schema, body) != nil {
					c.t.Errorf("%s: the body %s is not described", route, body)
				}
				delete(untried, route)
			}
		}
		ctx, hangUp := context.WithCancel(c.t.Context())
		stream := make(chan string, 1)
		go func() { stream <- c.send(c.request("GET /api/v1/events", "").WithContext(ctx)).Body.String() }()
		synctest.Wait()

		c.run(`config partition partition add blue 0x10; config partition member add blue h1 full; config group rack add r1; config group rack assign r1 h1
			emulator link width h2 1 1x; emulator link width h3 1 1x; emulator errors set A 1 PortRcvErrors 2; emulator link flap h1 1 1; emulator link down h4 1
			config health waiver add link-slow h3 reason ordered`)
		time.Sleep(2 * time.Minute)
		c.run("alarm acknowledge all")
		try("GET /api/v1/progress", "", 200, "null")
		transfer := c.startTransfer()
		for route, want := range map[string]string{
			"alarms": `"acknowledged_by"`, "events-log": `"cleared"`, "findings": `"waiver"`, "findings?source=background": `"remedy"`,
			"counters": `"is_error"`, "counters?since=1h": `"from"`, "report.html": "Slow links", "findings?source=latest": `"at"`,
			"nodes": `"rack"`, "links": `"shortfall"`, "ports": `"peer"`, "partitions": `"pkey"`, "partitions?name=blue": `"membership"`, "config": `"secret"`,
			"fabric?since=1m": `"span"`, "fabric?background": `"pulled"`, "find?text=h1,h99": `"problem"`,
			"session": `"token"`, "fabric": `"faults"`, "progress": `"label"`, "declarations": `"longest"`, "openapi.json": `"paths"`, "PortCounters.csv": "h1",
			fmt.Sprintf("history?node=%v&port=1", c.device.LastView().Graph.Nodes[0].GUID): `"seconds"`,
		} {
			try("GET /api/v1/"+route, "", 200, want)
		}
		close(transfer)
		try("GET /api/v1/logs.tar.gz", "", 200, "")
		try(runCommands, `{"commands":["version show","alarms show","config security token add admin plain"],"text":true}`, 200, `"text"`)
		try(runCommands, `{"commands":["config qos policy level set DEFAULT \"sl: 1\""]}`, 200, "")
		try("GET /api/v1/qos-policy.conf", "", 200, "qos-levels")
		try(runCommands, `{"commands":["version show","frobnicate"]}`, 422, `"error"`)
		try(runCommands, `{}`, 400, `"error"`)
		try("GET /api/v1/nodes?limit=x", "", 400, `"error"`)

		hangUp()
		for line := range strings.Lines(<-stream) {
			if data, is := strings.CutPrefix(line, "data: "); is && data != "{}\n" {
				delete(untried, "GET /api/v1/events")
				if err := validate(doc.Components.Schemas["Event"], data); err != nil {
					c.t.Errorf("in the stream: %v", err)
				}
			}
		}
		c.token = ""
		for route, operation := range operations {
			if operation.Security == nil || len(*operation.Security) > 0 {
				try(route, "", 401, `"error"`)
			}
		}
		c.logIn(admin)
		try("GET /api/v1/findings?source=now", "", 403, `"error"`)
		try("POST /api/v1/enable", `{"password":"voltaire"}`, 200, `"enabled":true`)
		c.device.Emulator.Hardware().SetLoss(100, 1)
		try("GET /api/v1/links", "", 503, `"error"`)
		if len(untried) > 0 {
			c.t.Errorf("no answer was seen of %v", slices.Sorted(maps.Keys(untried)))
		}
	})
}

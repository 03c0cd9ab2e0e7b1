package web

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/device"
	"isrsh/internal/emulator"
	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/event"
	"isrsh/internal/server/login"
)

const site = "http://localhost:8080"

// client is a browser that calls the handler, without a socket between.
type client struct {
	t       *testing.T
	device  *device.Device
	handler http.Handler
	cookie  *http.Cookie
	token   string
	// folder has the files of the local console.
	folder string
}

// onSwitch runs a test on a fake clock, on which timeouts and the price of a wrong password take no time.
func onSwitch(t *testing.T, test func(*client)) {
	t.Helper()
	onFabric(t, "A-h1 A-h2", device.Options{}, test)
}

func onFabric(t *testing.T, sketch string, options device.Options, test func(*client)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		options.Source = &emulator.Source{Graph: hardwaretest.Sketch(sketch)}
		d, err := device.Open(t.Context(), options)
		if err != nil {
			t.Fatal(err)
		}
		defer d.Close()
		s := newServer(t.Context(), d, login.New(d), Options{})
		test(&client{t: t, device: d, handler: s.guard(s.routes()), folder: t.TempDir()})
	})
}

func (c *client) set(decl *config.Decl, index, value string) {
	c.t.Helper()
	if _, err := c.device.Config.Commit(config.Proposal{Author: "tester", Edits: []config.Edit{{Decl: decl, Index: index, Value: value}}}); err != nil {
		c.t.Fatal(err)
	}
}

// request takes a route such as "GET /login".
func (c *client) request(route, body string) *http.Request {
	method, path, _ := strings.Cut(route, " ")
	r := httptest.NewRequestWithContext(c.t.Context(), method, site+path, strings.NewReader(body))
	if path == "/login" {
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	if c.cookie != nil {
		r.AddCookie(c.cookie)
	}
	if c.token != "" {
		r.Header.Set("Authorization", "Bearer "+c.token)
	}
	return r
}

func (c *client) send(r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	c.handler.ServeHTTP(w, r)
	return w
}

func (c *client) expect(route, body string, status int, want string) *httptest.ResponseRecorder {
	c.t.Helper()
	w := c.send(c.request(route, body))
	if w.Code != status || !strings.Contains(w.Body.String(), want) {
		c.t.Errorf("%s %s: got %d %.500s, want %d with %q", route, body, w.Code, w.Body, status, want)
	}
	return w
}

const admin, guest = "username=admin&password=123456", "username=guest&password=voltaire"

func (c *client) logIn(form string) {
	c.t.Helper()
	cookie, err := http.ParseSetCookie(c.expect("POST /login", form, http.StatusSeeOther, "").Header().Get("Set-Cookie"))
	if err != nil {
		c.t.Fatal(err)
	}
	c.cookie = cookie
}

func TestGuard(t *testing.T) {
	s := &server{Options: Options{Hosts: []string{"switch.example"}}}
	handler := s.guard(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	ctx := context.WithValue(t.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.ParseIP("192.0.2.1")})
	for _, c := range []struct {
		method, url, header, value string
		allowed                    bool
	}{
		{"GET", site, "", "", true},
		{"GET", "http://127.0.0.1", "", "", true},
		{"GET", "http://[::1]:8080", "", "", true},
		{"GET", "http://192.0.2.1:8080", "", "", true},
		{"GET", "http://SWITCH.example.", "", "", true},
		{"GET", "http://192.0.2.2", "", "", false},
		{"GET", "http://localhost.other.example", "", "", false},
		{"POST", site, "Origin", site, true},
		{"POST", site, "Origin", "http://localhost:8081", false},
		{"POST", site, "Origin", "null", false},
		{"GET", site + "/", "Origin", "http://other.example", false},
		{"POST", site + "/login", "Sec-Fetch-Site", "same-origin", true},
		{"GET", site + "/", "Sec-Fetch-Site", "cross-site", true},
		{"GET", site + "/login", "Sec-Fetch-Site", "cross-site", true},
		{"POST", site + "/login", "Sec-Fetch-Site", "cross-site", false},
		{"GET", site + "/api/v1/fabric", "Sec-Fetch-Site", "same-site", false},
	} {
		w, r := httptest.NewRecorder(), httptest.NewRequestWithContext(ctx, c.method, c.url, nil)
		r.Header.Set(c.header, c.value)
		handler.ServeHTTP(w, r)
		if (w.Code == http.StatusOK) != c.allowed || w.Header().Get("Content-Security-Policy") != policy {
			t.Errorf("%+v: got %d with %v", c, w.Code, w.Header())
		}
	}
}

func TestBodyLimit(t *testing.T) {
	var readErr error
	handler := new(server).guard(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, readErr = io.Copy(io.Discard, r.Body) }))
	for _, c := range []struct {
		size, told int64
		status     int
		cut        bool
	}{{maxBody, maxBody, 200, false}, {maxBody + 1, maxBody + 1, 413, false}, {maxBody + 1, -1, 200, true}} {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, site, strings.NewReader(strings.Repeat("x", int(c.size))))
		r.ContentLength, readErr = c.told, nil
		handler.ServeHTTP(w, r)
		if w.Code != c.status || (readErr != nil) != c.cut {
			t.Errorf("%+v: got %d, and reading gave %v", c, w.Code, readErr)
		}
	}
}

func TestTheAPINeedsALogin(t *testing.T) {
	onSwitch(t, func(c *client) {
		for _, c.cookie = range []*http.Cookie{nil, {Name: "isrsh8080", Value: "made-up"}} {
			for name := range strings.FieldsSeq("session declarations progress fabric history events PortCounters.csv logs.tar.gz alarms events-log findings nodes links ports partitions config") {
				c.expect("GET /api/v1/"+name, "", 401, `{"error":"log in first"}`)
			}
			c.expect("POST /api/v1/commands", `{"commands":["version show"]}`, 401, "log in first")
			c.expect("POST /api/v1/enable", `{"password":"voltaire"}`, 401, "log in first")
			c.expect("GET /", "", 200, `name="username"`)
		}
	})
}

func TestLoginAndLogout(t *testing.T) {
	onSwitch(t, func(c *client) {
		if w := c.expect("POST /login", "username=<b>&password=x", 401, "&lt;b&gt;"); w.Header().Get("Set-Cookie") != "" {
			c.t.Error("a refused login got a cookie")
		}
		c.logIn(guest)
		first := c.cookie
		if first.Name != "isrsh8080" || !first.HttpOnly || first.SameSite != http.SameSiteStrictMode || first.Secure {
			c.t.Errorf("the cookie is %v", first)
		}
		c.logIn(admin)
		c.expect("GET /api/v1/session", "", 200, `"user":"admin"`)
		c.expect("POST /logout", "", 303, "")
		for _, c.cookie = range []*http.Cookie{c.cookie, first} {
			c.expect("GET /api/v1/session", "", 401, "")
		}
		if users := c.device.Users.List(); len(users) > 0 {
			c.t.Errorf("%v are still listed", users)
		}
	})
}

func TestIdleTimeout(t *testing.T) {
	for route, status := range map[string]int{"GET /api/v1/session": 200, "GET /api/v1/session?background": 401} {
		onSwitch(t, func(c *client) {
			c.set(settings.IdleTimeout.Decl, "", "10")
			c.logIn(guest)
			time.Sleep(6 * time.Second)
			c.expect(route, "", 200, "")
			time.Sleep(6 * time.Second)
			c.expect(route, "", status, "")
			time.Sleep(20 * time.Second)
			if users := c.device.Users.List(); len(users) > 0 {
				c.t.Errorf("%v are still listed, though no request came", users)
			}
		})
	}
}

func TestAPI(t *testing.T) {
	const commands, set = "POST /api/v1/commands", `{"commands":["config sm sm-info priority set 9"]}`
	onSwitch(t, func(c *client) {
		c.logIn(admin)
		for _, step := range []struct {
			route, body string
			status      int
			want        string
		}{
			{commands, `{"commands":["version show"]}`, 200, `{"results":[{`},
			{commands, `{"commands":["frobnicate"]}`, 422, `"error":`},
			{commands, `{"commands":[]}`, 400, "one line in each"},
			{commands, `{"commands":["a\nb"]}`, 400, "one line in each"},
			{commands, `{"command":"version show"}`, 400, "unknown field"},
			{commands, `{`, 400, "not the JSON"},
			{"GET /api/v1/commands", "", 405, ""},
			{commands, set, 403, "give the enable password first"},
			{"GET /api/v1/logs.tar.gz", "", 403, "privileged"},
			{"POST /api/v1/enable", `{"password":"123456"}`, 403, "wrong password"},
			{"POST /api/v1/enable", `{"password":"voltaire"}`, 200, `"enabled":true`},
			{commands, set, 200, `"warnings":[]`},
			{"GET /api/v1/logs.tar.gz", "", 200, "\x1f\x8b"},
			{"GET /api/v1/PortCounters.csv", "", 200, "h2"},
			{"GET /api/v1/fabric", "", 200, `"h2"`},
			{"GET /api/v1/progress", "", 200, "null"},
			{"GET /api/v1/history?node=0x1&port=1", "", 200, "[]"},
			{"GET /api/v1/history?node=0x1&port=256", "", 400, "port=NUMBER"},
			{"GET /api/v1/history?port=1", "", 400, "node=GUID"},
		} {
			c.expect(step.route, step.body, step.status, step.want)
		}
	})
}

func TestMetricsAccess(t *testing.T) {
	onSwitch(t, func(c *client) {
		if w := c.expect("GET /metrics", "", 401, ""); !strings.HasPrefix(w.Header().Get("WWW-Authenticate"), "Basic") {
			c.t.Errorf("no challenge in %v", w.Header())
		}
		for password, want := range map[string]int{"voltaire": 200, "wrong": 401} {
			r := c.request("GET /metrics", "")
			r.SetBasicAuth("guest", password)
			if got := c.send(r).Code; got != want {
				c.t.Errorf("with the password %s: got %d, want %d", password, got, want)
			}
		}
		c.logIn(guest)
		c.expect("GET /metrics", "", 200, "# TYPE")
		c.cookie = nil
		c.set(settings.MetricsAccess.Decl, "", settings.Open)
		c.expect("GET /metrics", "", 200, "# TYPE")
	})
}

func TestEventStreamEndsWithItsAccount(t *testing.T) {
	onSwitch(t, func(c *client) {
		c.logIn(guest)
		ended := make(chan string)
		go func() { ended <- c.send(c.request("GET /api/v1/events", "")).Body.String() }()
		synctest.Wait()
		c.device.Events.Raise(event.LinkDown, event.Subject{Key: "cable"}, "while logged in")
		synctest.Wait()
		c.set(settings.Roles.Decl, "guest", string(settings.Disabled))
		c.device.Events.Raise(event.LinkDown, event.Subject{Key: "another"}, "afterwards")
		if body := <-ended; !strings.HasPrefix(body, ": ready\n\n") || !strings.Contains(body, `"message":"while logged in"`) || strings.Contains(body, "afterwards") {
			c.t.Errorf("the stream was:\n%s", body)
		}
	})
}

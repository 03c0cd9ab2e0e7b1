package e2e

import (
	"crypto/tls"
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"
)

// webClient is a program that uses the JSON API.
type webClient struct {
	*http.Client
	tb   testing.TB
	base string
}

func newWebClient(tb testing.TB, s server) webClient {
	tb.Helper()
	return webClient{&http.Client{Jar: must(cookiejar.New(nil))}, tb, "http://" + s.address("http")}
}

// ask posts a body, or without one gets. Headers come in pairs.
func (c webClient) ask(path, body string, headers ...string) (status int, text string) {
	c.tb.Helper()
	request := must(http.NewRequest(map[bool]string{true: "GET", false: "POST"}[body == ""], c.base+path, strings.NewReader(body)))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := c.Do(request)
	if err != nil {
		c.tb.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

func (c webClient) want(status int, part, path, body string, headers ...string) {
	c.tb.Helper()
	if got, text := c.ask(path, body, headers...); got != status || !strings.Contains(text, part) {
		c.tb.Errorf("%s %.80s %v: got %d %.300s, want %d %s", path, body, headers, got, text, status, part)
	}
}

func (c webClient) logIn(user, password string) webClient {
	c.tb.Helper()
	c.want(http.StatusOK, "app.js", "/login", url.Values{"username": {user}, "password": {password}}.Encode())
	return c
}

const commandsRoute = "/api/v1/commands"

func commandsBody(lines ...string) string {
	return string(must(json.Marshal(map[string]any{"commands": lines, "text": true})))
}

func TestAPIKeepsTheShellsPrivileges(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir(), "--model", "9024", "--http", ":0")
	change := commandsBody("config sm sm-info priority set 9")
	stranger := newWebClient(t, s)
	for _, route := range []string{"fabric", "session", "events", "history", "PortCounters.csv", "logs.tar.gz"} {
		stranger.want(http.StatusUnauthorized, "log in first", "/api/v1/"+route, "")
	}
	stranger.want(http.StatusUnauthorized, "log in first", commandsRoute, change)

	guest := newWebClient(t, s).logIn("guest", "voltaire")
	guest.want(http.StatusOK, `"priority":3`, commandsRoute, commandsBody("sm-info show"))
	guest.want(http.StatusForbidden, "read-only", commandsRoute, change)
	guest.want(http.StatusForbidden, "read-only", "/api/v1/enable", `{"password":"voltaire"}`)
	guest.want(http.StatusForbidden, "read-only", "/api/v1/logs.tar.gz", "")
	guest.want(http.StatusUnprocessableEntity, "read-only", commandsRoute, commandsBody("enable", "config sm sm-info priority set 9"))

	admin := newWebClient(t, s).logIn("admin", "123456")
	admin.want(http.StatusForbidden, "enable password", commandsRoute, change)
	admin.want(http.StatusOK, `"enabled":true`, "/api/v1/enable", `{"password":"voltaire"}`)
	admin.want(http.StatusOK, `"warnings":[]`, commandsRoute, change)
	admin.want(http.StatusUnprocessableEntity, `"error":"\"99\" is not a number`, commandsRoute, commandsBody("config sm sm-info priority set 99"))
	admin.want(http.StatusOK, `"warnings":["QoS is disabled`, commandsRoute, commandsBody("config qos sl2vl set 1 2"))
	admin.want(http.StatusUnprocessableEntity, "", commandsRoute, commandsBody("emulator save ../escaped"))
	admin.want(http.StatusBadRequest, "one line in each", commandsRoute, commandsBody("clock show\nreload"))
	admin.want(http.StatusOK, "Time,Node,GUID", "/api/v1/PortCounters.csv", "")
	admin.want(http.StatusOK, "\x1f\x8b", "/api/v1/logs.tar.gz", "")
	wantAll(t, s.run("sm-info show; revisions show; users show; logs audit-log show"), "sm priority= 9", "admin (http 127.0.0.1:", "guest  http", "a privileged command: refused")

	// A cookie dies with its logout, and with its password.
	guest.want(http.StatusOK, "Log in", "/logout", "x")
	s.run("password update admin another-one")
	for _, c := range []webClient{guest, admin} {
		c.want(http.StatusUnauthorized, "log in first", "/api/v1/session", "")
	}
}

func TestAPIRefusesOtherSites(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir(), "--model", "9024", "--http", ":0", "--http-host", "switch.example")
	c, look := newWebClient(t, s).logIn("admin", "123456"), commandsBody("clock show")
	c.want(http.StatusForbidden, "other sites", commandsRoute, look, "Origin", "http://elsewhere.example")
	c.want(http.StatusForbidden, "other sites", "/login", "username=admin&password=123456", "Origin", "null")
	c.want(http.StatusForbidden, "other sites", "/api/v1/fabric", "", "Sec-Fetch-Site", "same-site")
	c.want(http.StatusOK, "clock show", commandsRoute, look, "Origin", c.base)
	c.want(http.StatusForbidden, "--http-host", "/", "", "Host", "elsewhere.example")
	c.want(http.StatusOK, "Log in", "/", "", "Host", "switch.example:8080")
	c.want(http.StatusRequestEntityTooLarge, "1 MiB", commandsRoute, strings.Repeat(" ", 1<<20+1))
	c.want(http.StatusUnauthorized, `value="&#34;&gt;&lt;script&gt;"`, "/login", `username="><script>&password=x`)
}

func TestCookieUnderTLS(t *testing.T) {
	t.Parallel()
	pem, _ := selfSigned(t)
	s := serve(t, t.TempDir(), "--model", "9024", "--http", ":0", "--http-cert", pem, "--http-key", pem)
	client := http.Client{
		Transport:     &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.PostForm("https://"+s.address("http")+"/login", url.Values{"username": {"guest"}, "password": {"voltaire"}})
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	wantAll(t, response.Header.Get("Set-Cookie"), "HttpOnly", "Secure", "SameSite=Strict")
	wantAll(t, response.Header.Get("Content-Security-Policy"), "default-src 'none'")
}

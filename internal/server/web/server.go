// Package web is the Device Manager and Fabric Manager, their JSON API, and /metrics.
package web

import (
	"context"
	"crypto/tls"
	"embed"
	"io"
	"io/fs"
	"log"
	"net"
	"net/http"
	"time"

	"isrsh/internal/account"
	"isrsh/internal/account/share"
	"isrsh/internal/config/settings"
	"isrsh/internal/device"
	"isrsh/internal/server/login"
	"isrsh/internal/server/monitor"
)

//go:embed static
var embedded embed.FS

//go:embed openapi.json
var description []byte

// Options are those of the listener.
type Options struct {
	// Hosts are further names under which the switch may be addressed.
	Hosts []string
	// TLS is nil for plain HTTP.
	TLS *tls.Config
}

type server struct {
	Options
	device   *device.Device
	logins   *login.Service
	sessions sessions
	// documents are the turns of replies that grow with the fabric: the map, the metrics and the resources.
	documents *share.Pool
}

// timeout is how long a client may take to send a request or to read an answer.
const timeout = 30 * time.Second

func newServer(ctx context.Context, d *device.Device, logins *login.Service, options Options) *server {
	const documentsEach, documentsInAll = 2, 6
	s := &server{Options: options, device: d, logins: logins, documents: share.NewPool(documentsEach, documentsInAll)}
	s.sessions.start(ctx, d)
	return s
}

// Serve answers requests until ctx ends.
func Serve(ctx context.Context, d *device.Device, logins *login.Service, listener net.Listener, options Options) {
	s, open := newServer(ctx, d, logins, options), &connections{}
	httpServer := &http.Server{
		ConnContext: open.admit, ConnState: open.follow,
		Handler: s.guard(s.routes()), BaseContext: func(net.Listener) context.Context { return ctx }, ErrorLog: log.New(io.Discard, "", 0),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: timeout, WriteTimeout: 2 * timeout, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 16 << 10,
	}
	if options.TLS != nil {
		listener = tls.NewListener(listener, options.TLS)
	}
	stopped := make(chan struct{})
	context.AfterFunc(ctx, func() {
		defer close(stopped)
		// Commands that run have been told to stop, and must have before the switch does.
		grace, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		if httpServer.Shutdown(grace) != nil {
			httpServer.Close()
		}
	})
	_ = httpServer.Serve(listener) // it ends only by Shutdown
	<-stopped
}

func (s *server) routes() http.Handler {
	static, _ := fs.Sub(embedded, "static")
	routes := http.NewServeMux()
	routes.Handle("GET /static/", http.StripPrefix("/static/", http.FileServerFS(static)))
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		if s.sessions.find(r) == nil {
			s.showLogin(w, http.StatusOK, "", s.sessions.whyLoggedOut(r))
		} else {
			http.ServeFileFS(w, r, static, "app.html")
		}
	})
	routes.HandleFunc("GET /login", func(w http.ResponseWriter, _ *http.Request) { s.showLogin(w, http.StatusOK, "", "") })
	routes.HandleFunc("POST /login", s.logIn)
	routes.HandleFunc("POST /logout", s.logOut)
	routes.Handle("GET /metrics", s.metrics())
	for pattern, handler := range s.api() {
		routes.Handle(pattern, handler)
	}
	return routes
}

// api has the routes that openapi.json describes.
func (s *server) api() map[string]http.HandlerFunc {
	routes := map[string]http.HandlerFunc{"GET /api/v1/openapi.json": func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(description) // only the client can make it fail
	}}
	for pattern, handle := range map[string]apiHandler{
		"GET /api/v1/session": s.session, "POST /api/v1/enable": s.enable, "POST /api/v1/commands": s.commands, "GET /api/v1/progress": s.progress,
		"GET /api/v1/fabric": s.fabric, "GET /api/v1/history": s.history, "GET /api/v1/events": s.events, "GET /api/v1/declarations": s.declarations,
		"GET /api/v1/find": s.find, "GET /api/v1/counters": s.counters, "GET /api/v1/report.html": s.resource(resource{"source", request.reportPage}),
		"GET /api/v1/PortCounters.csv": s.download("utilities counters export", "text/csv; charset=utf-8"),
		"GET /api/v1/qos-policy.conf":  s.download("config qos policy export", "text/plain; charset=utf-8"),
		"GET /api/v1/logs.tar.gz":      s.download("exportLogs file", "application/gzip"),
	} {
		routes[pattern] = s.loggedIn(handle)
	}
	for name, of := range resources {
		routes["GET /api/v1/"+name] = s.loggedIn(s.resource(of))
	}
	return routes
}

func (s *server) metrics() http.HandlerFunc {
	metrics := monitor.Metrics(s.device)
	return func(w http.ResponseWriter, r *http.Request) {
		name, known := s.metricsReader(r)
		if !known {
			w.Header().Set("WWW-Authenticate", `Basic realm="isrsh", charset="UTF-8"`)
			w.Header().Add("WWW-Authenticate", `Bearer realm="isrsh"`)
			http.Error(w, "give the name and password of an account or an API token, or open this page with config security metrics-access set open", http.StatusUnauthorized)
			return
		}
		charge(r, name)
		_ = s.document(w, r, name, func() error { // it fails only once the client has gone
			metrics.ServeHTTP(w, r)
			return nil
		})
	}
}

// metricsReader returns the account, or for an open page the host, whose turn a request takes.
func (s *server) metricsReader(r *http.Request) (holder string, known bool) {
	name, password, given := r.BasicAuth()
	user := account.User{Name: name, Via: "http", Address: r.RemoteAddr}
	token, hasToken := s.tokenOf(r)
	switch browser := s.sessions.find(r); {
	case browser != nil && !hasToken:
		return browser.Name, true
	case settings.MetricsAccess.Get(s.device.Config.Config()) == settings.Open:
		return account.Host(r.RemoteAddr), true
	case hasToken:
		user, err := s.logins.CheckToken(r.Context(), user, token)
		if err != nil {
			return "", false
		}
		user.Proof.Close()
		return user.Name, true
	default:
		return name, given && s.logins.CheckPassword(r.Context(), user, password) == nil
	}
}

// document makes and sends a large reply in its holder's turn.
func (s *server) document(w http.ResponseWriter, r *http.Request, holder string, send func() error) error {
	allowReading(w, longestRun)
	release, err := s.documents.Take(r.Context(), holder)
	if err != nil {
		return err
	}
	defer release()
	done, err := s.logins.Work(r.Context(), holder)
	if err != nil {
		return err
	}
	defer done()
	allow(w, 2*timeout)
	return send()
}

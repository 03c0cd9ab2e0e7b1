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

	"golang.org/x/net/netutil"

	"isrsh/internal/account"
	"isrsh/internal/config/settings"
	"isrsh/internal/device"
	"isrsh/internal/server/login"
	"isrsh/internal/server/monitor"
)

//go:embed static
var embedded embed.FS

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
}

const (
	maxConnections = 1024
	// timeout is how long a client may take to send a request or to read an answer.
	timeout = 30 * time.Second
)

// Serve answers requests until ctx ends.
func Serve(ctx context.Context, d *device.Device, logins *login.Service, listener net.Listener, options Options) {
	s := &server{Options: options, device: d, logins: logins}
	s.sessions.start(ctx, d)
	httpServer := &http.Server{
		Handler: s.guard(s.routes()), BaseContext: func(net.Listener) context.Context { return ctx }, ErrorLog: log.New(io.Discard, "", 0),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: timeout, WriteTimeout: 2 * timeout, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 16 << 10,
	}
	if listener = netutil.LimitListener(listener, maxConnections); options.TLS != nil {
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
			s.showLogin(w, http.StatusOK, "", "")
		} else {
			http.ServeFileFS(w, r, static, "app.html")
		}
	})
	routes.HandleFunc("GET /login", func(w http.ResponseWriter, _ *http.Request) { s.showLogin(w, http.StatusOK, "", "") })
	routes.HandleFunc("POST /login", s.logIn)
	routes.HandleFunc("POST /logout", s.logOut)
	routes.Handle("GET /metrics", s.metrics())
	for pattern, handle := range map[string]apiHandler{
		"GET /api/v1/session": s.session, "POST /api/v1/enable": s.enable, "POST /api/v1/commands": s.commands, "GET /api/v1/progress": s.progress,
		"GET /api/v1/fabric": s.fabric, "GET /api/v1/history": s.history, "GET /api/v1/events": s.events,
		"GET /api/v1/PortCounters.csv": s.download("utilities counters export", "text/csv; charset=utf-8"),
		"GET /api/v1/logs.tar.gz":      s.download("exportLogs file", "application/gzip"),
	} {
		routes.Handle(pattern, s.loggedIn(handle))
	}
	return routes
}

func (s *server) metrics() http.HandlerFunc {
	metrics := monitor.Metrics(s.device)
	return func(w http.ResponseWriter, r *http.Request) {
		name, password, given := r.BasicAuth()
		user := account.User{Name: name, Via: "http", Address: r.RemoteAddr}
		isOpen := settings.MetricsAccess.Get(s.device.Config.Config()) == settings.Open || s.sessions.find(r) != nil
		if !isOpen && (!given || s.logins.CheckPassword(r.Context(), user, password) != nil) {
			w.Header().Set("WWW-Authenticate", `Basic realm="isrsh", charset="UTF-8"`)
			http.Error(w, "give the name and password of an account, or open this page with config security metrics-access set open", http.StatusUnauthorized)
			return
		}
		metrics.ServeHTTP(w, r)
	}
}

// Package web is the switch's HTTP server.
package web

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"time"

	"isrsh/internal/account"
	"isrsh/internal/device"
	"isrsh/internal/monitor"
	"isrsh/internal/settings"
)

// Accounts checks a password, and records a failure.
type Accounts interface {
	CheckPassword(ctx context.Context, user account.User, password string) error
}

// Serve answers requests until ctx ends.
func Serve(ctx context.Context, d *device.Device, accounts Accounts, listener net.Listener) {
	routes, metrics := http.NewServeMux(), monitor.Metrics(d)
	routes.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		name, password, given := r.BasicAuth()
		user := account.User{Name: name, Via: "http", Address: r.RemoteAddr}
		if settings.MetricsAccess.Get(d.Config.Config()) != settings.Open && (!given || accounts.CheckPassword(r.Context(), user, password) != nil) {
			w.Header().Set("WWW-Authenticate", `Basic realm="isrsh", charset="UTF-8"`)
			http.Error(w, "give the name and password of an account, or open this page with config security metrics-access set open", http.StatusUnauthorized)
			return
		}
		metrics.ServeHTTP(w, r)
	})
	server := &http.Server{
		Handler: routes, BaseContext: func(net.Listener) context.Context { return ctx }, ErrorLog: log.New(io.Discard, "", 0),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 16 << 10,
	}
	context.AfterFunc(ctx, func() { server.Close() })
	_ = server.Serve(listener) // it ends only by Close
}

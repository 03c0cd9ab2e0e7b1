package web

import (
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
)

const (
	maxBody = 1 << 20
	// A request with a password may have to wait, and needs no turn to do so.
	maxPasswordBody = 4 << 10
	policy          = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

// guard stands before every route.
func (s *server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": policy, "X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin",
			"Cross-Origin-Resource-Policy": "same-origin", "Cache-Control": "no-store",
		} {
			w.Header().Set(name, value)
		}
		switch {
		case !s.isOwnHost(r):
			http.Error(w, "this switch does not go by that name; use its address, or start it with --http-host NAME", http.StatusForbidden)
		case isCrossOrigin(r):
			http.Error(w, "requests from other sites are refused", http.StatusForbidden)
		case r.ContentLength > maxBody:
			http.Error(w, "the request is larger than the limit of 1 MiB", http.StatusRequestEntityTooLarge)
		default:
			r.Body = http.MaxBytesReader(w, r.Body, maxBody)
			next.ServeHTTP(w, r)
		}
	})
}

// isOwnHost keeps out a page whose own name has been made to point here.
func (s *server) isOwnHost(r *http.Request) bool {
	name := strings.TrimSuffix((&url.URL{Host: r.Host}).Hostname(), ".")
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	if ip := net.ParseIP(name); ip != nil && (ip.IsLoopback() || local != nil && ip.Equal(local.IP)) {
		return true
	}
	machine, _ := os.Hostname()
	return name != "" && slices.ContainsFunc(append([]string{"localhost", machine}, s.Hosts...), func(own string) bool { return strings.EqualFold(own, name) })
}

// isCrossOrigin is stricter than http.CrossOriginProtection, which lets every GET in: only a link to a page may come from elsewhere.
func isCrossOrigin(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		if from, err := url.Parse(origin); err != nil || !strings.EqualFold(from.Host, r.Host) {
			return true
		}
	}
	site := r.Header.Get("Sec-Fetch-Site")
	return (site == "cross-site" || site == "same-site") && (r.Method != http.MethodGet || r.URL.Path != "/" && r.URL.Path != "/login")
}

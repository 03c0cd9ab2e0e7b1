package web

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"html/template"
	"net/http"
	"net/url"
	"sync"
	"time"

	"isrsh/internal/account"
	"isrsh/internal/config/settings"
	"isrsh/internal/device"
	"isrsh/internal/server/login"
)

// longestSession holds even without an idle timeout, since a browser may never say goodbye.
const longestSession = 7 * 24 * time.Hour

// sessions are the logins, by a digest of their cookie.
type sessions struct {
	device *device.Device

	mu  sync.Mutex
	all map[[sha256.Size]byte]*session
	// ended says why logins were ended, for the next request that comes with their cookie.
	ended map[[sha256.Size]byte]error
}

// maxEnded bounds those reasons, since most browsers never come back.
const maxEnded = 20_000

type session struct {
	*login.Browser
	used time.Time
}

func (s *sessions) start(ctx context.Context, d *device.Device) {
	s.device, s.all, s.ended = d, map[[sha256.Size]byte]*session{}, map[[sha256.Size]byte]error{}
	go func() {
		for ticks := time.Tick(5 * time.Second); ctx.Err() == nil; {
			select {
			case <-ticks:
			case <-ctx.Done():
			}
			s.mu.Lock()
			for key := range s.all {
				s.expire(key)
			}
			s.mu.Unlock()
		}
	}()
}

func (s *sessions) expire(key [sha256.Size]byte) {
	idle := time.Duration(settings.IdleTimeout.Get(s.device.Config.Config())) * time.Second
	switch one := s.all[key]; {
	case one == nil:
	case one.Context.Err() != nil:
		s.endFor(key, context.Cause(one.Context))
	case time.Since(one.used) > longestSession || idle > 0 && time.Since(one.used) > idle:
		s.endFor(key, errors.New("the login was idle for too long"))
	}
}

func (s *sessions) endFor(key [sha256.Size]byte, reason error) {
	if len(s.ended) >= maxEnded {
		clear(s.ended)
	}
	s.ended[key] = reason
	s.end(key)
}

// whyLoggedOut also accounts for a cookie that this process never gave. One who logs out keeps none.
func (s *sessions) whyLoggedOut(r *http.Request) string {
	if keyOf(r) == [sha256.Size]byte{} {
		return ""
	}
	return cmp.Or(s.whyEnded(r), "the login has ended, as all do when the switch restarts")
}

// whyEnded returns "" unless the request's login was ended for it.
func (s *sessions) whyEnded(r *http.Request) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := keyOf(r)
	if s.expire(key); s.ended[key] == nil {
		return ""
	}
	return s.ended[key].Error()
}

func (s *sessions) end(key [sha256.Size]byte) {
	if one := s.all[key]; one != nil {
		one.Leave()
		delete(s.all, key)
	}
}

// cookieName has the port in it, since a browser sends a host's cookies to all its ports.
func cookieName(r *http.Request) string { return "isrsh" + (&url.URL{Host: r.Host}).Port() }

func keyOf(r *http.Request) (key [sha256.Size]byte) {
	if cookie, err := r.Cookie(cookieName(r)); err == nil {
		key = sha256.Sum256([]byte(cookie.Value))
	}
	return key
}

// find returns nil for a request without a login. What a page asks of its own accord does not put off the idle timeout.
func (s *sessions) find(r *http.Request) *login.Browser {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := keyOf(r)
	if s.expire(key); s.all[key] == nil {
		return nil
	}
	if !r.URL.Query().Has("background") {
		s.all[key].used = time.Now()
		s.all[key].Touch()
	}
	return s.all[key].Browser
}

// replace ends the request's login, and starts the given one if there is one.
func (s *sessions) replace(w http.ResponseWriter, r *http.Request, browser *login.Browser) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.end(keyOf(r))
	cookie := &http.Cookie{Name: cookieName(r), Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode, Secure: r.TLS != nil, MaxAge: -1}
	if browser != nil {
		cookie.Value, cookie.MaxAge = rand.Text(), 0
		s.all[sha256.Sum256([]byte(cookie.Value))] = &session{browser, time.Now()}
	}
	http.SetCookie(w, cookie)
	http.Redirect(w, r, "/", http.StatusSeeOther)
}

var loginPage = template.Must(template.ParseFS(embedded, "static/login.html"))

func (s *server) showLogin(w http.ResponseWriter, status int, user, complaint string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = loginPage.Execute(w, map[string]string{"Name": s.device.Name(), "User": user, "Complaint": complaint}) // only the client can make it fail
}

func (s *server) logIn(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxPasswordBody)
	user := account.User{Name: r.PostFormValue("username"), Via: "http", Address: r.RemoteAddr}
	browser, err := s.logins.OpenBrowser(r.Context(), user, r.PostFormValue("password"))
	if err != nil {
		s.showLogin(w, http.StatusUnauthorized, user.Name, err.Error())
		return
	}
	s.sessions.replace(w, r, browser)
}

func (s *server) logOut(w http.ResponseWriter, r *http.Request) { s.sessions.replace(w, r, nil) }

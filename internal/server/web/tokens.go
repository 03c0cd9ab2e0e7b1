package web

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"isrsh/internal/account"
	"isrsh/internal/server/login"
)

// tokenOf returns the token that a request is to be judged by. One that a proxy has added for its own ends gives way to a cookie.
func (s *server) tokenOf(r *http.Request) (token string, has bool) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	token = strings.TrimSpace(token)
	return token, strings.EqualFold(scheme, "Bearer") && (strings.HasPrefix(token, account.TokenPrefix) || s.sessions.find(r) == nil)
}

// withToken gives one request a login of its own, and ends the request with it.
func (s *server) withToken(w http.ResponseWriter, r *http.Request, token string, handle apiHandler) error {
	browser, err := s.logins.OpenToken(r.Context(), account.User{Via: "http", Address: r.RemoteAddr}, token)
	if errors.Is(err, account.ErrBadToken) {
		return statusError{err, http.StatusUnauthorized}
	} else if err != nil {
		return err
	}
	defer browser.Leave()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(browser.Context, cancel)()
	charge(r, browser.Name)
	if err = handle(w, r.WithContext(ctx), browser); err != nil && browser.Context.Err() != nil {
		return statusError{context.Cause(browser.Context), http.StatusUnauthorized}
	}
	return err
}

// isLoggedIn reports whether a request that lasts may go on.
func (s *server) isLoggedIn(r *http.Request, browser *login.Browser) bool {
	if browser.Token != "" {
		return browser.Context.Err() == nil
	}
	return s.sessions.find(r) != nil
}

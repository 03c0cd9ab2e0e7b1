package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"
	"time"

	"isrsh/internal/server/login"
)

// apiHandler returns nil once it has answered.
type apiHandler func(w http.ResponseWriter, r *http.Request, browser *login.Browser) error

// statusError is an error with its HTTP status.
type statusError struct {
	error
	status int
}

func badRequest(format string, args ...any) error {
	return statusError{fmt.Errorf(format, args...), http.StatusBadRequest}
}

func (s *server) loggedIn(handle apiHandler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var err error
		if token, has := s.tokenOf(r); has {
			err = s.withToken(w, r, token, handle)
		} else {
			err = s.withCookie(w, r, handle)
		}
		if err == nil {
			return
		}
		status := http.StatusServiceUnavailable
		if known, has := errors.AsType[statusError](err); has {
			status = known.status
		} else if errors.Is(err, login.ErrUnprivileged) {
			status = http.StatusForbidden
		}
		if status == http.StatusUnauthorized {
			w.Header().Set("WWW-Authenticate", `Bearer realm="isrsh"`)
		}
		_ = reply(w, status, map[string]string{"error": err.Error()})
	}
}

func (s *server) withCookie(w http.ResponseWriter, r *http.Request, handle apiHandler) error {
	var err error = statusError{errors.New("log in first"), http.StatusUnauthorized}
	if browser := s.sessions.find(r); browser != nil {
		charge(r, browser.Name)
		if err = handle(w, r, browser); err == nil {
			return nil
		}
	}
	if reason := s.sessions.whyEnded(r); reason != "" {
		return statusError{errors.New("log in first: " + reason), http.StatusUnauthorized}
	}
	return err
}

func reply(w http.ResponseWriter, status int, value any) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	allow(w, timeout)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(body, '\n')) // only the client can make it fail
	return nil
}

// allow gives the client so long from now to read.
func allow(w http.ResponseWriter, more time.Duration) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(more))
}

// allowReading moves the deadline that would also cancel the request.
func allowReading(w http.ResponseWriter, more time.Duration) {
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(more))
}

func decode(r *http.Request, into any) error {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return badRequest("the body is not the JSON that this route takes: %v", err)
	}
	return nil
}

func (s *server) session(w http.ResponseWriter, _ *http.Request, browser *login.Browser) error {
	d := s.device
	enabled, mayEnable := browser.Rights()
	mayEnable = mayEnable && (enabled || browser.Token == "")
	session := map[string]any{
		"user": browser.Name, "enabled": enabled, "may_enable": mayEnable,
		"name": d.Name(), "model": d.Identity().Model.String(), "fabric": d.FabricLabel(), "emulated": d.Emulator != nil, "live": d.IsLive(),
	}
	if browser.Token != "" {
		session["token"] = browser.Token
	}
	if lost := browser.LostEnable(); lost != nil && !enabled {
		session["enable_lost"] = lost.Error()
	}
	return reply(w, http.StatusOK, session)
}

func (s *server) enable(w http.ResponseWriter, r *http.Request, browser *login.Browser) error {
	if browser.Token != "" {
		return badRequest("a token keeps nothing from one request to the next, so it cannot be enabled: add one with the word privileged")
	}
	var request struct{ Password string }
	r.Body = http.MaxBytesReader(w, r.Body, maxPasswordBody)
	if err := decode(r, &request); err != nil {
		return err
	}
	if err := browser.Enable(r.Context(), request.Password); err != nil {
		return statusError{err, http.StatusForbidden}
	}
	return s.session(w, r, browser)
}

func (s *server) download(command, contentType string) apiHandler {
	return func(w http.ResponseWriter, r *http.Request, browser *login.Browser) error {
		allowReading(w, longestRun)
		turn, err := browser.Begin(r.Context())
		if err != nil {
			return err
		}
		defer turn.Close()
		return turn.Export(command, func(file *os.File) {
			allow(w, longestRun)
			w.Header().Set("Content-Type", contentType)
			w.Header().Set("Content-Disposition", "attachment; filename="+path.Base(r.URL.Path))
			http.ServeContent(w, r, "", time.Time{}, file)
		})
	}
}

package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"isrsh/internal/ib/view"
	"isrsh/internal/server/fabricmap"
	"isrsh/internal/server/login"
)

func (s *server) fabric(w http.ResponseWriter, r *http.Request, browser *login.Browser) error {
	return s.fromMap(w, r, browser, s.device.View, func(sources fabricmap.Sources) any { return fabricmap.Build(sources) })
}

func (s *server) find(w http.ResponseWriter, r *http.Request, browser *login.Browser) error {
	text := r.FormValue("text")
	if strings.TrimSpace(text) == "" {
		return badRequest("give text=, with a name, a hostlist, a LID, a GUID or a front-panel label")
	}
	return s.fromMap(w, r, browser, s.device.RecentView, func(sources fabricmap.Sources) any { return sources.Find(text) })
}

// fromMap answers from the span that a request names, or else from what look sees.
func (s *server) fromMap(w http.ResponseWriter, r *http.Request, browser *login.Browser, look func(context.Context) (view.Fabric, error), answer func(fabricmap.Sources) any) error {
	span, err := s.spanOf(r)
	if err != nil {
		return err
	}
	_ = s.device.Ready() // a fabric whose sweep failed is worth a look too
	return s.document(w, r, browser.Name, func() error {
		if span.From.IsZero() && span.To.IsZero() {
			seen, err := look(r.Context())
			if err != nil {
				return cmp.Or(s.device.PortError(), err) // a scan would blame an M_Key
			}
			return reply(w, http.StatusOK, answer(fabricmap.Now(s.device, seen)))
		}
		sources, err := fabricmap.During(r.Context(), s.device, span)
		if errors.Is(err, fabricmap.ErrNoHistory) {
			return badRequest("%v", err)
		} else if err != nil {
			return err
		}
		return reply(w, http.StatusOK, answer(sources))
	})
}

package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"isrsh/internal/server/login"
)

// resource is a list that a GET gives.
type resource struct {
	parameters string
	get        func(request) error
}

var resources = map[string]resource{
	"alarms":     {"nodes since until severity event limit offset", request.alarms},
	"events-log": {"nodes since until severity event limit offset", request.eventsLog},
	"findings":   {"nodes severity source limit offset", request.findings},
	"nodes":      {"nodes type limit offset", request.nodes},
	"links":      {"nodes state limit offset", request.links},
	"ports":      {"nodes type state limit offset", request.ports},
	"partitions": {"name limit offset", request.partitions},
	"config":     {"scope limit offset", request.config},
}

// request is one for a resource, with the answer so far.
type request struct {
	*server
	w       http.ResponseWriter
	r       *http.Request
	browser *login.Browser
	query   query
	list    *listing
}

// listing is what the answers of all resources have.
type listing struct {
	Time   time.Time `json:"time"`
	Fabric string    `json:"fabric"`
	// Complete is false if the switch could not see all that was asked for. A warning then says why.
	Complete bool     `json:"complete"`
	Warnings []string `json:"warnings"`
	// Total counts the items before offset and limit.
	Total int `json:"total"`
	Items any `json:"items"`
}

func (l *listing) warnf(format string, args ...any) {
	l.Warnings = append(l.Warnings, fmt.Sprintf(format, args...))
}

// lacks tells of something that the items should have, and do not.
func (l *listing) lacks(format string, args ...any) {
	l.Complete = false
	l.warnf(format, args...)
}

// page sets the items to those that the query leaves, and describes no others.
func page[T, Item any](q request, all []T, describe func(T) Item) {
	from, to := q.query.window(len(all))
	items := make([]Item, to-from)
	for i := range items {
		items[i] = describe(all[from+i])
	}
	q.list.Total, q.list.Items = len(all), items
}

func itself[T any](item T) T { return item }

func (s *server) resource(of resource) apiHandler {
	return func(w http.ResponseWriter, r *http.Request, browser *login.Browser) error {
		asked, err := parseQuery(r, strings.Fields(of.parameters))
		if err != nil {
			return err
		}
		allowReading(w, longestRun)
		d := s.device
		_ = d.Ready() // a fabric whose sweep failed is worth a look too
		list := &listing{Time: d.Clock.Now().Truncate(time.Second), Fabric: d.FabricLabel(), Complete: true, Warnings: []string{}}
		return of.get(request{s, w, r, browser, asked, list})
	}
}

func (q request) send(answer any) error { return reply(q.w, http.StatusOK, answer) }

// inTurn makes and sends an answer that grows with the fabric.
func (q request) inTurn(send func() error) error { return q.document(q.w, q.r, q.browser.Name, send) }

func noView(err error) error { return fmt.Errorf("there is no view of the fabric: %w", err) }

// fromCommand hands on the result of a public command, while the account's turn lasts. Tell gets its warnings.
func (q request) fromCommand(line string, tell func(string, ...any), send func(result json.RawMessage) error) error {
	turn, err := q.browser.Begin(q.r.Context())
	if err != nil {
		return err
	}
	defer turn.Close()
	outcome, err := turn.Run([]string{line}, false)
	if err != nil {
		return err
	}
	if outcome.Error != "" || len(outcome.Results) != 1 {
		return q.blame(outcome.Error)
	}
	for _, warning := range outcome.Warnings {
		tell("%s", warning)
	}
	var printed struct{ Result json.RawMessage }
	if err := json.Unmarshal(outcome.Results[0], &printed); err != nil {
		return err
	}
	return send(printed.Result)
}

// blame says whether a command failed for its parameters, or for want of a fabric.
func (q request) blame(failure string) error {
	cause, _, _ := strings.Cut(failure, "\n") // the rest points into a command that the client never saw
	if q.browser.Context.Err() != nil {
		return errors.New(cause)
	}
	if _, err := usable(q.device.View(q.r.Context())); err != nil {
		return err
	}
	return badRequest("%s", cause)
}

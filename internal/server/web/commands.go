package web

import (
	"bufio"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"isrsh/internal/server/login"
)

// longestRun leaves time for an image over a slow line.
const longestRun = 30 * time.Minute

func (s *server) commands(w http.ResponseWriter, r *http.Request, browser *login.Browser) error {
	turn, err := browser.Begin(r.Context()) // before the body takes memory
	if err != nil {
		return err
	}
	defer turn.Close()
	var request struct {
		Commands []string
		Text     bool
	}
	allowReading(w, timeout)
	allow(w, timeout) // a client may wait for "100 Continue"
	if err := decode(r, &request); err != nil {
		return err
	}
	if len(request.Commands) == 0 || slices.ContainsFunc(request.Commands, func(line string) bool { return strings.ContainsAny(line, "\r\n\x00") }) {
		return badRequest(`give "commands", a list with one line in each`)
	}
	allowReading(w, longestRun)
	outcome, err := turn.Run(request.Commands, request.Text)
	if err == nil {
		sendOutcome(w, outcome)
	}
	return err
}

// sendOutcome writes the results one by one, since encoding them as a whole would take their memory twice more.
func sendOutcome(w http.ResponseWriter, outcome login.Outcome) {
	allow(w, timeout)
	w.Header().Set("Content-Type", "application/json")
	if outcome.Error != "" {
		w.WriteHeader(http.StatusUnprocessableEntity)
	}
	out := bufio.NewWriter(w)
	// All values can be encoded, and only the client can make a write fail.
	write := func(before string, value any) {
		encoded, _ := json.Marshal(value)
		_, _ = out.WriteString(before)
		_, _ = out.Write(encoded)
	}
	_, _ = out.WriteString(`{"results":[`)
	for i, result := range outcome.Results {
		write(","[:min(i, 1)], result)
	}
	write(`],"warnings":`, outcome.Warnings)
	if outcome.Error != "" {
		write(`,"error":`, outcome.Error)
	}
	_, _ = out.WriteString("}\n")
	_ = out.Flush()
}

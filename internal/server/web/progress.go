package web

import (
	"net/http"

	"isrsh/internal/server/login"
	"isrsh/internal/update/task"
)

// progress tells of one running task that has reported any: the user's own, or else the earliest.
func (s *server) progress(w http.ResponseWriter, _ *http.Request, browser *login.Browser) error {
	type report struct {
		task.Progress
		Task    int    `json:"task"`
		Command string `json:"command"`
		User    string `json:"user"`
	}
	var chosen *report
	for _, t := range s.device.Tasks.List() {
		if t.State == task.Running && t.Progress.Label != "" && (chosen == nil || t.User == browser.Name) {
			chosen = &report{t.Progress, t.ID, t.Command, t.User}
		}
	}
	return reply(w, http.StatusOK, chosen)
}

package web

import (
	"net/http"

	"isrsh/internal/config"
	"isrsh/internal/server/login"
)

type shape struct {
	Range   string   `json:"range"`
	Choices []string `json:"choices,omitempty"`
	Least   int      `json:"least,omitzero"`
	Most    int      `json:"most,omitzero"`
	Longest int      `json:"longest,omitzero"`
}

func shapeOf(s config.Shape) shape { return shape{s.Range, s.Choices, s.Least, s.Most, s.Longest} }

// declarations tells the forms what each setting takes, as a value, as an index and in each of its parts.
func (s *server) declarations(w http.ResponseWriter, _ *http.Request, _ *login.Browser) error {
	all := map[string]map[string]shape{}
	for _, d := range config.Declared() {
		shapes := map[string]shape{"value": shapeOf(d.Value)}
		if d.Index != nil {
			shapes["index"] = shapeOf(*d.Index)
		}
		for name, part := range d.Parts {
			shapes[name] = shapeOf(part)
		}
		all[d.Key] = shapes
	}
	return reply(w, http.StatusOK, all)
}

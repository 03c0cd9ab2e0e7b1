package spelling

import "testing"

func TestNearest(t *testing.T) {
	candidates := []string{"show", "set", "utilities", "Node001", "node002", "größe"}
	for typed, want := range map[string]string{
		"shwo": "show", "sho": "show", "shoow": "show", "shaw": "show", "SHOW": "show",
		"utlitis": "utilities", "node003": "Node001", "nod002": "node002", "grüße": "größe",
		"": "", "se": "", "swho!": "", "utlts": "",
	} {
		if got := Nearest(typed, candidates); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", typed, got, want)
		}
	}
}

package commands

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
)

func TestInZoneMovesEveryTimeOfACopy(t *testing.T) {
	t.Parallel()
	type inner struct{ At, Never time.Time }
	type row struct {
		inner
		Next  *row
		Words string
	}
	noon := inner{At: time.Date(2026, 1, 2, 12, 0, 0, 0, time.UTC)}
	value := map[string]any{"none": nil, "time": noon.At, "rows": []row{{noon, &row{inner: noon}, "2026-01-02T12:00:00Z"}}}
	encode := func(value any) string {
		text, err := json.Marshal(value)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	before := encode(value)
	want := strings.NewReplacer(`"Words":"2026-01-02T12:00:00Z"`, `"Words":"2026-01-02T12:00:00Z"`, "T12:00:00Z", "T21:00:00+09:00").Replace(before)
	if got := encode(inZone(value, time.FixedZone("", 9*3600))); got != want || encode(value) != before {
		t.Errorf("got %s, want %s; the original is now %s", got, want, encode(value))
	}
}

package event

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the catalogue in docs/reference/events.md")

func TestManualListsTheCatalogue(t *testing.T) {
	const page, heading = "../../docs/reference/events.md", "## Catalogue\n\n"
	have, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	prose, _, _ := strings.Cut(string(have), heading)
	var want strings.Builder
	want.WriteString(prose + heading + "| id | name | severity | category | meaning | alarm cleared by |\n|---|---|---|---|---|---|\n")
	for _, e := range Catalogue() {
		fmt.Fprintf(&want, "| %d | %s | %s | %s | %s | %s |\n", e.ID, e.Name, e.Severity, e.CategoryWord(), e.Meaning, e.ClearedBy.Name)
	}
	if *update {
		err = os.WriteFile(page, []byte(want.String()), 0o600)
	} else if string(have) != want.String() {
		t.Error("docs/reference/events.md is out of date: run make docs")
	}
	if err != nil {
		t.Error(err)
	}
}

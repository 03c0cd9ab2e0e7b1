package config

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"isrsh/internal/text/textfile"
)

var notesByText = notes.By(func(_, note string) string { return strings.TrimPrefix(note, "unlisted") })

func TestTablesAgreeWithMaps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		configs, models := []Config{{}}, []map[string]string{{}}
		for range rapid.IntRange(1, 40).Draw(t, "edits") {
			from := rapid.IntRange(max(len(configs)-3, 0), len(configs)-1).Draw(t, "from")
			e := Edit{notes.Decl, rapid.StringMatching(`[19a]{1,2}`).Draw(t, "index"), rapid.SampledFrom([]string{"", "1", "11", "x", "unlisted"}).Draw(t, "value")}
			model := maps.Clone(models[from])
			if model[e.Index] = e.Value; e.Value == "" {
				delete(model, e.Index)
			}
			configs, models = append(configs, configs[from].With(e)), append(models, model)
		}
		other, last := rapid.IntRange(0, len(configs)-1).Draw(t, "other"), len(configs)-1
		c, model, patched := configs[last], models[last], maps.Clone(models[other])
		for _, change := range Diff(configs[other], c) {
			if patched[change.Index] != change.Old || change.Old == change.Value {
				t.Fatalf("%+v is no change of %v", change, models[other])
			}
			patched[change.Index] = change.Value
		}
		maps.DeleteFunc(patched, func(_, value string) bool { return value == "" })
		if got := maps.Collect(notes.All(c)); !maps.Equal(got, model) || !maps.Equal(patched, model) || Same(configs[other], c, notes.Decl) != maps.Equal(models[other], model) {
			t.Fatalf("got %v, and by its changes %v; want %v", got, patched, model)
		}
		want := maps.Clone(model)
		maps.DeleteFunc(want, func(_, value string) bool { return value != "1" })
		if got := maps.Collect(notesByText.All(c, "1")); !maps.Equal(got, want) {
			t.Fatalf("the lookup finds %v in %v", got, model)
		}
		if anew := c.sharing(Config{}); anew.size != c.size {
			t.Fatalf("the size is %d, and %d if made anew", c.size, anew.size)
		}
	})
}

func TestAnyTextCanBeReadAgain(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var list []Edit
		for _, text := range rapid.SliceOf(rapid.OneOf(rapid.StringN(1, 4, 8), rapid.StringMatching(`[]["'\\.#= 0a]{1,4}`))).Draw(t, "texts") {
			if e, err := notes.Edit(text, text); err == nil {
				list = append(list, e)
			}
		}
		c := Config{}.With(list...)
		file, _ := c.Backup()
		if again, err := ReadBackup("backup", string(file)); err != nil || !Same(c, again, notes.Decl) {
			t.Fatalf("%v in\n%s", err, file)
		}
	})
}

func TestChangeOfALargeTableTakesFewAllocations(t *testing.T) {
	var list []Edit
	for n := range 20_000 {
		list = append(list, Edit{notes.Decl, "n" + strconv.Itoa(n), "x"})
	}
	s := start(t, nil)
	_, err := s.Commit(Proposal{Edits: list})
	must(t, err)
	n := 0
	if got := testing.AllocsPerRun(200, func() {
		n++
		_, err := s.Commit(Proposal{Edits: []Edit{{notes.Decl, "m" + strconv.Itoa(n), "y"}}})
		must(t, err)
	}); got > 300 {
		t.Errorf("a change takes %v allocations", got)
	}
}

func TestFileThatCouldNotBeReadAgainIsRefused(t *testing.T) {
	s, err := Open(nil, time.Now)
	must(t, err)
	list := slices.Repeat([]Edit{{notes.Decl, "", strings.Repeat("x", textfile.ListLimit/8)}}, 8)
	for n := range list {
		list[n].Index = strconv.Itoa(n)
	}
	_, err = s.Commit(Proposal{Edits: list})
	expectError(t, err, "config.toml would be larger than the limit of 16 MiB")
	expect(t, s, 0, "")
}

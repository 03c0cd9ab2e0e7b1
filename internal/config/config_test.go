package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"isrsh/internal/store/state"
)

var (
	level  = NewSetting(Decl{Key: "demo.level", Default: "3"}, Int("N", 0, 15))
	title  = NewSetting(Decl{Key: "demo.title"}, Text("TITLE", 8, nil))
	power  = NewSetting(Decl{Key: "demo.power", Default: "enable"}, Toggle())
	secret = NewSetting(Decl{Key: "demo.secret", Secret: true}, Hex64("KEY"))
	slots  = NewTable(Decl{Key: "demo.slots"}, Int("N", 1, 99), GUID())
	notes  = NewTable(Decl{Key: "demo.notes"}, Text("NAME", 8, nil), Text("NOTE", 8, nil))
)

func must(tb testing.TB, errs ...error) {
	tb.Helper()
	if err := errors.Join(errs...); err != nil {
		tb.Fatal(err)
	}
}

// edits reads words such as "level=5" and "slots.1=0xa".
func edits(words string) (list []Edit) {
	for word := range strings.FieldsSeq(words) {
		name, value, _ := strings.Cut(word, "=")
		key, index, _ := strings.Cut(name, ".")
		edit, err := lookup("demo."+key).Edit(index, value)
		if err != nil {
			panic(err)
		}
		list = append(list, edit)
	}
	return list
}

// spelt is the reverse of edits, for what differs from the factory's.
func spelt(c Config) string {
	var words []string
	for _, change := range Diff(Config{}, c) {
		words = append(words, strings.TrimPrefix(change.Name(), "demo.")+"="+change.Value)
	}
	return strings.Join(words, " ")
}

func newFolder(tb testing.TB) *state.Folder {
	tb.Helper()
	folder, err := state.Open(tb.TempDir())
	must(tb, err)
	tb.Cleanup(func() { _ = folder.Close() })
	return folder
}

func start(t *testing.T, folder *state.Folder) *Store {
	t.Helper()
	s, err := Open(folder, time.Now)
	must(t, err)
	t.Cleanup(s.Close)
	must(t, s.Resume())
	return s
}

func commit(t *testing.T, s *Store, words string) {
	t.Helper()
	_, err := s.Commit(Proposal{Author: "ann", Summary: words, Edits: edits(words)})
	must(t, err)
}

func expect(t *testing.T, s *Store, number int, words string) {
	t.Helper()
	if r := s.Current(); r.Number != number || spelt(r.Config) != words {
		t.Errorf("got revision %d with %q, want %d with %q", r.Number, spelt(r.Config), number, words)
	}
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestValuesAreNormalized(t *testing.T) {
	for typed, want := range map[string]string{
		"level=+07": "level=7", "level=0": "level=0", "level=5 level=03": "", "power=DISABLE": "power=disable", "power=Enable": "",
		"secret=255": "secret=0x00000000000000ff", "secret=0XFFFFFFFFFFFFFFFF": "secret=0xffffffffffffffff",
		"slots.01=S-a": "slots.1=0x000000000000000a",
	} {
		if got := spelt(Config{}.With(edits(typed)...)); got != want {
			t.Errorf("%s gives %q, want %q", typed, got, want)
		}
	}
}

func TestValuesAreRefused(t *testing.T) {
	for _, c := range []struct {
		d                  *Decl
		index, value, want string
	}{
		{level.Decl, "", "16", `"16" is not a number from 0 to 15`},
		{level.Decl, "", "", "is not a number"},
		{power.Decl, "", "on", "none of enable, disable"},
		{secret.Decl, "", "-1", "that is no 64-bit number"},
		{title.Decl, "", " ", "is empty"},
		{title.Decl, "", "ééééé", "10 bytes long, and the limit is 8"},
		{title.Decl, "", "a\x1b", "control character"},
		{title.Decl, "", "a\xff", "not UTF-8"},
		{slots.Decl, "0", "0xa", "from 1 to 99"},
	} {
		_, err := c.d.Edit(c.index, c.value)
		expectError(t, err, c.want)
	}
}

func TestConfigNeverChanges(t *testing.T) {
	before := Config{}.With(edits("level=5 slots.1=0xa")...)
	after := before.With(append(edits("level=3 power=disable"), slots.Delete(1))...)
	if guid, _ := slots.Get(before, 1); guid != 0xa || level.Get(before) != 5 || !power.Get(before) {
		t.Errorf("the first became %q", spelt(before))
	}
	if _, found := slots.Get(after, 1); found || level.Get(after) != 3 || power.Get(after) {
		t.Errorf("the second is %q", spelt(after))
	}
	var got []string
	for _, change := range Diff(before, after) {
		got = append(got, fmt.Sprintf("%s:%s>%s", change.Name(), change.Old, change.Value))
	}
	if want := []string{"demo.level:5>", "demo.power:>disable", "demo.slots.1:0x000000000000000a>"}; !slices.Equal(got, want) {
		t.Errorf("got changes %q, want %q", got, want)
	}
	if !Same(before, after, title.Decl) || Same(before, after, title.Decl, slots.Decl) {
		t.Error("Same looks at the wrong settings")
	}
}

func TestEntriesComeInOneOrder(t *testing.T) {
	var got []string
	for name := range notes.All(Config{}.With(edits("notes.b=x notes.10=x notes.1a=x notes.9=x")...)) {
		got = append(got, name)
	}
	if want := []string{"9", "10", "1a", "b"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

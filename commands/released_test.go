package commands

import (
	"os"
	"strings"
	"testing"

	"isrsh/internal/testkit"
)

// TestReleasedShortFormsKeepTheirMeaning goes by testdata/keywords1.txt, which the first release wrote. Each line has the words
// that lead somewhere, a tab, and the keywords that could follow, with a slash after the shortest form that was enough.
func TestReleasedShortFormsKeepTheirMeaning(t *testing.T) {
	testkit.LongComputation(t)
	list, err := os.ReadFile("testdata/keywords1.txt")
	if err != nil {
		t.Fatal(err)
	}
	b, checked := newBench(t), 0
	for line := range strings.Lines(string(list)) {
		before, keywords, _ := strings.Cut(line, "\t")
		for keyword := range strings.FieldsSeq(keywords) {
			shortest, rest, _ := strings.Cut(keyword, "/")
			want := b.run(before + shortest + rest + " ?")
			for length := range len(rest) {
				checked++
				if got, _ := b.try(NewSession(b.who), before+shortest+rest[:length]+" ?"); got != want {
					t.Errorf("%s%s no longer means %s:\n%s", before, shortest+rest[:length], shortest+rest, got)
				}
			}
		}
	}
	if checked < 3000 {
		t.Errorf("only %d short forms were checked", checked)
	}
}

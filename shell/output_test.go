package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"testing"
)

func TestPipes(t *testing.T) {
	checkScripts(t, [][2]string{
		{"lines 12 | include 1$", "line 1\nline 11"},
		{"lines 3 | exclude 1|3", "line 2"},
		{"lines 3 | begin 2", "line 2\nline 3"},
		{"lines 3 | i line 2", "line 2"},
		{`lines 3 | i "(?i)LINE 3"`, "line 3"},
		{"lines 20 | b 9 | e 1 | count", "2"},
		{"lines 0|count|no-more", "0"},
		{"lines 2 | json", `{"command":"lines 2","result":2}`},
		{"verify | include", "% include needs a regular expression\n  verify | include\n                   ^"},
		{"verify | count x", "% count takes no argument\n  verify | count x\n                 ^"},
		{"verify | count | json", "% count must be the last filter\n  verify | count | json\n                   ^^^^"},
		{"verify | i (", "% error parsing regexp: missing closing ): `(`\n  verify | i (\n             ^"},
		{"verify | grep", "% a filter must follow the pipe\n  verify | grep\n           ^^^^\n  valid here: begin, count, exclude, include, json, no-more"},
	})
}

func TestOutputCannotSteerTheTerminal(t *testing.T) {
	const nasty = "é\x1b[2J\r\a\x7f\u009b\u202e\t<\U000e0001"
	s := sessionWith(t, does("show", func(c *Call) (Result, error) {
		c.Warnf("%s", nasty)
		return text(nasty), errors.New(nasty)
	}))
	const tame = "é?[2J?????\t<?"
	got, _ := transcript(t, s, Batch{Script: "show"})
	same(t, "text", got, "warning: "+tame+"\n"+tame+"\n% "+tame)

	got, _ = transcript(t, s, Batch{Script: "show | json"})
	same(t, "JSON loses nothing", got, "warning: "+tame+"\n"+`{"command":"show","result":"é\u001b[2J\r\u0007`+`\u007f\u009b\u202e\t<\udb40\udc01"}`+"\n% "+tame)

	s.Name = func() string { return "a\x1b\n\tb" }
	same(t, "prompt", s.prompt(), "a?? b> ")
}

type writerOf func(io.Writer)

func (f writerOf) WriteText(w io.Writer) { f(w) }

func TestInterruptStopsOutputThatAFilterSwallows(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var refusal error
	s := sessionWith(t, does("flood", func(*Call) (Result, error) {
		return writerOf(func(w io.Writer) {
			fmt.Fprintln(w, "first")
			cancel()
			_, refusal = fmt.Fprintln(w, "other")
		}), nil
	}))
	same(t, "batch", s.Run(ctx, Batch{Script: "flood | include first", Results: io.Discard, Remarks: io.Discard}), ErrFailed)
	same(t, "write", refusal, context.Canceled)
}

func TestFiltersWorkOnTheTextOfAJSONResult(t *testing.T) {
	for script, want := range map[string]string{
		"lines 3 | count":            `3`,
		"lines 3 | exclude 2":        `["line 1","line 3"]`,
		"lines 3 | include x":        `[]`,
		"lines 3 | include 2 | json": `["line 2"]`,
		"lines 3 | json | include 3": `3`,
	} {
		got, _ := transcript(t, newTestSession(), Batch{Script: script, JSON: true})
		same(t, script, got, `{"command":"lines 3","result":`+want+"}")
	}
}

func TestTheTextBesideJSONGoesThroughThePipes(t *testing.T) {
	got, _ := transcript(t, newTestSession(), Batch{Script: "lines 3 | begin 3", JSON: true, WithText: true})
	same(t, "JSON", got, `{"command":"lines 3","result":["line 3"],"text":"line 3\n"}`)
}

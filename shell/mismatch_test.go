package shell

import (
	"strings"
	"testing"
	"testing/synctest"
)

func TestErrorsPointAtTheWord(t *testing.T) {
	checkScripts(t, [][2]string{
		{"version shwo", "% \"shwo\" is not valid here; did you mean \"version show\"?\n  version shwo\n          ^^^^\n  valid here: show"},
		{"ver show", "% \"ver\" is ambiguous\n  ver show\n  ^^^\n  valid here: verify, version"},
		{"version", "% the command is incomplete\n  version\n          ^\n  valid here: show"},
		{"trace x -m", "% the command is incomplete\n  trace x -m\n             ^\n  valid here: HOPS"},
		{"ping 世界 count x", "% \"x\" is not a number\n  ping 世界 count x\n                  ^"},
		{"ping \x1b\tcount x", "% \"x\" is not a number\n  ping ? count x\n               ^"},
		{"trace -N x", "% \"-N\" is no flag of this command\n  trace -N x\n        ^^\n  valid here: -n, -m"},
		{"verify now", "% \"now\" is not valid here\n  verify now\n         ^^^\n  valid here: <Enter>"},
		{`say "a b`, "% the quote is not closed\n  say \"a b\n      ^^^^"},
		{"| count", "% a command must come before the pipe\n  | count\n  ^"},
		{"terminal length 513", "% \"513\" is not a number from 0 to 512\n  terminal length 513\n                  ^^^"},
		// A long line is cut between characters, and fits one row.
		{"ping " + strings.Repeat("世", 99) + " count x " + strings.Repeat("y", 99), "% \"x\" is not a number\n  " +
			strings.Repeat("世", 21) + " count x " + strings.Repeat("y", 25) + "\n" + strings.Repeat(" ", 51) + "^"},
	})
}

func TestErrorsSuggestTheNearestCommand(t *testing.T) {
	for script, want := range map[string]string{
		"vresion show":                   `unknown command "vresion"; did you mean "version show"?`,
		"show version":                   `unknown command "show"; did you mean "version show"?`,
		"pign":                           `unknown command "pign"; did you mean "ping"?`,
		"xyzzy":                          `unknown command "xyzzy"`,
		"sm-info priority set 1":         `unknown command "sm-info"; it belongs to another mode: give "enable", then "config sm sm-info priority set 1"`,
		"enable; config sm; address sho": `unknown command "address"; it belongs to another mode: give "exit", then "interface fast address sho"`,
	} {
		got, _ := transcript(t, newTestSession(), Batch{Script: script})
		got, _, _ = strings.Cut(got, "\n")
		same(t, script, got, "% "+want)
	}
}

func TestDirectionsPassSealedModesInOrder(t *testing.T) {
	top := &scope{Mode: &Mode{}}
	at := top
	for _, mode := range []*Mode{{Name: "a", Sealed: true}, {Name: "b"}, {Name: "c", Sealed: true}, {Name: "d"}} {
		at = &scope{Mode: mode, parent: at}
	}
	same(t, "directions", directions(top, at, "go"), `it belongs to another mode: give "a", then "b c", then "d go"`)
}

func TestAFaultyCommandIsOnlyAnError(t *testing.T) {
	s := sessionWith(t,
		does("crash", func(*Call) (Result, error) { panic("oops") }),
		does("nothing", func(*Call) (Result, error) { return (*text)(nil), ErrNoTerminal }),
		spell("read X", "", Arg{Name: "X", Parse: func(string) (any, error) { panic("oops") }, Values: func(*Session, string) []string { panic("oops") }}),
	)
	for script, want := range map[string]string{
		"crash":   `% internal error in "crash": oops`,
		"nothing": "% a batch asks no questions",
		"read x":  "% internal error in reading X: oops\n  read x\n       ^",
	} {
		got, _ := transcript(t, s, Batch{Script: script})
		same(t, script, got, want)
	}
	same(t, "completions", len(s.completions("read ")), 0)
}

func TestErrorsFitANarrowWindow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, got, _ := strings.Cut(logIn(t, sized(40, 24)).send("ping "+strings.Repeat("n", 40)+" x\r"), "valid here\r\n")
		same(t, "pointer", got, "  "+strings.Repeat("n", 24)+" x\r\n"+strings.Repeat(" ", 27)+"^\r\n"+
			"  valid here: count, size, <Enter>\r\nsw> ")
	})
}

func TestASemicolonInAFileIsExplained(t *testing.T) {
	got, _ := transcript(t, newTestSession(), Batch{Input: strings.NewReader("enable; config"), Name: "f"})
	same(t, got, strings.Contains(got, "give each a line"), true)
}

package shell

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) {
	// The same cases on every run; the command line may still ask for others.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	goleak.VerifyTestMain(m)
}

type text string

func (t text) WriteText(w io.Writer) { fmt.Fprintln(w, t) }

type countTo int

func (n countTo) WriteText(w io.Writer) {
	for i := range int(n) {
		fmt.Fprintln(w, "line", i+1)
	}
}

// state is what the commands of one test session act on.
type state struct {
	secret string
	// release ends the command "wait".
	release chan struct{}
}

func stateOf(s *Session) *state { return s.Data.(*state) }

func number(name string) Arg {
	return Arg{Name: name, Help: "A number", Parse: func(text string) (any, error) {
		n, err := strconv.ParseUint(text, 10, 16)
		if err != nil {
			return nil, fmt.Errorf("%q is not a number", text)
		}
		return int(n), nil
	}}
}

// spell is a command that shows how it was understood.
func spell(syntax, help string, args ...Arg) *Command {
	return &Command{Syntax: syntax, Help: help, Args: args, Run: func(c *Call) (Result, error) { return text(c.String()), nil }}
}

func hidden(c *Command) *Command {
	c.Hidden = true
	return c
}

func does(syntax string, run func(*Call) (Result, error), args ...Arg) *Command {
	return &Command{Syntax: syntax, Help: "Test " + syntax, Args: args, Run: run}
}

func topCommands() []*Command {
	node := Arg{Name: "NODE", Help: "A node", Values: func(*Session, string) []string {
		return []string{"node1", "node2", "rack A1", "rack A2", "dir/", "Spine", "odd\x1b[2J", "odd\nline"}
	}}
	hops := number("HOPS")
	trace := spell("trace NODE", "Follow a path", node)
	trace.Flags = []Flag{{Short: "-n", Long: "--numeric", Help: "No names"}, {Short: "-m", Help: "Most hops", Value: &hops}}
	return []*Command{
		spell("version show", "Show the version"),
		spell("verify", "Check all"),
		spell("ping NODE [count N] [size BYTES]", "Send packets", node, number("N"), number("BYTES")),
		trace,
		does("say TEXT", func(c *Call) (Result, error) { return text(Value[string](c, "TEXT")), nil }, Arg{Name: "TEXT"}),
		does("lines N", func(c *Call) (Result, error) { return countTo(Value[int](c, "N")), nil }, number("N")),
		does("fail", func(*Call) (Result, error) { return nil, errors.New("it broke") }),
		does("wait", func(c *Call) (Result, error) {
			select {
			case <-stateOf(c.Session).release:
				return text("released"), nil
			case <-c.Context().Done():
				return nil, c.Context().Err()
			}
		}),
		does("reload", func(c *Call) (Result, error) {
			if err := c.Confirm("All links go down."); err != nil {
				return nil, err
			}
			return text("reloaded"), nil
		}),
		does("password update", func(c *Call) (_ Result, err error) {
			stateOf(c.Session).secret, err = c.Secret("Password: ")
			return nil, err
		}),
	}
}

func configMode() *Mode {
	key := number("KEY")
	key.Secret = true
	token := Arg{Name: "TOKEN", Secret: true}
	join := spell("join HOST", "Join a host", Arg{Name: "HOST"})
	join.Flags = []Flag{{Long: "--token", Value: &token}}
	return &Mode{Name: "config", Help: "Configure", Prompt: "(config)# ", Configures: true, Modes: []*Mode{
		{Name: "sm", Help: "The manager", Prompt: "(config-sm)# ", Words: map[string]string{"sm-info": "Settings"}, Commands: []*Command{
			spell("sm-info priority set N", "Set the priority", number("N")),
			hidden(spell("sm-info sm_priority set N", "Set the priority", number("N"))),
			spell("sm-info sm-key set KEY", "Set the key", key),
			hidden(spell("smash", "An old name")),
		}},
		{Name: "interface fast", Help: "The port", Prompt: "(config-if)# ", Commands: []*Command{spell("address show", "Show the address")}},
		{Name: "ftp", Help: "The server", Prompt: "(config-ftp)# ", Commands: []*Command{
			join,
			spell("passive", "Use passive mode"),
			does("password TEXT", func(c *Call) (Result, error) {
				stateOf(c.Session).secret = Value[string](c, "TEXT")
				return text(c.String()), nil
			}, Arg{Name: "TEXT", Secret: true}),
		}},
	}}
}

// testShell is shared by all tests, as a shell is by all its users.
var testShell = func() *Shell {
	sh, err := New(&Mode{Prompt: "> ", Commands: topCommands(), Modes: []*Mode{
		{Name: "enable", Help: "Gain privileges", Prompt: "# ", Sealed: true, Modes: []*Mode{configMode()}},
	}})
	if err != nil {
		panic(err)
	}
	return sh
}()

func newTestSession() *Session {
	s := testShell.NewSession()
	s.Name, s.Data = func() string { return "sw" }, &state{release: make(chan struct{})}
	return s
}

func sessionWith(t *testing.T, commands ...*Command) *Session {
	t.Helper()
	sh, err := New(&Mode{Prompt: "> ", Commands: commands})
	if err != nil {
		t.Fatal(err)
	}
	return sh.NewSession()
}

// transcript runs a batch, and returns its results and remarks in their order.
func transcript(t *testing.T, s *Session, b Batch) (string, error) {
	t.Helper()
	var out strings.Builder
	b.Results, b.Remarks = &out, &out
	err := s.Run(t.Context(), b)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// checkScripts runs each script in a new session, and compares what it prints.
func checkScripts(t *testing.T, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		got, _ := transcript(t, newTestSession(), Batch{Script: c[0]})
		got, _, _ = strings.Cut(got, "\n  in command")
		same(t, c[0], got, c[1])
	}
}

type reporter interface {
	Helper()
	Errorf(format string, args ...any)
}

func same[T comparable](t reporter, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%.80q:\n got %#v\nwant %#v", what, got, want)
	}
}

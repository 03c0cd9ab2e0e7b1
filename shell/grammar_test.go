package shell

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestCommandsAreUnderstood(t *testing.T) {
	checkScripts(t, [][2]string{
		{"  VERS \t sH ", "version show"},
		{"pi Node1 si 64 c 03", "ping Node1 size 64 count 03"},
		{`ping "rack A1"`, `ping "rack A1"`},
		{`ping count count 1`, `ping count count 1`},
		{`say "a \"b\" \\ \n; |"`, `a "b" \ \n; |`},
		{`say 'a\"'`, `a\"`},
		{`say it's`, `it's`},
		{`say -5`, `-5`},
		{"trace --numeric x -m 4", "trace -n x -m 4"},
		{`trace "-n"`, `trace "-n"`},
		{"enable; conf sm sm-i pri s 14", "config sm sm-info priority set 14"},
		{"enable; config; int f add sh", "config interface fast address show"},
		// Hidden spellings work, and get in nobody's way.
		{"enable; config sm sm-i sm_p set 1", "config sm sm-info sm_priority set 1"},
		{"enable; config sm; sm-i sm_p set 1", "config sm sm-info sm_priority set 1"},
		{"enable; config sm sm sm set 1", "config sm sm-info sm-key set ****"},
		{"enable; config sm smash", "config sm smash"},
	})
}

func TestSyntaxTakesWhatItDeclares(t *testing.T) {
	for _, c := range []struct{ syntax, takes, refuses string }{
		{"a b|c", "a b,a c", "a,a b c"},
		{"a (b N|c) d", "a b 1 d,a c d", "a b d,a c 1 d"},
		{"a [b] [c N]", "a,a b c 1,a c 1 b", "a b b,a c,a c x"},
		{"a [N] [b]", "a 1,a 1 b,a b", "a b 1,a 1 1"},
		{"a [b [x]] [c]", "a b x c,a c b x", "a x,a c x"},
		{"a (b [x|y]|c)", "a b,a b y,a c", "a y,a c x"},
		{"a [(b N|c N)]", "a,a c 1", "a b 1 c 1"},
		{"a -d|-e N|all", "a -d 1,a -e al", "a - 1,a -x 1"},
		{"a port|ports", "a port,a ports", "a por"},
	} {
		s := sessionWith(t, spell(c.syntax, "", number("N")))
		for want, lines := range map[bool]string{true: c.takes, false: c.refuses} {
			for line := range strings.SplitSeq(lines, ",") {
				_, err := s.parse(line)
				same(t, c.syntax+" takes "+line, err == nil, want)
			}
		}
	}
}

func TestNewRefusesFaultyTrees(t *testing.T) {
	for _, c := range []struct{ syntaxes, want string }{
		{"a b,A B", `"a b" and "A B" are ambiguous: both take "a b"`},
		{"a N,a M", `"a N" and "a M" are ambiguous: both take "a *"`},
		{"a [b],a", `"a [b]" and "a" are ambiguous: both take "a"`},
		{"a [b] [c] [d] [e] [f] [g] [h] [i] [j] [k] [l] [m],a m b", `are ambiguous: both take "a m b"`},
		{"exit", `"exit" and "exit" are ambiguous: both take "exit"`},
		{"sub", `"sub" and "Sub" are ambiguous: both take "sub"`},
		{"sub show", `"sub show" is ambiguous: it starts with the name of a mode`},
		{"a [b", `syntax "a [b": "]" is missing`},
		{"a (b|c", `syntax "a (b|c": ")" is missing`},
		{"a ]", `syntax "a ]": "]" is out of place`},
		{" ", `syntax " ": it is empty`},
		{"a" + strings.Repeat(" [N]", 33), "it has more than 32 optional parts"},
	} {
		mode := &Mode{Name: "deep", Modes: []*Mode{{Name: "Sub"}}}
		for syntax := range strings.SplitSeq(c.syntaxes, ",") {
			mode.Commands = append(mode.Commands, spell(syntax, "", number("N"), number("M")))
		}
		if _, err := New(&Mode{Modes: []*Mode{mode}}); !strings.HasSuffix(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %s", c.syntaxes, err, c.want)
		}
	}
}

func TestCallGivesTypedValues(t *testing.T) {
	most := number("MOST")
	command := does("link up|down [width N]", func(c *Call) (Result, error) {
		return text(fmt.Sprintf("%s %v %d %v %d", c.Choice("up", "down"), c.Has("width"), Value[int](c, "N"), c.Has("-q"), Value[int](c, "--most"))), nil
	}, number("N"))
	command.Flags = []Flag{{Short: "-q", Long: "--quiet"}, {Long: "--most", Value: &most}}
	got, _ := transcript(t, sessionWith(t, command), Batch{Script: "link u; link --quiet DO w 04 --most 7"})
	same(t, "values", got, "up false 0 false 0\ndown true 4 true 7")
}

func TestModes(t *testing.T) {
	for script, want := range map[string]string{
		"enable":                                "sw# ",
		"enable; config sm":                     "sw(config-sm)# ",
		"enable; config sm; exit":               "sw(config)# ",
		"enable; config interface fast":         "sw(config-if)# ",
		"enable; config sm sm-info prio set 14": "sw# ",
		"enable; config exit":                   "sw# ",
		"enable config":                         "sw> ",
	} {
		s := newTestSession()
		_, _ = transcript(t, s, Batch{Script: script})
		same(t, script, s.prompt(), want)
	}
}

func TestEnterGuardsAModeAndMoveDoesNot(t *testing.T) {
	inner := &Mode{Name: "inner", Commands: []*Command{spell("show", "")}}
	guarded := &Mode{Name: "guarded", Modes: []*Mode{inner}, Enter: func(*Call) error { return errors.New("not for guests") }}
	sh, err := New(&Mode{Modes: []*Mode{guarded}})
	if err != nil {
		t.Fatal(err)
	}
	s := sh.NewSession()
	for _, script := range []string{"guarded", "guarded inner", "guarded inner show"} {
		got, _ := transcript(t, s, Batch{Script: script})
		same(t, script, got, "% not for guests")
	}
	s.Move(inner)
	got, _ := transcript(t, s, Batch{Script: "show"})
	same(t, "after Move", got, "guarded inner show")
}

func TestQuoteMakesOneWord(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringOf(rapid.SampledFrom([]rune("a \t\u00a0\"'\\|;?#-*世"))).Draw(t, "value")
		commands := splitCommands("say " + Quote(value))
		st, err := newTestSession().parse(strings.TrimSpace(commands[0]))
		if err != nil {
			t.Fatal(err)
		}
		same(t, "value", Value[string](st.call, "TEXT"), value)
	})
}

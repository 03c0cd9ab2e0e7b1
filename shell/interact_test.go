package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestCtrlCInterruptsACommand(t *testing.T) {
	for name, pieces := range map[string][]string{
		"later":                {"wait\r", "\x03", "say b\r"},
		"in the same read":     {"wait\r\x03say b\r"},
		"after CR LF":          {"wait\r\n\x03", "say b\r\n"},
		"drops what is ahead":  {"wait\rsay a\r", "say c\r\x03say b\r"},
		"behind many keys":     strings.Split("wait\r"+strings.Repeat("x", 200)+"\x03say b\r", ""),
		"behind a large paste": {"wait\r" + strings.Repeat("say a\r", 1000) + "\x03say b\r"},
	} {
		synctest.Test(t, func(t *testing.T) {
			same(t, name, logIn(t, Terminal{}).send(pieces...), "sw> wait\r\n^C\r\n% interrupted\r\nsw> say b\r\nb\r\nsw> ")
		})
	}
}

func TestTypeAheadWaitsForItsPrompt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		u := logIn(t, Terminal{})
		same(t, "while it runs", u.send("wait\rsay a\r", "say b"), "sw> wait\r\n")
		close(stateOf(u.session).release)
		same(t, "afterwards", u.send(), "released\r\nsw> say a\r\na\r\nsw> say b")
	})
}

func TestHalfAKeyHoldsNothingBack(t *testing.T) {
	for _, half := range []string{"\x1b", "\x1b[1;", "\xe4\xb8"} {
		synctest.Test(t, func(t *testing.T) {
			same(t, half, logIn(t, Terminal{}).send("say a\r"+half), "sw> say a\r\na\r\nsw> ")
		})
	}
}

func TestKeysThatLeaveAMode(t *testing.T) {
	checkLines(t, [][2]string{
		{"enable\rconfig sm\rhalf\x1a", "sw# ‸"},
		{"enable\rconfig\r\x1a\x1a", "sw# ‸"},
		{"enable\rconfig sm\r\x04", "sw(config)# ‸"},
	})
}

func TestQuestions(t *testing.T) {
	const asked = "sw> reload\nAll links go down.\nGo on? [y/N]"
	checkScreens(t, Terminal{}, [][2]string{
		{"reload\rY\r", asked + " Y\nreloaded\nsw> ‸"},
		{"reload\r世\x15n世\x7f\x7fyes\r", asked + " yes\nreloaded\nsw> ‸"},
		{"reload\r\n\r\n", asked + "\n% nothing was changed\nsw> ‸"},
		{"reload\ryak\r", asked + " yak\n% nothing was changed\nsw> ‸"},
		{"reload\ry\x03", asked + " y^C\n% interrupted\nsw> ‸"},
		{"reload\r\x04", asked + "\n% interrupted\nsw> ‸"},
	})
}

func TestPager(t *testing.T) {
	const page = "line 1\nline 2\n"
	paged := sized(defaultColumns, 3)
	paged.Paged = true
	long := strings.Repeat("a", defaultColumns)
	checkScreens(t, paged, [][2]string{
		{"lines 2\r", "sw> lines 2\n" + page + "sw> ‸"},
		{"lines 9\r\n", "sw> lines 9\n" + page + morePrompt + "‸"},
		{"lines 9\r\r\n", "sw> lines 9\n" + page + "line 3\n" + morePrompt + "‸"},
		{"lines 4\r ", "sw> lines 4\n" + page + "line 3\nline 4\nsw> ‸"},
		{"lines 9999\rxq", "sw> lines 9999\n" + page + "sw> ‸"},
		{"lines 9\r\x03", "sw> lines 9\n" + page + "^C\n% interrupted\nsw> ‸"},
		{"lines 3|no\r", "sw> lines 3|no\n" + page + "line 3\nsw> ‸"},
		{"term len 0\rlines 3\r", "sw> term len 0\nsw> lines 3\n" + page + "line 3\nsw> ‸"},
		{"lines 1|json\r ", "sw> lines 1|json\n{\n  \"command\": \"lines 1\",\n  \"result\": 1\n}\nsw> ‸"},
		// A line that wraps takes the room of two.
		{"#\rsay " + long + "\r\x0chist\r", "sw> hist\n   1  say " + long[10:] + "\n" + long[:10] + "\n" + morePrompt + "‸"},
	})
	checkScreens(t, sized(defaultColumns, 3), [][2]string{
		{"lines 3\r", "sw> lines 3\n" + page + "line 3\nsw> ‸"},
		{"term len 2\rlines 3\r", "sw> term len 2\nsw> lines 3\nline 1\n" + morePrompt + "‸"},
	})
}

func TestPlainStreamGetsNoEcho(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		same(t, "output", logIn(t, Terminal{Plain: true}).send("say a\r\nversion ?\n"), "sw> \na\nsw> \n  show  Show the version\nsw> ")
	})
}

func TestHowASessionEnds(t *testing.T) {
	minute := Terminal{Idle: func() time.Duration { return time.Minute }}
	idle := func(*user) { <-time.After(time.Hour) } // the bubble's clock
	for _, c := range []struct {
		name, keys string
		terminal   Terminal
		then       func(*user)
		want       error
	}{
		{"exit", "exit\r", Terminal{}, func(*user) {}, nil},
		{"end", "enable\rconfig\rend\r", Terminal{}, func(*user) {}, nil},
		{"Ctrl-D", "\x04", Terminal{}, func(*user) {}, nil},
		{"idle", "half", minute, idle, errIdle},
		{"idle at a question", "reload\r", minute, idle, errIdle},
		{"shutdown", "wait\rwait\r", Terminal{}, func(u *user) { u.cancel() }, context.Canceled},
		{"connection fails", "wait\rwait\r", Terminal{}, func(u *user) { _ = u.keys.CloseWithError(errors.New("reset")) }, nil},
	} {
		synctest.Test(t, func(t *testing.T) {
			u := logIn(t, c.terminal)
			u.send(c.keys)
			c.then(u)
			ended, err := u.outcome()
			same(t, c.name, ended, true)
			same(t, c.name, errors.Is(err, c.want), true)
		})
	}
}

// converse runs a console on keys that are all there at the start.
func converse(ctx context.Context, s *Session, terminal Terminal, keys io.Reader) (string, error) {
	var out strings.Builder
	terminal.In, terminal.Out = keys, &out
	console := NewConsole(terminal)
	err := errors.Join(s.Interact(ctx, console), console.Close())
	return out.String(), err
}

func TestLeavingWarnsOfUnfinishedWork(t *testing.T) {
	s := newTestSession()
	s.Unfinished = func() error { return errors.New("not committed") }
	got, _ := converse(t.Context(), s, Terminal{}, strings.NewReader("end\r"))
	same(t, "output", got, "sw> end\r\nwarning: not committed\r\n")
}

func TestManySessionsKeepApart(t *testing.T) {
	var all sync.WaitGroup
	for i := range 50 {
		all.Go(func() {
			keys := fmt.Sprintf("say %d\r\x12say\rvers\t\t\renable\rconfig sm\r\x1aend\r", i)
			got, err := converse(t.Context(), newTestSession(), Terminal{}, strings.NewReader(keys))
			same(t, "error", err, nil)
			same(t, "output", strings.ReplaceAll(got, "\r", ""), strings.Repeat(fmt.Sprintf("sw> say %d\n%[1]d\n", i), 2)+
				"sw> version show \nversion show\nsw> enable\nsw# config sm\nsw(config-sm)# ^Z\nsw# end\n")
		})
	}
	all.Wait()
}

func TestEnIsEnable(t *testing.T) { checkLines(t, [][2]string{{"en\r", "sw# ‸"}}) }

func TestLongHelpIsPaged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		short := sized(defaultColumns, 4)
		short.Paged = true
		u := logIn(t, short)
		same(t, "paused", lastRow(u.send("?")), morePrompt+"‸")
		same(t, "back at the line", lastRow(u.send("q")), "sw> ‸")
	})
}

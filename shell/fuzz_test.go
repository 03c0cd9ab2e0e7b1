package shell

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func FuzzCommandLine(f *testing.F) {
	for _, seed := range []string{
		`ping "rack A1" count 3 | i (?i)a|b | count`, "trace -m 4 --numeric x", "enable; config sm sm-info sm-key set 1 2",
		"enable; config ftp; join --token 'a | json", "show version", "help set 'a b' | json", "version ?", "say 世\xff\x1b; terminal length 3",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, script string) {
		s := newTestSession()
		close(stateOf(s).release)
		got, _ := transcript(t, s, Batch{Script: script, Echo: true, KeepGoing: true})
		if got != printable(got) || strings.Contains(got, "% internal error") && !strings.Contains(script, "internal") {
			t.Errorf("output %q", got)
		}
		if help, err := s.helpAt(script, narrowest); err == nil && help == "" || err != nil && err.Error() == "" {
			t.Error("a question mark got no answer")
		}
	})
}

func FuzzKeys(f *testing.F) {
	for _, seed := range []string{
		"vers\t\t\r" + up + "\x17\x19\x14?\r", "say one\rsay two\r\x12say\x12\x13\x7f\x07\x12o" + left + "\x0b\r",
		"lines 99\r \rq", "wait\r\x03reload\ry\r", "enable\rconfig sm\r\x1a\x04\x04", "世e\u0301\x01\x1bd\x1b[1;5C\x0c\xe4\x1b[",
	} {
		f.Add(seed, uint8(narrowest), uint8(1))
	}
	f.Fuzz(func(t *testing.T, keys string, columns, readSize uint8) {
		synctest.Test(t, func(t *testing.T) {
			terminal := sized(int(columns), 5)
			terminal.Paged = true
			u := logIn(t, terminal)
			close(stateOf(u.session).release)
			var pieces []string
			for piece := range slices.Chunk([]byte(keys), max(int(readSize), 1)) {
				pieces = append(pieces, string(piece))
			}
			// Whatever came before, Ctrl-C leads back to a prompt that works.
			got := u.send(append(pieces, "\x03", "\x03")...)
			if ended, err := u.outcome(); ended {
				same(t, "error", err, nil)
			} else {
				same(t, "answer", u.send("history | i ^$ | count\r"), "history | i ^$ | count\r\n0\r\n"+u.session.prompt())
			}
			same(t, "valid UTF-8", utf8.ValidString(got), true)
			same(t, "bare LFs", strings.Count(got, "\n"), strings.Count(got, "\r\n"))
		})
	})
}

// A panic on the library's goroutine would end the process, and its search is where random bytes seldom get far.
func TestNoOrderOfEditingKeysCrashes(t *testing.T) {
	keys := rapid.SampledFrom(append(strings.Split("\x12\x13\x7fas\x07\r世 \x01\x02\x05\x0b\x14\x15\x17\x19\x03\t?", ""), up, down, del, "\x1bd", "say a"))
	rapid.Check(t, func(t *rapid.T) {
		typed := strings.Join(rapid.SliceOfN(keys, 40, 80).Draw(t, "keys"), "")
		rapid.SyncTest(t, func(t *rapid.T) {
			u := logIn(t, Terminal{})
			u.send("say a世a\rsay sas\r")
			u.press(typed + "\x03")
			same(t, "answer", u.send("say b\r"), "say b\r\nb\r\nsw> ")
		})
	})
}

func FuzzBatchFile(f *testing.F) {
	for _, seed := range []string{"# remark\r\nshow\u00a0version\r\n\r\nsay 'a\u00a0b'", "\xff\xfe?\x00\n\x00", strings.Repeat("a", maxLine+1) + "\nversion ?"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		s := newTestSession()
		close(stateOf(s).release)
		got, _ := transcript(t, s, Batch{Name: "f", Input: strings.NewReader(content), Echo: true, KeepGoing: true})
		if got != printable(got) || strings.Contains(got, "% internal error") && !strings.Contains(content, "internal") {
			t.Errorf("output %q", got)
		}
	})
}

func TestNoBreakSpacesStayOnlyInAValue(t *testing.T) {
	for line, want := range map[string]string{"say \"a\u00a0b\"": "say \"a\u00a0b\"", "say\u00a0\"a\u00a0b\"": `say "a b"`} {
		if got := unpasted(line); got != want {
			t.Errorf("%q became %q", line, got)
		}
	}
}

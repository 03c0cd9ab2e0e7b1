package shell

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
)

func TestEmacsKeys(t *testing.T) {
	checkLines(t, [][2]string{
		{"bc\x01a\x05d", "sw> abcd‸"},
		{"abc\x02\x02\x06", "sw> ab‸c"},
		{"abc\x1b[H\x1bOC" + del, "sw> a‸c"},
		{"abc\x01\x04\x1b[4~\x08", "sw> b‸"},
		{"ab\x14", "sw> ba‸"},
		{"a\x14b", "sw> ab‸"},
		{"ab cd\x02\x15\x05\x19", "sw> dab c‸"},
		{"ab cd\x02\x02\x0b\x0b\x01\x19", "sw> cd‸ab"},
		{"a b-c \x17", "sw> a ‸"},
		{"ab cd\x02\x02\x17", "sw> ‸cd"},
		{"a b\x17\x01" + del + "\x19", "sw> b‸"},
		{"a b-c\x1b\x7f", "sw> a b-‸"},
		{"a größe\x1bb", "sw> a ‸größe"},
		{"ab cd\x01\x1bf", "sw> ab‸ cd"},
		{"ab cd\x01\x1bd\x1b[1;5C\x19", "sw>  cdab‸"},
		{"abc\x03", "sw> ‸"},
		// Keys without a meaning, and broken characters, leave no trace.
		{"a\x1b[15~\x1b[[A\x1b[200~\x1bx\x00\x1c\xff\xe4\u009bb", "sw> ab‸"},
	})
	checkScreens(t, Terminal{}, [][2]string{{"verify\rab\x02\x0c", "sw> a‸b"}})
}

func TestHistory(t *testing.T) {
	const past = "say one\rsay two\rverify\r"
	checkLines(t, [][2]string{
		{up + down + "\x12x\x07", "sw> ‸"},
		{past + up + up, "sw> say two‸"},
		{past + strings.Repeat(up, 5) + down, "sw> say two‸"},
		{past + "dra" + up + down + "ft", "sw> draft‸"},
		{past + "verify\r\r# note\r" + up + up, "sw> say two‸"},
		{past + up + up + "!\r" + up + up + up, "sw> say two‸"},
		{past + "\x12SAY", "(reverse-i-search)`SAY': ‸say two"},
		{past + "\x12say\x12", "(reverse-i-search)`say': ‸say one"},
		{past + "\x12twx", "(failed reverse-i-search)`twx': say ‸two"},
		{past + "\x12twx\x7f\x05!", "sw> say two!‸"},
		{past + "draft\x12say\x12\x07", "sw> draft‸"},
		{past + "\x12say\x12\x07" + up, "sw> verify‸"},
		{past + "\x12one\r" + up, "sw> say one‸"},
	})
	checkScreens(t, Terminal{}, [][2]string{
		{"fail\rfail\rhist\r", "sw> fail\n% it broke\nsw> fail\n% it broke\nsw> hist\n   1  fail\n   2  hist\nsw> ‸"},
	})
}

func TestHistoryForgetsItsOldest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		u := logIn(t, Terminal{})
		for i := range maxHistory + 1 {
			u.send(fmt.Sprintf("say %d\r", i))
		}
		same(t, "count", u.send("history | count\r"), "history | count\r\n500\r\nsw> ")
	})
}

func TestTabCompletes(t *testing.T) {
	checkLines(t, [][2]string{
		{"VERS\t\t", "sw> version show ‸"},
		{"v\t", "sw> ver‸"},
		{"xyz\t", "sw> xyz‸"},
		{"ping n\t", "sw> ping node‸"},
		{"ping sp\t", "sw> ping Spine ‸"},
		{"ping d\t", "sw> ping dir/‸"},
		{"ping r\t", `sw> ping "rack A‸`},
		{"ping r\t2\t", `sw> ping "rack A2" ‸`},
		{"ping odd\t", "sw> ping odd‸"},
		{"ping x count 1 \t", "sw> ping x count 1 size ‸"},
		{"trace --n\t", "sw> trace --numeric ‸"},
		{"verify |in\t", "sw> verify |include ‸"},
		{"pi x\x02\x02\t", "sw> ping‸ x"},
		{"enable\rco\tsm \t", "sw# config sm ‸"},
		{"enable\rco\tsm sm\t", "sw# config sm sm-info ‸"},
	})
	checkScreens(t, Terminal{}, [][2]string{{"ping node\t", "sw> ping node\nnode1  node2\nsw> ping node‸"}})
}

func TestTabListsOnlyAFewRows(t *testing.T) {
	var list strings.Builder
	writeColumns(&list, strings.Fields(strings.Repeat("wider-than-the-terminal ", 15)), narrowest)
	same(t, "list", list.String(), strings.Repeat("wider-than-the-terminal\n", 12)+"and 3 more; type more of the word\n")
}

func TestQuestionMark(t *testing.T) {
	checkScreens(t, Terminal{}, [][2]string{
		{"ver?", "sw> ver?\n  verify   Check all\n  version  Show the version\nsw> ver‸"},
		{"ping x count 1 ?", "sw> ping x count 1 ?\n  size     Send packets\n  <Enter>  Send packets\nsw> ping x count 1 ‸"},
		{"trace ?", "sw> trace ?\n  NODE  A node\n  -n    No names\n  -m    Most hops\nsw> trace ‸"},
		{"trace -m ?", "sw> trace -m ?\n  HOPS  A number\nsw> trace -m ‸"},
		{"version x\x02?", "sw> version x?\n  show  Show the version\nsw> version ‸x"},
		{"verify | c?", "sw> verify | c?\n  count  Count the lines\nsw> verify | c‸"},
		{"enable\rconfig sm s?", "sw> enable\nsw# config sm s?\n  sm-info  Settings\nsw# config sm s‸"},
		{"z?", "sw> z?\n% nothing here starts with \"z\"\nsw> z‸"},
		{"lines x ?", "sw> lines x ?\n% \"x\" is not a number\n  lines x\n        ^\nsw> lines x ‸"},
		{`say "why?`, `sw> say "why?‸`},
		{"verify | i (?i)a?", "sw> verify | i (?i)a?‸"},
		{"# why?", "sw> # why?‸"},
	})
}

func TestHelpListsVisibleCommands(t *testing.T) {
	checkScripts(t, [][2]string{
		{"enable; config sm help | include ^..sm", "  sm-info priority set N        Set the priority\n  sm-info sm-key set KEY        Set the key"},
	})
	same(t, "wrapped", wrap("  a  ", "one two three four five six", 26), "  a  one two three four\n     five six")
}

func TestOverlongLineIsNeverRun(t *testing.T) {
	longest := strings.Repeat("a", maxLine-len("say "))
	refused := "\r\n% " + errLineTooLong.Error() + "\r\nsw> "
	for _, c := range []struct {
		name       string
		terminal   Terminal
		keys, want string
	}{
		{"fits", Terminal{}, "say " + longest + "\r", "\r\n" + longest + "\r\nsw> "},
		{"one more", Terminal{}, "say " + longest + "b\r", refused},
		{"shortened after the loss", Terminal{}, "say " + longest + "bc\x7f\r", refused},
		{"beyond the type-ahead", Terminal{}, "say " + strings.Repeat("a", 2*maxTypeAhead) + "\r", refused},
		{"too many bytes", Terminal{}, "say é" + longest[1:] + "\r", refused},
		{"erased", Terminal{}, longest + longest + "\x17say b\r", "\r\nb\r\nsw> "},
		{"plain", Terminal{Plain: true}, "say " + longest + "b\n", strings.ReplaceAll(refused, "\r", "")},
	} {
		synctest.Test(t, func(t *testing.T) {
			got := logIn(t, c.terminal).send(c.keys)
			same(t, c.name, got[max(len(got)-len(c.want), 0):], c.want)
			same(t, c.name+" is echoed once at most", len(got) < 3*maxLine, true)
		})
	}
}

func TestLongLinesCannotSwellTheHistory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		u := logIn(t, sized(80, 24))
		for i := range 40 {
			u.send(fmt.Sprintf("lines 0 | include %d%s\r", i, strings.Repeat("x", 3000)))
		}
		u.send("lines 7\r")
		if shown := u.send("\x10\r"); !strings.Contains(shown, "line 7") {
			t.Errorf("the last line is not recalled: %q", shown)
		}
		if shown := u.send("history | count\r"); !strings.Contains(shown, "\n12\r") {
			t.Errorf("the history has %q", shown)
		}
	})
}

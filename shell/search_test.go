package shell

import (
	"fmt"
	"strings"
	"testing"
)

func TestHelpSearchesAllModes(t *testing.T) {
	checkScripts(t, [][2]string{
		{"help PACKET", "  ping NODE [count N] [size BYTES]\n                                Send packets"},
		{"help ftp passive", "After \"enable\":\n  config ftp passive            Use passive mode"},
		{"enable; config sm; help passive", "After \"exit\":\n  ftp passive                   Use passive mode"},
		{"enable; config; help typed", "  history                       List the commands typed in this session"},
		{"help passive | json", `{"command":"help passive","result":[{"syntax":"config ftp passive","help":"Use passive mode","after":["enable"]}]}`},
		{"help pasive", `% no command mentions "pasive"; did you mean "help passive"?`},
		{"help smash", `% no command mentions "smash"`},
		{"help ack", `% no command mentions "ack"`},
		{"help ...", `% no command mentions "..."`},
	})
}

func TestASecondSpellingMayStartWithAModeThatLacksIt(t *testing.T) {
	for syntax, clashes := range map[string]bool{"sub terminal": false, "sub history": true} {
		_, err := New(&Mode{Commands: []*Command{hidden(spell(syntax, ""))}, Modes: []*Mode{{Name: "sub"}}})
		same(t, syntax, strings.Contains(fmt.Sprint(err), "ambiguous"), clashes)
	}
}

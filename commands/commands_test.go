package commands

import (
	"encoding/json"
	"strings"
	"testing"

	"isrsh/shell"
)

// TestEveryViewWorksEverywhere runs each public command that needs no value, as text and as JSON.
func TestEveryViewWorksEverywhere(t *testing.T) {
	b := newBench(t)
	for _, c := range newModes().exec.Commands {
		line, _, _ := strings.Cut(c.Syntax, " [")
		if strings.ToLower(line) != line || !strings.HasSuffix(line, " show") {
			continue
		}
		if b.run("enable; utilities; "+line) == "" {
			t.Errorf("%s shows nothing", line)
		}
		var value struct{ Command, Fabric string }
		if err := json.Unmarshal([]byte(b.run(line+" | json")), &value); err != nil || value.Command != line || value.Fabric != "emulated ISR9096" {
			t.Errorf("%s as JSON: %+v, %v", line, value, err)
		}
	}
}

func TestUtilities(t *testing.T) {
	b := newBench(t)
	for line, want := range map[string]string{
		"smpquery -D nodeinfo 0,1":                   "Guid:............................0x0008f104003f0a10",
		"smpquery ND 0x000d":                         "node001 HCA-1",
		"smpquery -G nodedesc 0x0002c90200200005":    "node002 HCA-1",
		"smpquery -c nodedesc 2 0,19":                "node001 HCA-1",
		"smpquery portinfo L2/P7":                    "Lid 5 port 19",
		"madstat P 1 3":                              "physstate:.......................LinkUp",
		"madstat N node003":                          "description:.....................node003 HCA-1",
		"sminfo":                                     "sm lid 1 sm guid 0x8f10400401a2d",
		"ibroute L1/C1 13 13":                        "0x000d 019 : (Channel Adapter portguid 0x0002c90200200001: 'node001 HCA-1')",
		"dump_fts -n | include valid | count":        "12\n",
		"ibswitches | count":                         "12\n",
		"ibhosts | count":                            "96\n",
		"iblinkinfo node001":                         "Active/  LinkUp)==>       2   19",
		"ibnetdiscover -g":                           "ISR9096 Line 4 Chip 2",
		"whereis node[095-096] | include L4 | count": "2\n",
		"whereis L3/P14":                             "node062 HCA-1 port 1",
	} {
		if got := b.run("enable; utilities " + line); !strings.Contains(got, want) {
			t.Errorf("%s: %q is missing from\n%.1500s", line, want, got)
		}
	}
	for line, want := range map[string]string{
		"smpquery nodeinfo 999":    "Lid 999: no answer",
		"smpquery nodeinfo 0":      "0 is no unicast LID",
		"smpquery -D nodeinfo 1,2": "is no directed route",
		"madstat P 1 25":           "there is no port 25",
		"ibroute node001":          "is no switch",
		"ibtracert node001 ghost":  `no node is called "ghost"`,
		"whereis ISR9096":          "is ambiguous: it fits 4 nodes",
	} {
		if got, err := b.try(NewSession(b.who), "enable; utilities "+line); err == nil || !strings.Contains(got, want) {
			t.Errorf("%s: want a failure with %q, got\n%s", line, want, got)
		}
	}
}

// FuzzCommands runs any line on a live switch. No line may end in an internal error.
func FuzzCommands(f *testing.F) {
	for _, seed := range []string{
		"utilities smpquery -c pi 2 0,1 3", "utilities ibroute -M -a 1 0xc000 0xc001", "emulator cable add P1 node001 2",
		"config sm spines 1 set 0x1", "utilities whereis node[1-2]", "events show since 1h node 1 | json", `config names node-name set 1 "a b"`,
	} {
		f.Add(seed)
	}
	b := newBench(f)
	f.Fuzz(func(t *testing.T, line string) {
		var output strings.Builder
		_ = NewSession(b.who).Run(t.Context(), shell.Batch{Script: "enable\n" + line, Results: &output, Remarks: &output})
		if strings.Contains(output.String(), "% internal error") {
			t.Fatal(output.String())
		}
	})
}

package web

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"isrsh/commands"
	"isrsh/internal/device"
	"isrsh/shell"
)

func (c *client) warningsOf(lines ...string) (warnings []string) {
	c.t.Helper()
	script := strings.Join(lines, "\n")
	batch := shell.Batch{Script: script, Warned: func(warning string) { warnings = append(warnings, warning) }, Failed: func(err error) { c.t.Fatalf("%s: %v", script, err) }}
	_ = commands.NewSession(c.owner()).Run(c.t.Context(), batch) // Failed has the cause
	return warnings
}

func (c *client) postedWarningsOf(lines ...string) []string {
	c.t.Helper()
	body, _ := json.Marshal(map[string]any{"commands": lines})
	var outcome struct{ Warnings []string }
	if err := json.Unmarshal(c.expect(runCommands, string(body), http.StatusOK, "").Body.Bytes(), &outcome); err != nil {
		c.t.Fatal(err)
	}
	return outcome.Warnings
}

func TestAChangeWarnsAlikeHoweverItIsMade(t *testing.T) {
	const disabled, blue = "config sm sm-info mode set disable", "config partition add blue 0x10"
	for _, each := range []struct{ given, change, want string }{
		{"", "config sm sm-info hoq set 17", ""},
		{blue, "config partition member add blue a,b limited", "blue is not isolated"},
		{blue, "config partition member add blue 0xabcdef1234 full", "no port in the fabric is 0x000000abcdef1234 now"},
		{"", "config partition set Default rate 300", "hosts cannot join the IPoIB group of Default, for want of a link of 300 Gb/s: a,b,c"},
		{"", "config partition set Default no-ipoib", "IPoIB has no broadcast group"},
		{"", "config partition set Default scope 5", "IPoIB ends there"},
		{"", "config qos sl2vl set 1 1", "QoS is disabled"},
		{"config qos enable", "config qos sl2vl set 1 15", "packets of SL 1 are dropped"},
		{"", `config qos policy ulp set 1 "default : 3"`, "its policy has no effect"},
		{`config qos enable; config qos policy level set default "sl: 0"; config names node-name set a a2; config qos policy port-group set g "port-name: a2/P1"; ` +
			`config qos policy level set fast "sl: 3"; config qos policy rule set 1 "source: g; qos-level-name: fast"`, "config names node-name set a2 a9", "never matches"},
		{disabled, "config qos enable", "does not reach the fabric now: the subnet manager is disabled"},
		{disabled, "utilities port drain A 1", "does not reach the fabric now"},
		{disabled, "config names system-name set x", ""},
		{"", "config sm sm-info topology set 5-stage-CLOS", "the topology is set to 5 stages"},
		{"", "config sm spines 1 set A", "takes effect with up-down"},
		{"", "config sm non-compute add 0xabcdef1234", "is not in the fabric now"},
		{"", "config sm lid set a 77", "force changes it now"},
		{"", "config sm lid set a 77 force", ""},
		{"", "utilities switch drain B force", "share one link while it is drained: c,d"},
		{"", "utilities port drain A 1", "raises the load"},
		{"", "config security account add eve", "eve cannot log in"},
		{"", "config pm threshold set SymbolErrorCounter 70000", "cannot reach 70000"},
		{"", "config health waiver add link-slow all reason old until 1999-01-01", "waives nothing"},
		{"", "config ha key set short", "could be guessed"},
	} {
		t.Run(each.change, func(t *testing.T) {
			onFabric(t, "A-B A-B A-a A-b B-c B-d", device.Options{}, func(c *client) {
				c.addRobot()
				c.run(each.given)
				start := c.device.Config.Current().Number
				typed := c.warningsOf(each.change)
				if got := strings.Join(typed, "\n"); !strings.Contains(got, each.want) || each.want == "" && got != "" {
					t.Fatalf("got %q, want %q", typed, each.want)
				}
				file := c.run("running-config show")
				if strings.Contains(each.change, "ha key") {
					file += "\n" + each.change
				}
				if err := os.WriteFile(filepath.Join(c.folder, "wanted"), []byte(file), 0o600); err != nil {
					t.Fatal(err)
				}
				alike := func(way string, run func(...string) []string, lines ...string) {
					t.Helper()
					c.run("config rollback " + strconv.Itoa(start))
					if got := run(lines...); !slices.Equal(got, typed) {
						t.Errorf("%s: got %q, and typed %q", way, got, typed)
					}
				}
				alike("dry run", c.warningsOf, "config replace wanted dry-run")
				alike("preview", c.warningsOf, "config begin", each.change, "config preview", "config abort")
				alike("commit", c.warningsOf, "config begin", each.change, "config commit")
				alike("a page's preview", c.postedWarningsOf, "config begin", each.change, "config compare", "config preview", "config abort")
				alike("a page's commit", c.postedWarningsOf, "config begin", each.change, "config commit")
			})
		})
	}
}

func TestACandidateIsJudgedAsAWhole(t *testing.T) {
	onFabric(t, "A-a A-b A-c", device.Options{}, func(c *client) {
		c.run("config sm sm-info hoq set 17") // waits for the manager
		tables := []string{"config begin", "config qos sl2vl set 1 1", "config qos sl2vl set 2 1", "config qos high-limit set 3"}
		if got := c.warningsOf(append(tables, "config qos enable", "config preview", "config abort")...); got != nil {
			t.Errorf("with qos enable at the end: %q", got)
		}
		if got := c.warningsOf(append(tables, "config commit")...); len(got) != 1 {
			t.Errorf("without it: %q", got)
		}
		c.run("config group; rack add one; rack add two; rack assign one a")
		move := []string{"config group rack assign two a", "config group rack assign one a"}
		if got := c.warningsOf(slices.Concat([]string{"config begin"}, move, move, []string{"config abort"})...); len(got) != 2 {
			t.Errorf("there and back, twice: %q", got)
		}
	})
}

package commands

import (
	"regexp"
	"strings"
	"testing"

	"isrsh/internal/account"
	"isrsh/shell"
)

func TestEndAfterConfigureTerminal(t *testing.T) {
	b := newBench(t)
	for script, returns := range map[string]bool{
		"configure terminal; end":                    true,
		"conf t; sm; end":                            true,
		"config term; interface fast; exit; sm; end": true,
		"conf t; end; conf t; sm; end":               true,
		"config; end":                                false,
		"config t length 0; end":                     false,
		"conf t; end; end":                           false,
		"conf t; exit; config; sm; end":              false,
	} {
		for _, check := range []bool{false, true} {
			// Only the privileged mode has the last command.
			err := NewSession(b.who).Run(t.Context(), shell.Batch{Script: "enable; " + script + "; users show", Check: check})
			if (err == nil) != returns {
				t.Errorf("%s, checked %v: got %v", script, check, err)
			}
		}
	}
	got := b.run("enable; conf t; begin; sm sm-info priority set 9; end; config commit")
	if !strings.Contains(got, "warning: the candidate is still open") || !strings.Contains(got, "Committed revision 1") {
		t.Errorf("end in a candidate: %s", got)
	}
}

func TestShowComesFirstToo(t *testing.T) {
	b := newBench(t)
	b.run("enable; config sm sm-info priority set 9; config snmp community set hunter2; config partition partition add version 5")
	for habit, own := range map[string]string{
		"show":                                  "running-config show",
		"sh run":                                "running-config show",
		"enable; conf t; show running-config":   "running-config show",
		"enable; utilities; show version":       "version show",
		"show event filter":                     "event filter show",
		"show ports node001":                    "ports show node001",
		"enable; show users":                    "enable; users show",
		"enable; config qos; show":              "qos show",
		"enable; config partition show version": "partition show version",
	} {
		if got, want := b.run(habit), b.run(own); got != want || strings.Contains(got, "hunter2") {
			t.Errorf("%s gives\n%s\nand %s\n%s", habit, got, own, want)
		}
	}
	guest := Login{Device: b.who.Device, User: account.User{Name: "guest"}}
	for line, want := range map[string]string{
		"show":           "priority set 9",
		"show users":     `give "enable", then "show users"`,
		"show audit-log": `give "enable", then "logs show audit-log"`,
		"conf t":         `give "enable", then "conf t"`,
		"sh int status":  `give "ports show"`,
		"show drain":     `"help drain" lists`,
		"show waivers":   `did you mean "show waiver"?`,
		"show xyzzy":     "is not valid here\n",
		"wr mem":         noSaving,
		"help drain":     "After \"enable\":\n  utilities port drain",
	} {
		if got, _ := b.try(NewSession(guest), line); !strings.Contains(got, want) {
			t.Errorf("%s: %q is missing from\n%s", line, want, got)
		}
	}
}

func TestHintsNameRealCommands(t *testing.T) {
	b := newBench(t)
	for foreign, advice := range foreignCommands {
		if got, _ := b.try(NewSession(b.who), foreign); !strings.Contains(got, advice) {
			t.Errorf("%s: got %s", foreign, got)
		}
		for _, quoted := range regexp.MustCompile(`"(.*?)"`).FindAllStringSubmatch(advice, -1) {
			if err := NewSession(Login{}).Run(t.Context(), shell.Batch{Script: "enable; " + quoted[1], Check: true}); err != nil {
				t.Errorf("%s is no command", quoted[0])
			}
		}
	}
}

func TestTheFirstHelpFitsAScreen(t *testing.T) {
	b := newBench(t)
	first := b.run("?")
	_, opened, _ := strings.Cut(first, "which opens:")
	if strings.Count(first, "\n") > 22 || !strings.Contains(opened, "utilities") || !strings.Contains(opened, "config") {
		t.Errorf("the first help is\n%s", first)
	}
	named := map[string]bool{}
	for word := range strings.FieldsSeq(strings.ReplaceAll(b.run("enable; ?"), ",", "")) {
		named[word] = true
	}
	for _, c := range newModes().privileged.Commands {
		if !c.Hidden && !named[strings.Fields(c.Syntax)[0]] {
			t.Errorf("%s is not listed", c.Syntax)
		}
	}
}

package commands

import (
	"strings"
	"testing"

	"isrsh/internal/account"
	"isrsh/internal/device"
	"isrsh/internal/emulator"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/store/files"
	"isrsh/shell"
)

// bench is a switch on which tests run batches.
type bench struct {
	tb  testing.TB
	who Login
}

func newBench(tb testing.TB) bench {
	tb.Helper()
	d, err := device.Open(tb.Context(), device.Options{Source: emulator.FromModel(chassis.Model{Number: 9096})})
	if err == nil {
		tb.Cleanup(func() { d.Close() })
		err = d.Ready()
	}
	if err != nil {
		tb.Fatal(err)
	}
	return bench{tb, Login{Device: d, User: account.User{Name: "tester", Via: "batch"}, Owner: true, Files: files.Confined(tb.TempDir())}}
}

func (b bench) try(session *shell.Session, script string) (string, error) {
	var output strings.Builder
	err := session.Run(b.tb.Context(), shell.Batch{Script: script, Results: &output, Remarks: &output})
	return output.String(), err
}

// run returns all that a script prints in a new session. It must succeed.
func (b bench) run(script string) string {
	b.tb.Helper()
	output, err := b.try(NewSession(b.who), script)
	if err != nil {
		b.tb.Fatalf("%s: %v\n%s", script, err, output)
	}
	return output
}

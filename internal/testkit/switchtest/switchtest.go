// Package switchtest starts emulated switches for tests.
package switchtest

import (
	"strings"
	"testing"

	"isrsh/commands"
	"isrsh/internal/device"
	"isrsh/internal/emulator"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/shell"
)

// Switch is a running switch that fails its test on any error.
type Switch struct {
	*device.Device
	tb testing.TB
}

// Start emulates a graph, and returns once it is swept.
func Start(tb testing.TB, g *topology.Graph) Switch {
	tb.Helper()
	s := Open(tb, device.Options{Source: &emulator.Source{Graph: g, Label: "emulated test fabric"}})
	tb.Cleanup(func() { s.Close() })
	return s
}

// Open is Start for any switch, which the caller closes.
func Open(tb testing.TB, options device.Options) Switch {
	tb.Helper()
	d, err := device.Open(tb.Context(), options)
	s := Switch{d, tb}
	s.Must(err)
	s.Must(d.Ready())
	return s
}

// Of wraps a switch that runs already.
func Of(tb testing.TB, d *device.Device) Switch {
	tb.Helper()
	return Switch{d, tb}
}

// Must ends the test on an error.
func (s Switch) Must(err error) {
	s.tb.Helper()
	if err != nil {
		s.tb.Fatal(err)
	}
}

// Run gives privileged commands.
func (s Switch) Run(script string) {
	s.tb.Helper()
	if output, ok := s.Try(script); !ok {
		s.tb.Fatalf("%s:\n%s", script, output)
	}
}

// Try is Run for commands that may fail. It returns all that they print.
func (s Switch) Try(script string) (output string, ok bool) {
	var text strings.Builder
	session := commands.NewSession(commands.Login{Device: s.Device, Owner: true, Privileged: true})
	err := session.Run(s.tb.Context(), shell.Batch{Script: script, Results: &text, Remarks: &text})
	return text.String(), err == nil
}

// Fabric returns the fabric as it is now.
func (s Switch) Fabric() view.Fabric {
	s.tb.Helper()
	f, err := s.Scan(s.tb.Context())
	s.Must(err)
	return f
}

// End returns the port that a name stands for.
func (s Switch) End(names *naming.Directory, name string) topology.End {
	s.tb.Helper()
	end, err := names.Resolve(name)
	s.Must(err)
	return end
}

package commands

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"isrsh/internal/port/dial"
	"isrsh/internal/store/state"
	"isrsh/shell"
)

func TestAnOpenedSwitchOutlivesItsContextAndKeepsItsState(t *testing.T) {
	folder := t.TempDir()
	run := func(options SwitchOptions, script string) string {
		ctx, cancel := context.WithCancel(t.Context())
		s, err := OpenSwitch(ctx, options)
		cancel()
		if err != nil {
			t.Fatal(err)
		}
		output := bench{t, s.Login()}.run(script)
		if _, err := OpenSwitch(t.Context(), options); !errors.Is(err, state.ErrBusy) {
			t.Errorf("a second switch in the folder: %v", err)
		}
		if _, err := s.Attach("nowhere"); err == nil {
			t.Error("attached to a node that is not there")
		}
		if err := errors.Join(s.Close(), s.Close()); err != nil {
			t.Error(err)
		}
		return output
	}
	run(SwitchOptions{Model: "9024", State: folder}, "enable; config sm sm-info priority set 14; emulator link down P3")
	if output := run(SwitchOptions{State: folder}, "sm-info show"); !strings.Contains(output, "priority= 14") {
		t.Error(output)
	}
}

func TestOpenSwitchRefuses(t *testing.T) {
	external, err := state.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(dial.Record{Fabric: "ibsim:isrsh-test-absent"}.Store(external), external.Close()); err != nil {
		t.Fatal(err)
	}
	for cause, options := range map[string]SwitchOptions{
		"not both":     {Model: "9024", Fabric: "fattree:4:2"},
		"model: ":      {Model: "1"},
		"absent.net":   {Fabric: "absent.net"},
		"not emulated": {State: external.Path("")},
	} {
		if _, err := OpenSwitch(t.Context(), options); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := OpenSwitch(ctx, SwitchOptions{Model: "9024"}); !errors.Is(err, context.Canceled) {
		t.Errorf("with a context that has ended: %v", err)
	}
}

func TestALoginWithoutASwitchIsSafe(t *testing.T) {
	var s Switch
	if _, err := s.Attach(""); !errors.Is(err, errNoSwitch) || s.Close() != nil || Banner(s.Login()) != "" {
		t.Errorf("a zero switch: %v", err)
	}
	for _, script := range []string{"enable", "sm-info show"} {
		if output, _ := (bench{tb: t}).try(NewSession(Login{}), script); !strings.Contains(output, errNoSwitch.Error()) {
			t.Errorf("%s: %s", script, output)
		}
		if err := RunAtomic(t.Context(), Login{}, shell.Batch{Script: script}); !errors.Is(err, shell.ErrFailed) {
			t.Errorf("%s: %v", script, err)
		}
	}
	console := shell.NewConsole(shell.Terminal{In: strings.NewReader("config sm spines 1 set \t\x15utilities ibtracert \t\x15exit\r"), Out: io.Discard})
	defer console.Close()
	session := NewSession(Login{})
	_, m := compiled()
	session.Move(m.privileged)
	_ = session.Interact(t.Context(), console) // only a panic matters
}

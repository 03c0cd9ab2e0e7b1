package rping

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"isrsh/internal/port/umad"
)

// Ping is the client. It stops at the first failure, and returns what it measured until then with the cause.
func Ping(ctx context.Context, o Options) (Result, error) {
	var result Result
	o, err := o.ForClient()
	if err != nil {
		return result, err
	}
	// The helper times its own waits. This is for a call that hangs in a driver.
	const grace = 10 * time.Second
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(o.Timeout+grace, func() { cancel(errors.New("timeout: the RDMA library or its driver hangs")) })
	defer watchdog.Stop()
	err = run(ctx, "ping", o, func(r Report) {
		watchdog.Reset(o.Timeout + grace)
		result.Add(r)
	}, "--source="+o.Source, fmt.Sprint("--count=", o.Count), fmt.Sprint("--connections=", o.Connections))
	return result, err
}

// Serve answers clients, many at once, until ctx ends; it then returns nil. It calls listening once the port is bound.
func Serve(ctx context.Context, o Options, listening func()) error {
	o, err := o.ForServer()
	if err != nil {
		return err
	}
	err = run(ctx, "serve", o, func(r Report) {
		if r.Listening != "" {
			listening()
		}
	})
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// run returns once the helper is gone.
func run(ctx context.Context, role string, o Options, report func(Report), flags ...string) error {
	path, err := umad.FindHelper()
	if err != nil {
		return err
	}
	helper := exec.CommandContext(ctx, path, append([]string{role, "--json", "--until-eof", "--address=" + o.Address,
		fmt.Sprint("--port=", o.Port), fmt.Sprint("--size=", o.Size), fmt.Sprint("--timeout=", o.Timeout)}, flags...)...)
	// In a group of its own it does not get the terminal's Ctrl-C. Its input ends when this process does, in whatever way.
	helper.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	var complaints bytes.Buffer
	helper.Stderr = &complaints
	if _, err := helper.StdinPipe(); err != nil {
		return err
	}
	output, err := helper.StdoutPipe()
	if err == nil {
		err = helper.Start()
	}
	if err != nil {
		return fmt.Errorf("the helper isrsh-rdma does not start: %w", err)
	}
	var failure string
	for lines := json.NewDecoder(output); failure == ""; {
		var r Report
		if lines.Decode(&r) != nil {
			break
		}
		failure = r.Error
		report(r)
	}
	output.Close()
	switch err := helper.Wait(); {
	case failure != "":
		return errors.New(failure)
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	default:
		first, _, _ := strings.Cut(complaints.String(), "\n")
		return fmt.Errorf("the helper isrsh-rdma failed (%w): %.200s", err, first)
	}
}

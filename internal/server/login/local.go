package login

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"

	"isrsh/commands"
	"isrsh/internal/account"
	"isrsh/internal/server/local"
	"isrsh/internal/store/files"
	"isrsh/shell"
)

// The exit statuses beside 0.
const (
	StatusFailed = 1
	// StatusUnusable is for wrong usage and unreadable input. Only such an error has not been shown yet.
	StatusUnusable = 2
)

// StatusOf returns the exit status for the outcome of a session.
func StatusOf(err error) int {
	switch _, wasEnded := errors.AsType[ended](err); {
	case err == nil:
		return 0
	case wasEnded, errors.Is(err, shell.ErrFailed), errors.Is(err, context.Canceled):
		return StatusFailed
	default:
		return StatusUnusable
	}
}

// RunLocal serves someone who could open the state folder, and so owns the switch.
func (s *Service) RunLocal(ctx context.Context, request local.Request, streams local.Streams) error {
	who := commands.Login{Device: s.device, User: account.User{Name: request.User, Via: "console"}, Owner: true, Files: files.Local(request.Directory).OfProcess(request.Process)}
	terminal := shell.Terminal{In: streams.In, Out: streams.Out, Size: streams.Size, Paged: request.Paged}
	switch {
	case request.Serial:
		return s.serial(ctx, terminal)
	case request.Batch == nil:
		console := shell.NewConsole(terminal)
		defer console.Close()
		return s.converse(ctx, who, console, &pacer{})
	}
	// Piped input may be a dialogue that lasts all day, and must not keep cron waiting.
	if !request.Batch.Piped {
		select {
		case s.turn <- struct{}{}:
			defer func() { <-s.turn }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	who.User.Via = "batch"
	return s.admit(ctx, who, &pacer{}, func(login context.Context, who commands.Login) error {
		if request.Batch.Piped {
			streams.In = untilDone(login, streams.In)
		}
		err := RunBatch(login, who, request.Batch, streams)
		if StatusOf(err) == StatusUnusable && login.Err() != nil && ctx.Err() == nil {
			// It was ended while it waited for a line, so no command has told why.
			fmt.Fprintf(streams.Err, "%% closed: %s\n", shell.Printable(context.Cause(login).Error()))
			return login.Err()
		}
		return err
	})
}

// untilDone returns a reader that stops waiting for input when ctx ends.
func untilDone(ctx context.Context, r io.Reader) io.Reader {
	out, in := io.Pipe()
	context.AfterFunc(ctx, func() { in.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(in, r)
		in.CloseWithError(err)
	}()
	return out
}

// RunBatch runs a local batch. One that is only checked needs no switch in who.
func RunBatch(ctx context.Context, who commands.Login, b *local.Batch, streams local.Streams) error {
	batch := shell.Batch{Script: b.Script, Results: streams.Out, Remarks: streams.Err, JSON: b.JSON, Echo: b.Echo, KeepGoing: b.KeepGoing, Check: b.Check}
	if b.Name != "" {
		batch.Input, batch.Name = streams.In, b.Name
	} else if streams.In != nil {
		who.Files = who.Files.WithInput(streams.In)
	}
	if b.Hidden {
		batch.Failed = func(err error) { fmt.Fprintln(streams.Err, "isrsh:", shell.Printable(err.Error())) }
	}
	if b.Atomic {
		return commands.RunAtomic(ctx, who, batch)
	}
	return commands.NewSession(who).Run(ctx, batch)
}

// ServeLocal serves the consoles and batches that join the switch, until ctx ends.
func (s *Service) ServeLocal(ctx context.Context, listener net.Listener) {
	accept(ctx, listener, func(ctx context.Context, conn net.Conn) {
		local.Serve(ctx, conn, func(ctx context.Context, request local.Request, streams local.Streams) local.Outcome {
			err := s.device.CheckFabric(request.Fabric)
			if err == nil {
				err = s.RunLocal(ctx, request, streams)
			}
			if status := StatusOf(err); status != StatusUnusable {
				return local.Outcome{Status: status}
			}
			return local.Outcome{Status: StatusUnusable, Error: fmt.Sprint(err)}
		})
	})
}

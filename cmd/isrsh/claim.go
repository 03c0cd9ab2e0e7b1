package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"isrsh/internal/server/local"
	"isrsh/internal/store/state"
)

// claim gets at the state folder: it returns a connection to the serve that
// holds it, or else the folder itself, once any other console or batch is done
// with it. Both are nil if nothing is stored.
func (f *switchFlags) claim(ctx context.Context, onlyRunning bool) (*state.Folder, net.Conn, error) {
	const retry, tellAfter = 20 * time.Millisecond, 100
	path, err := f.statePath()
	switch {
	case err != nil:
		return nil, nil, err
	case path == "" && onlyRunning:
		return nil, nil, errors.New("--connect with --fabric or --model needs --state, to find the running switch")
	case path == "":
		return nil, nil, nil
	}
	for tries := 1; ctx.Err() == nil; tries++ {
		if conn, err := local.Dial(path); err == nil {
			return nil, conn, nil
		}
		if onlyRunning {
			return nil, nil, fmt.Errorf("no isrsh serve is running on %s", path)
		}
		if folder, err := state.Open(path); !errors.Is(err, state.ErrBusy) {
			return folder, nil, err
		}
		if time.Sleep(retry); tries == tellAfter {
			remark("waiting for the console or batch that holds %s; with isrsh serve, many can work at once", path)
		}
	}
	return nil, nil, ctx.Err()
}

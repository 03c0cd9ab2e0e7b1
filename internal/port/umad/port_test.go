package umad

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/Mellanox/rdmamap"

	"isrsh/internal/ib/mad"
)

// fakeHelper puts a helper on the PATH that sends some frames, and then runs a line of shell.
func fakeHelper(t *testing.T, line string, frames ...*Frame) {
	t.Helper()
	var output bytes.Buffer
	for _, frame := range frames {
		_ = frame.Write(&output) // a buffer takes all
	}
	folder := t.TempDir()
	t.Setenv("PATH", folder+":"+os.Getenv("PATH"))
	path := filepath.Join(folder, helperName)
	if err := errors.Join(os.WriteFile(path+".out", output.Bytes(), 0o600), os.WriteFile(path, []byte("#!/bin/sh\ncat \"$0.out\"\n"+line+"\n"), 0o700)); err != nil {
		t.Fatal(err)
	}
}

func opened(guid mad.GUID) *Frame {
	return &Frame{Kind: Outcome, Packet: mad.Packet{GID: mad.NewGID(0, guid)}}
}

func open(t *testing.T) *Port {
	t.Helper()
	p, err := Open(Place{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.Close() })
	return p
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want %q", err, text)
	}
}

func TestReopenFollowsTheGUID(t *testing.T) {
	host := func(gids map[string]string) {
		fakeHost(t, "mlx5_0 1 InfiniBand LinkUp", "mlx5_1 1 InfiniBand Polling")
		for device, gid := range gids {
			folder := filepath.Join(rdmamap.RdmaClassDir, device, "ports/1/gids")
			if err := errors.Join(os.Mkdir(folder, 0o700), os.WriteFile(folder+"/0", []byte("fe80:0000:0000:0000:0000:0000:0000:"+gid), 0o600)); err != nil {
				t.Fatal(err)
			}
		}
	}
	host(map[string]string{"mlx5_0": "000a", "mlx5_1": "000b"})
	fakeHelper(t, "cat >/dev/null", opened(0xa))
	p := open(t)
	host(map[string]string{"mlx5_0": "000b", "mlx5_1": "000a"})
	next, err := p.Reopen()
	if err != nil || next.place != (Place{"mlx5_1", 1}) {
		t.Fatalf("got %+v, %v", next, err)
	}
	next.Close()
	fakeHelper(t, "cat >/dev/null", opened(0xb))
	_, err = p.Reopen()
	wantError(t, err, "now has the GUID")
	host(map[string]string{"mlx5_0": "000b"})
	_, err = p.Reopen()
	wantError(t, err, "no InfiniBand port with the GUID")
}

func TestAHungHelperFreesItsWriters(t *testing.T) {
	fakeHost(t)
	fakeHelper(t, "exec sleep 60", opened(1))
	p, before := open(t), helperTimeout
	helperTimeout = 300 * time.Millisecond
	defer func() { helperTimeout = before }()
	failed := make(chan error)
	go func() {
		var err error
		for err == nil {
			err = p.Send(&mad.Packet{})
		}
		failed <- err
	}()
	wantError(t, p.Check(), "stopped answering")
	wantError(t, <-failed, "stopped answering")
}

func TestAHelperThatEndsSaysWhy(t *testing.T) {
	fakeHost(t)
	fakeHelper(t, "exit 2")
	_, err := Open(Place{})
	wantError(t, err, "must be of the same release")

	last := OutcomeOf(errors.New("the adapter is gone"))
	last.Kind = Failure
	fakeHelper(t, "exit 1", opened(1), last)
	wantError(t, open(t).Check(), "the adapter is gone")
}

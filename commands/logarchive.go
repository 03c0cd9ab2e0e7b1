package commands

import (
	"archive/tar"
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"isrsh/internal/store/files"
	"isrsh/shell"
)

// logArchive is what exportLogs gathers. All comes from commands, since none of those shows a secret.
// A file without a name stands for those that the command writes itself.
var logArchive = []struct{ file, commands string }{
	{"switch.txt", "version show; clock show; module-firmware show; modules show; sm-info show; sm-list show; routing show; remote show; images show; tasks show"},
	{"running-config.txt", "running-config show"},
	{"revisions.txt", "revisions show"},
	{"alarms.txt", "alarms show"},
	{"event-log.txt", "logs event-log show"},
	{"error-log.txt", "logs error-log show"},
	{"audit-log.txt", "logs audit-log show"},
	{"trap-log.txt", "logs trap-log show"},
	{"bad-ports-log.txt", "logs bad-ports-log show"},
	{"topology.net", "utilities ibnetdiscover"},
	{"", "utilities counters export PortCounters.csv; utilities route export ."},
}

func exportLogs(c call) (shell.Result, error) {
	title := c.Device.Name() + "-logs-" + c.Device.Clock.Now().Format("20060102-150405")
	// The gathering may outlast the login, and so has one of its own.
	who, newPeer := Login{Device: c.Device, User: c.User, Owner: true, Privileged: true}, c.newPeer
	who.User.Proof = nil
	return c.export(title+".tar.gz", func(ctx context.Context, d *depot) (shell.Result, error) {
		// A tar header comes before its file and holds its size, and tables may be too large for memory.
		folder, err := os.MkdirTemp("", "isrsh-logs")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(folder)
		if err := files.Local(folder).MakeFolder(title); err != nil {
			return nil, err
		}
		who.Files = files.Local(filepath.Join(folder, title))
		if err := gatherLogs(ctx, who, newPeer, d.warnf); err != nil {
			return nil, err
		}
		err = d.put(ctx, -1, func(w io.Writer) error {
			packer := gzip.NewWriter(w)
			archive := tar.NewWriter(packer)
			return cmp.Or(archive.AddFS(os.DirFS(folder)), archive.Close(), packer.Close())
		})
		if err != nil {
			return nil, err
		}
		return d.written(map[string]any{}, ""), nil
	})
}

// gatherLogs leaves out, with a warning, what a sick fabric does not give: that is when the archive is wanted most.
func gatherLogs(ctx context.Context, who Login, newPeer func(Login) *shell.Session, warnf func(string, ...any)) error {
	for _, part := range logArchive {
		var remarks strings.Builder
		run := func(w io.Writer) error {
			buffered := bufio.NewWriter(w)
			if newPeer(who).Run(ctx, shell.Batch{Script: part.commands, Results: buffered, Remarks: &remarks, KeepGoing: true}) != nil && ctx.Err() == nil {
				warnf("the archive lacks part of %q: %s", part.commands, strings.TrimSpace(remarks.String()))
				fmt.Fprint(buffered, &remarks)
			}
			return cmp.Or(ctx.Err(), buffered.Flush())
		}
		var err error
		if part.file == "" {
			err = run(io.Discard)
		} else {
			err = who.Files.Write(part.file, run)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

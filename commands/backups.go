package commands

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"

	"isrsh/internal/config"
	"isrsh/internal/text/textfile"
	"isrsh/internal/update/ftp"
	"isrsh/shell"
)

func backupCommands() []*shell.Command {
	const where = " (file FILE|PATH)"
	args := []shell.Arg{{Name: "PATH", Help: "A file or folder on the FTP server"}, fileArg("A local file or folder")}
	return list(
		action("exportCONF"+where, "Back up the whole configuration, secrets included", exportConfig, args...),
		setting("importCONF"+where, "Check a backup, and make it the configuration as one revision", importConfig, args...),
		action("exportLogs"+where, "Write one archive of logs, counters, topology and routes, with no secrets", exportLogs, args...).from(attested),
		setting("factory-default", "Go back to the factory's configuration, as one revision", factoryDefault),
	)
}

// depot is a file on the FTP server, or if there is no server, a local one.
type depot struct {
	call
	server *ftp.Server
	name   string
}

// depot returns the place that FILE or PATH names; in a folder, the file with the usual name.
func (c call) depot(usual string) (depot, error) {
	d := depot{call: c, name: cmp.Or(c.text("FILE"), c.text("PATH"))}
	isFolder := c.Has("FILE") && c.Files.IsFolder(d.name)
	if c.Has("PATH") {
		server, err := ftp.ServerOf(c.Device.Config.Config())
		if err != nil {
			return d, fmt.Errorf("%w; for a local file, put the word file before its name", err)
		}
		if isFolder, err = server.IsFolder(c.Context(), d.name); err != nil {
			return d, err
		}
		d.server = &server
	}
	if isFolder {
		d.name = path.Join(d.name, usual)
	}
	return d, nil
}

func (d depot) put(fill func(io.Writer) error) error {
	if d.server != nil {
		return d.server.Put(d.Context(), d.name, fill)
	}
	if d.Files.Exists(d.name) {
		if err := d.Confirm(d.name + " exists and will be replaced."); err != nil {
			return err
		}
	}
	return d.Files.WritePrivately(d.name, fill)
}

func (d depot) text() (text string, err error) {
	read := func(r io.Reader) error {
		text, err = textfile.Read(d.name, r, textfile.ListLimit)
		return err
	}
	if d.server == nil {
		err = d.Files.Read(d.name, read)
	} else {
		err = d.server.Get(d.Context(), d.name, textfile.ListLimit, func(r io.Reader, _ int64) error { return read(r) })
	}
	return text, err
}

const usualBackup = "isrsh-backup.toml"

func exportConfig(c call) (shell.Result, error) {
	backup, err := c.Device.Config.Config().Backup()
	if err != nil {
		return nil, err
	}
	d, err := c.depot(usualBackup)
	if err != nil {
		return nil, err
	}
	if err := d.put(func(w io.Writer) error { _, err := w.Write(backup); return err }); err != nil {
		return nil, err
	}
	return say(map[string]any{"file": d.name, "bytes": len(backup), "holds_secrets": true},
		"Wrote %s. It holds the switch's secrets: password hashes, keys and communities.", d.name), nil
}

func importConfig(c call) (shell.Result, error) {
	d, err := c.depot(usualBackup)
	if err != nil {
		return nil, err
	}
	text, err := d.text()
	if err != nil {
		return nil, err
	}
	wanted, err := config.ReadBackup(d.name, text)
	if err != nil {
		return nil, err
	}
	return c.restore(wanted, d.name)
}

func factoryDefault(c call) (shell.Result, error) { return c.restore(config.Config{}, "the factory's") }

func (c call) restore(wanted config.Config, whose string) (shell.Result, error) {
	before := c.Device.Config.Current().Number
	edits, err := c.replaceConfig(wanted)
	switch value := map[string]int{"changes": len(edits), "revision": c.made}; {
	case err != nil && c.made == 0 && !errors.Is(err, shell.ErrDeclined) && !errors.Is(err, c.Context().Err()):
		return nil, fmt.Errorf("%w; nothing was changed", err)
	case err != nil || c.candidate != nil:
		return nil, err
	case len(edits) == 0:
		return say(value, "The configuration is %s already.", whose), nil
	default:
		return say(value, "The configuration is now %s, passwords included: %s in revision %d. config rollback %d undoes that.",
			whose, count(len(edits), "change"), c.made, before), nil
	}
}

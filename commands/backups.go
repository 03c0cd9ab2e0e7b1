package commands

import (
	"context"
	"errors"
	"fmt"
	"io"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/shell"
)

func backupCommands() []*shell.Command {
	const where = " (file FILE|PATH)"
	args := []shell.Arg{{Name: "PATH", Help: "A file or folder on the FTP server"}, fileArg("A local file or folder")}
	return list(
		action("exportCONF"+where, "Back up the whole configuration, secrets included", exportConfig, args...),
		setting("importCONF"+where+" [fabric-only]", "Check a backup, and make it the configuration as one revision; with fabric-only, this switch keeps its own settings", importConfig, args...),
		action("exportLogs"+where, "Write one archive of logs, counters, topology and routes, with no secrets", exportLogs, args...).from(attested),
		setting("factory-default", "Go back to the factory's configuration, as one revision", factoryDefault),
	)
}

const usualBackup = "isrsh-backup.toml"

func exportConfig(c call) (shell.Result, error) {
	backup, err := c.Device.Config.Config().Backup()
	if err != nil {
		return nil, err
	}
	return c.export(usualBackup, func(ctx context.Context, d *depot) (shell.Result, error) {
		if err := d.put(ctx, int64(len(backup)), func(w io.Writer) error { _, err := w.Write(backup); return err }); err != nil {
			return nil, err
		}
		return d.written(map[string]any{"bytes": len(backup), "holds_secrets": true}, " It holds the switch's secrets: password hashes, keys and communities."), nil
	})
}

// importConfig is no task: it changes all or nothing, and may have a question or a candidate of its login.
func importConfig(c call) (shell.Result, error) {
	d, err := c.depot()
	if err == nil {
		err = d.locate(c.Context(), usualBackup)
	}
	if err != nil {
		return nil, err
	}
	text, err := d.text(c.Context())
	if err != nil {
		return nil, err
	}
	wanted, err := config.ReadBackup(d.name, text)
	if err != nil {
		return nil, err
	}
	if c.Has("fabric-only") {
		return c.restore(c.config().Taking(config.Fabric, wanted), d.name+" in the fabric's settings")
	}
	if c.Device.Emulator == nil && !config.Same(c.config(), wanted, settings.SystemName.Decl, settings.Priority.Decl) {
		c.Warnf("the backup sets this switch's name or priority too; for another switch's backup, add fabric-only")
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
		if !c.Has("fabric-only") {
			whose += ", passwords included"
		}
		return say(value, "The configuration is now %s: %s in revision %d. config rollback %d undoes that.",
			whose, count(len(edits), "change"), c.made, before), nil
	}
}

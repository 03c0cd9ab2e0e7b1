package commands

import (
	"cmp"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/shell"
)

func ftpCommands() []*shell.Command {
	return list(
		ftpSetting(settings.FTPServer.Decl).from(recalled),
		ftpSetting(settings.FTPUsername.Decl).from(recalled),
		ftpSetting(settings.FTPPassword.Decl).from(recalled),
		ftpSetting(settings.FTPTLS.Decl),
		ftpSetting(settings.FTPFingerprint.Decl),
		ftpSetting(settings.FTPTimeout.Decl),
		public("ftp show", "Show the FTP server for updates and backups", func(c call) (shell.Result, error) {
			return record("ftp info is:", settingFields(c.Device.Config.Config(), "ftp")), nil
		}).from(recalled),
	)
}

// ftpSetting declares "NAME VALUE": this mode has no "set".
func ftpSetting(d *config.Decl) declaration {
	syntax, args := strings.Join(d.Value.Choices, "|"), []shell.Arg(nil)
	if syntax == "" {
		args = []shell.Arg{shapeArg(d.Value, d.Secret)}
		args[0].Name, _, _ = strings.Cut(d.Value.Placeholder, "[")
		syntax = args[0].Name
	}
	help := d.Help
	if d.Default != "" {
		help += " (at first " + d.Default + ")"
	}
	return setting(d.Label+" "+syntax, help, func(c call) (shell.Result, error) {
		edit, err := d.Edit("", cmp.Or(c.Choice(d.Value.Choices...), c.text(syntax)))
		if err != nil {
			return nil, err
		}
		return nil, c.change(edit)
	}, args...)
}

package commands

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/crypto/ssh"

	"isrsh/internal/account"
	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/text/spelling"
	"isrsh/internal/text/textfile"
	"isrsh/shell"
)

func sshKeyCommands() []*shell.Command {
	user := userArg("An account")
	return list(
		public("ssh-key show", "Show the public keys that may log in", showKeys),
		setting("ssh-key add USER KIND [DATA [COMMENT]] [privileged]", "Let a public key log in; a privileged one needs no enable password", addKey, user,
			shell.Arg{Name: "KIND", Help: "The line of a .pub file, which starts with its kind, such as ssh-ed25519"},
			shell.Arg{Name: "DATA", Help: "The key itself"}, shell.Arg{Name: "COMMENT", Help: "Ignored; quote one that holds spaces"}),
		setting("ssh-key import USER FILE [privileged]", "Let the keys in a .pub or authorized_keys file log in", importKeys, user, fileArg("A key on each line")),
		setting("ssh-key delete USER [FINGERPRINT]", "Remove one of an account's keys, or all", deleteKeys, user,
			shell.Arg{Name: "FINGERPRINT", Help: "As ssh-key show prints it"}),
	)
}

func fingerprint(k settings.AuthorizedKey) string {
	key, _, _, _, _ := ssh.ParseAuthorizedKey([]byte(k.Key)) // checked when it was set
	return ssh.FingerprintSHA256(key)
}

func showKeys(c call) (shell.Result, error) {
	type row struct {
		User        string `json:"user"`
		Kind        string `json:"kind"`
		Fingerprint string `json:"fingerprint"`
		Privileged  bool   `json:"privileged"`
	}
	var rows []row
	for key, role := range settings.Keys.All(c.Device.Config.Config()) {
		kind, _, _ := strings.Cut(key.Key, " ")
		rows = append(rows, row{key.User, kind, fingerprint(key), role == settings.Privileged})
	}
	return table(rows, "User\tKind\tFingerprint\tPrivileged", "There are no SSH keys.", func(r row) []any {
		return []any{r.User, r.Kind, r.Fingerprint, spelling.YesOrNo(r.Privileged)}
	}), nil
}

// keyEdit returns the edit that lets the key on a line log in as USER.
func (c call) keyEdit(line string) (config.Edit, error) {
	user, err := c.account()
	if err != nil {
		return config.Edit{}, err
	}
	key, _, options, _, err := ssh.ParseAuthorizedKey([]byte(line))
	role := settings.Admin
	switch {
	case strings.Contains(line, "PRIVATE KEY"):
		return config.Edit{}, errors.New("that is a private key: give the .pub file")
	case err != nil:
		return config.Edit{}, errors.New("that is no public key as OpenSSH writes them")
	case len(options) > 0:
		return config.Edit{}, errors.New("the key has options, which this switch would not enforce")
	case c.Has("privileged") && account.RoleOf(c.config(), user) == settings.ReadOnly:
		return config.Edit{}, fmt.Errorf("the account %s is read-only, so none of its keys can be privileged", user)
	case c.Has("privileged"):
		role = settings.Privileged
	}
	return settings.Keys.Set(settings.AuthorizedKey{User: user, Key: settings.KeyText(key)}, role)
}

func addKey(c call) (shell.Result, error) {
	edit, err := c.keyEdit(c.text("KIND") + " " + c.text("DATA"))
	if err != nil {
		return nil, err
	}
	return nil, c.change(edit)
}

func importKeys(c call) (shell.Result, error) {
	text, err := c.readText("FILE")
	if err != nil {
		return nil, err
	}
	var edits []config.Edit
	for number, line := range textfile.Lines(text) {
		if line == "" || line[0] == '#' {
			continue
		}
		edit, err := c.keyEdit(line)
		if err != nil {
			return nil, textfile.Note{File: c.text("FILE"), Line: number, Text: err.Error()}
		}
		edits = append(edits, edit)
	}
	if len(edits) == 0 {
		return nil, fmt.Errorf("%s: holds no key", c.text("FILE"))
	}
	return nil, c.change(edits...)
}

func deleteKeys(c call) (shell.Result, error) {
	var edits []config.Edit
	for key := range settings.KeysByUser.All(c.config(), c.text("USER")) {
		if !c.Has("FINGERPRINT") || fingerprint(key) == c.text("FINGERPRINT") {
			edits = append(edits, settings.Keys.Delete(key))
		}
	}
	if len(edits) == 0 {
		return nil, fmt.Errorf("%s has no such key", c.text("USER"))
	}
	if !c.Owner && account.LocksOut(c.config(), c.config().With(edits...)) {
		c.Warnf("no administrator can log in without that key; add another before this login ends")
	}
	return nil, c.change(edits...)
}

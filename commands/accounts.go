package commands

import (
	"errors"
	"fmt"

	"isrsh/internal/account"
	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/shell"
)

func userArg(help string, more ...string) shell.Arg {
	arg := shapeArg(settings.UserName.Shape(), false)
	arg.Help, arg.Values = help, func(s *shell.Session, _ string) []string {
		return append(account.Names(s.Data.(*login).Device.Config.Config()), more...)
	}
	return arg
}

var passwordArg = shell.Arg{Name: "PASSWORD", Help: "The new password; at a terminal, leave it out to be asked", Secret: true}

const roles = "read-only|admin|privileged|disabled"

func accountCommands() []*shell.Command {
	user := userArg("An account")
	return list(
		public("security show", "Show the timeouts and the limit on logins", func(c call) (shell.Result, error) {
			return record("security info is:", settingFields(c.Device.Config.Config(), "security")), nil
		}),
		public("account show", "Show the accounts and their roles", showAccounts),
		setting("account add USER ["+roles+"] [password PASSWORD]", "Add an account, read-only unless told otherwise", addAccount, user, passwordArg),
		setting("account set USER "+roles, "Change an account's role; a privileged one needs no enable password", setRole, user),
		setting("account delete USER", "Remove an account with its password, keys and tokens", deleteAccount, user),
	)
}

func passwordCommands() []*shell.Command {
	return list(setting("password update USER [PASSWORD]", "Change the password of an account, or the enable password", updatePassword,
		userArg("admin, guest, enable, or another account", settings.Enable), passwordArg).from(recalled),
		setting("password delete USER", "Leave an account without a password, so that only its SSH keys let it in", deletePassword, userArg("An account")).since(1))
}

func showAccounts(c call) (shell.Result, error) {
	type row struct {
		User string        `json:"user"`
		Role settings.Role `json:"role"`
	}
	var rows []row
	now := c.Device.Config.Config()
	for _, name := range account.Names(now) {
		rows = append(rows, row{name, account.RoleOf(now, name)})
	}
	return table(rows, "User\tRole", "", func(r row) []any { return []any{r.User, r.Role} }), nil
}

// account returns USER if there is such an account.
func (c call) account() (string, error) {
	user := c.text("USER")
	if account.RoleOf(c.config(), user) == "" {
		return "", fmt.Errorf("there is no account %q", user)
	}
	return user, nil
}

func (c call) roleEdit(user string) (config.Edit, error) {
	role := settings.Role(c.Choice(settings.Roles.Value.Choices...))
	if role == "" {
		role = settings.ReadOnly
	}
	return account.SetRole(user, role)
}

func addAccount(c call) (shell.Result, error) {
	user := c.text("USER")
	if account.RoleOf(c.config(), user) != "" || user == settings.Enable {
		return nil, fmt.Errorf("the name %q is taken", user)
	}
	role, err := c.roleEdit(user)
	if err != nil {
		return nil, err
	}
	edits := append(account.Tidy(c.config()), role) // a new account inherits nothing from an old one of its name
	if !c.Has("PASSWORD") {
		return nil, c.change(edits...)
	}
	password, err := account.SetPassword(user, c.text("PASSWORD"))
	if err != nil {
		return nil, err
	}
	return nil, c.change(append(edits, password)...)
}

func setRole(c call) (shell.Result, error) {
	user, err := c.account()
	if err != nil {
		return nil, err
	}
	edit, err := c.roleEdit(user)
	if err != nil {
		return nil, err
	}
	return nil, c.change(append(account.Tidy(c.config().With(edit)), edit)...)
}

func deleteAccount(c call) (shell.Result, error) {
	user, err := c.account()
	if err == nil && c.candidate == nil {
		err = c.Confirm(fmt.Sprintf("The account %s goes, with its password, keys and tokens, and its open logins end.", user))
	}
	if err != nil {
		return nil, err
	}
	return nil, c.change(account.Remove(c.config(), user)...)
}

func updatePassword(c call) (shell.Result, error) {
	user, password := c.text("USER"), c.text("PASSWORD")
	_, err := c.account()
	if user == settings.Enable {
		err = nil
	}
	if err == nil && !c.Has("PASSWORD") {
		password, err = c.askNewPassword()
	}
	if err != nil {
		return nil, err
	}
	edit, err := account.SetPassword(user, password)
	if err != nil {
		return nil, err
	}
	return nil, c.change(edit)
}

func deletePassword(c call) (shell.Result, error) {
	user, err := c.account()
	if err != nil {
		return nil, err
	}
	return nil, c.change(account.RemovePassword(user))
}

func (c call) askNewPassword() (string, error) {
	first, err := c.Secret("New password: ")
	if errors.Is(err, shell.ErrNoTerminal) {
		return "", errors.New("a batch asks no questions: give the new password behind the name")
	}
	if err != nil {
		return "", err
	}
	second, err := c.Secret("Retype the new password: ")
	if err == nil && first != second {
		err = errors.New("the two passwords differ; nothing was changed")
	}
	return first, err
}

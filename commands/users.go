package commands

import (
	"fmt"
	"io"
	"slices"
	"strconv"

	"isrsh/internal/account"
	"isrsh/shell"
)

func userCommands() []*shell.Command {
	login := shell.Arg{Name: "LOGIN", Help: "An id from users show, or an account", Values: func(s *shell.Session, _ string) (names []string) {
		for _, user := range s.Data.(*login).Device.Users.List() {
			names = append(names, user.Name)
		}
		slices.Sort(names)
		return slices.Compact(names)
	}}
	return list(
		query("users show", "Show who is logged in", func(c call) (shell.Result, error) {
			return table(c.Device.Users.List(), "User\tFrom\tSince\tId", "Nobody is logged in.", func(u account.User) []any {
				return []any{u.Name, u.From(), c.when(u.Since), u.ID}
			}), nil
		}),
		action("users logout LOGIN", "End a login, or all of an account but this one", logOut, login).since(1),
	)
}

func logOut(c call) (shell.Result, error) {
	whom := c.text("LOGIN")
	ended := c.Device.Users.LogOut(whom, c.User)
	switch {
	case len(ended) > 0 || whom == c.User.Name || account.RoleOf(c.Device.Config.Config(), whom) != "":
		return show(append([]account.User{}, ended...), func(w io.Writer) {
			fmt.Fprintf(w, "Ended %s.\n", count(len(ended), "login"))
			if len(ended) == 0 {
				fmt.Fprintf(w, "Any other SSH connection of %s can open no more sessions.\n", whom)
			}
		}), nil
	case whom == strconv.Itoa(c.User.ID):
		return nil, fmt.Errorf("%s is this login; end closes it", whom)
	default:
		return nil, fmt.Errorf("%q is neither an account nor the id of a login; users show lists them", whom)
	}
}

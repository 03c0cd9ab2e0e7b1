package commands

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"isrsh/internal/account"
	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/text/spelling"
	"isrsh/shell"
)

// tokenCommands are actions, and no settings: a token that was shown must work, and one that was deleted must not, whatever becomes of a candidate.
func tokenCommands() []*shell.Command {
	user, name := userArg("An account"), shapeArg(settings.TokenName.Shape(), false)
	name.Help = "What the token is for, such as ansible"
	return list(
		query("token show", "Show the API tokens, and when each was last used", showTokens).since(1),
		action("token add USER NAME [privileged]", "Make an API token with an account's rights, and show it once; a privileged one needs no enable password", addToken, user, name).since(1),
		action("token delete USER NAME", "Revoke an API token at once and for good", deleteToken, user, name).since(1),
	)
}

type tokenRow struct {
	User       string    `json:"user"`
	Name       string    `json:"name"`
	Privileged bool      `json:"privileged"`
	Added      time.Time `json:"added"`
	LastUsed   time.Time `json:"last_used,omitzero"`
	LastFrom   string    `json:"last_from,omitempty"`
	Token      string    `json:"token,omitempty"`
}

func (c call) tokenRow(now config.Config, id settings.TokenID) tokenRow {
	token, _ := settings.Tokens.Get(now, id)
	use := c.Device.Users.LastUse(token)
	return tokenRow{User: id.User, Name: id.Name, Privileged: account.IsPrivileged(now, account.User{Name: id.User, Token: id.Name}),
		Added: token.Added, LastUsed: use.Time, LastFrom: use.Host}
}

func showTokens(c call) (shell.Result, error) {
	var rows []tokenRow
	now := c.Device.Config.Config()
	for id := range settings.Tokens.All(now) {
		rows = append(rows, c.tokenRow(now, id))
	}
	return table(rows, "User\tName\tPrivileged\tAdded\tLast used", "There are no API tokens.", func(r tokenRow) []any {
		used := "not since the switch started"
		if !r.LastUsed.IsZero() {
			used = c.when(r.LastUsed) + " from " + r.LastFrom
		}
		return []any{r.User, r.Name, spelling.YesOrNo(r.Privileged), c.when(r.Added), used}
	}), nil
}

func (c call) checkNewToken(now config.Config, id settings.TokenID) error {
	_, exists := settings.Tokens.Get(now, id)
	switch role := account.RoleOf(now, id.User); {
	case role == "":
		return fmt.Errorf("there is no account %q", id.User)
	case role == settings.Disabled:
		return fmt.Errorf("the account %s is disabled", id.User)
	case role == settings.ReadOnly && c.Has("privileged"):
		return fmt.Errorf("the account %s is read-only, so none of its tokens can be privileged", id.User)
	case exists:
		return fmt.Errorf("%s has a token %s already, which cannot be shown again; delete it first, or take another name", id.User, id.Name)
	default:
		return nil
	}
}

func addToken(c call) (shell.Result, error) {
	if c.candidate != nil {
		return nil, errors.New("a token cannot wait in a candidate: give commit or abort first")
	}
	id := settings.TokenID{User: c.text("USER"), Name: c.text("NAME")}
	token, p, err := account.NewToken(id, c.Has("privileged"), c.Device.Clock.Now())
	if err != nil {
		return nil, err
	}
	made, err := c.changeTokens(p, func(now config.Config) error { return c.checkNewToken(now, id) })
	if err != nil {
		return nil, err
	}
	row := c.tokenRow(made, id)
	row.Token = token
	if !row.Privileged && account.MayEnable(made, id.User) {
		c.Warnf("%s needs the enable password, so this token gives no privileged commands; for those, add one with the word privileged", id.User)
	}
	if c.Interactive() {
		c.Warnf("copy the token now: only its hash is kept")
	}
	return show(row, func(w io.Writer) { fmt.Fprintln(w, token) }), nil
}

func deleteToken(c call) (shell.Result, error) {
	id := settings.TokenID{User: c.text("USER"), Name: c.text("NAME")}
	_, err := c.changeTokens(config.Proposal{Edits: []config.Edit{settings.Tokens.Delete(id)}}, func(now config.Config) error {
		if _, exists := settings.Tokens.Get(now, id); !exists {
			return fmt.Errorf("%s has no token %s; token show lists them", id.User, id.Name)
		}
		return nil
	})
	if err == nil && c.candidate != nil {
		c.Warnf("the token is revoked now, whatever becomes of the candidate")
	}
	return nil, err
}

// changeTokens waits for no sweep, whose failure would hide a token that counts already.
func (c call) changeTokens(p config.Proposal, check func(now config.Config) error) (config.Config, error) {
	p.Summary, p.Guard = c.String(), func(before, _ config.Config) error { return check(before) }
	if err := c.sign(&p); err != nil {
		return config.Config{}, err
	}
	applied, err := c.Device.Config.Commit(p)
	if err != nil {
		return config.Config{}, err
	}
	c.made, c.own[applied.Revision.Number] = applied.Revision.Number, true
	return applied.Revision.Config, nil
}

// withoutRevokedTokens is for a configuration that is to replace the one in force.
func (c call) withoutRevokedTokens(wanted config.Config) config.Config {
	now := c.Device.Config.Config()
	left := account.WithoutRevokedTokens(now, wanted)
	var revoked []string
	for id, token := range settings.Tokens.All(wanted) {
		if _, _, stands := settings.TokensByHash.First(now, token.Hash); !stands {
			revoked = append(revoked, id.String())
		}
	}
	if revoked != nil {
		c.Warnf("API tokens are never brought back, and only token add makes new ones: %s", strings.Join(revoked, ", "))
	}
	return left
}

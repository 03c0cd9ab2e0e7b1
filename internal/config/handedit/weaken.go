package handedit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
)

// weakening is a change that lets in someone who was shut out, or takes a protection away.
type weakening struct {
	config.Edit
	// what follows "it", and names no secret.
	what string
}

func weakenings(before, after config.Config) (list []weakening) {
	for _, change := range config.Diff(before, after) {
		if what := describe(change, before, after); what != "" {
			list = append(list, weakening{change.Edit, what})
		}
	}
	return list
}

// describe returns "" for a change that weakens nothing.
func describe(c config.Change, before, after config.Config) string {
	switch c.Decl {
	case settings.Passwords.Decl:
		return describePassword(c, before)
	case settings.Roles.Decl:
		return describeRole(c.Index, roleOf(before, c.Index), roleOf(after, c.Index))
	case settings.Keys.Decl:
		user, _, _ := strings.Cut(c.Index, " ")
		return only(c.Old == "", "adds an SSH key for "+user) + only(c.Old != "" && settings.Role(c.Value) == settings.Privileged, "makes an SSH key of "+user+" privileged")
	case settings.Tokens.Decl:
		return only(c.Old == "", "adds the API token "+c.Index) + only(c.Old != "" && c.Value != "", "changes the API token "+c.Index)
	case settings.SNMPUsers.Decl:
		return only(c.Old == "", "adds the SNMP user "+c.Index) + only(c.Old != "" && c.Value != "", "replaces the keys of the SNMP user "+c.Index)
	case settings.MKeyProtection.Decl:
		return only(settings.MKeyProtection.Get(after) < settings.MKeyProtection.Get(before), "lowers "+c.Name())
	case settings.MetricsAccess.Decl, settings.CommunityAccess.Decl, settings.FTPTLS.Decl, settings.FTPFingerprint.Decl:
		// Only the first is strict from the factory.
		return only((c.Value == "") != (c.Decl == settings.MetricsAccess.Decl), fmt.Sprintf("sets %s to %q", c.Name(), after.Text(c.Decl)))
	default:
		return only(c.Decl.Secret && c.Decl.Index == nil && c.Value == "", "puts "+c.Name()+" back to the factory's")
	}
}

func only(when bool, text string) string {
	if when {
		return text
	}
	return ""
}

func describePassword(c config.Change, before config.Config) string {
	password, fromFactory := "the password of "+c.Index, settings.FactoryRoles[c.Index] != ""
	if c.Index == settings.Enable {
		password, fromFactory = "the enable password", true
	}
	switch {
	case c.Old == settings.NoPassword && c.Value == "":
		return "brings back the factory password of " + c.Index
	case c.Old == settings.NoPassword:
		return "gives " + c.Index + " a password"
	case c.Value == "" || c.Value == settings.NoPassword:
		return only(c.Old != "", "drops "+password)
	case c.Old != "":
		return "replaces " + password
	default:
		return only(!fromFactory && rank(roleOf(before, c.Index)) > 0, "gives "+c.Index+" a password")
	}
}

func describeRole(user string, before, after settings.Role) string {
	switch {
	case rank(after) <= rank(before):
		return ""
	case before == "":
		return "adds the account " + user
	case before == settings.Disabled:
		return "brings back the account " + user
	default:
		return fmt.Sprintf("raises %s from %s to %s", user, before, after)
	}
}

func roleOf(c config.Config, user string) settings.Role {
	role, _ := settings.Roles.Get(c, user)
	return cmp.Or(role, settings.FactoryRoles[user])
}

// rank is 0 for an account that cannot log in.
func rank(role settings.Role) int {
	return 1 + slices.Index([]settings.Role{settings.ReadOnly, settings.Admin, settings.Privileged}, role)
}

// isMended reports whether the setting has been changed since the edit, or the account of a password has been shut.
func (w weakening) isMended(edited, now config.Config) bool {
	return !now.Holds(w.Edit) || w.Decl == settings.Passwords.Decl && rank(roleOf(now, w.Index)) == 0 && rank(roleOf(edited, w.Index)) > 0
}

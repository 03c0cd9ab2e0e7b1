package config

import (
	"cmp"
	"strconv"
)

// Shown returns a single setting's value for a show command: a number, a text,
// or of a secret only whether it was set.
func (d *Decl) Shown(c Config) any {
	text := c.Text(d)
	switch number, err := strconv.Atoi(text); {
	case d.Secret && text == d.Default:
		return "(default)"
	case d.Secret:
		return "(set, not shown)"
	case d.Value.Numeric && err == nil:
		return number
	default:
		return text
	}
}

// Masked returns a value as an Edit holds it, spelt for a user: the default in
// place of none, and stars in place of a secret.
func (d *Decl) Masked(value string) string {
	if value = cmp.Or(value, d.Default); d.Secret && value != "" {
		return "****"
	}
	return value
}

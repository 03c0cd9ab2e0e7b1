package settings

import (
	"errors"
	"regexp"
	"strings"
	"time"

	"isrsh/internal/config"
)

// TokenID names an API token.
type TokenID struct{ User, Name string }

func (id TokenID) String() string { return id.User + " " + id.Name }

// Token is what is kept of an API token.
type Token struct {
	// Hash is its SHA-256 in hexadecimal. A token is random, so a slow hash would add nothing.
	Hash  string
	Added time.Time
	// Privileged spares an account of the role Admin the enable password.
	Privileged bool
}

var (
	tokenNamePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)
	tokenPattern     = regexp.MustCompile(`^([0-9a-f]{64}) (\S+)( privileged)?$`)
)

// TokenName is the kind of a token's name. The token itself is too long to pass for one.
var TokenName = config.Text("NAME", 32, func(name string) error {
	if !tokenNamePattern.MatchString(name) {
		return errors.New("a token's name starts with a letter or digit, and holds only letters, digits, dots, dashes and underscores")
	}
	return nil
})

var tokenID = config.Kind[TokenID]{
	Format: TokenID.String,
	Parse: func(text string) (id TokenID, err error) {
		id.User, id.Name, _ = strings.Cut(text, " ")
		if _, err = UserName.Parse(id.User); err == nil {
			_, err = TokenName.Parse(id.Name)
		}
		return id, err
	},
}

var storedToken = config.Kind[Token]{
	Format: func(t Token) string {
		text := t.Hash + " " + t.Added.UTC().Format(time.RFC3339)
		if t.Privileged {
			text += " " + string(Privileged)
		}
		return text
	},
	Parse: func(text string) (Token, error) {
		if parts := tokenPattern.FindStringSubmatch(text); parts != nil {
			if added, err := time.Parse(time.RFC3339, parts[2]); err == nil {
				return Token{parts[1], added, parts[3] != ""}, nil
			}
		}
		return Token{}, errors.New("that is not the hash of a token and the time when it was added")
	},
}

var (
	// Tokens let scripts use the web API.
	Tokens = config.NewTable(config.Decl{Key: "security.tokens", Parts: map[string]config.Shape{"name": TokenName.Shape()}, Scope: config.Own, Generation: 1, Unit: accountOf, Mode: "security", Secret: true,
		Spell: func(id, _ string) []string { return append([]string{"token", "add"}, strings.Fields(id)...) }},
		tokenID, storedToken)

	// TokensByHash finds the token that a request shows.
	TokensByHash = Tokens.By(func(_ TokenID, t Token) string { return t.Hash })
)

package account

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
)

// TokenPrefix starts every token, so that a scanner for leaked secrets can tell one.
const TokenPrefix = "isrsh_"

// ErrBadToken does not tell a token that never was from one that is revoked.
var ErrBadToken = errors.New("the token is wrong, or has been revoked")

func hashOf(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

// NewToken returns a token, and the proposal that makes it count.
func NewToken(id settings.TokenID, privileged bool, now time.Time) (string, config.Proposal, error) {
	token := TokenPrefix + rand.Text() + rand.Text()
	edit, err := settings.Tokens.Set(id, settings.Token{Hash: hashOf(token), Added: now, Privileged: privileged})
	return token, config.Proposal{Edits: []config.Edit{edit}, Issues: true}, err
}

// WithoutRevokedTokens returns wanted as a change from now would leave it: with no token that now lacks, and none of a closed account.
func WithoutRevokedTokens(now, wanted config.Config) config.Config {
	return wanted.With(amendTokens(now, wanted, false)...)
}

// amendTokens makes revoking final, whether a rollback, a backup or an undo would bring a token back.
func amendTokens(before, after config.Config, issues bool) (edits []config.Edit) {
	if config.Same(before, after, settings.Tokens.Decl, settings.Roles.Decl) {
		return nil
	}
	for id, token := range settings.Tokens.All(after) {
		old, had := settings.Tokens.Get(before, id)
		edit := settings.Tokens.Delete(id)
		if (had || issues) && MayLogIn(before, id.User) && MayLogIn(after, id.User) {
			if had {
				token = old
			}
			token.Privileged = token.Privileged && MayEnable(after, id.User)
			edit, _ = settings.Tokens.Set(id, token) // both were checked when they were set
		}
		if !after.Holds(edit) {
			edits = append(edits, edit)
		}
	}
	return edits
}

// TokenUse is a request that came with a token.
type TokenUse struct {
	Time time.Time
	Host string
}

// CheckToken returns the user with the account and the name of a token, and a proof that the caller closes.
// A wrong token costs as much as a first wrong password. It does not hold up the host's other requests,
// since nobody can guess one, and one forgotten script would stop all others.
func (u *Users) CheckToken(ctx context.Context, user User, token string) (User, error) {
	hash := hashOf(token)
	u.mu.Lock()
	now := u.config.Config()
	id, _, found := settings.TokensByHash.First(now, hash)
	if !found || !MayLogIn(now, id.User) {
		u.mu.Unlock()
		pause(ctx, firstDelay)
		return user, ErrBadToken
	}
	defer u.mu.Unlock()
	user.Name, user.Token = id.User, id.Name
	user.Proof = &Proof{users: u, name: id.User, token: id.Name, tokenHash: hash}
	user.Proof.term, user.Proof.endTerm = context.WithCancelCause(context.Background())
	u.proofs[user.Proof], u.tokenUses[hash] = true, TokenUse{user.Since, Host(user.Address)}
	return user, nil
}

// LastUse returns the zero value for a token that has not been used since the switch started.
func (u *Users) LastUse(token settings.Token) TokenUse {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.tokenUses[token.Hash]
}

func (u *Users) forgetRevoked(now config.Config) {
	maps.DeleteFunc(u.tokenUses, func(hash string, _ TokenUse) bool { return !hasToken(now, hash) })
}

func hasToken(c config.Config, hash string) bool {
	_, _, found := settings.TokensByHash.First(c, hash)
	return found
}

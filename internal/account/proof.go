package account

import (
	"context"
	"fmt"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
)

// Proof is one showing of a password, a key or a token. The sessions of an SSH connection share one. Once ended it
// stays so, whatever becomes of the account later. A nil Proof never ends. The lock of its Users guards it.
type Proof struct {
	users *Users
	// password is the hash that was matched, unless there is a key or a token.
	name, key, password string
	token, tokenHash    string

	ended error
	// term lasts for as long as an enable password that is given now would count.
	term    context.Context
	endTerm context.CancelCauseFunc
}

// Prove records that a user has shown what a configuration asked for. That must be one from before the check.
func (u *Users) Prove(user User, checked config.Config) (*Proof, error) {
	p := &Proof{users: u, name: user.Name, key: user.Key}
	p.password, _ = settings.Passwords.Get(checked, user.Name)
	p.term, p.endTerm = context.WithCancelCause(context.Background())
	u.mu.Lock()
	defer u.mu.Unlock()
	if p.lapse(checked, u.config.Config(), false) != "" {
		return nil, ErrRefused
	}
	u.proofs[p] = true
	return p, nil
}

// Close forgets a proof that no login will rest on any more.
func (p *Proof) Close() {
	p.users.mu.Lock()
	defer p.users.mu.Unlock()
	delete(p.users.proofs, p)
}

// Err says why the proof has ended, or is nil.
func (p *Proof) Err() error {
	if p == nil {
		return nil
	}
	p.users.mu.Lock()
	defer p.users.mu.Unlock()
	return p.ended
}

// EnableTerm returns a context that ends, with the reason, when an enable password given from now on stops counting.
func (p *Proof) EnableTerm() context.Context {
	if p == nil {
		return context.Background()
	}
	p.users.mu.Lock()
	defer p.users.mu.Unlock()
	return p.term
}

// Settle ends the logins that have closed their own account. It is put off until their command is done.
func (p *Proof) Settle() {
	if p.Err() != nil {
		p.users.mu.Lock()
		defer p.users.mu.Unlock()
		p.users.endUnproven(nil)
	}
}

// review ends what a change has taken the ground from. The login that made it keeps what it replaced itself.
func (u *Users) review(a config.Applied) {
	u.mu.Lock()
	defer u.mu.Unlock()
	before, after := u.reviewed, a.Revision.Config
	u.reviewed = after
	if config.Same(before, after, settings.Roles.Decl, settings.Passwords.Decl, settings.Keys.Decl, settings.Tokens.Decl) {
		return
	}
	u.forgetRevoked(after)
	author, _ := a.Origin.(*Proof)
	because := func(what string) error {
		return fmt.Errorf("%s by %s, in revision %d", what, a.Revision.Author, a.Revision.Number)
	}
	for p := range u.proofs {
		if what := p.lapse(before, after, p == author); what != "" && p.ended == nil {
			p.ended = because(what)
		}
		if what := p.enableLapse(before, after, p == author); what != "" {
			p.endTerm(because(what))
			p.term, p.endTerm = context.WithCancelCause(context.Background())
		}
	}
	u.endUnproven(author)
}

// lapse says what a change took from the proof, or is "".
func (p *Proof) lapse(before, after config.Config, own bool) string {
	key := settings.AuthorizedKey{User: p.name, Key: p.key}
	_, hadKey := settings.Keys.Get(before, key)
	_, hasKey := settings.Keys.Get(after, key)
	old, _ := settings.Passwords.Get(before, p.name)
	now, _ := settings.Passwords.Get(after, p.name)
	switch {
	case !MayLogIn(after, p.name):
		return fmt.Sprintf("the account %s has been closed", p.name)
	case p.token != "" && hasToken(before, p.tokenHash) && !hasToken(after, p.tokenHash):
		return fmt.Sprintf("the token %s was revoked", p.token)
	case own || p.token != "":
		return ""
	case hadKey && !hasKey:
		return "the key of this login was deleted"
	case p.key == "" && now != old && now != p.password:
		return fmt.Sprintf("the password of %s was changed", p.name)
	default:
		return ""
	}
}

func (p *Proof) enableLapse(before, after config.Config, own bool) string {
	old, _ := settings.Passwords.Get(before, settings.Enable)
	now, _ := settings.Passwords.Get(after, settings.Enable)
	switch {
	case MayEnable(before, p.name) && !MayEnable(after, p.name):
		return fmt.Sprintf("the account %s was made read-only", p.name)
	case now != old && !own:
		return "the enable password was changed"
	default:
		return ""
	}
}

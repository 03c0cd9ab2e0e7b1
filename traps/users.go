package traps

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"isrsh/internal/config/settings"
	"isrsh/internal/snmp"
)

// User is a version 3 user.
type User struct {
	Name string
	// AuthKey is the pass phrase that signs. An empty Hash is "sha256".
	Hash, AuthKey string
	// PrivKey, if set, is the pass phrase that encrypts. An empty Cipher is then "aes".
	Cipher, PrivKey string
}

func (u User) keys() snmp.Keys {
	keys := snmp.Keys{Hash: cmp.Or(u.Hash, "sha256"), AuthKey: u.AuthKey, Cipher: u.Cipher, PrivKey: u.PrivKey}
	if u.PrivKey != "" {
		keys.Cipher = cmp.Or(u.Cipher, "aes")
	}
	return keys
}

func (u User) check() error {
	_, err := settings.UserName.Parse(u.Name)
	if err = cmp.Or(err, u.keys().Check()); err != nil {
		return fmt.Errorf("user %q: %w", u.Name, err)
	}
	return nil
}

// Accept makes the receiver take v1 and v2c with a community, unless that is
// empty, and v3 from the users. It replaces the Credentials, so call it before Serve.
func (r *Receiver) Accept(community string, users ...User) error {
	if community != "" {
		if _, err := settings.CommunityName.Parse(community); err != nil {
			return fmt.Errorf("community: %w", err)
		}
	}
	allowed := snmp.Credentials{Community: community, Users: map[string]*snmp.User{}}
	for _, u := range users {
		if err := u.check(); err != nil {
			return err
		}
		if allowed.Users[u.Name] != nil {
			return fmt.Errorf("user %q is given twice", u.Name)
		}
		allowed.Users[u.Name] = snmp.NewUser(u.Name, u.keys())
	}
	r.Credentials = func() snmp.Credentials { return allowed }
	return nil
}

func (r Receiver) withDefaults() Receiver {
	if r.Engine == (snmp.Clock{}) {
		r.Engine = snmp.NewEngine()
	}
	if r.Credentials == nil {
		r.Credentials = func() snmp.Credentials { return snmp.Credentials{} }
	}
	if r.Stats == nil {
		r.Stats = &snmp.Stats{}
	}
	if r.Now == nil {
		r.Now = time.Now
	}
	if r.Deliver == nil {
		r.Deliver = func(Notification) error { return errors.New("nobody takes it") }
	}
	return r
}

package snmp

import (
	"bytes"
	"crypto"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/gosnmp/gosnmp"
)

var (
	hashes = map[string]gosnmp.SnmpV3AuthProtocol{
		"md5": gosnmp.MD5, "sha": gosnmp.SHA, "sha224": gosnmp.SHA224, "sha256": gosnmp.SHA256, "sha384": gosnmp.SHA384, "sha512": gosnmp.SHA512,
	}
	ciphers = map[string]struct {
		protocol gosnmp.SnmpV3PrivProtocol
		keySize  int
	}{"des": {gosnmp.DES, 16}, "aes": {gosnmp.AES, 16}, "aes192": {gosnmp.AES192, 24}, "aes256": {gosnmp.AES256, 32}}
)

// The names of the protocols of version 3.
var (
	Hashes  = slices.Sorted(maps.Keys(hashes))
	Ciphers = slices.Sorted(maps.Keys(ciphers))
)

// Keys are a version 3 user's protocols and pass phrases. Without a Cipher, messages are only signed.
type Keys struct{ Hash, AuthKey, Cipher, PrivKey string }

// Check says what is wrong with the keys, without showing them.
func (k Keys) Check() error {
	switch {
	case !slices.Contains(Hashes, k.Hash):
		return fmt.Errorf("the hash is one of %s", strings.Join(Hashes, ", "))
	case k.Cipher+k.PrivKey != "" && !slices.Contains(Ciphers, k.Cipher):
		return fmt.Errorf("the cipher is one of %s", strings.Join(Ciphers, ", "))
	case len(k.AuthKey) < 8 || k.Cipher != "" && len(k.PrivKey) < 8:
		return errors.New("a key has at least 8 characters")
	default:
		return nil
	}
}

// User is a version 3 user, who must use every protocol that it has.
type User struct {
	Name string
	Keys
	master func() (auth, priv []byte)
}

// NewUser takes keys that have passed Check.
func NewUser(name string, keys Keys) *User {
	return &User{name, keys, sync.OnceValues(func() (auth, priv []byte) {
		hash := hashes[keys.Hash].HashType()
		return masterKey(hash, keys.AuthKey), masterKey(hash, keys.PrivKey)
	})}
}

// masterKey is that of RFC 3414, A.2.
func masterKey(hash crypto.Hash, phrase string) []byte {
	const size = 1 << 20
	if phrase == "" {
		return nil
	}
	return digest(hash, bytes.Repeat([]byte(phrase), size/len(phrase)+1)[:size])
}

func digest(hash crypto.Hash, parts ...[]byte) []byte {
	h := hash.New()
	for _, part := range parts {
		h.Write(part)
	}
	return h.Sum(nil)
}

// Level returns the security level of the user's messages.
func (u *User) Level() gosnmp.SnmpV3MsgFlags {
	if u.Cipher == "" {
		return gosnmp.AuthNoPriv
	}
	return gosnmp.AuthPriv
}

// parameters localizes the keys. Left to do that itself, gosnmp hashes a megabyte
// for each new engine id and keeps the result for ever, before it has checked the message.
func (u *User) parameters(at Stamp) *gosnmp.UsmSecurityParameters {
	p := at.parameters(u.Name)
	auth, priv := u.master()
	hash := hashes[u.Hash].HashType()
	p.AuthenticationProtocol, p.SecretKey = hashes[u.Hash], digest(hash, auth, []byte(at.ID), auth)
	if cipher, encrypts := ciphers[u.Cipher]; encrypts {
		key := digest(hash, priv, []byte(at.ID), priv)
		p.PrivacyProtocol, p.PrivacyKey = cipher.protocol, append(key, digest(hash, key)...)[:cipher.keySize]
	}
	return p
}

// Secure makes p a version 3 message of the user's, for the authoritative engine at.
func (u *User) Secure(p *gosnmp.SnmpPacket, at Stamp, flags gosnmp.SnmpV3MsgFlags) {
	parameters := u.parameters(at)
	parameters.PrivacyParameters = make([]byte, 8) // MarshalMsg picks no salt
	_, _ = rand.Read(parameters.PrivacyParameters) // it never fails
	p.Version, p.SecurityModel, p.SecurityParameters, p.MsgFlags = gosnmp.Version3, gosnmp.UserSecurityModel, parameters, flags
	p.MsgMaxSize = MostDatagram
}

// Credentials are what a message may carry to be let in.
type Credentials struct {
	// Community is empty if versions 1 and 2c are refused.
	Community string
	Users     map[string]*User
}

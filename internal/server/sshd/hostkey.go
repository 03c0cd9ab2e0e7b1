package sshd

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/pem"

	"golang.org/x/crypto/ssh"

	"isrsh/internal/store/state"
)

// HostKeys returns the keys in a state folder, and makes those that are
// missing. The ECDSA one is for clients too old for Ed25519.
func HostKeys(folder *state.Folder) (signers []ssh.Signer, err error) {
	for name, generate := range map[string]func() (crypto.PrivateKey, error){
		"ssh_host_ed25519_key": func() (crypto.PrivateKey, error) {
			_, key, err := ed25519.GenerateKey(rand.Reader)
			return key, err
		},
		"ssh_host_ecdsa_key": func() (crypto.PrivateKey, error) { return ecdsa.GenerateKey(elliptic.P256(), rand.Reader) },
	} {
		signer, err := readKey(folder, name)
		if err = folder.SetAside(name, err, "SSH clients will see a new host key"); err == nil && signer == nil {
			signer, err = makeKey(folder, name, generate)
		}
		if err != nil {
			return nil, err
		}
		signers = append(signers, signer)
	}
	return signers, nil
}

// readKey returns nil if there is none.
func readKey(folder *state.Folder, name string) (ssh.Signer, error) {
	stored, err := folder.Read(name)
	if stored == nil || err != nil {
		return nil, err
	}
	return ssh.ParsePrivateKey(stored)
}

func makeKey(folder *state.Folder, name string, generate func() (crypto.PrivateKey, error)) (ssh.Signer, error) {
	key, err := generate()
	if err != nil {
		return nil, err
	}
	block, err := ssh.MarshalPrivateKey(key, "")
	if err != nil {
		return nil, err
	}
	_ = folder.Keep(name, pem.EncodeToMemory(block)) // a full disk is when a login is needed most
	return ssh.NewSignerFromKey(key)
}

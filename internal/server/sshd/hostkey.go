package sshd

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/pem"
	"fmt"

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
		stored, err := folder.Read(name)
		if stored == nil && err == nil {
			stored, err = makeKey(folder, name, generate)
		}
		if err != nil {
			return nil, err
		}
		signer, err := ssh.ParsePrivateKey(stored)
		if err != nil {
			return nil, fmt.Errorf("%s is damaged (%w); remove it to get a new key", folder.Path(name), err)
		}
		signers = append(signers, signer)
	}
	return signers, nil
}

func makeKey(folder *state.Folder, name string, generate func() (crypto.PrivateKey, error)) ([]byte, error) {
	key, err := generate()
	if err != nil {
		return nil, err
	}
	block, err := ssh.MarshalPrivateKey(key, "")
	if err != nil {
		return nil, err
	}
	encoded := pem.EncodeToMemory(block)
	return encoded, folder.Write(name, encoded)
}

package pair

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"time"

	"golang.org/x/crypto/scrypt"
	"golang.org/x/crypto/ssh"

	"isrsh/internal/config/settings"
)

// Both ends derive one signing key from the shared secret. The caller logs in with it, as SSH does. The other then signs the
// session's id with it, before anything else is said. Each proof holds for that session alone, so host keys need no trust.

// User is the name under which a peer logs in. No account can have it.
const User = "isrsh:peer"

const (
	channelType = "pair@isrsh"
	// maxMessage is room for two backups and a legacy.
	maxMessage = 128 << 20
)

var (
	errOtherKey = errors.New("it does not have the same key")
	errNewKey   = errors.New("the key has changed")
)

type signerCache struct {
	mu     sync.Mutex
	secret string
	signer ssh.Signer
}

// currentSigner returns nil without a key. Deriving one is slow on purpose, so that guesses are too.
func (p *Pair) currentSigner() ssh.Signer {
	c, secret := &p.signer, settings.PairKey.Get(p.options.Config.Config())
	if secret == "" {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.secret != secret {
		seed, _ := scrypt.Key([]byte(secret), []byte(channelType), 1<<14, 8, 1, ed25519.SeedSize) // these parameters are valid
		c.signer, _ = ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(seed))
		c.secret = secret
	}
	return c.signer
}

// CheckKey says whether a key may log in as User.
func (p *Pair) CheckKey(key ssh.PublicKey) error {
	if signer := p.currentSigner(); signer == nil || key == nil || !bytes.Equal(signer.PublicKey().Marshal(), key.Marshal()) {
		return errOtherKey
	}
	return nil
}

func challenge(session ssh.ConnMetadata) []byte {
	return append([]byte(channelType+" answers "), session.SessionID()...)
}

// ServeSSH answers a peer that has logged in with a key, until it leaves or the key changes.
func (p *Pair) ServeSSH(ctx context.Context, conn *ssh.ServerConn, key ssh.PublicKey, channels <-chan ssh.NewChannel) {
	defer func() {
		conn.Close()
		for range channels { //nolint:revive // they must be read until the connection has ended
		}
	}()
	idle := time.AfterFunc(3*callTimeout, func() { conn.Close() })
	defer idle.Stop()
	first, signer := <-channels, p.currentSigner()
	if first == nil || first.ChannelType() != channelType || signer == nil || p.CheckKey(key) != nil {
		return
	}
	channel, requests, err := first.Accept()
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	proof, err := signer.Sign(rand.Reader, challenge(conn))
	if err != nil {
		return
	}
	for reply := ssh.Marshal(proof); writeFrame(channel, reply) == nil; {
		request, err := readFrame(channel, maxMessage)
		if err != nil || ctx.Err() != nil || p.CheckKey(key) != nil {
			return
		}
		idle.Reset(3 * callTimeout)
		reply = p.Answer(request)
	}
}

type sshConnection struct {
	net.Conn
	pair    *Pair
	key     ssh.PublicKey
	channel ssh.Channel
}

func (p *Pair) dialSSH(ctx context.Context, address string) (Connection, error) {
	signer := p.currentSigner()
	if signer == nil {
		return nil, errNewKey
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if failed, is := errors.AsType[*net.OpError](err); is {
		return nil, failed.Err // the caller names the address
	} else if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	c := &sshConnection{Conn: conn, pair: p, key: signer.PublicKey()}
	if err := c.logIn(address, signer); err != nil {
		conn.Close()
		return nil, err
	}
	return c, nil
}

func (c *sshConnection) logIn(address string, signer ssh.Signer) error {
	session, channels, requests, err := ssh.NewClientConn(c.Conn, address, &ssh.ClientConfig{
		User: User, Auth: []ssh.AuthMethod{ssh.PublicKeys(signer)}, HostKeyCallback: ssh.InsecureIgnoreHostKey(), ClientVersion: "SSH-2.0-isrsh",
	})
	if err != nil && strings.Contains(err.Error(), "unable to authenticate") {
		return errOtherKey
	} else if err != nil {
		return fmt.Errorf("no SSH listener answers there: %w", err)
	}
	channel, channelRequests, err := ssh.NewClient(session, channels, requests).OpenChannel(channelType, nil)
	if err != nil {
		return fmt.Errorf("it is no isrsh that can be paired: %w", err)
	}
	go ssh.DiscardRequests(channelRequests)
	const maxProof = 1024
	var proof ssh.Signature
	signed, err := readFrame(channel, maxProof)
	if err != nil || ssh.Unmarshal(signed, &proof) != nil || c.key.Verify(challenge(session), &proof) != nil {
		return errOtherKey
	}
	c.channel = channel
	return nil
}

// Call implements Connection.
func (c *sshConnection) Call(ctx context.Context, request []byte) ([]byte, error) {
	if c.pair.CheckKey(c.key) != nil {
		return nil, errNewKey
	}
	defer context.AfterFunc(ctx, func() { c.Close() })()
	err := writeFrame(c.channel, request)
	var reply []byte
	if err == nil {
		reply, err = readFrame(c.channel, maxMessage)
	}
	if errors.Is(err, io.EOF) {
		err = errors.New("it closed the connection")
	}
	return reply, err
}

func writeFrame(w io.Writer, content []byte) error {
	_, err := w.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(content))), content...))
	return err
}

func readFrame(r io.Reader, limit uint32) ([]byte, error) {
	var size uint32
	if err := binary.Read(r, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	if size > limit {
		return nil, fmt.Errorf("a message of %d bytes is beyond the limit", size)
	}
	content := make([]byte, size)
	_, err := io.ReadFull(r, content)
	return content, err
}

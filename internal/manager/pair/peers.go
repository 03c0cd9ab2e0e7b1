package pair

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"isrsh/internal/config/settings"
)

// callTimeout is room for the largest settings over a slow link.
const callTimeout = 10 * time.Second

var errNotCalled = errors.New("it has not been called yet")

// peer is another manager. The pair's mu guards all after poked.
type peer struct {
	address string
	// hasCaller belongs to Run.
	hasCaller bool
	poked     chan struct{}

	deleted bool
	// last is what it said at heard. Its name and port may be from an earlier run.
	last  status
	heard time.Time
	// own is what we said then, and err why the last call failed.
	own status
	err error
	// callingSince is zero between calls, and amissSince while all is well.
	callingSince, amissSince time.Time
	// next is closed at the end of the next call to begin.
	next chan struct{}
}

func (peer *peer) poke() {
	select {
	case peer.poked <- struct{}{}:
	default:
	}
}

// listPeers brings the peers in line with the settings, and returns them in order.
func (p *Pair) listPeers() (listed []*peer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var addresses []string
	if now := p.options.Config.Config(); isPaired(now) {
		addresses = settings.PeerAddresses(now)
	}
	maps.DeleteFunc(p.peers, func(address string, peer *peer) bool {
		if peer.deleted = !slices.Contains(addresses, address); peer.deleted {
			peer.poke()
		}
		return peer.deleted
	})
	for _, address := range addresses {
		if p.peers[address] == nil {
			p.peers[address] = &peer{address: address, poked: make(chan struct{}, 1), err: errNotCalled, amissSince: time.Now(), next: make(chan struct{})}
		}
		listed = append(listed, p.peers[address])
	}
	return listed
}

func (p *Pair) nextCall(peer *peer) <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	return peer.next
}

// hangs reports a peer for which waiting has been in vain, so that a batch does not wait at each line.
func (p *Pair) hangs(peer *peer) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return peer.isOverdue() || errors.Is(peer.err, context.DeadlineExceeded)
}

func (peer *peer) isOverdue() bool {
	return !peer.callingSince.IsZero() && time.Since(peer.callingSince) >= patience
}

func (p *Pair) keepCalling(ctx context.Context, peer *peer) {
	var connection Connection
	defer func() {
		if connection != nil {
			connection.Close()
		}
	}()
	for {
		select {
		case <-ctx.Done():
			return
		case <-peer.poked:
		}
		p.mu.Lock()
		done, deleted := peer.next, peer.deleted
		peer.next, peer.callingSince = make(chan struct{}), time.Now()
		p.mu.Unlock()
		if deleted {
			close(done)
			return
		}
		wasOpen := connection != nil
		own, theirs, err := p.call(ctx, peer.address, &connection)
		if err != nil && wasOpen && connection == nil && !errors.Is(err, context.DeadlineExceeded) {
			own, theirs, err = p.call(ctx, peer.address, &connection) // it may have restarted since the last
		}
		p.note(peer, own, theirs, err)
		close(done)
	}
}

// call exchanges messages until neither side has more to give. It returns both as they then stand.
func (p *Pair) call(ctx context.Context, address string, connection *Connection) (own, theirs status, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if *connection == nil {
		if *connection, err = p.options.Dial(ctx, address); err != nil {
			*connection = nil
			return own, theirs, cmp.Or(ctx.Err(), err)
		}
	}
	p.turn.Lock()
	out := p.compose(nil)
	p.turn.Unlock()
	const maxRounds = 4
	for round := 1; ; round++ {
		request, _ := json.Marshal(out) // it holds nothing that JSON cannot
		var in message
		reply, err := (*connection).Call(ctx, request)
		if err == nil {
			err = json.Unmarshal(reply, &in)
		}
		if err != nil {
			(*connection).Close()
			*connection = nil
			return own, theirs, cmp.Or(ctx.Err(), err)
		}
		sent := out
		if out, err = p.learn(in); err != nil {
			return own, theirs, err
		}
		refused := in.Refusal != "" && (sent.Offer != nil || sent.Legacy != nil) || out.Refusal != "" && (in.Offer != nil || in.Legacy != nil)
		if round == maxRounds || refused || out.inStepWith(in.status) && sent.Version.includes(out.Version) {
			return out.status, in.status, nil
		}
	}
}

func (p *Pair) note(peer *peer, own, theirs status, err error) {
	p.mu.Lock()
	peer.err, peer.callingSince = err, time.Time{}
	if err == nil && theirs.Port != peer.last.Port {
		defer p.options.Local.FollowPeers()
	}
	if err == nil {
		peer.own, peer.last, peer.heard = own, theirs, time.Now()
	}
	if peer.problem() == "" {
		peer.amissSince = time.Time{}
	} else if peer.amissSince.IsZero() {
		peer.amissSince = time.Now()
	}
	var known []knownPeer
	for _, address := range slices.Sorted(maps.Keys(p.peers)) {
		if last := p.peers[address].last; last.Port != 0 {
			known = append(known, knownPeer{address, last.Name, last.Port})
		}
	}
	p.mu.Unlock()

	p.turn.Lock()
	defer p.turn.Unlock()
	if !slices.Equal(known, p.record.Peers) {
		p.record.Peers = known
		p.keep()
	}
}

func (peer *peer) title() string {
	if peer.last.Name == "" {
		return "the peer at " + peer.address
	}
	return fmt.Sprintf("the peer %s at %s", peer.last.Name, peer.address)
}

func (peer *peer) isSilent() bool { return peer.err != nil || peer.isOverdue() }

// problem is a sentence about a peer that is not in step, or "".
func (peer *peer) problem() string {
	own, theirs := peer.own, peer.last
	switch {
	case peer.err != nil && !errors.Is(peer.err, context.DeadlineExceeded):
		return fmt.Sprintf("%s is silent: %v", peer.title(), peer.err)
	case peer.isSilent():
		return peer.title() + " is silent: it does not answer"
	case own.inStepWith(theirs):
		return ""
	case theirs.Refusal != "":
		return fmt.Sprintf("%s is behind: %s", peer.title(), theirs.Refusal)
	case own.Refusal != "":
		return fmt.Sprintf("this switch is behind %s: %s", peer.title(), own.Refusal)
	case own.isMaster() && theirs.isMaster():
		return peer.title() + " is master too, with other settings; the fabric may be cut in two"
	case theirs.Version.isNewerThan(own.Version) || own.lacksLegacyOf(theirs):
		return "this switch is behind " + peer.title()
	default:
		return peer.title() + " is behind"
	}
}

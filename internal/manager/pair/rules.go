package pair

import (
	"cmp"
	"fmt"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/ib/mad"
)

// peerAt returns the peer at a port. If there is none, doubtful tells that one has never been reached, and so may be there.
func (p *Pair) peerAt(port mad.GUID) (found *peer, doubtful bool) {
	for _, peer := range p.peers {
		if peer.last.Port == port {
			return peer, false
		}
		doubtful = doubtful || peer.last.Port == 0
	}
	return nil, doubtful
}

// Ports returns the ports of the peers, silent ones included. The pair may be nil.
func (p *Pair) Ports() (ports []mad.GUID) {
	if p == nil {
		return nil
	}
	peers := p.listPeers()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, peer := range peers {
		if peer.last.Port != 0 {
			ports = append(ports, peer.last.Port)
		}
	}
	return ports
}

func (peer *peer) isFresh() bool { return !peer.isSilent() && time.Since(peer.heard) < freshFor }

// HoldsBack reports whether a standby must not take over from a living master, whose settings it may lack. It never waits.
func (p *Pair) HoldsBack(master mad.GUID) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	peer, doubtful := p.peerAt(master)
	return doubtful || peer != nil && (!peer.isFresh() || !peer.own.inStepWith(peer.last))
}

// CheckChange refuses a change of the fabric's settings while a peer is master.
func (p *Pair) CheckChange(before, after config.Config) error {
	if !isPaired(before) || config.SameIn(config.Fabric, before, after) {
		return nil
	}
	local := p.options.Local.Standing()
	if local.State == mad.SMMaster {
		return nil
	}
	master, doubtful := p.masterOf(local)
	if master == "" && !doubtful {
		return nil
	}
	return fmt.Errorf("%s is a setting of the fabric, and this switch is a paired standby: change it on the master, %s",
		config.EditsTo(config.Fabric, before, after)[0].Decl.Key, cmp.Or(master, "at "+p.options.Local.PortName(local.Master)))
}

func (p *Pair) masterOf(local Standing) (name string, doubtful bool) {
	p.listPeers()
	p.mu.Lock()
	defer p.mu.Unlock()
	var master *peer
	if local.State == mad.SMStandby {
		master, doubtful = p.peerAt(local.Master)
	}
	for _, peer := range p.peers {
		if peer.isFresh() && peer.last.isMaster() {
			master = peer
		}
	}
	if master == nil {
		return "", doubtful
	}
	return fmt.Sprintf("%s (%s)", master.last.Name, master.address), false
}

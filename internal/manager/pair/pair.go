// Package pair keeps the fabric's settings and the master's memory the same on two or more managers.
// It elects nobody: InfiniBand's own election says who is master.
package pair

import (
	"context"
	"crypto/rand"
	"sync"
	"sync/atomic"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/manager/pm"
	"isrsh/internal/store/state"
)

const (
	// callEvery spaces the calls while nothing changes.
	callEvery = time.Second
	// freshFor is how long a call's outcome is relied on, and grace how long a fault lasts before it has an alarm.
	freshFor = 3 * callEvery
	grace    = 5 * time.Second
	// patience bounds the wait of a commit, and of a start.
	patience = 3 * time.Second
)

// Standing is how a manager stands in the election.
type Standing struct {
	Name  string
	Port  mad.GUID
	State mad.SMState
	// Runs tells that it is enabled, even if it has yet to start.
	Runs bool
	// Master is the port that a standby follows, and Standbys those that a master has found.
	Master   mad.GUID
	Standbys []mad.GUID
	// Avoided are the bad links that it routes round.
	Avoided []pm.AvoidedLink
}

// Manager is the subnet manager of this switch.
type Manager interface {
	Standing() Standing
	Legacy() []byte
	Inherit(master mad.GUID, legacy []byte) error
	PortName(mad.GUID) string
	// FollowPeers tells that Ports has changed. It must not wait.
	FollowPeers()
	// Avoid takes the Avoided of the master.
	Avoid([]pm.AvoidedLink)
	// WatchLink has the manager leave the election at once if its own link is down.
	WatchLink(context.Context)
}

// Options are what a pair works with.
type Options struct {
	// Folder may be nil.
	Folder *state.Folder
	Config *config.Store
	Events *event.Log
	Local  Manager
	// Dial, if set, takes the place of SSH.
	Dial func(ctx context.Context, address string) (Connection, error)
}

// Connection carries a request to a peer's Answer, and the reply back.
type Connection interface {
	Call(ctx context.Context, request []byte) ([]byte, error)
	Close() error
}

// Pair is this switch's half.
type Pair struct {
	options Options
	// run tells this process from another that has a copy of its folder.
	run    string
	poked  chan struct{}
	signer signerCache
	// parted is set once the switch has been without key or peer, until the record is dropped for that.
	parted atomic.Bool

	// turn is held while the settings are compared or taken over, and guards the next fields. It comes before mu.
	turn   sync.Mutex
	record record
	// stamped is the revision that the record was last brought up to, and shared its fabric settings as a peer gets them.
	stamped *config.Revision
	shared  sharedSettings
	// inherited is the digest of the legacy last taken, and refusal why the last offer was not.
	inherited string
	refusal   string
	// release lets go of the revision that was overruled.
	release func()

	// mu guards the rest and the peers' fields. It is never held over the disk or the network.
	mu    sync.Mutex
	peers map[string]*peer
	// strangers has the time since which each standby that is no peer has been seen.
	strangers map[mad.GUID]time.Time
}

// Open reads what an earlier run knew of its peers. It does not yet use the manager.
func Open(options Options) (*Pair, error) {
	p := &Pair{options: options, run: rand.Text(), poked: make(chan struct{}, 1), peers: map[string]*peer{}, release: func() {}}
	if p.options.Dial == nil {
		p.options.Dial = p.dialSSH
	}
	if err := p.load(); err != nil {
		return nil, err
	}
	p.listPeers()
	for _, known := range p.record.Peers {
		if peer := p.peers[known.Address]; peer != nil {
			peer.last.Name, peer.last.Port = known.Name, known.Port
		}
	}
	p.keepOverruled()
	p.parted.Store(!p.IsPaired())
	p.dropRecordIfParted()
	options.Config.Watch(func(a config.Applied) {
		if !isPaired(a.Revision.Config) {
			p.parted.Store(true)
		}
		p.Poke()
	})
	if p.IsPaired() {
		p.noteEditWhileStopped()
	}
	return p, nil
}

// IsPaired reports whether there is a key and a peer.
func (p *Pair) IsPaired() bool { return isPaired(p.options.Config.Config()) }

func isPaired(c config.Config) bool {
	return settings.PairKey.Get(c) != "" && settings.PeerAddresses(c) != nil
}

// Poke has the peers called now. It never waits.
func (p *Pair) Poke() {
	select {
	case p.poked <- struct{}{}:
	default:
	}
}

// Run calls the peers and keeps the alarms until ctx ends.
func (p *Pair) Run(ctx context.Context) {
	var callers sync.WaitGroup
	defer callers.Wait()
	callers.Go(func() { p.keepWatchingLink(ctx) })
	for {
		for _, peer := range p.listPeers() {
			if !peer.hasCaller {
				peer.hasCaller = true
				callers.Go(func() { p.keepCalling(ctx, peer) })
			}
			peer.poke()
		}
		p.keepAlarms()
		select {
		case <-ctx.Done():
			return
		case <-p.poked:
		case <-time.After(callEvery):
		}
	}
}

// keepWatchingLink sees what no trap can tell: that the manager's own cable is out.
func (p *Pair) keepWatchingLink(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(callEvery):
		}
		if p.IsPaired() {
			p.options.Local.WatchLink(ctx)
		}
	}
}

// Spread calls each peer that is not known to be silent, and returns a sentence about each that is then not in step. Run must be running.
func (p *Pair) Spread(ctx context.Context) (lacks []string) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	peers := p.listPeers()
	if p.parted.Load() || peers != nil {
		p.turn.Lock()
		p.restamp() // before the prompt returns, or a kill would make the change look like an edit of the file
		p.turn.Unlock()
	}
	calls := make([]<-chan struct{}, len(peers))
	for i, peer := range peers {
		calls[i] = p.nextCall(peer)
	}
	p.Poke()
	for i, peer := range peers {
		late := false
		if !p.hangs(peer) {
			select {
			case <-calls[i]:
			case <-ctx.Done():
				late = true
			}
		}
		p.mu.Lock()
		if problem := peer.problem(); problem != "" {
			lacks = append(lacks, problem)
		} else if late {
			lacks = append(lacks, peer.title()+" has not answered yet")
		}
		p.mu.Unlock()
	}
	return lacks
}

// CatchUp is for the start: it takes newer settings from the peers. With persist it waits a little for one that is starting too.
func (p *Pair) CatchUp(ctx context.Context, persist bool) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for p.Spread(ctx) != nil && persist {
		select {
		case <-ctx.Done():
			return
		case <-time.After(callEvery / 5):
		}
	}
}

package pair

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/manager/pm"
)

const protocol = 1

// message goes either way. Each side says how it stands, and adds what it knows the other to lack.
type message struct {
	Protocol int `json:"protocol"`
	// Error is all that a reply holds if the request was refused.
	Error string `json:"error,omitzero"`
	status
	Offer  *offer          `json:"offer,omitzero"`
	Legacy json.RawMessage `json:"legacy,omitzero"`
}

type status struct {
	ID       string   `json:"id"`
	Run      string   `json:"run"`
	Name     string   `json:"name"`
	Port     mad.GUID `json:"port"`
	State    uint8    `json:"state"`
	Runs     bool     `json:"runs"`
	Priority uint8    `json:"priority"`

	Version version `json:"version"`
	Digest  string  `json:"digest"`
	Factory bool    `json:"factory"`
	// LegacyDigest is of a master's own, and of the one that another has inherited.
	LegacyDigest string `json:"legacy_digest"`
	// Refusal says why the last offer or legacy was not taken.
	Refusal string `json:"refusal,omitzero"`
	// Lost is the text of the alarm for settings that were overruled, while that stands.
	Lost string `json:"lost,omitzero"`
	// Only a master has Avoided links, and Strangers: sentences about its standbys that are no peers.
	Avoided   []pm.AvoidedLink `json:"avoided,omitzero"`
	Strangers []string         `json:"strangers,omitzero"`
}

// offer is the fabric's settings, as backups.
type offer struct {
	Settings  string       `json:"settings"`
	Revision  int          `json:"revision"`
	Author    string       `json:"author"`
	Overruled []overruling `json:"overruled,omitzero"`
	// BeforeTrial is set if the settings undo themselves once TrialLeft has passed.
	BeforeTrial string        `json:"before_trial,omitzero"`
	TrialLeft   time.Duration `json:"trial_left,omitzero"`
}

func (s status) state() mad.SMState { return mad.SMState(s.State) }

func (s status) isMaster() bool { return s.state() == mad.SMMaster }

// prevails is the rule for settings that were changed apart: those in force on the fabric win. While there is no master
// in the pair, any settings beat the factory's of a new peer, and then the manager wins that would win the election.
func (s status) prevails(other status) bool {
	switch {
	case s.isMaster() || other.isMaster():
		return !other.isMaster() // two masters wait for the election
	case s.Factory != other.Factory && !s.Version.isRelated(other.Version):
		return other.Factory
	case s.Runs != other.Runs:
		return s.Runs
	default:
		return discover.Outranks(mad.SMInfo{GUID: s.Port, Priority: s.Priority}, mad.SMInfo{GUID: other.Port, Priority: other.Priority})
	}
}

// lacksLegacyOf reports whether s has yet to inherit what a master remembers.
func (s status) lacksLegacyOf(master status) bool {
	return master.isMaster() && !s.isMaster() && s.LegacyDigest != master.LegacyDigest
}

func (s status) inStepWith(other status) bool {
	return s.Digest == other.Digest && s.Version.includes(other.Version) && other.Version.includes(s.Version) &&
		!s.lacksLegacyOf(other) && !other.lacksLegacyOf(s)
}

// compose returns our message, for a peer whose status is known or nil. It needs the turn.
func (p *Pair) compose(peer *status) message {
	p.restamp()
	local, now := p.options.Local.Standing(), p.stamped
	m := message{Protocol: protocol, status: status{
		ID: p.record.ID, Run: p.run, Name: local.Name, Port: local.Port, State: uint8(local.State), Runs: local.Runs, Priority: uint8(settings.Priority.Get(now.Config)),
		Version: p.record.Version, Digest: p.shared.digest, Factory: config.SameIn(config.Fabric, now.Config, config.Config{}),
		LegacyDigest: p.inherited, Refusal: p.refusal, Lost: p.lostAlarm(),
	}}
	if m.isMaster() {
		m.Avoided, m.Strangers = local.Avoided, p.Strangers()
		legacy := p.options.Local.Legacy()
		m.LegacyDigest, p.inherited = digestOf(legacy), ""
		if peer != nil && peer.lacksLegacyOf(m.status) {
			m.Legacy = legacy
		}
	}
	if peer != nil && m.Version.isNewerThan(peer.Version) {
		m.Offer = &offer{Settings: string(p.shared.text), Revision: now.Number, Author: now.Author, Overruled: p.record.Overruled}
		if trial := p.shared.trial; trial != nil {
			before, _ := p.shared.beforeTrial.Backup()
			m.Offer.BeforeTrial, m.Offer.TrialLeft = string(before), max(time.Until(trial.Deadline), 0)
		}
	}
	return m
}

var (
	errUnpaired = errors.New("it has no peer itself; give it ha peer add")
	errItself   = errors.New("that is the address of this switch itself")
)

// learn takes in a peer's message, and returns our next.
func (p *Pair) learn(in message) (message, error) {
	out, err := p.compare(in)
	if err == nil && in.isMaster() && !out.isMaster() {
		p.options.Local.Avoid(in.Avoided)
	}
	return out, err
}

func (p *Pair) compare(in message) (message, error) {
	p.turn.Lock()
	defer p.turn.Unlock()
	own := p.compose(nil).status
	switch {
	case in.Error != "":
		return message{}, errors.New(in.Error)
	case in.Protocol != protocol:
		return message{}, fmt.Errorf("the two run releases that cannot be paired, with protocols %d and %d", protocol, in.Protocol)
	case !p.IsPaired():
		return message{}, errUnpaired
	case in.Run == own.Run:
		return message{}, errItself
	case in.Port == own.Port:
		return message{}, fmt.Errorf("both sit at port %v, so they are not two managers of one fabric", own.Port)
	case in.ID == own.ID && in.Run < own.Run:
		// One folder is a copy of the other.
		p.record.ID = newID()
		p.record.Version = p.record.Version.next(p.record.ID)
		p.keep()
	case in.ID == own.ID:
	default:
		p.reconcile(own, in)
	}
	p.mirror(in.status)
	return p.compose(&in.status), nil
}

func (p *Pair) reconcile(own status, in message) {
	var refused error
	switch theirs := in.Version; {
	case theirs.isNewerThan(own.Version):
		if in.Offer == nil {
			return
		}
		refused = p.adopt(in.status, *in.Offer)
	case own.Version.isNewerThan(theirs):
	case own.Digest == in.Digest:
		if !own.Version.includes(theirs) {
			p.record.Version = own.Version.with(theirs)
			p.keep()
		}
	case own.prevails(in.status):
		p.record.Version = own.Version.with(theirs).next(own.ID)
		p.record.Overruled = remember(p.record.Overruled, overruling{theirs.String(), own.Version.isRelated(theirs)})
		p.keep()
	}
	// LIDs are of use even to a standby that could not take the settings.
	if in.Legacy != nil && !own.isMaster() {
		err := p.options.Local.Inherit(in.Port, in.Legacy)
		if refused = cmp.Or(refused, err); err == nil {
			p.inherited = in.LegacyDigest
		}
	}
	if refused != nil {
		p.refusal = refused.Error()
	} else if in.Offer != nil || in.Legacy != nil && own.Digest == in.Digest || own.inStepWith(in.status) {
		p.refusal = ""
	}
}

// Answer replies to the request of a peer that has proven itself.
func (p *Pair) Answer(request []byte) []byte {
	var in, out message
	err := json.Unmarshal(request, &in)
	if err == nil {
		out, err = p.learn(in)
	}
	if err != nil {
		out = message{Protocol: protocol, Error: err.Error()}
	}
	reply, _ := json.Marshal(out) // it holds nothing that JSON cannot
	return reply
}

package pair

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
)

// Report is how a pair stands.
type Report struct {
	Name   string       `json:"name"`
	State  string       `json:"state"`
	Paired bool         `json:"paired"`
	Peers  []PeerReport `json:"peers"`
	// OK tells that a failover would change nothing.
	OK       bool     `json:"ok"`
	Problems []string `json:"problems"`
	Verdict  string   `json:"verdict"`
}

// PeerReport is one peer. Its state is empty while it is silent.
type PeerReport struct {
	Address  string   `json:"address"`
	Name     string   `json:"name"`
	Port     mad.GUID `json:"port_guid"`
	State    string   `json:"state"`
	Priority uint8    `json:"priority"`
	// Settings is "in step", "behind", "ahead", "different" or "silent".
	Settings string `json:"settings"`
	// Heard is by the host's clock.
	Heard time.Time `json:"last_heard,omitzero"`
}

// PriorityText is empty while the priority is unknown.
func (r PeerReport) PriorityText() string {
	if r.State == "" {
		return ""
	}
	return strconv.Itoa(int(r.Priority))
}

func (peer *peer) report() PeerReport {
	own, theirs := peer.own, peer.last
	r := PeerReport{Address: peer.address, Name: theirs.Name, Port: theirs.Port, Settings: "silent", Heard: peer.heard}
	if peer.isSilent() {
		return r
	}
	r.State, r.Priority = theirs.state().String(), theirs.Priority
	switch {
	case own.inStepWith(theirs):
		r.Settings = "in step"
	case theirs.Version.isNewerThan(own.Version) || own.lacksLegacyOf(theirs):
		r.Settings = "ahead"
	case own.Version.includes(theirs.Version):
		r.Settings = "behind"
	default:
		r.Settings = "different"
	}
	return r
}

// Report returns how the pair stood at the last calls.
func (p *Pair) Report() Report {
	local, now := p.options.Local.Standing(), p.options.Config.Config()
	r := Report{Name: local.Name, State: local.State.String(), Paired: isPaired(now), Peers: []PeerReport{}, Problems: []string{}}
	peers := p.listPeers()
	p.mu.Lock()
	for _, peer := range peers {
		r.Peers = append(r.Peers, peer.report())
		if problem := peer.problem(); problem != "" {
			r.Problems = append(r.Problems, problem)
		} else if unready := peer.unready(local); unready != "" {
			r.Problems = append(r.Problems, unready)
		}
		if !peer.isSilent() {
			r.Problems = append(r.Problems, peer.last.Strangers...)
		}
	}
	master, _ := p.peerAt(local.Master)
	p.mu.Unlock()
	r.Problems = append(r.Problems, p.Strangers()...)
	for _, a := range p.options.Events.Alarms() {
		if a.Kind == event.PairConflict {
			r.Problems = append(r.Problems, a.Message)
		}
	}
	switch {
	case !r.Paired && settings.PeerAddresses(now) != nil:
		r.Verdict = "It has peers but no key, so nothing is shared: see ha key set."
	case !r.Paired:
		r.Verdict = "It is not paired: another manager would take over with its own settings."
	case len(r.Problems) > 0:
		r.Verdict = "The pair is not sound."
	case local.State == mad.SMStandby && master == nil:
		r.Verdict = fmt.Sprintf("The peers have the same fabric settings. The master, at %s, is none of them.", p.options.Local.PortName(local.Master))
	case !local.Runs || local.State != mad.SMMaster && local.State != mad.SMStandby:
		r.Verdict = "The peers have the same fabric settings, but this switch's manager could not take over now."
	default:
		r.OK, r.Verdict = true, "The peers have the same fabric settings, LIDs and M_Keys."
	}
	return r
}

// unready is a sentence about a peer that is in step, but would not take over from this master.
func (peer *peer) unready(local Standing) string {
	switch theirs := peer.last; {
	case local.State != mad.SMMaster:
		return ""
	case theirs.isMaster():
		return peer.title() + " is master too; the fabric may be cut in two"
	case !theirs.Runs:
		return peer.title() + " could not take over: its manager is disabled, or only observes"
	case theirs.state() == mad.SMDiscovering:
		return peer.title() + " could not take over: its manager is still discovering, or its link is down"
	case theirs.state() != mad.SMStandby:
		return fmt.Sprintf("%s could not take over: its manager is %v", peer.title(), theirs.state())
	default:
		return ""
	}
}

// findStrangers returns the ports of this master's standbys that are no peers, with the time since which that is so.
func (p *Pair) findStrangers() map[mad.GUID]time.Time {
	standbys := p.options.Local.Standing().Standbys
	p.mu.Lock()
	defer p.mu.Unlock()
	found := map[mad.GUID]time.Time{}
	for _, port := range standbys {
		if peer, _ := p.peerAt(port); peer == nil {
			if found[port] = p.strangers[port]; found[port].IsZero() {
				found[port] = time.Now()
			}
		}
	}
	p.strangers = found
	return found
}

func (p *Pair) aboutStranger(port mad.GUID) string {
	return fmt.Sprintf("the standby at %s is no peer, and would take over with its own settings", p.options.Local.PortName(port))
}

// Strangers returns a sentence about each standby of this master that is no peer.
func (p *Pair) Strangers() (sentences []string) {
	for port := range p.findStrangers() {
		sentences = append(sentences, p.aboutStranger(port))
	}
	slices.Sort(sentences)
	return sentences
}

var alarms = health.Alarms{Kinds: []event.Kind{event.PeerSilent, event.PeerBehind, event.StandbyNoPeer}}

// keepAlarms spares a master with the factory's fabric settings the alarm for a stranger, unless it is paired.
func (p *Pair) keepAlarms() {
	var findings []health.Finding
	standing, now := p.options.Events.Alarms(), p.options.Config.Config()
	// An alarm of an earlier run stands for as long as its cause does, without a new grace.
	add := func(since time.Time, f health.Finding) {
		if time.Since(since) >= grace || slices.ContainsFunc(standing, func(a event.Alarm) bool { return a.Kind == f.Code.Alarm && a.Key == f.Key }) {
			findings = append(findings, f)
		}
	}
	if isPaired(now) || !config.SameIn(config.Fabric, now, config.Config{}) {
		for port, since := range p.findStrangers() {
			place := health.Place{Subject: event.Subject{Key: port.String(), Source: p.options.Local.PortName(port)}}
			add(since, health.StandbyNoPeer.At(place, "%s", p.aboutStranger(port)))
		}
	}
	p.mu.Lock()
	for _, peer := range p.peers {
		code, since := health.PeerBehind, peer.amissSince
		if peer.isSilent() {
			code = health.PeerSilent
		}
		if since.IsZero() {
			since = peer.callingSince
		}
		if problem := peer.problem(); problem != "" {
			add(since, code.At(health.Place{Subject: event.Subject{Key: peer.address, Source: peer.address}}, "%s", problem))
		}
	}
	p.mu.Unlock()
	alarms.Follow(p.options.Events, findings)
}

package pair

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"isrsh/internal/config"
	"isrsh/internal/ib/mad"
)

const recordFile, recordFormat = "ha.toml", 1

// record is what is stored beside the configuration.
type record struct {
	Format int    `toml:"format"`
	ID     string `toml:"id"`
	stamp
	// Coming is written before a peer's settings are, so that a crash between the two files looks like no change of ours.
	Coming *stamp `toml:"coming,omitempty"`
	// Lost is the revision of ours that a peer's settings overruled, while its alarm stands.
	Lost int `toml:"lost-revision,omitzero"`
	// Undone is the version of a trial, while our only change since is that it ran out.
	Undone version `toml:"undone,omitempty"`
	// Told has the peers' alarms of that kind which have been raised here too.
	Told  []string    `toml:"told,omitempty"`
	Peers []knownPeer `toml:"peers,omitempty"`
}

// stamp is the version of the settings that have a digest.
type stamp struct {
	Digest  string  `toml:"digest"`
	OnTrial bool    `toml:"on-trial,omitempty"`
	Version version `toml:"version"`
	// Overruled has the last few versions that gave way to these settings.
	Overruled []overruling `toml:"overruled,omitempty"`
}

type overruling struct {
	Version string `toml:"version" json:"version"`
	// Related tells that both came from settings that had been shared.
	Related bool `toml:"related" json:"related"`
}

type knownPeer struct {
	Address string   `toml:"address"`
	Name    string   `toml:"name"`
	Port    mad.GUID `toml:"port"`
}

// maxRemembered bounds the record's lists.
const maxRemembered = 16

func remember[T any](list []T, item T) []T {
	return append(slices.Clone(list[max(len(list)-maxRemembered+1, 0):]), item)
}

func (p *Pair) load() error {
	_, err := p.options.Folder.ReadTOML(recordFile, recordFormat, &p.record)
	if err != nil || p.record.ID == "" {
		p.record = record{Format: recordFormat, ID: newID()}
	}
	return p.options.Folder.SetAside(recordFile, err, "the peers meet as if for the first time")
}

func newID() string { return rand.Text()[:12] }

const recordComment = "The version of the fabric's settings, by which the managers of a pair tell whose are newer."

// keep leaves a failure to the folder. A version that is lost with it at worst makes a conflict of what was none.
func (p *Pair) keep() {
	if p.IsPaired() {
		_ = p.options.Folder.KeepTOML(recordFile, recordComment, p.record)
	}
}

// dropRecordIfParted lets a switch that has left its pair return as a new peer. Otherwise what was done to it
// meanwhile, a factory-default included, would count as the newest change, and the master would follow.
func (p *Pair) dropRecordIfParted() {
	if p.parted.Swap(!p.IsPaired()) {
		p.record, p.stamped = record{Format: recordFormat, ID: newID(), Lost: p.record.Lost}, nil
		p.options.Folder.Discard(recordFile)
	}
}

// noteEditWhileStopped makes settings that were edited in the file count as changed apart, so that a master's prevail.
func (p *Pair) noteEditWhileStopped() {
	r := &p.record
	known, coming := r.Digest, r.Coming
	p.restamp()
	if known != "" && r.Digest != known && (coming == nil || coming.Digest != r.Digest) {
		r.Version = version{r.ID: r.Version[r.ID]}
		p.keep()
	}
}

func digestOf(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:16])
}

// sharedSettings are the fabric's settings of one revision.
type sharedSettings struct {
	config config.Config
	text   []byte
	digest string
	// trial is set while some of them await confirmation, and beforeTrial has them without it.
	trial       *config.Trial
	beforeTrial config.Config
}

func (p *Pair) share(r *config.Revision) sharedSettings {
	s := p.shared
	if s.text == nil || !config.SameIn(config.Fabric, s.config, r.Config) {
		s.config = s.config.Taking(config.Fabric, r.Config)
		s.text, _ = s.config.Backup()
		s.digest = digestOf(s.text)
	}
	if s.trial = nil; r.Trial == nil {
		return s
	}
	tried, _ := p.options.Config.Revision(r.Trial.Revision)
	before, _ := p.options.Config.Revision(r.Trial.Revision - 1)
	if tried == nil || before == nil {
		return s
	}
	s.beforeTrial = s.config
	for _, change := range config.Diff(tried.Config, before.Config) {
		if change.Decl.Scope == config.Fabric && s.config.Holds(config.Edit{Decl: change.Decl, Index: change.Index, Value: change.Old}) {
			s.trial, s.beforeTrial = r.Trial, s.beforeTrial.With(change.Edit)
		}
	}
	return s
}

// restamp counts a change of ours if the settings are no longer those of the record, whoever changed them and whenever.
func (p *Pair) restamp() {
	p.dropRecordIfParted()
	current := p.options.Config.Current()
	if current == p.stamped {
		return
	}
	p.stamped, p.shared = current, p.share(current)
	r, onTrial := &p.record, p.shared.trial != nil
	switch {
	case r.Coming != nil && r.Coming.Digest == p.shared.digest:
		r.stamp, r.Undone = *r.Coming, nil
	case r.Digest != p.shared.digest || r.OnTrial != onTrial:
		r.Undone = nil
		if r.OnTrial && !onTrial && r.Digest != p.shared.digest {
			r.Undone = r.Version
		}
		r.Version = r.Version.next(r.ID)
	default:
		return
	}
	r.Digest, r.OnTrial, r.Coming = p.shared.digest, onTrial, nil
	p.keep()
}

// Package dial opens a fabric that this process does not emulate: a
// simulator's or a real one. It also records in the state folder which it is.
package dial

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/port/ibsim"
	"isrsh/internal/port/umad"
	"isrsh/internal/store/state"
)

// Spec is "ibsim:NAME" or "umad:[DEVICE[:PORT]]".
type Spec string

const simulatorPrefix, adapterPrefix = "ibsim:", "umad:"

// ParseSpec returns "" for text that names neither kind.
func ParseSpec(text string) (Spec, error) {
	if name, found := strings.CutPrefix(text, simulatorPrefix); found {
		return Spec(text), ibsim.CheckName(name)
	}
	if place, found := strings.CutPrefix(text, adapterPrefix); found {
		_, err := umad.ParsePlace(place)
		return Spec(text), err
	}
	return "", nil
}

// IsLive reports whether the fabric is a real one.
func (s Spec) IsLive() bool { return strings.HasPrefix(string(s), adapterPrefix) }

// Label says what kind of fabric it is.
func (s Spec) Label() string {
	if s.IsLive() {
		return "real, through " + string(s)
	}
	return "simulated by " + string(s)
}

// Attachment says where on a simulator's fabric to attach.
type Attachment struct {
	// Node is any NODE, or "" for a switch. That is one without a manager, if Manages is set.
	Node    string
	Manages bool
	Names   map[mad.GUID]string
	MKey    uint64
	// EarlierMKeys may still be on some ports.
	EarlierMKeys []uint64
}

// Open attaches to the fabric. That changes nothing in it.
func (s Spec) Open(ctx context.Context, at Attachment) (*Port, error) {
	_, rest, _ := strings.Cut(string(s), ":")
	if !s.IsLive() {
		port, err := attachToSimulator(ctx, rest, at)
		if err != nil {
			return nil, err
		}
		return newPort(port, (*ibsim.Port).Reopen), nil
	}
	if at.Node != "" {
		return nil, errors.New("--attach does not go with umad: on a real fabric, management sits on the local port")
	}
	place, err := umad.ParsePlace(rest)
	if err != nil {
		return nil, err
	}
	port, err := umad.Open(place)
	if err != nil {
		return nil, fmt.Errorf("%s %w", s, err)
	}
	return newPort(port, (*umad.Port).Reopen), nil
}

const recordFile, recordFormat, recordComment = "external.toml", 1, "The fabric that this switch is on."

// Record is what a state folder holds of an external fabric.
type Record struct {
	Format int  `toml:"format"`
	Fabric Spec `toml:"fabric"`
	// TakenOverAt is the local port on which the manager has been told to take a real fabric over, or 0.
	TakenOverAt mad.GUID `toml:"taken-over-at,omitzero"`
	// Attach is the node of a simulator that --attach last named, or 0.
	Attach mad.GUID `toml:"attach,omitzero"`
}

// Recall returns a record with no Fabric if the folder holds none.
func Recall(folder *state.Folder) (r Record, err error) {
	document, err := folder.ReadTOML(recordFile, recordFormat, &r)
	if spec, specErr := ParseSpec(string(r.Fabric)); document != nil && (spec == "" || specErr != nil) {
		err = document.Errorf([]string{"fabric"}, "%q is neither ibsim:NAME nor umad:DEVICE:PORT", r.Fabric)
	}
	return r, err
}

// Store writes the record.
func (r Record) Store(folder *state.Folder) error {
	r.Format = recordFormat
	return folder.WriteTOML(recordFile, recordComment, r)
}

// Keep writes the record, now or once the disk takes it.
func (r Record) Keep(folder *state.Folder) {
	r.Format = recordFormat
	_ = folder.KeepTOML(recordFile, recordComment, r) // the folder reports it
}

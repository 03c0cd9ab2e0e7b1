// Package mkeys keeps in the state folder the M_Keys that ports may still hold, so that
// neither a node that missed a change of key nor a kill during one locks the manager out.
package mkeys

import (
	"slices"
	"sync"

	"isrsh/internal/ib/mad"
	"isrsh/internal/store/state"
)

const file, format = "m-keys.toml", 1

type stored struct {
	Format int `toml:"format"`
	// Keys are spelt like GUIDs, since TOML has no unsigned integers.
	Keys []mad.GUID `toml:"keys"`
}

// Ring is the keys of one client.
type Ring struct {
	folder *state.Folder
	client *mad.Client

	mu     sync.Mutex
	stored []mad.GUID
}

// Recall returns the stored keys, the latest first.
func Recall(folder *state.Folder) (keys []uint64, err error) {
	var content stored
	if _, err = folder.ReadTOML(file, format, &content); err != nil {
		return nil, folder.SetAside(file, err, "only the configured M_Key is known")
	}
	for _, key := range content.Keys {
		keys = append(keys, uint64(key))
	}
	return keys, nil
}

// Open gives a client the stored keys.
func Open(folder *state.Folder, client *mad.Client) (*Ring, error) {
	keys, err := Recall(folder)
	client.AddEarlierMKeys(keys...)
	r := &Ring{folder: folder, client: client}
	for _, key := range keys {
		r.stored = append(r.stored, mad.GUID(key))
	}
	return r, err
}

// Store writes the client's keys, if they have changed. No port may be given a key before that has worked.
func (r *Ring) Store() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var keys []mad.GUID
	for _, key := range r.client.MKeys() {
		if key != 0 {
			keys = append(keys, mad.GUID(key))
		}
	}
	if slices.Equal(keys, r.stored) {
		return nil
	}
	if err := r.folder.WriteTOML(file, "The M_Keys that ports may hold, the latest first. They are secrets.", stored{format, keys}); err != nil {
		return err
	}
	r.stored = keys
	return nil
}

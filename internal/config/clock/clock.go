// Package clock keeps the switch's own time.
package clock

import (
	"sync"
	"sync/atomic"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/store/state"
)

const (
	clockFile   = "clock.toml"
	clockFormat = 1
)

// Clock is the switch's own time: the host's, which is never touched, plus an offset.
type Clock struct {
	folder  *state.Folder
	setting sync.Mutex
	seconds atomic.Int64
	zone    atomic.Pointer[time.Location]
}

type storedClock struct {
	Format int   `toml:"format"`
	Offset int64 `toml:"offset-seconds"`
}

// Open reads the stored offset.
func Open(folder *state.Folder) (*Clock, error) {
	var stored storedClock
	_, err := folder.ReadTOML(clockFile, clockFormat, &stored)
	if err != nil {
		stored, err = storedClock{}, folder.SetAside(clockFile, err, "the clock is the host's")
	}
	c := &Clock{folder: folder}
	c.seconds.Store(stored.Offset)
	c.zone.Store(time.Local)
	return c, err
}

// FollowZone takes the zone from the settings from now on.
func (c *Clock) FollowZone(store *config.Store) {
	c.zone.Store(settings.TimeZone.Get(store.Config()))
	store.Watch(func(a config.Applied) { c.zone.Store(settings.TimeZone.Get(a.Revision.Config)) })
}

// Zone is the one in which the switch shows times.
func (c *Clock) Zone() *time.Location { return c.zone.Load() }

// Now returns the switch's time.
func (c *Clock) Now() time.Time {
	return time.Now().Add(time.Duration(c.seconds.Load()) * time.Second).In(c.Zone())
}

// Set makes now the switch's time.
func (c *Clock) Set(now time.Time) error {
	c.setting.Lock()
	defer c.setting.Unlock()
	offset := now.Unix() - time.Now().Unix()
	if err := c.folder.WriteTOML(clockFile, "How far the switch's clock is ahead of the host's.", storedClock{clockFormat, offset}); err != nil {
		return err
	}
	c.seconds.Store(offset)
	return nil
}

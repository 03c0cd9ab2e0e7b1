package device

import (
	"sync"
	"sync/atomic"
	"time"

	"isrsh/internal/state"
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
}

type storedClock struct {
	Format int   `toml:"format"`
	Offset int64 `toml:"offset-seconds"`
}

func openClock(folder *state.Folder) (*Clock, error) {
	var stored storedClock
	_, err := folder.ReadTOML(clockFile, clockFormat, &stored)
	c := &Clock{folder: folder}
	c.seconds.Store(stored.Offset)
	return c, err
}

// Now returns the switch's time.
func (c *Clock) Now() time.Time { return time.Now().Add(time.Duration(c.seconds.Load()) * time.Second) }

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

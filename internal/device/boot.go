package device

import (
	"time"
)

// boot is when management last came up, by the switch's clock and by the host's.
type boot struct{ shown, at time.Time }

func (d *Device) markBoot() { d.booted.Store(&boot{d.Clock.Now(), time.Now()}) }

// Started returns when management last came up, by the switch's own clock.
func (d *Device) Started() time.Time { return d.booted.Load().shown }

// Uptime does not jump when the clock is set.
func (d *Device) Uptime() time.Duration { return time.Since(d.booted.Load().at) }

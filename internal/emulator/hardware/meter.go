package hardware

import (
	"math"
	"time"

	"isrsh/internal/ib/mad"
)

// meter moves a port's counters with time. They are brought up to date only when they are looked at.
type meter struct {
	// traffic is what flows add each second, errors what a bad link adds, and owed the fraction not yet counted.
	traffic, errors, owed [mad.CounterCount]float64
	until                 time.Time
	busy                  bool
}

// metered returns the port's meter, which starts at now if it is new.
func (p *port) metered(now time.Time) *meter {
	if p.meter == nil {
		p.meter = &meter{until: now}
	}
	return p.meter
}

func (p *port) accrueNow() {
	if p.meter != nil {
		p.accrue(time.Now())
	}
}

func (p *port) accrue(now time.Time) {
	m := p.meter
	if m == nil || !now.After(m.until) {
		return
	}
	seconds := now.Sub(m.until).Seconds()
	m.until = now
	for c, perSecond := range m.traffic {
		if p.info.State > mad.Down {
			perSecond += m.errors[c]
		}
		whole, fraction := math.Modf(m.owed[c] + perSecond*seconds)
		if m.owed[c] = fraction; whole > 0 {
			p.count(mad.Counter(c), uint64(whole))
		}
	}
}

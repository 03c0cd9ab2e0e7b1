package hardware_test

import (
	"errors"
	"fmt"
	"testing"

	"isrsh/internal/ib/mad"
)

func TestPortStateMachine(t *testing.T) {
	r := newRig(t)
	// The ends of the second link between the switches.
	near, far := toA, toB
	for i, c := range []struct {
		at        mad.Route
		set       mad.PortInfo
		refused   bool
		near, far mad.PortState
	}{
		{near, mad.PortInfo{State: mad.Active}, true, mad.Init, mad.Init},
		{near, mad.PortInfo{State: mad.Init}, true, mad.Init, mad.Init},
		{near, mad.PortInfo{State: mad.Armed, OperationalVLs: 5}, true, mad.Init, mad.Init},
		{near, mad.PortInfo{State: mad.Armed}, false, mad.Armed, mad.Init},
		{near, mad.PortInfo{State: mad.Active}, true, mad.Armed, mad.Init},
		{far, mad.PortInfo{State: mad.Armed}, false, mad.Armed, mad.Armed},
		{near, mad.PortInfo{State: mad.Active}, false, mad.Active, mad.Armed},
		{near, mad.PortInfo{State: mad.Armed}, true, mad.Active, mad.Armed},
		{far, mad.PortInfo{State: mad.Down}, false, mad.Init, mad.Init},
		{near, mad.PortInfo{Phys: mad.Disabled}, false, mad.Down, mad.Down},
		{far, mad.PortInfo{Phys: mad.Polling}, false, mad.Down, mad.Down},
		{far, mad.PortInfo{State: mad.Armed}, true, mad.Down, mad.Down},
		{near, mad.PortInfo{Phys: mad.LinkUp}, true, mad.Down, mad.Down},
		{near, mad.PortInfo{Phys: mad.Polling}, false, mad.Init, mad.Init},
	} {
		err := r.Set(r.Context(), c.at, mad.AttrPortInfo, 2, &c.set)
		want(r, fmt.Sprint("refused in step ", i), errors.Is(err, mad.StatusBadValue), c.refused)
		want(r, fmt.Sprint("states after step ", i), [2]mad.PortState{r.portInfo(near, 2).State, r.portInfo(far, 2).State}, [2]mad.PortState{c.near, c.far})
	}
}

func TestLinkTrainsToWhatAllAllow(t *testing.T) {
	r := newRig(t)
	rate := func() string {
		info, own := r.portInfo(toB, 2), r.portInfo(toB, 0)
		return fmt.Sprint(info.WidthActive, info.Speed(&own))
	}
	r.must(r.setPort(toA, 2, func(p *mad.PortInfo) { p.WidthEnabled, p.SpeedEnabled = mad.Width1X, 3 }))
	want(r, "until it trains again", rate(), "4x QDR")
	r.must(r.setPort(toA, 2, func(p *mad.PortInfo) { p.State = mad.Down }))
	want(r, "limited by one end", rate(), "1x DDR")
	r.must(r.SetRate(end(switchA, 2), 0, mad.SDR))
	want(r, "limited by the cable", rate(), "1x SDR")
}

func TestMKeyProtection(t *testing.T) {
	for protection, c := range []struct {
		reads bool
		shown uint64
	}{{true, 7}, {true, 0}, {false, 0}} {
		r := newRig(t)
		r.must(r.setPort(tob, 0, func(p *mad.PortInfo) { p.MKey, p.ProtectBits = 7, uint8(protection) }))
		var info mad.PortInfo
		want(r, "read without the key", r.Get(r.Context(), tob, mad.AttrPortInfo, 0, &info) == nil, c.reads)
		want(r, "key shown", info.MKey, c.shown)
		want(r, "write ignored", errors.Is(r.Set(r.Context(), tob, mad.AttrPortInfo, 0, &mad.PortInfo{LID: 9}), mad.ErrNoAnswer), true)
		r.UseMKey(7)
		info = r.portInfo(tob, 0)
		want(r, "with the key", info.MKey == 7 && info.LID == 4 && info.MKeyViolations > 0, true)
	}
}

func TestPowerCycleForgetsEverything(t *testing.T) {
	r := newRig(t)
	r.routeAll()
	r.SetPower(switchB, false)
	want(r, "link to a switch that is off", r.portInfo(toA, 1).State, mad.Down)
	r.SetPower(switchB, true)
	want(r, "LID and top", r.portInfo(toB, 0).LID+r.switchInfo(toB).LinearTop, 0)
	r.Mute(switchB)
	want(r, "a hung switch and the host behind it", [2]string{r.who(toB), r.who(tob)}, [2]string{"", "b"})
}

func TestHandsRefuseWhatCannotBeDone(t *testing.T) {
	r := newRig(t)
	before := r.Wiring().Fingerprint()
	for name, err := range map[string]error{
		"pull nothing":        r.SetPlugged(end(switchA, 9), false),
		"pull from no port":   r.SetPlugged(end(switchA, 99), false),
		"remove from no node": r.RemoveCable(end(99, 1)),
		"port in use":         r.AddCable(end(switchA, 1), end(switchB, 9)),
		"port to itself":      r.AddCable(end(switchA, 9), end(switchA, 9)),
		"port 0":              r.AddCable(end(switchA, 9), end(switchB, 0)),
		"host on port 0":      r.AddHost("x", end(switchA, 0)),
		"host on a used port": r.AddHost("x", end(switchA, 3)),
	} {
		want(r, name, err != nil, true)
	}
	want(r, "wiring", r.Wiring().Fingerprint(), before)
}

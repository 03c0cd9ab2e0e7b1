package emulator

import (
	"maps"
	"testing"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/ib/mad"
)

func TestWhatDatagramsSetAtPortsLastsUntilTheNodeIsReset(t *testing.T) {
	folder := newFolder(t)
	e := open(t, Options{Folder: folder, Source: sketch("A-a A-b")})
	restart := func() {
		must(t, e.Close())
		e = open(t, Options{Folder: folder})
	}
	port := func(number uint32, edit func(*mad.PortInfo)) (info mad.PortInfo) {
		client := mad.NewClient(e)
		must(t, client.Get(t.Context(), mad.Route{}, mad.AttrPortInfo, number, &info))
		if wish := info.Unchanged(); edit != nil {
			edit(&wish)
			must(t, client.Set(t.Context(), mad.Route{}, mad.AttrPortInfo, number, &wish))
		}
		return info
	}
	port(1, func(info *mad.PortInfo) { info.Phys = mad.Disabled })
	port(2, func(info *mad.PortInfo) { info.WidthEnabled = mad.Width1X })
	before := e.Hardware().PortSettings()
	restart()
	if got := e.Hardware().PortSettings(); !maps.Equal(got, before) || port(1, nil).Phys != mad.Disabled || port(2, nil).WidthActive != mad.Width1X {
		t.Errorf("got %v, want %v", got, before)
	}
	must(t, change(e, false, func(f *hardware.Network) error {
		for end := range before {
			f.SetPower(end.Node, false)
			f.SetPower(end.Node, true)
		}
		return nil
	}))
	restart()
	if got := e.Hardware().PortSettings(); len(got) > 0 {
		t.Errorf("after a reset: %v", got)
	}
	must(t, e.Close())
}

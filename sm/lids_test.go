package sm

import (
	"maps"
	"testing"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/mad"
	"isrsh/internal/store/state"
)

func (l *lab) useFolder() {
	folder, err := state.Open(l.TempDir())
	l.must(err)
	l.Cleanup(func() { folder.Close() })
	l.folder = folder
}

func TestLIDsFoundInTheFabric(t *testing.T) {
	type lids = map[string]uint16
	for _, c := range []struct {
		name, lmc   string
		has, wanted lids
	}{
		{"none: own port, switches, hosts", "0", nil, lids{"B": 1, "A": 2, "a": 3, "b": 4}},
		{"valid ones stay", "0", lids{"A": 70, "a": 1, "b": 0xbfff}, lids{"A": 70, "B": 2, "a": 1, "b": 0xbfff}},
		{"a duplicate is replaced", "0", lids{"a": 9, "b": 9}, lids{"a": 9, "b": 3}},
		{"a multicast LID is replaced", "0", lids{"a": 0xc001}, lids{"a": 3}},
		{"unaligned for the LMC", "2", lids{"a": 9, "b": 16}, lids{"a": 4, "b": 16}},
		{"a range that holds a switch's LID", "2", lids{"A": 17, "b": 16}, lids{"A": 17, "a": 4, "b": 8}},
	} {
		t.Run(c.name, func(t *testing.T) {
			g := hardwaretest.Sketch("A-B A-a B-b")
			for end, port := range g.EndPorts() {
				port.LID = c.has[g.Nodes[end.Node].Description]
			}
			inLab(t, g, func(l *lab) {
				l.start("B", "lmc="+c.lmc).wantUp()
				for name, lid := range c.wanted {
					want(l, "LID of "+name, l.lid(name), lid)
				}
			})
		})
	}
}

func TestAbsentHostKeepsItsLID(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		m := l.start("L1")
		lid := l.lid("c")
		l.power("c", false)
		l.must(l.hardware.AddHost("newcomer", l.port("L2", 9)))
		m.sweep(Light)
		l.power("c", true)
		m.wantUp()
		want(l, "LID", l.lid("c"), lid)
	})
}

func TestNewcomerDoesNotTakeALIDInUse(t *testing.T) {
	g := hardwaretest.Sketch("A-a A-b")
	g.Port(hardwaretest.Port(g, "a", 1)).LID, g.Port(hardwaretest.Port(g, "b", 1)).LID = 9, 9
	inLab(t, g, func(l *lab) {
		l.plug("a", 1, false)
		m := l.start("A")
		l.plug("a", 1, true)
		m.wantUp()
		want(l, "LIDs", [2]uint16{l.lid("a"), l.lid("b")}, [2]uint16{2, 9})
	})
}

func TestLIDsSurviveAPowerCut(t *testing.T) {
	inSketch(t, twoSpines, func(l *lab) {
		l.useFolder()
		l.power("a", false) // so that its LID is not the one a fresh start would give
		m := l.start("L1")
		l.power("a", true)
		before := l.lids()
		m.stop()
		want(l, "remembered", Remembers(l.folder), true)

		l.hardware = hardware.New(l.wiring.Clone())
		l.start("L1").wantUp()
		want(l, "same LIDs", maps.Equal(l.lids(), before), true)
	})
}

func TestRestartAdoptsItsOwnTables(t *testing.T) {
	for _, c := range []struct {
		name     string
		settings []string
	}{
		{"default engine", nil},
		{"up-down with an LMC", []string{"algorithm=up-down", "lmc=1"}},
		{"deadlock-free", []string{"algorithm=deadlock-free"}},
		{"fall-back", []string{"algorithm=rearrangeable", "topology=5-stage-CLOS"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			inLab(t, hardwaretest.FatTree(8, 2), func(l *lab) {
				l.useFolder()
				m := l.start("leaf01", c.settings...)
				// Repaired tables differ from those that a full computation gives.
				l.plug("leaf02", 5, false)
				l.plug("leaf03", 6, false)
				l.power("node009 HCA-1", false)
				for range 2 {
					m.stop()
					m = l.start("leaf01", c.settings...)
					m.wantUp()
					want(l, "blocks written", m.tap.blocks.Load(), 0)
				}
			})
		})
	}
}

func TestDamagedMemoryIsSetAside(t *testing.T) {
	inSketch(t, "A-a", func(l *lab) {
		l.useFolder()
		l.must(l.folder.Write(memoryFile, []byte("format = 1\n[lids]\nnonsense = 4\n")))
		var warning string
		l.folder.Watch(state.Watcher{Fault: func(error) {}, SetAside: func(text string) { warning = text }})
		if _, err := New(Options{Client: mad.NewClient(hardwaretest.Attach(l, l.hardware, "A")), Folder: l.folder}); err != nil || !matches(warning, "sm.toml:3") {
			l.Errorf("got %v and %q, want a warning with the file and the line", err, warning)
		}
	})
}

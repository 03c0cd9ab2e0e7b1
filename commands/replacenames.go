package commands

import (
	"fmt"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/view"
	"isrsh/internal/text/spelling"
)

// draftNames lets a file call nodes by the names that it gives them, whatever they are called now. So it means the same each time.
type draftNames struct {
	names map[mad.GUID]string
	under config.Config
	// seen is the one look at the fabric that all lines share. named tells that it has those names.
	seen  view.Fabric
	named bool
	// wiring is the emulator's directory under them, once it is needed.
	wiring *naming.Directory
	// byName tells that a line has made members of ports by their names.
	byName bool
}

// prepareNames does not index the fabric anew for each line of a list of GUIDs and their names.
func (d *draft) prepareNames(c call) {
	isGUID := func(arg string) bool {
		guid, err := mad.ParseGUID(c.text(arg))
		return err == nil && guid > mad.PermissiveLID
	}
	d.byName = d.byName || strings.HasPrefix(c.Command.Syntax, "member add") && c.Has("NODES") && !isGUID("NODES")
	if d.names != nil && (strings.HasPrefix(c.Command.Syntax, "node-name set") && isGUID("NODE") || config.Same(d.under, c.config(), settings.NodeNames.Decl)) {
		return
	}
	d.names, d.under, d.named, d.wiring = c.Device.NamesUnder(c.config()), c.config(), false, nil
}

func (d *draft) emulated() *naming.Directory {
	if d.wiring == nil {
		d.wiring = d.outer.Device.Emulator.Directory(d.names)
	}
	return d.wiring
}

func (d *draft) fabric() (view.Fabric, error) {
	if d.seen.Subnet == nil {
		f, err := d.outer.fabric()
		if err != nil {
			return f, err
		}
		d.seen = f
	}
	if !d.named {
		d.seen, d.named = d.seen.Renamed(d.names), true
	}
	return d.seen, nil
}

// racked returns the draft together with the places that it has not given yet, whose labels know the nodes that are away.
func (d *draft) racked() config.Config {
	now := d.login.candidate.config()
	var edits []config.Edit
	for guid, p := range settings.RackMembers.All(d.from) {
		if _, placed := settings.RackMembers.Get(now, guid); !placed {
			edit, _ := settings.RackMembers.Set(guid, p) // as sound as it was
			edits = append(edits, edit)
		}
	}
	return now.With(edits...)
}

// warnOfAbsentPorts is for a real fabric, where a host's name stands only for those of its ports that are up.
func (d *draft) warnOfAbsentPorts(wanted config.Config) {
	if !d.byName || d.outer.Device.Emulator != nil {
		return
	}
	var absent []string
	for at := range settings.Members.Changed(d.from, wanted) {
		_, stays := settings.Members.Get(wanted, at)
		if guid, notGUID := mad.ParseGUID(string(at.Item)); notGUID == nil && !stays {
			if _, present := d.seen.ResolveGUID(guid); !present {
				absent = append(absent, fmt.Sprintf("%v in %s", guid, at.Partition))
			}
		}
	}
	if absent != nil {
		d.outer.Warnf("ports that are not in the fabric lose their membership, and may be adapters of hosts that the file names: %s; by match, rack or GUID they would stay",
			spelling.Abridged(absent))
	}
}

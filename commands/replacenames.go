package commands

import (
	"regexp"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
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
	// past is seen with what the history adds, and recalled its directory under the names. Both wait until they are needed.
	past     *topology.Graph
	recalled *naming.Directory
	// byName tells that a line has called nodes by their names.
	byName bool
}

// prepareNames does not index the fabric anew for each line of a list of GUIDs and their names.
func (d *draft) prepareNames(c call) {
	isGUID := func(arg string) bool {
		guid, err := mad.ParseGUID(c.text(arg))
		return err == nil && guid > mad.PermissiveLID
	}
	d.byName = d.byName || c.Has("NODES") && !isGUID("NODES") && !strings.EqualFold(c.text("NODES"), settings.AllNodes) || c.Has("NODE") && !isGUID("NODE")
	if d.names != nil && (strings.HasPrefix(c.Command.Syntax, "node-name set") && isGUID("NODE") || config.Same(d.under, c.config(), settings.NodeNames.Decl)) {
		return
	}
	d.names, d.under, d.named, d.wiring, d.recalled = c.Device.NamesUnder(c.config()), c.config(), false, nil, nil
}

func (d *draft) emulated() *naming.Directory {
	if d.wiring == nil {
		d.wiring = d.outer.Device.Emulator.Directory(d.names)
	}
	return d.wiring
}

// remembered stands in for the emulator's directory on any other fabric, so that a host's name means the same while the host is
// down, boots or lacks an adapter. The fabric must have been seen.
func (d *draft) remembered() *naming.Directory {
	if d.past == nil {
		var err error
		if d.past, err = d.outer.Device.Remembered(d.seen.Graph); err != nil {
			d.outer.Warnf("names stand only for what is in the fabric now: %v", err)
		}
	}
	if d.recalled == nil {
		d.recalled = naming.New(d.past, d.seen.Home, d.names)
	}
	return d.recalled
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

var guidInIndex = regexp.MustCompile(`0x[0-9a-f]{16}`)

// warnOfStrangers tells of settings that go although a name of the file may mean their nodes, and of those that come by the history's word.
func (d *draft) warnOfStrangers(wanted config.Config) {
	if !d.byName || d.seen.Subnet == nil || d.outer.Device.Emulator != nil {
		return
	}
	known, named := d.remembered(), map[mad.GUID]bool{}
	for i := range known.Graph.Nodes {
		if node := &known.Graph.Nodes[i]; !known.HasFactoryName(i) {
			named[node.GUID] = true
			for _, port := range node.Ports {
				named[port.GUID] = true
			}
		}
	}
	var lost, gained []string
	for _, change := range config.Diff(d.from, wanted) {
		if guid, notGUID := mad.ParseGUID(guidInIndex.FindString(change.Index)); notGUID == nil && named[guid] && change.Value != "" {
			if _, present := d.seen.ResolveGUID(guid); !present {
				gained = append(gained, spell(change.Edit))
			}
		}
	}
	if gained != nil {
		d.outer.Warnf("nodes that are away count as they were last seen: %s", spelling.Abridged(gained))
	}
	for _, back := range config.Diff(wanted, d.from) {
		guid, notGUID := mad.ParseGUID(guidInIndex.FindString(back.Index))
		if notGUID == nil && !named[guid] && wanted.Holds(config.Edit{Decl: back.Decl, Index: back.Index}) {
			lost = append(lost, spell(back.Edit))
		}
	}
	if lost != nil {
		d.outer.Warnf("no name in the file stands for these adapters, so they lose what a GUID would keep: %s", spelling.Abridged(lost))
	}
}

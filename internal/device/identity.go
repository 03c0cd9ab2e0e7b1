package device

import (
	"cmp"
	"fmt"

	"isrsh/internal/config/settings"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/view"
)

// Identity is the node at which this switch's management sits.
type Identity struct {
	Model          chassis.Model
	GUID, PortGUID mad.GUID
}

func (d *Device) identify(names *naming.Directory) {
	d.views.mu.Lock()
	defer d.views.mu.Unlock()
	home := &names.Graph.Nodes[names.Home]
	d.views.identity = Identity{names.Layout.ModelOf(names.Home), home.GUID, home.Ports[home.FirstPort()].GUID}
	if d.Emulator != nil {
		d.views.identity.GUID = d.Emulator.Identity()
	}
	d.views.factoryName = fmt.Sprintf("%v-%04x", d.views.identity.Model, uint16(d.views.identity.GUID))
	d.views.latest = view.Fabric{}
}

// Identity returns which switch this is.
func (d *Device) Identity() Identity {
	d.views.mu.Lock()
	defer d.views.mu.Unlock()
	return d.views.identity
}

// Name returns the system name: the configured one, or the model and the end of the GUID.
func (d *Device) Name() string {
	d.views.mu.Lock()
	factory := d.views.factoryName
	d.views.mu.Unlock()
	return cmp.Or(d.Config.Config().Text(settings.SystemName.Decl), factory)
}

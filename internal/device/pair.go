package device

import (
	"cmp"
	"context"

	"isrsh/internal/ib/mad"
	"isrsh/internal/manager/pair"
	"isrsh/internal/manager/pm"
)

func (d *Device) openPair() (err error) {
	d.Pair, err = pair.Open(pair.Options{Folder: d.Folder, Config: d.Config, Events: d.Events, Local: pairedManager{d}})
	return err
}

// startElection lets the manager run, once a paired one has asked its peers. The channel gets the order of its first sweep.
func (d *Device) startElection(ctx context.Context, options Options) <-chan (<-chan error) {
	first := make(chan (<-chan error), 1)
	begin := func() {
		d.steerManager(func(c *control) { c.catchingUp = false })
		first <- d.Manager.Order(d.firstDepth)
	}
	if !d.Pair.IsPaired() {
		begin()
		return first
	}
	d.steerManager(func(c *control) { c.catchingUp = true })
	d.runUntilClosed(ctx, func(ctx context.Context) {
		d.Pair.CatchUp(ctx, options.Serving)
		begin()
	})
	return first
}

func (d *Device) startPair(ctx context.Context, _ Options) error {
	d.runUntilClosed(ctx, d.Pair.Run)
	return nil
}

// pairedManager is this switch's subnet manager as the pair sees it.
type pairedManager struct{ d *Device }

func (m pairedManager) Standing() pair.Standing {
	s := m.d.Manager.Snapshot()
	return pair.Standing{
		// A port whose M_Key was unknown at the start has told its GUID only to the manager.
		Name: m.d.Name(), Port: cmp.Or(s.GUID, m.d.Identity().PortGUID), Runs: m.d.SMEnabled(),
		State: s.State, Master: s.Master, Standbys: s.Standbys, Avoided: m.d.PM.AvoidedLinks(),
	}
}

func (m pairedManager) Avoid(links []pm.AvoidedLink) { m.d.PM.Inherit(links) }

func (m pairedManager) WatchLink(ctx context.Context) {
	if state := m.d.Manager.Snapshot().State; state != mad.SMMaster && state != mad.SMStandby {
		return
	}
	var own mad.PortInfo
	if err := m.d.Client.Get(ctx, mad.Route{}, mad.AttrPortInfo, 0, &own); err == nil && own.State == mad.Down {
		m.d.Manager.Order(0) // it looks for itself whenever it is woken
	}
}

func (m pairedManager) FollowPeers() { m.d.Manager.Order(0) }

func (m pairedManager) Legacy() []byte { return m.d.Manager.Legacy() }

func (m pairedManager) Inherit(master mad.GUID, legacy []byte) error {
	return m.d.Manager.Inherit(master, legacy)
}

func (m pairedManager) PortName(port mad.GUID) string {
	m.d.views.mu.Lock()
	f := m.d.views.latest
	m.d.views.mu.Unlock()
	if subnet := m.d.Manager.Snapshot().Subnet; subnet != nil {
		f = m.d.viewOf(subnet)
	}
	if f.Subnet != nil {
		if end, found := f.ResolveGUID(port); found {
			return f.Name(end.Node)
		}
	}
	return port.String()
}

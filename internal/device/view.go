package device

import (
	"cmp"
	"context"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/history"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/view"
)

// views caches what many logins would otherwise each work out.
type views struct {
	mapped map[mad.GUID]string
	// beforeReset stands in for the fabric while the chip that management sits on is off.
	beforeReset atomic.Pointer[discover.Subnet]
	bounds      routing.BoundCache
	lastBound   atomic.Pointer[knownBound]

	mu          sync.Mutex
	identity    Identity
	factoryName string
	namesOf     *config.Revision
	names       map[mad.GUID]string
	latest      view.Fabric
	// latestOf is the revision whose names latest has.
	latestOf *config.Revision
}

// Names returns the names that users gave to nodes. The caller must not change the map.
func (d *Device) Names() map[mad.GUID]string {
	v, revision := &d.views, d.Config.Current()
	v.mu.Lock()
	defer v.mu.Unlock()
	if !sameNames(v.namesOf, revision) {
		v.names, v.namesOf = d.NamesUnder(revision.Config), revision
	}
	return v.names
}

func sameNames(cached, now *config.Revision) bool {
	return cached != nil && config.Same(cached.Config, now.Config, settings.NodeNames.Decl)
}

// View returns the fabric as the manager last saw it, or if that is not master, as it is now.
func (d *Device) View(ctx context.Context) (view.Fabric, error) {
	if subnet := cmp.Or(d.Manager.Snapshot().Subnet, d.views.beforeReset.Load()); subnet != nil {
		return d.viewOf(subnet), nil
	}
	return d.Scan(ctx)
}

// RecentView is View without a scan, if there has been one before. It is good enough for completing a name.
func (d *Device) RecentView(ctx context.Context) (view.Fabric, error) {
	if f := d.LastView(); f.Subnet != nil {
		return f, nil
	}
	return d.View(ctx)
}

// LastView returns the fabric of the last sweep or scan, or a zero one. It sends no datagram.
func (d *Device) LastView() view.Fabric {
	d.views.mu.Lock()
	latest := d.views.latest.Subnet
	d.views.mu.Unlock()
	if subnet := cmp.Or(d.Manager.Snapshot().Subnet, latest); subnet != nil {
		return d.viewOf(subnet)
	}
	return view.Fabric{}
}

// FreshView is Scan, unless this switch is master and no link has changed since its last sweep.
func (d *Device) FreshView(ctx context.Context) (view.Fabric, error) {
	if subnet := d.Manager.Snapshot().Subnet; subnet != nil {
		if changed, err := subnet.HasChanged(ctx, d.Client); err == nil && !changed {
			return d.viewOf(subnet), nil
		}
	}
	return d.Scan(ctx)
}

// Scan discovers the fabric anew, without changing it.
func (d *Device) Scan(ctx context.Context) (view.Fabric, error) {
	began, tells := time.Now(), d.scansTellOfChanges()
	subnet, err := discover.Scan(ctx, d.Client, discover.Options{})
	if err != nil {
		return view.Fabric{}, err
	}
	subnet.Peers = d.Pair.Ports()
	f := d.viewOf(subnet)
	if tells {
		d.compareScan(f, began)
	}
	return f, nil
}

func (d *Device) viewOf(subnet *discover.Subnet) view.Fabric {
	v, revision, names, known := &d.views, d.Config.Current(), d.Names(), d.recorded()
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.latest.Subnet != subnet || !sameNames(v.latestOf, revision) {
		v.latest, v.latestOf = view.Of(subnet, names), revision
		v.latest.Directory = v.latest.WithLabels(known.Labels)
		v.latest.Recorded = known
	}
	return v.latest
}

// labels returns what the front panels call the ports.
func (d *Device) labels() map[survey.Port]string { return d.recorded().Labels }

// recorded returns what only a twin's source can tell.
func (d *Device) recorded() *survey.Survey {
	if d.Emulator == nil {
		return &survey.Survey{}
	}
	return d.Emulator.Survey()
}

// NamesUnder returns the names that nodes would have under a configuration.
func (d *Device) NamesUnder(c config.Config) map[mad.GUID]string {
	names := map[mad.GUID]string{}
	maps.Copy(names, d.views.mapped)
	maps.Insert(names, settings.NodeNames.All(c))
	return names
}

// ViewDuring returns all that was in the fabric at some time in a span, as far as the history has it.
func (d *Device) ViewDuring(ctx context.Context, span history.Span) (view.Fabric, error) {
	stored, found, err := d.History.FabricDuring(span)
	if err != nil {
		return view.Fabric{}, err
	}
	today, err := d.RecentView(ctx)
	if !found {
		return today, err
	}
	return today.Past(stored.Graph, stored.Self, stored.Names, d.Names()), nil // the past can be asked while the fabric cannot
}

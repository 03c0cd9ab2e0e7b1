package device

import (
	"cmp"
	"context"
	"fmt"

	"isrsh/internal/config/settings"
	"isrsh/internal/emulator"
	"isrsh/internal/event"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/manager/mkeys"
	"isrsh/internal/port/dial"
	"isrsh/sm"
)

// openFabric opens the fabric that the options name, or else the one in the state folder.
func (d *Device) openFabric(ctx context.Context, options Options) error {
	record, err := dial.Recall(d.Folder)
	if err != nil {
		return err
	}
	if record.Fabric != "" && options.FabricID() != "" && options.External != record.Fabric {
		return fmt.Errorf("the state folder %s holds another fabric (%s); give another --state", d.Folder.Path(""), record.Fabric.Label())
	}
	if options.External != "" && emulator.IsStored(d.Folder) {
		return fmt.Errorf("the state folder %s holds another fabric, an emulated one; give another --state", d.Folder.Path(""))
	}
	if d.external = cmp.Or(options.External, record.Fabric); d.external == "" {
		return d.openEmulator(ctx, options)
	}
	return d.openExternal(ctx, options, record)
}

func (d *Device) openEmulator(ctx context.Context, options Options) (err error) {
	isNew := !emulator.IsStored(d.Folder)
	if isNew && options.Source == nil && sm.Remembers(d.Folder) {
		return fmt.Errorf("the state folder %s has managed a fabric, but has neither external.toml nor emulator.toml to say which; put the file back, or name the fabric with --fabric or --model", d.Folder.Path(""))
	}
	d.Emulator, err = emulator.Open(emulator.Options{
		Folder: d.Folder, Source: options.Source, Fallback: emulator.FromModel(chassis.Model{Number: 9288}),
		Attach: options.Attach, Names: d.Names(), Cold: sm.Remembers(d.Folder), Outdated: options.Warn,
		Warn: func(warning string) {
			d.Events.Add(event.FileMissing, warning)
			if options.Warn != nil {
				options.Warn(warning)
			}
		},
	})
	if err != nil {
		return err
	}
	d.Client, d.closers = mad.NewClient(d.Emulator), append(d.closers, d.Emulator.Close)
	d.identify(d.Emulator.Directory(nil))
	if d.firstDepth = d.keptKeys(); isNew {
		d.newTwin = options.Source
	}
	if d.newTwin != nil && d.newTwin.Tables != nil {
		d.Emulator.KeepTables(d.newTwin.Tables)
		return d.install(ctx, d.newTwin.Tables)
	}
	return d.reinstallTables(ctx)
}

func (d *Device) openExternal(ctx context.Context, options Options, record dial.Record) error {
	now := d.Config.Config()
	key := settings.MKey.Get(now)
	earlierKeys, err := mkeys.Recall(d.Folder)
	if err != nil {
		return err
	}
	at := dial.Attachment{Node: options.Attach, Manages: d.control.mode(now), Names: d.Names(), MKey: key, EarlierMKeys: earlierKeys}
	if at.Node == "" && record.Attach != 0 {
		at.Node = record.Attach.String()
	}
	port, err := d.external.Open(ctx, at)
	if err != nil {
		return err
	}
	d.port, d.Client, d.closers = port, mad.NewClient(port), append(d.closers, port.Close)
	d.Client.UseMKey(key)
	d.Client.AddEarlierMKeys(earlierKeys...)
	// A port that wants another M_Key says nothing. The switch starts all the same, so that the key can be set.
	own := mad.NodeInfo{Type: mad.Switch}
	_ = d.Client.Get(ctx, mad.Route{}, mad.AttrNodeInfo, 0, &own)
	alone := &topology.Graph{}
	alone.Add(topology.Node{Type: own.Type, GUID: own.GUID, VendorID: own.VendorID, DeviceID: own.DeviceID}, 1)
	alone.Nodes[0].Ports[alone.Nodes[0].FirstPort()].GUID = own.PortGUID
	d.identify(naming.New(alone, 0, nil))

	d.control.mayTakeOver = options.Serving && d.Folder != nil
	d.control.observes = d.IsLive() && (!d.control.mayTakeOver || record.TakenOverAt == 0 || record.TakenOverAt != own.PortGUID)
	updated := record
	updated.Fabric = d.external
	if options.Attach != "" {
		updated.Attach = own.GUID
	}
	if updated != record {
		updated.Keep(d.Folder)
	}
	return nil
}

// IsLive reports whether the fabric is a real one.
func (d *Device) IsLive() bool { return d.external.IsLive() }

// FabricLabel says what kind of fabric the switch is on.
func (d *Device) FabricLabel() string {
	if d.Emulator == nil {
		return d.external.Label()
	}
	return d.Emulator.Label()
}

// FabricID identifies the fabric that the options name, or is "" if they name none.
func (o Options) FabricID() string {
	if o.Source == nil {
		return string(o.External)
	}
	return o.Source.Graph.Fingerprint()
}

// CheckFabric refuses a FabricID other than that of the fabric that the switch is on.
func (d *Device) CheckFabric(id string) error {
	if id == "" || id == string(d.external) || d.Emulator != nil && id == d.Emulator.Origin() {
		return nil
	}
	return fmt.Errorf("the running switch holds another fabric (%s); give another --state", d.FabricLabel())
}

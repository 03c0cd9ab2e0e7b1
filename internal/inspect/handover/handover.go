// Package handover gathers what OpenSM needs to run a fabric as it runs now, and says what it cannot take over.
package handover

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/format/capture"
	"isrsh/internal/format/opensmconf"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/isolation"
	"isrsh/internal/manager/pkeys"
	"isrsh/internal/text/spelling"
	"isrsh/partition"
	"isrsh/qos"
	"isrsh/sm"
)

// Question is a fabric as just scanned, and the switch that looks at it.
type Question struct {
	Client  *mad.Client
	Manager *sm.Manager
	Fabric  view.Fabric
	Config  config.Config
	Names   map[mad.GUID]string
}

// Handover takes addresses and routes from the fabric, whoever is its master, and the rest from the settings.
type Handover struct {
	opensmconf.Export
	// Differences tell where OpenSM would change the fabric as it is now, and Limits what it will not do for it.
	Differences, Limits []string
}

// Gather only reads. It refuses tables that are not sound.
func Gather(ctx context.Context, q Question) (*Handover, error) {
	f := q.Fabric
	h := &Handover{Export: opensmconf.Export{
		Config: q.Config, Graph: f.Graph, Names: q.Names, Ports: pkeys.Plain(pkeys.Ports(f.Subnet, q.Names)),
		Remembered: q.Manager.LIDs(q.Config), Lanes: map[qos.Class]int{},
	}}
	if err := h.takeAddresses(f); err != nil {
		return nil, err
	}
	tables, err := f.Subnet.LinearTables(ctx, q.Client, f.Subnet.Switches())
	if err != nil {
		return nil, err
	}
	report := routing.Verify(f.Graph, tables)
	report.ManagementUnreachable -= report.BetweenSwitches
	if err := report.Err(); err != nil {
		return nil, fmt.Errorf("the switches' tables are not sound: %w; route verify tells more", err)
	}
	h.Routes = capture.RoutesOf(f.Graph, tables)
	for _, port := range sm.QoSPorts(f.Subnet, q.Config) {
		h.Lanes[port.Class] = max(h.Lanes[port.Class], port.VLs)
	}
	h.listLimits(q)
	return h, h.compare(ctx, q)
}

// takeAddresses makes the settings agree with the ports, since the routes hold for those LIDs only.
func (h *Handover) takeAddresses(f view.Fabric) error {
	var without []string
	var lmcs []uint8
	for end, port := range f.Graph.EndPorts() {
		isSwitch := f.Graph.Nodes[end.Node].IsSwitch()
		switch owner, found := f.LIDs.Owner(int(port.LID)); {
		case port.LID == 0 && (isSwitch || end == f.Subnet.Self):
			return fmt.Errorf("%s has no LID: no manager has brought the subnet up, so there are no tables", f.Port(end))
		case port.LID == 0:
			without = append(without, f.Port(end))
		case !found || owner != end:
			return fmt.Errorf("%s has no LID of its own; route verify tells more", f.Port(end))
		case isSwitch && port.LMC == 0:
		default:
			h.SwitchLMC = h.SwitchLMC || isSwitch
			if !slices.Contains(lmcs, port.LMC) {
				lmcs = append(lmcs, port.LMC)
			}
		}
	}
	if len(lmcs) > 1 {
		return errors.New("the ports have different LMCs, and OpenSM gives all the same")
	}
	if without != nil {
		h.Limits = append(h.Limits, "Ports that have no LID now get no route: "+spelling.Abridged(without)+".")
	}
	if len(f.Subnet.Silent) > 0 {
		h.Limits = append(h.Limits, fmt.Sprintf("Nothing answers behind %s, such as %s: what is there gets no route.",
			spelling.Count(len(f.Subnet.Silent), "port"), f.Port(f.Subnet.Silent[0])))
	}
	own := f.Subnet.Info(f.Subnet.Self)
	take := func(decl *config.Decl, value any) {
		if edit, err := decl.Edit("", fmt.Sprint(value)); err == nil {
			h.Config = h.Config.With(edit)
		}
	}
	if lmcs != nil {
		take(settings.LMC.Decl, lmcs[0])
	}
	take(settings.SubnetPrefix.Decl, fmt.Sprintf("%#x", own.Prefix))
	// OpenSM cannot leave these two alone.
	if settings.MKeyProtection.Get(h.Config) == config.Unset {
		take(settings.MKeyProtection.Decl, own.ProtectBits)
	}
	if settings.MKeyLease.Get(h.Config) == config.Unset {
		take(settings.MKeyLease.Decl, own.MKeyLease)
	}
	return nil
}

// compare finds settings that are not those in force, as on a switch that only observes.
func (h *Handover) compare(ctx context.Context, q Question) error {
	f := q.Fabric
	differs := func(format string, args ...any) { h.Differences = append(h.Differences, fmt.Sprintf(format, args...)) }
	keys, err := isolation.Verify(ctx, q.Client, f, pkeys.Intent{Policy: settings.Policy(q.Config), Names: q.Names}, true)
	if err != nil {
		return err
	}
	if !keys.OK {
		differs("the P_Key tables of %s are not known to follow this switch's partitions, which OpenSM will put in force", spelling.Count(len(keys.Faults), "port"))
	}
	ports, err := q.Manager.PreviewQoS(ctx, f.Subnet, q.Config)
	switch {
	case err != nil:
		return err
	case settings.QoSMode.Get(q.Config) && ports > 0:
		differs("the QoS tables of %s do not follow this switch's settings, which OpenSM will put in force", spelling.Count(ports, "port"))
	case !settings.QoSMode.Get(q.Config) && q.Manager.Snapshot().State != mad.SMMaster:
		h.Limits = append(h.Limits, "QoS is disabled in this switch's settings, and so in the export, whatever the master does.")
	}
	switch own, key := f.Subnet.Info(f.Subnet.Self), settings.MKey.Get(q.Config); {
	case own.MKey != 0 && own.MKey != key:
		differs("the ports have another M_Key than the m-key setting, which is the one exported")
	case own.MKey == 0 && own.ProtectBits > 0 && q.Manager.Snapshot().State != mad.SMMaster:
		differs("the ports may hide another M_Key than the m-key setting, which is the one exported")
	}
	return nil
}

func (h *Handover) listLimits(q Question) {
	c := q.Config
	add := func(holds bool, format string, args ...any) {
		if holds {
			h.Limits = append(h.Limits, fmt.Sprintf(format, args...))
		}
	}
	add(true, "The routes are fixed: OpenSM will not route round a link that fails, nor to a host that is absent now. "+
		"For that, take \"file,\" out of routing_engine; it then computes its own routes with %s.", opensmconf.Counterparts[settings.Algorithm.Get(c)])
	add(true, "OpenSM builds its own multicast trees, and hosts join their groups again.")
	drains := !config.Same(c, config.Config{}, settings.Drained.Decl, settings.DrainedSwitches.Decl) || len(q.Manager.Snapshot().Routing.Request.Avoid) > 0
	add(drains, "OpenSM knows no drains: its multicast trees, and any routes of its own, will use drained links and switches.")
	add(settings.AdaptiveMask.Get(c) != 0, "OpenSM has no adaptive routing, and will not turn it off in the switches: give adaptive-routing disable first.")
	var listed, lanes, own []string
	for _, p := range settings.Policy(c) {
		usesSL := p.Flags.SL != 0
		for _, flags := range p.Groups {
			usesSL = usesSL || flags.SL != 0
		}
		if usesSL {
			lanes = append(lanes, p.Name)
		}
	}
	for at := range settings.Members.All(c) {
		if isRule(at.Item) && !slices.Contains(listed, at.Partition) {
			listed = append(listed, at.Partition)
		}
		if at.Item == partition.Self {
			own = append(own, at.Partition)
		}
	}
	add(own != nil, "The member self will be OpenSM's port alone, no longer this switch's or its peers', in %s.", spelling.Abridged(own))
	add(listed != nil, "Members by pattern or rack are listed as the ports that are there now, in %s.", spelling.Abridged(listed))
	add(lanes != nil && !settings.QoSMode.Get(c), "While QoS is disabled, OpenSM gives SL 0 in place of the SL of %s.", spelling.Abridged(lanes))
}

func isRule(who partition.Selector) bool {
	_, isRack := who.Rack()
	return isRack || strings.HasPrefix(string(who), "match ")
}

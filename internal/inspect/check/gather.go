package check

import (
	"context"
	"slices"
	"time"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// reader fills in the evidence. It sends nothing but Gets.
type reader struct {
	Sources
	e *evidence
	// reachable has the nodes that datagrams reach by LID, as far as is known.
	reachable []bool
	// erring has the ports whose counters were not all zero at the first reading.
	erring []topology.End
}

func newReader(s Sources) *reader {
	e := &evidence{Fabric: s.Fabric, config: s.Config, alarms: s.Alarms, isTwin: s.Twin != nil, lacking: map[string]string{}}
	e.manages = s.Manager != nil && s.Manager.State == mad.SMMaster && s.Manager.Subnet != nil
	r := &reader{Sources: s, e: e}
	if e.isTwin {
		r.takeSource()
	} else {
		e.known.Graph, e.known.HasLMC = e.Graph, true
		e.lack(vendorsOnly, temperatures, cables, bitErrors)
		if !e.isConfigured() {
			e.lack(unconfigured, lids, firmware, errorCounts, partitions, qosTables, routes, multicast)
		}
	}
	return r
}

func gather(ctx context.Context, s Sources) (*evidence, error) {
	r := newReader(s)
	// The tables come first, since they tell which nodes it is no use to ask by LID.
	// All else lies between the two readings of the counters, and gives errors time to rise.
	for _, read := range []func(context.Context) error{
		r.readRoutes, r.readCounters, r.readFirmware, r.readKeys, r.readLanes, r.readMulticast, r.readDays, r.readRise, r.readStates,
	} {
		if err := read(ctx); err != nil {
			return nil, err
		}
	}
	return r.e, nil
}

// takeSource starts from what a twin's file recorded.
func (r *reader) takeSource() {
	e := r.e
	e.known = *r.Twin
	e.lackIf(e.known.Timeouts == nil, notRecorded, silentNodes)
	e.lack(notRecorded, multicast)
	e.lackIf(e.known.Duplicates == nil, notRecorded, guids)
	e.lackIf(e.known.Graph == nil || e.known.Graph.TopLID() == 0 || e.known.ModelledLIDs, notRecorded, lids)
	e.lackIf(e.known.Firmware == nil, notRecorded, firmware)
	e.lackIf(e.known.Managers == nil, notRecorded, managers)
	e.lackIf(e.known.Links == nil, notRecorded, portStates)
	e.lackIf(e.known.Counters == nil, notRecorded, errorCounts)
	e.lackIf(e.known.Temperatures == nil, vendorsOnly, temperatures)
	e.lackIf(e.known.Cables == nil, vendorsOnly, cables)
	e.lackIf(e.known.BitErrors == nil, vendorsOnly, bitErrors)
	if e.known.Managers != nil && e.known.OnlyMaster {
		e.gaps = append(e.gaps, Skipped{"standby managers", notRecorded})
	}
	if e.known.Counters != nil && !e.known.HasRise {
		e.gaps = append(e.gaps, Skipped{"rising errors", notRecorded})
	}
	for _, gap := range e.known.Gaps {
		e.gaps = append(e.gaps, Skipped{"part of the source", gap})
	}
}

// grace is how long the background check gives another manager to finish what it is doing.
const grace = 15 * time.Second

// readStates reads what may be passing: the managers, and once more the ports that were on their way up.
func (r *reader) readStates(ctx context.Context) error {
	e := r.e
	if e.isTwin {
		return nil
	}
	var unsettled []topology.End
	for node := range e.Subnet.Nodes {
		for number := 1; number < len(e.Subnet.Nodes[node].Ports) && e.lacking[lids] == ""; number++ {
			end := topology.End{Node: node, Port: uint8(number)}
			if info := e.Subnet.Info(end); isInactive(info.State) || info.Phys.IsTraining() {
				unsettled = append(unsettled, end)
			}
		}
	}
	if err := r.readManagers(ctx); err != nil {
		return err
	}
	if r.Background && !e.manages && (len(unsettled) > 0 || len(e.managersIn(mad.SMMaster)) != 1 || len(e.silentManagers) > 0) {
		select {
		case <-time.After(grace):
		case <-ctx.Done():
		}
		if err := r.readManagers(ctx); err != nil {
			return err
		}
	}
	e.settled = map[topology.End]bool{}
	var info mad.PortInfo
	return r.Client.Run(ctx, len(unsettled), func(i int, request *mad.Packet) {
		request.SMP(e.Subnet.Route(unsettled[i]), mad.Get, mad.AttrPortInfo, uint32(unsettled[i].Port))
	}, func(i int, reply *mad.Packet, err error) {
		if err == nil {
			reply.Load(&info)
			e.settled[unsettled[i]] = info.State == mad.Active && !info.Phys.IsTraining()
		}
	})
}

func (r *reader) readManagers(ctx context.Context) error {
	e := r.e
	claimants := e.Subnet.Claimants(0)
	// The master's own view of its port may be older than its announcement.
	if e.manages && !slices.Contains(claimants, e.Subnet.Self) {
		claimants = append(claimants, e.Subnet.Self)
	}
	found, silent, err := e.Subnet.AskManagers(ctx, r.Client, mad.SMInfo{}, claimants)
	e.known.Managers, e.silentManagers = []survey.Manager{}, silent
	for _, m := range found {
		e.known.Managers = append(e.known.Managers, survey.Manager{PortGUID: e.Graph.Port(m.Port).GUID, State: m.State, Priority: m.Priority})
	}
	return err
}

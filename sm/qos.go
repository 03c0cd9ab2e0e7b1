package sm

import (
	"context"
	"fmt"
	"slices"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/qos"
)

// qosState is what a master knows of the ports' QoS tables.
type qosState struct {
	// installed lacks the ports whose tables are not known for sure.
	installed map[settings.Socket]*qos.Tables
	// loaded has the ports that keep the tables of a capture, while the QoS settings are those of loadedUnder.
	loaded      map[settings.Socket]bool
	loadedUnder config.Config
}

// planQoS decides whether the ports' tables are this manager's to write. It sends nothing.
func (s *sweep) planQoS(context.Context) error {
	state, enabled := &s.term.qos, settings.QoSMode.Get(s.config)
	// A restart loads a capture again, even one whose QoS tables the settings have replaced since.
	replaced := !s.plannedQoS && s.memory.ownsQoS.Load()
	s.plannedQoS = true
	switch {
	case s.depth&KeepTables != 0 && !replaced:
		*state = qosState{loaded: map[settings.Socket]bool{}, loadedUnder: s.config}
		for end := range managedPorts(s.subnet.Graph) {
			state.loaded[s.qosSocket(end)] = true
		}
		s.memory.noteQoS(false)
	case state.loaded == nil:
		s.memory.noteQoS(enabled || s.memory.ownsQoS.Load())
	case !settings.SameQoS(state.loadedUnder, s.config):
		s.memory.noteQoS(enabled || settings.QoSMode.Get(state.loadedUnder))
		state.loaded = nil
	}
	s.publish(func(snapshot *Snapshot) { snapshot.LoadedQoS = state.loaded != nil })
	if !enabled && !s.memory.ownsQoS.Load() {
		return nil
	}
	s.qosTables = map[topology.End]*qos.Tables{}
	for end, tables := range wantedQoS(s.links, s.config) {
		if s.depth&KeepTables == 0 && s.mayHaveLostQoS(end) {
			delete(state.loaded, s.qosSocket(end))
		}
		if !state.loaded[s.qosSocket(end)] {
			s.qosTables[end] = tables
		}
	}
	return nil
}

func (s *sweep) qosSocket(e topology.End) settings.Socket {
	return settings.Socket{Node: s.guid(e.Node), Port: e.Port}
}

// mayHaveLostQoS goes by a link that is not Active yet, and for a switch's own port by all of them.
func (s *sweep) mayHaveLostQoS(e topology.End) bool {
	ports := s.subnet.Nodes[e.Node].Ports
	if e.Port != 0 || ports[0].State != mad.Active {
		return ports[e.Port].State != mad.Active
	}
	return !slices.ContainsFunc(ports[1:], func(info mad.PortInfo) bool { return info.State == mad.Active })
}

// writeQoS writes the blocks that differ from what a port is known to hold. One
// whose tables are unknown gets them all: to read a switch's maps takes longer.
func (s *sweep) writeQoS(ctx context.Context) error {
	known, installed := s.term.qos.installed, make(map[settings.Socket]*qos.Tables, len(s.qosTables))
	defer s.publish(func(snapshot *Snapshot) { snapshot.UnwrittenQoS = len(s.qosTables) - len(s.term.qos.installed) })
	if s.term.qos.installed = nil; len(s.qosTables) == 0 {
		return nil
	}
	if s.term.plainLaneMaps == nil {
		s.term.plainLaneMaps = map[mad.GUID]bool{}
	}
	var blocks []qosBlock
	for end := range managedPorts(s.subnet.Graph) {
		wanted, has := s.qosTables[end], known[s.qosSocket(end)]
		if wanted == nil || !s.mayWrite(end) {
			continue
		}
		if s.depth&Reconfigure != 0 || s.mayHaveLostQoS(end) || s.namesAnotherMaster(end) {
			has = nil
		}
		blocks = appendQoSBlocks(blocks, s.subnet, !s.term.plainLaneMaps[s.guid(end.Node)], end, has, wanted)
		installed[s.qosSocket(end)] = wanted
	}
	err := s.client.Run(ctx, len(blocks), func(i int, request *mad.Packet) {
		blocks[i].request(s.subnet, mad.Set, request)
	}, func(i int, _ *mad.Packet, err error) {
		if end := blocks[i].end; err != nil {
			s.fail(end, fmt.Sprintf("QoS tables of port %d", end.Port), err)
			delete(installed, s.qosSocket(end))
			if blocks[i].lanes != nil && blocks[i].modifier&allInputPorts != 0 {
				s.term.plainLaneMaps[s.guid(end.Node)] = true
			}
		}
	})
	if err == nil {
		s.term.qos.installed = installed
	}
	return err
}

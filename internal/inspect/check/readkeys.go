package check

import (
	"context"
	"slices"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/manager/pkeys"
)

// chooseKeys decides whose tables are judged: our settings replace those of a twin's source.
func (r *reader) chooseKeys() {
	e := r.e
	configured := !config.Same(config.Config{}, r.Config, settings.PartitionSettings...)
	if e.manages && !r.Manager.LoadedKeys && (configured || !e.isTwin) {
		e.policy = settings.Policy(r.Config)
	}
	recorded := e.keysAreRecorded()
	e.lackIf(e.isTwin && e.policy == nil && !recorded && (!r.Captured || e.manages && !r.Manager.LoadedKeys), notRecorded, partitions)
	e.lackIf(r.Background && e.policy == nil && !recorded, inBackground, partitions)
}

func (e *evidence) keysAreRecorded() bool { return e.policy == nil && e.known.PKeys != nil }

func (r *reader) readKeys(ctx context.Context) error {
	r.chooseKeys()
	e, recorded := r.e, r.e.keysAreRecorded()
	if e.lacking[partitions] != "" {
		return nil
	}
	// A port that is not in service has yet to get its keys.
	ports := slices.DeleteFunc(pkeys.Ports(e.Subnet, r.Names), func(p pkeys.Port) bool {
		return !e.Graph.Nodes[p.Own.End.Node].IsHost() || p.Own.Size == 0 || !recorded && !e.isUp(p.Own.End)
	})
	switch {
	case recorded:
		r.recallKeys(ports)
	case r.Background:
		for i := range ports {
			keys, _ := ports[i].Wanted(e.policy)
			for side, table := range ports[i].Tables() {
				table.Keys, table.Known = keys[side], true
			}
		}
	default:
		for i := range ports {
			if e.policy == nil && !e.filters(&ports[i]) {
				ports[i].Facing.Size = 0 // its table has no effect
			}
		}
		if err := pkeys.Read(ctx, r.Client, e.Subnet, ports, func(topology.End, error) {}); err != nil {
			return err
		}
	}
	var unread []int
	e.keys = slices.DeleteFunc(ports, func(p pkeys.Port) bool {
		for _, table := range p.Tables() {
			if !table.Known {
				unread = append(unread, table.End.Node)
			}
		}
		return !p.Own.Known || !p.Facing.Known
	})
	if len(e.keys) == 0 && len(unread) > 0 {
		e.lack("no host's P_Key table can be read", partitions)
	} else {
		e.unread(partitions, "P_Key tables are unknown of", unread)
	}
	return nil
}

// recallKeys takes the tables from a twin's source. A switch port of which that has none filters nothing.
func (r *reader) recallKeys(ports []pkeys.Port) {
	for i := range ports {
		own, facing := &ports[i].Own, &ports[i].Facing
		own.Keys, own.Known = r.e.known.PKeys[survey.At(r.e.Graph, own.End)]
		if facing.Keys, facing.Known = r.e.known.PKeys[survey.At(r.e.Graph, facing.End)], true; facing.Keys == nil {
			facing.Size = 0
		}
	}
}

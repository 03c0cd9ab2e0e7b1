package job

import (
	"slices"

	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
)

// party is some hosts by their names, and a count of the adapters that name no host: a list of GUIDs tells nobody anything.
type party struct {
	names   []string
	unnamed int
}

func (q *inquiry) partyOf(ports []topology.End) party {
	named := slices.DeleteFunc(slices.Clone(ports), func(end topology.End) bool { return q.HostName(end.Node) == "" && q.hostOf[end.Node] == nil })
	return party{q.namesOf(named), len(ports) - len(named)}
}

func (p party) size() int { return len(p.names) + p.unnamed }

func (p party) hostlist() string { return naming.Hostlist(p.names) }

// words spells the names with list.
func (p party) words(list func([]string) string) string {
	unnamed := spelling.Count(p.unnamed, "unnamed adapter")
	switch {
	case p.unnamed == 0:
		return list(p.names)
	case p.names == nil:
		return unnamed
	default:
		return list(p.names) + " and " + unnamed
	}
}

func (p party) String() string { return p.words(naming.Abridged) }

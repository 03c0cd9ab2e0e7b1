package pull

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/config/settings"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/drain"
	"isrsh/internal/text/spelling"
)

// advise gives a command only if it would be accepted, and would leave no reason standing.
func (q *inquiry) advise() {
	var steps []string
	if hosts := slices.Concat(q.LostHosts, q.weakened); len(hosts) > 0 {
		steps = append(steps, "stop the jobs on "+naming.Hostlist(hosts)+": no drain can spare their links")
	}
	if len(q.Managers) > 0 {
		steps = append(steps, "see that a subnet manager elsewhere is master first")
	}
	command, err := q.drainCommand()
	switch {
	case q.cutsOffHosts():
	case !q.manages():
		steps = append(steps, "have the subnet manager route round it: a drain here moves no route while this switch is not master")
	case q.HostPairs == 0 && q.MulticastLIDs+q.AdaptiveGroups == 0:
	case q.isNeededDrain():
		steps = append(steps, "it is drained, but hosts have no other way that is not: undrain another of their links, or stop their jobs")
	case err != nil:
		steps = append(steps, fmt.Sprintf("it cannot be drained now: %v; undrain another link or switch first", err))
	case q.isDrained():
		steps = append(steps, "it is drained, but the tables do not follow: routing show says why")
	case steps == nil:
		q.Command = command
	default:
		steps = append(steps, command)
	}
	q.Remedy = strings.Join(steps, "; ")
}

func (q *inquiry) isPulled(end topology.End) bool { return q.pulled[end] }

func (q *inquiry) isNeededDrain() bool {
	return q.isDrained() && slices.ContainsFunc(routing.Needed(q.Graph, settings.DrainedIn(q.Graph, q.Config)), q.isPulled)
}

func (q *inquiry) isDrained() bool {
	drained := settings.DrainedIn(q.Graph, q.Config)
	for end := range q.pulled {
		if peer, between := q.Graph.SwitchPeer(end); between && !slices.Contains(drained, end) && !slices.Contains(drained, peer) {
			return false
		}
	}
	return true
}

func (q *inquiry) drainCommand() (string, error) {
	if q.Nodes == nil {
		links := slices.DeleteFunc(slices.Clone(q.Ports), func(end topology.End) bool { _, between := q.Graph.SwitchPeer(end); return !between })
		err := drain.CheckLinks(q.Directory, q.Config, links)
		return fmt.Sprintf("utilities port drain %s %s", spelling.Quote(q.Handle(q.Ports[0].Node)), spellPorts(links)), err
	}
	var switches []int
	var handles []string
	for _, node := range q.Nodes {
		if !q.Graph.Nodes[node].IsSwitch() {
			continue
		}
		handle := q.Handle(node)
		if strings.ContainsAny(handle, ",[]") { // it would be taken for a list
			handle = q.Graph.Nodes[node].GUID.String()
		}
		switches, handles = append(switches, node), append(handles, handle)
	}
	return "utilities switch drain " + spelling.Quote(strings.Join(handles, ",")), drain.CheckSwitches(q.Directory, q.Config, switches, false)
}

// spellPorts writes ascending ports as "1-18,20".
func spellPorts(ends []topology.End) string {
	var spans []string
	for i := 0; i < len(ends); i++ {
		first := i
		for i+1 < len(ends) && ends[i+1].Port == ends[i].Port+1 {
			i++
		}
		span := strconv.Itoa(int(ends[first].Port))
		if i > first {
			span += "-" + strconv.Itoa(int(ends[i].Port))
		}
		spans = append(spans, span)
	}
	return strings.Join(spans, ",")
}

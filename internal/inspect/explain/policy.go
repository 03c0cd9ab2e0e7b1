package explain

import (
	"fmt"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/pathpolicy"
	"isrsh/internal/ib/topology"
)

// Rule is the part of the QoS policy that a path falls under.
type Rule struct {
	// Name is such as "rule 2", "ulp 1" or "default".
	Name  string `json:"name"`
	Use   string `json:"use,omitempty"`
	Level string `json:"level,omitempty"`
	// MTU and Gbps are the level's limits.
	MTU  int     `json:"mtu_limit,omitempty"`
	Gbps float64 `json:"rate_limit_gbps,omitempty"`
}

func ruleOf(m *pathpolicy.Match) *Rule {
	rule := &Rule{Name: m.Name, Use: m.Use, Level: m.Level.Name, Gbps: gbps(m.Level.Rate.Mbps())}
	if m.Level.MTU != 0 {
		rule.MTU = m.Level.MTU.Bytes()
	}
	return rule
}

// query is what a host would state. Linux always names the partition.
func (q *inquiry) query() pathpolicy.Query {
	query := q.Query
	query.PKey, query.HasPKey = q.partition, true
	return query
}

// askForPath returns what subnet administration tells a host.
func (q *inquiry) askForPath(from, to topology.End) ([]mad.PathRecord, error) {
	like := mad.PathRecord{
		SLID: q.Graph.Port(from).LID, DLID: q.Graph.Port(to).LID, PKey: q.partition | mad.FullMember, ServiceID: q.Query.Service, QoSClass: uint32(q.Query.Class),
	}
	named := mad.PathBySLID | mad.PathByDLID | mad.PathByPKey
	if q.Query.HasService {
		named |= mad.PathByServiceID
	}
	if q.Query.HasClass {
		named |= mad.PathByQoSClass
	}
	return q.SA.PathsLike(q.ctx, &like, named)
}

const seePolicy = "change that rule or its level; qos policy show lists them"

// checkPolicy names the rule, and finds the paths that the policy denies.
func (q *inquiry) checkPolicy(from, to topology.End) {
	if q.Policy == nil {
		switch {
		case !q.Query.HasService && !q.Query.HasClass:
		case q.Switch.Manages:
			q.pass(policy, "none is in force, so the service and the class make no difference")
		default:
			q.pass(policy, "not checked: the manager does not tell by which rule it chooses an SL")
		}
		return
	}
	there, back := q.Policy.Between(from, to, q.query()), q.Policy.Between(to, from, q.query())
	q.Rule = ruleOf(there)
	for _, m := range []*pathpolicy.Match{there, back} {
		title := m.Title()
		if m != there {
			title += ", for the way back,"
		}
		switch level := &m.Level; {
		case !level.Allows(q.partition):
			q.find(policy, health.PathDenied, from, seePolicy, "%s of the QoS policy gives %s, so hosts get no path in partition %s", title, level.Effect(), q.Explanation.PKey)
		case q.Question.SL >= 0 && level.SL != pathpolicy.Unset && level.SL != q.Question.SL:
			q.find(policy, health.PathDenied, from, seePolicy, "%s of the QoS policy gives SL %d, so a host that asks for a path on SL %d gets none", title, level.SL, q.Question.SL)
		}
	}
	effect := there.Title() + " gives " + there.Level.Effect()
	if there.Level.Name != "" {
		effect += ", by level " + there.Level.Name
	}
	if back != there {
		effect += fmt.Sprintf("; if %s connects, %s gives %s", q.host(to), back.Name, back.Level.Effect())
	}
	// Hosts ask for a reversible path, which needs the way back to work on its own level too.
	if back != there && q.Question.SL < 0 && !q.fails(policy) && q.UnicastFault() == nil {
		if records, err := q.askForPath(from, to); err == nil && len(records) > 0 && !records[0].Reversible {
			q.find(policy, health.PathDenied, from, seePolicy, "%s of the QoS policy gives the way back %s, which does not get through, so hosts get no reversible path", back.Title(), back.Level.Effect())
		}
	}
	q.pass(policy, "%s", effect)
}

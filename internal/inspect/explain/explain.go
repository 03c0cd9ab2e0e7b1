// Package explain says why a path between two ports fails or is slow. It learns
// all through management datagrams, so it works on any fabric.
package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/pathpolicy"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/diag"
	"isrsh/internal/inspect/shape"
	"isrsh/internal/manager/pathqos"
)

// Question is a path to explain.
type Question struct {
	view.Fabric
	SA       diag.SA
	From, To topology.End
	// SL is negative for that of the path record, and PKey 0 for one that both have.
	SL     int
	PKey   uint16
	Switch Switch
	// Query has the service and the class that the source states. Policy is nil unless this switch applies one.
	Query  pathpolicy.Query
	Policy *pathqos.Policy
	// Twin is what the source of a twin tells of the real fabric, or nil.
	Twin *survey.Survey
}

// Explanation is a path both ways, what was checked, and the one verdict.
type Explanation struct {
	From    string  `json:"from"`
	To      string  `json:"to"`
	SL      uint8   `json:"sl"`
	PKey    string  `json:"pkey"`
	Rule    *Rule   `json:"qos_rule,omitempty"`
	Forward []Hop   `json:"forward"`
	Back    []Hop   `json:"back"`
	Checks  []Check `json:"findings"`
	Verdict Check   `json:"verdict"`
}

type inquiry struct {
	Question
	*Explanation
	ctx      context.Context
	remedies remedies
	// partition is the P_Key that the path is examined in.
	partition uint16
	// keys are those with which the two ends send.
	keys [2]uint16
	// unread tells of the first port on the way whose counters could not be read.
	unread string
	// slow is nil until it is needed.
	slow map[topology.End]shape.SlowLink
}

func newInquiry(ctx context.Context, question Question) *inquiry {
	return &inquiry{
		Question: question, ctx: ctx, remedies: remedies{question.Switch, question.Directory},
		Explanation: &Explanation{From: question.Formal().Port(question.From), To: question.Formal().Port(question.To)},
	}
}

// host names a node, and the port too if it has several in the fabric.
func (q *inquiry) host(e topology.End) string { return Host(q.Directory, e) }

// Host returns the name of an end port's node, with the port if the name alone leaves that open.
func Host(names *naming.Directory, e topology.End) string {
	if hasSibling(names.Graph, e) {
		return names.Port(e)
	}
	return names.Name(e.Node)
}

// hasSibling reports whether a port is one of several that an adapter has cabled.
func hasSibling(g *topology.Graph, e topology.End) bool {
	for port := range g.Nodes[e.Node].Links() {
		if port != e.Port {
			return !g.Nodes[e.Node].IsSwitch()
		}
	}
	return false
}

// Path examines a path. It fails only if ctx ends.
func Path(ctx context.Context, question Question) (*Explanation, error) {
	q, from, to := newInquiry(ctx, question), question.From, question.To
	addressed := q.checkAddresses(from, to)
	q.checkMembership(from, to)
	if q.Explanation.SL = q.serviceLevel(from, to); addressed {
		q.Forward, q.Back = q.follow(from, to, q.keys[0]), q.follow(to, from, q.keys[1])
	}
	q.checkPolicy(from, to)
	// What lies behind a break has not been seen, so nothing more can pass.
	if !q.fails(portState) && !q.fails(route) {
		if q.Twin != nil && q.Twin.Links == nil {
			q.pass(portState, "not checked: the source has no port states; on the twin all links on the way are Active")
		}
		q.pass(portState, "all links on the way are Active")
		q.pass(route, "it arrives both ways")
		q.pass(lanes, "SL %d has a working VL on every link", q.Explanation.SL)
		if q.unread != "" {
			q.pass(linkErrors, "not checked: %s", q.unread)
		}
		q.pass(linkErrors, "no link on the way has counted physical errors")
		q.checkMulticast(from, to)
		q.checkRates()
	}
	q.Verdict = slices.MaxFunc(q.Checks, func(a, b Check) int { return cmp.Compare(a.outcome(), b.outcome()) })
	if q.Verdict.Fault == nil {
		q.Verdict = Check{Passed: "the path works both ways; " + q.Checks[len(q.Checks)-1].Passed}
		if q.Rule != nil && q.Rule.Gbps > 0 {
			q.Verdict.Passed += fmt.Sprintf("; the QoS policy limits a connection to %g Gb/s", q.Rule.Gbps)
		}
		if q.unread != "" {
			q.Verdict.Passed += "; its errors were not checked"
		}
	}
	return q.Explanation, ctx.Err()
}

// Absent is the explanation for a port that is not in the fabric at all.
func Absent(why health.Finding) *Explanation {
	check := Check{Name: portState, Fault: &why}
	return &Explanation{Forward: []Hop{}, Back: []Hop{}, Checks: []Check{check}, Verdict: check}
}

// UnicastFault returns the first finding that stops packets between the two ends, or nil.
func (e *Explanation) UnicastFault() *health.Finding {
	for _, check := range e.Checks {
		if check.outcome() == fails && check.Name != multicast {
			return check.Fault
		}
	}
	return nil
}

// Err is nil unless the path fails.
func (e *Explanation) Err() error {
	if e.Verdict.outcome() == fails {
		return fmt.Errorf("the path fails: %s", e.Verdict.Fault.Cause)
	}
	return nil
}

// LinkWentDown is why a node is absent, going by the last event about its link.
func LinkWentDown(name string, last event.Event, when string) health.Finding {
	return health.NodeAbsent.At(health.Place{Subject: last.Subject, Nodes: last.Nodes},
		"%s is not in the fabric: its port is down; at %s %s", name, when, last.Message).MendedBy("check that the node is on, and reseat that cable")
}

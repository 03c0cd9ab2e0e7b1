// Package explain says why a path between two ports fails or is slow. It learns
// all through management datagrams, so it works on any fabric.
package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/diag"
)

// Question is a path to explain.
type Question struct {
	view.Fabric
	SA       diag.SA
	From, To topology.End
	// SL is negative for that of the path record, and PKey 0 for one that both have.
	SL   int
	PKey uint16
	// Remedies words the commands that mend a fault.
	Remedies Remedies
}

// Remedies returns commands of the shell, or advice where no command helps.
type Remedies interface {
	StartManager() string
	Reroute() string
	// MendLink is for a link that is down or degraded, which should run at the given rate.
	MendLink(at topology.End, width mad.Width, speed mad.Speed) string
	AddMember(pkey uint16, ports ...topology.End) string
	LowerGroup(pkey uint16, setting string, value float64) string
	MapLevel(sl uint8) string
	WeighLane(vl uint8) string
}

// Severity orders findings.
type Severity int

// The severities.
const (
	Fine Severity = iota
	Slow
	Fails
)

// MarshalText implements encoding.TextMarshaler.
func (s Severity) MarshalText() ([]byte, error) {
	return []byte([...]string{"ok", "slow", "fails"}[s]), nil
}

// Finding is the outcome of one check.
type Finding struct {
	Check    string   `json:"check"`
	Severity Severity `json:"outcome"`
	Cause    string   `json:"cause"`
	Remedy   string   `json:"remedy,omitempty"`
}

// Explanation is a path both ways, what was checked, and the one verdict.
type Explanation struct {
	From     string    `json:"from"`
	To       string    `json:"to"`
	SL       uint8     `json:"sl"`
	PKey     string    `json:"pkey"`
	Forward  []Hop     `json:"forward"`
	Back     []Hop     `json:"back"`
	Findings []Finding `json:"findings"`
	Verdict  Finding   `json:"verdict"`
}

type inquiry struct {
	Question
	*Explanation
	ctx context.Context
	// keys are those with which the two ends send.
	keys [2]uint16
}

func (q *inquiry) find(check string, severity Severity, remedy, format string, args ...any) {
	finding := Finding{check, severity, fmt.Sprintf(format, args...), remedy}
	if !slices.Contains(q.Findings, finding) {
		q.Findings = append(q.Findings, finding)
	}
}

// host names a node, and the port too if it has several in the fabric.
func (q *inquiry) host(e topology.End) string { return Host(q.Directory, e) }

// Host returns the name of an end port's node, with the port if the name alone leaves that open.
func Host(names *naming.Directory, e topology.End) string {
	if HasSibling(names.Graph, e) {
		return names.Port(e)
	}
	return names.Name(e.Node)
}

// HasSibling reports whether a port is one of several that an adapter has cabled.
func HasSibling(g *topology.Graph, e topology.End) bool {
	for port := range g.Nodes[e.Node].Links() {
		if port != e.Port {
			return !g.Nodes[e.Node].IsSwitch()
		}
	}
	return false
}

// pass records a check in which nothing was found.
func (q *inquiry) pass(check, format string, args ...any) {
	if !slices.ContainsFunc(q.Findings, func(f Finding) bool { return f.Check == check }) {
		q.find(check, Fine, "", format, args...)
	}
}

// Path examines a path. It fails only if ctx ends.
func Path(ctx context.Context, question Question) (*Explanation, error) {
	from, to := question.From, question.To
	q := &inquiry{Question: question, ctx: ctx, Explanation: &Explanation{From: question.Port(from), To: question.Port(to)}}
	addressed := q.checkAddresses(from, to)
	q.checkMembership(from, to)
	if q.Explanation.SL = q.serviceLevel(from, to); addressed {
		q.Forward, q.Back = q.follow(from, to, q.keys[0]), q.follow(to, from, q.keys[1])
	}
	// What lies behind a break has not been seen, so nothing more can pass.
	if !q.fails(portState) && !q.fails(route) {
		q.pass(portState, "all links on the way are Active")
		q.pass(route, "it arrives both ways")
		q.pass(lanes, "SL %d has a working VL on every link", q.Explanation.SL)
		q.pass(linkErrors, "no link on the way has counted physical errors")
		q.checkMulticast(from, to)
		q.checkRates()
	}
	q.Verdict = slices.MaxFunc(q.Findings, func(a, b Finding) int { return cmp.Compare(a.Severity, b.Severity) })
	if q.Verdict.Severity == Fine {
		q.Verdict = Finding{Cause: "the path works both ways; " + q.Findings[len(q.Findings)-1].Cause}
	}
	return q.Explanation, ctx.Err()
}

// Absent is the explanation for a port that is not in the fabric at all.
func Absent(cause, remedy string) *Explanation {
	finding := Finding{portState, Fails, cause, remedy}
	return &Explanation{Forward: []Hop{}, Back: []Hop{}, Findings: []Finding{finding}, Verdict: finding}
}

// UnicastFault returns the first finding that stops packets between the two ends.
func (e *Explanation) UnicastFault() (Finding, bool) {
	for _, f := range e.Findings {
		if f.Severity == Fails && f.Check != multicast {
			return f, true
		}
	}
	return Finding{}, false
}

// Err is nil unless the path fails.
func (e *Explanation) Err() error {
	if e.Verdict.Severity == Fails {
		return fmt.Errorf("the path fails: %s", e.Verdict.Cause)
	}
	return nil
}

// Package job says why the traffic between a job's hosts fails or is slow. It only reads.
package job

import (
	"context"
	"time"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/check"
	"isrsh/internal/inspect/congestion"
	"isrsh/internal/inspect/explain"
	"isrsh/internal/inspect/report"
	"isrsh/internal/inspect/shape"
)

// Question is a job to explain.
type Question struct {
	Sources check.Sources
	// Swept tells that the fabric is as the last sweep saw it, and not as it was discovered just now.
	Swept bool
	// Now tells which waivers hold.
	Now time.Time
	// Nodes is a hostlist.
	Nodes string
	// Path has all that a question about one of the job's paths takes, but for the two ends.
	Path     explain.Question
	Counters Counters
	// Groups returns the ports among which switches choose for an SL, by node, or nil if the tables alone decide.
	Groups func(sl uint8) []routing.SwitchGroups
	// WhyAbsent returns nil if nothing is known of a name that no node in the fabric has.
	WhyAbsent func(name string) *health.Finding
}

// Explanation is the one verdict, and its grounds.
type Explanation struct {
	Nodes string `json:"nodes"`
	// Span is nil if it is about now.
	Span    *Span   `json:"span,omitempty"`
	Verdict Verdict `json:"verdict"`
	// Findings are ranked by the harm that they do to this job.
	Findings  []report.Finding `json:"findings"`
	Placement Placement        `json:"placement"`
	Links     Links            `json:"links"`
	Waiting   Waiting          `json:"waiting"`
	// Partition is nil if the hosts share none, or that is unknown.
	Partition *Partition      `json:"partition"`
	Patterns  []Pattern       `json:"patterns"`
	Others    Others          `json:"others"`
	Skipped   []check.Skipped `json:"skipped"`
	// Verbose makes the text list all that JSON has.
	Verbose bool `json:"-"`
}

type inquiry struct {
	Question
	view.Fabric
	*Explanation
	// then is nil unless the inquiry is about the past, and absent has the names that nothing had then.
	then    *period
	absent  []string
	shape   *shape.Shape
	checked check.Stages
	hosts   []*host
	// hostOf has the job's adapters, by node.
	hostOf map[int]*host
	rails  []rail

	tables routing.Tables
	// blocksRead are those of the tables, and unread has the switches that failed to give one.
	blocksRead map[int]bool
	unread     map[int32]bool
	network    *congestion.Network
	groups     []routing.SwitchGroups
	// doubt says why the real routes may be others.
	doubt string
	// loads are parallel to patterns.
	loads []*congestion.Load
	// crossed has the ports that the job's traffic leaves by, cables one end of each of their links, and passed the switches.
	crossed []topology.End
	cables  []topology.End
	passed  map[int]bool
	// drained has both ends of the links that it could take if they were not, the lower first.
	drained []topology.End
	counted map[topology.End]*Counted
	// untraced is the finding of the absent hosts of which nothing is known, or nil.
	untraced *health.Finding
	faults   []fault
}

func newInquiry(question Question) *inquiry {
	return &inquiry{Question: question, Fabric: question.Sources.Fabric, Explanation: &Explanation{
		Nodes: question.Nodes, Findings: []report.Finding{}, Patterns: []Pattern{}, Skipped: []check.Skipped{},
	}}
}

// Explain fails only if the hostlist is wrong, the fabric cannot be read at all, or with ErrStale.
func Explain(ctx context.Context, question Question) (*Explanation, error) {
	q := newInquiry(question)
	inferred := make(chan *shape.Shape, 1)
	go func() { inferred <- check.Cabling(question.Sources) }()
	if err := q.findHosts(ctx); err != nil {
		return nil, err
	}
	members, err := q.readKeys(ctx)
	if err == nil {
		q.checked, err = check.Begin(ctx, q.Sources)
	}
	if err != nil {
		return nil, err
	}
	q.shape = <-inferred
	q.findRails()
	q.checkPartition(ctx, members)
	for _, step := range []func(context.Context) error{q.followRoutes, q.readCounters, q.countErrors, q.checkWaiting, q.checkIntruders} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	q.checkLinks()
	q.checkErrors()
	q.checkStates()
	q.checkSlowBeside()
	found := q.checked.Findings(q.shape)
	q.traceAbsent(found)
	q.checkCabling(found)
	if err := q.takeFindings(ctx, found); err != nil {
		return nil, err
	}
	if q.ratesCompare() {
		q.ratePatterns()
	}
	if err := q.findOthers(ctx); err != nil {
		return nil, err
	}
	q.judge()
	return q.Explanation, ctx.Err()
}

func (q *inquiry) skip(what, reason string) {
	q.Skipped = append(q.Skipped, check.Skipped{Check: what, Reason: reason})
}

func (q *inquiry) peer(e topology.End) topology.End {
	peer, _ := q.Graph.Port(e).Peer()
	return peer
}

func (q *inquiry) mbps(e topology.End) float64 { return float64(max(q.Graph.Port(e).DataMbps(), 1)) }

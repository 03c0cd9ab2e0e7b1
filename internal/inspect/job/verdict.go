package job

import (
	"cmp"
	"fmt"
	"slices"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/naming"
	"isrsh/internal/inspect/check"
	"isrsh/internal/inspect/report"
	"isrsh/internal/text/spelling"
)

// Verdict is what matters most to a job.
type Verdict struct {
	Outcome Outcome `json:"outcome"`
	// Code is that of the first finding, if the verdict is about that.
	Code   string `json:"code,omitempty"`
	Cause  string `json:"cause"`
	Remedy string `json:"remedy,omitempty"`
	// Drop is a hostlist of those without which the job would be rid of faults.
	Drop string `json:"drop,omitempty"`
	// Gain is that of the remedy, and DropGain that of the drop.
	Gain     string `json:"gain,omitempty"`
	DropGain string `json:"drop_gain,omitempty"`

	drop []string
}

// Outcome sorts verdicts.
type Outcome string

// The outcomes. A limited job has no fault, but the fabric's design or routes hold it well below its hosts' rate.
// One at risk meets a fault that is not seen to slow it.
const (
	OK      Outcome = "ok"
	Limited Outcome = "limited"
	AtRisk  Outcome = "at-risk"
	Slow    Outcome = "slow"
	Fails   Outcome = "fails"
)

// limited is the part of its hosts' rate below which a job counts as held back.
const limited = 0.8

// fault is a finding, and what it means to this job.
type fault struct {
	health.Finding
	// pace ranks it: roughly the part of its speed that it leaves the job.
	pace float64
	// drop has the hosts without which it would not matter.
	drop []string
	// gain is that of its remedy, where the patterns cannot tell.
	gain string
}

// find returns a fault that can be amended until the next is found.
func (q *inquiry) find(f health.Finding, pace float64) *fault {
	q.faults = append(q.faults, fault{Finding: f, pace: pace})
	return &q.faults[len(q.faults)-1]
}

// stops reports a fault with which some of the job's traffic does not arrive.
func (f fault) stops() bool { return f.pace <= 0 && f.Code.Severity == event.Critical }

// fails reports that the hosts which are in the fabric cannot all talk.
func (q *inquiry) fails() bool {
	return slices.ContainsFunc(q.faults, func(f fault) bool { return f.stops() && f.Code != health.NodeAbsent })
}

// Err is nil unless a fault was found.
func (e *Explanation) Err() error {
	if len(e.Findings) == 0 {
		return nil
	}
	return fmt.Errorf("the job meets %s", spelling.Count(len(e.Findings), "fault"))
}

func (q *inquiry) judge() {
	slices.SortStableFunc(q.Skipped, func(a, b check.Skipped) int {
		return cmp.Or(cmp.Compare(a.Check, b.Check), cmp.Compare(a.Reason, b.Reason))
	})
	slices.SortStableFunc(q.faults, func(a, b fault) int {
		return cmp.Or(cmp.Compare(a.pace, b.pace), cmp.Compare(b.Code.Severity, a.Code.Severity), naming.CompareNames(a.Source, b.Source))
	})
	for _, f := range q.faults {
		q.Findings = append(q.Findings, report.Finding{Finding: f.Finding})
	}
	if len(q.faults) == 0 {
		q.judgeSound()
		return
	}
	worst := q.faults[0]
	if q.outweighs(worst) {
		if q.Verdict.Outcome = Slow; worst.pace >= atRisk {
			q.Verdict.Outcome = Limited
		}
		q.explainLimit(q.slowest())
		return
	}
	q.Verdict = Verdict{Outcome: Slow, Code: worst.Code.Name, Cause: worst.Cause, Remedy: worst.Remedy, Gain: worst.gain}
	switch {
	case worst.stops():
		q.Verdict.Outcome = Fails
	case worst.pace >= atRisk:
		q.Verdict.Outcome = AtRisk
	case worst.gain == "":
		q.Verdict.Gain = q.gainOfMending()
	}
	var drop []string
	for _, f := range q.faults {
		drop = append(drop, f.drop...)
	}
	if worst.drop != nil {
		q.suggestDrop(drop)
	}
}

// slowest returns the pattern that fares worst. There must be one.
func (q *inquiry) slowest() Pattern {
	return slices.MinFunc(q.Patterns, func(a, b Pattern) int { return cmp.Compare(a.Gbps, b.Gbps) })
}

// judgeSound never says more than was seen.
func (q *inquiry) judgeSound() {
	v := &q.Verdict
	if v.Outcome, v.Cause = OK, "no fault was found"; len(q.Skipped) > 0 {
		v.Cause += " in what could be seen"
	}
	if len(q.Patterns) == 0 {
		return
	}
	if p := q.slowest(); p.Gbps >= limited*p.LineGbps {
		gets := "the slower of all-to-all and ring would get"
		if p.OwnRoutes && q.doubt != "" {
			gets = "the cabling allows all-to-all and ring"
		}
		v.Cause += fmt.Sprintf(", and %s %s of the hosts' rate", gets, percent(p.Gbps, p.LineGbps))
	} else {
		v.Outcome, v.Cause = Limited, v.Cause+", but "
		q.explainLimit(p)
	}
}

// outweighs reports that the real routes or the design cost the job much more than its worst fault, unless that is critical.
func (q *inquiry) outweighs(worst fault) bool {
	if len(q.Patterns) == 0 || worst.Code.Severity == event.Critical && worst.pace >= atRisk {
		return false
	}
	p := q.slowest()
	// What mending links and adapters would cure is not their doing.
	return p.Gbps < limited*worst.pace*p.LineGbps && p.Gbps >= limited*slices.Min(q.rates(scenario{mended: true}))
}

package job

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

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
	// Code is that of the first finding, if there is one.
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
const (
	OK      Outcome = "ok"
	Limited Outcome = "limited"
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
		return cmp.Or(cmp.Compare(a.pace, b.pace), naming.CompareNames(a.Source, b.Source))
	})
	for _, f := range q.faults {
		q.Findings = append(q.Findings, report.Finding{Finding: f.Finding})
	}
	if len(q.faults) == 0 {
		q.judgeSound()
		return
	}
	worst := q.faults[0]
	q.Verdict = Verdict{Outcome: Slow, Code: worst.Code.Name, Cause: worst.Cause, Remedy: worst.Remedy, Gain: worst.gain}
	if worst.stops() {
		q.Verdict.Outcome = Fails
	} else if worst.gain == "" {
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

// judgeSound never says more than was seen.
func (q *inquiry) judgeSound() {
	v, unseen := &q.Verdict, []string{}
	for _, s := range q.Skipped {
		unseen = append(unseen, s.Check)
	}
	v.Outcome, v.Cause = OK, "no fault was found"
	if len(unseen) > 0 {
		v.Cause += " in what could be seen"
	}
	if len(q.Patterns) == 0 {
		return
	}
	p := slices.MinFunc(q.Patterns, func(a, b Pattern) int { return cmp.Compare(a.Gbps, b.Gbps) })
	if p.Gbps >= limited*p.LineGbps || len(p.HotLinks) == 0 {
		v.Cause += fmt.Sprintf(", and the slower of all-to-all and ring would get %s of the hosts' rate", percent(p.Gbps, p.LineGbps))
		return
	}
	v.Outcome, v.Cause = Limited, fmt.Sprintf("%s, but %s would get %s of the hosts' rate", v.Cause, p.Name, percent(p.Gbps, p.LineGbps))
	switch hot := p.HotLinks[0]; {
	case q.hostsAt(hot.out) != nil:
		v.Cause += fmt.Sprintf(": the link from %s is slower than those of the other hosts", hot.Link)
		q.suggestDrop(q.slowerHosts())
	case p.Gbps >= limited*p.BestGbps:
		v.Cause += ": the links between its switches are too few for more"
		if v.Remedy = "none within this placement"; q.Placement.Leaves.Fewest < q.Placement.Leaves.Used || q.Placement.Pods.Fewest < q.Placement.Pods.Used {
			v.Remedy = "place the job on fewer leaves or pods; utilities topology export slurm tells Slurm where they are"
		}
	case q.ownRoutes():
		v.Cause += fmt.Sprintf(" on our routes, which crowd the link from %s", hot.Link)
	default:
		v.Cause += fmt.Sprintf(": its routes crowd the link from %s", hot.Link)
	}
	if v.Remedy == "" && v.Drop == "" && q.hostsAt(p.HotLinks[0].out) == nil {
		v.Remedy = "give the job whole leaves, or let the switches route it adaptively"
		v.Gain = fmt.Sprintf("%s from %g up to %g Gb/s a host", p.Name, p.Gbps, p.BestGbps)
	}
}

func (q *inquiry) slowerHosts() (names []string) {
	for _, r := range q.rails {
		for _, port := range r.ports {
			if q.mbps(port) < limited*r.mbps {
				names = append(names, q.hostOf[port.Node].name)
			}
		}
	}
	return names
}

func percent(part, whole float64) string { return fmt.Sprintf("%.0f%%", 100*part/whole) }

// suggestDrop gives no advice that leaves less than half of the job.
func (q *inquiry) suggestDrop(names []string) {
	without, left := map[string]bool{}, 0
	for _, name := range names {
		without[name] = true
	}
	for _, h := range q.hosts {
		if !without[h.name] {
			left++
		}
	}
	if len(names) == 0 || left < 2 || 2*left < len(q.hosts) {
		return
	}
	v := &q.Verdict
	v.drop, v.Drop = names, naming.Hostlist(names)
	if v.DropGain = fmt.Sprintf("%d hosts are left", left); len(q.Patterns) == 0 {
		return
	}
	var paces []float64
	for _, load := range q.lay(without) {
		paces = append(paces, min(q.pace(load, q.mbps), q.adapterPace(without)))
	}
	if changes := q.changes(paces); changes != "" {
		v.DropGain += ", and " + changes
	}
}

// gainOfMending keeps the routes as they are, and mends all slow links and missing adapters: one alone may gain nothing.
func (q *inquiry) gainOfMending() string {
	if len(q.Patterns) == 0 {
		return ""
	}
	var paces []float64
	for _, load := range q.loads {
		paces = append(paces, q.pace(load, q.soundMbps))
	}
	mended := 0
	for _, f := range q.faults {
		if f.Code.Name == health.LinkSlow.Name || f.Code.Name == health.AdapterMissing.Name {
			mended++
		}
	}
	switch changes := q.changes(paces); {
	case changes == "":
		return "none for all-to-all or ring, which it does not hold back; a single flow may gain"
	case mended > 1:
		return fmt.Sprintf("with all %d faults of links and adapters mended, %s", mended, changes)
	default:
		return changes
	}
}

// changes words what other paces, parallel to the patterns, would gain.
func (q *inquiry) changes(paces []float64) string {
	var names, parts []string
	for kind, p := range q.Patterns {
		if then := gbps(q.lineMbps() * paces[kind]); then != p.Gbps {
			names, parts = append(names, p.Name), append(parts, fmt.Sprintf("from %g to %g", p.Gbps, then))
		}
	}
	switch {
	case parts == nil:
		return ""
	case len(parts) == 1:
		return fmt.Sprintf("%s goes %s Gb/s a host", names[0], parts[0])
	case parts[0] == parts[1]:
		return fmt.Sprintf("%s go %s Gb/s a host", strings.Join(names, " and "), parts[0])
	default:
		return fmt.Sprintf("%s goes %s Gb/s a host, %s %s", names[0], parts[0], names[1], parts[1])
	}
}

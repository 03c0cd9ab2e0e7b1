// Package report ranks, narrows and waives what a fabric check found, and shows it as text, JSON, a page and alarms.
package report

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/check"
	"isrsh/internal/inspect/shape"
	"isrsh/internal/text/spelling"
)

// Report is the verdict on a fabric.
type Report struct {
	Time time.Time `json:"time"`
	// Fabric says what was checked, such as "emulated twin of cluster.txt".
	Fabric string `json:"fabric"`
	topology.Census
	Hosts int          `json:"hosts"`
	Shape *shape.Shape `json:"shape"`
	// Only has the nodes that the report is narrowed to, as the user named them.
	Only string `json:"only,omitempty"`
	// Findings are ranked, and have no waiver.
	Findings []Finding       `json:"findings"`
	Waived   []Finding       `json:"waived"`
	Checked  []string        `json:"checked"`
	Skipped  []check.Skipped `json:"skipped"`
	OK       bool            `json:"ok"`
	// Verbose makes the text list every finding.
	Verbose bool `json:"-"`

	view view.Fabric
	// lasts is how long it holds if nothing changes.
	lasts time.Duration
}

// Finding is a health.Finding as a report has it.
type Finding struct {
	health.Finding
	// Waiver has the reason for which it is accepted.
	Waiver string
}

// Record is a finding as JSON has it.
type Record struct {
	Code     string         `json:"code"`
	Severity event.Severity `json:"severity"`
	Subject  string         `json:"subject"`
	Nodes    []mad.GUID     `json:"nodes"`
	Cause    string         `json:"cause"`
	Remedy   string         `json:"remedy"`
	Waiver   string         `json:"waiver,omitempty"`
}

// Record returns what JSON has of a finding.
func (f Finding) Record() Record {
	return Record{f.Code.Name, f.Code.Severity, cmp.Or(f.Source, f.Key), append([]mad.GUID{}, f.Nodes...), f.Cause, f.Remedy, f.Waiver}
}

// MarshalJSON implements json.Marshaler.
func (f Finding) MarshalJSON() ([]byte, error) { return json.Marshal(f.Record()) }

// New makes the report on an outcome, with the waivers that a configuration has at a time.
func New(label string, f view.Fabric, o check.Outcome, c config.Config, now time.Time) *Report {
	r := &Report{
		Time: now.Truncate(time.Second), Fabric: label, Census: f.Graph.Census(), Hosts: len(f.Hosts()), Shape: o.Shape, view: f,
		Findings: []Finding{}, Waived: []Finding{}, Checked: append([]string{}, o.Checked...), Skipped: append([]check.Skipped{}, o.Skipped...),
	}
	for _, found := range ranked(o.Findings) {
		if reason := waiverOf(found, c, now); reason != "" {
			r.Waived = append(r.Waived, Finding{found, reason})
		} else {
			r.Findings = append(r.Findings, Finding{Finding: found})
		}
	}
	r.lasts = longestGap
	for _, w := range settings.Waivers.All(c) {
		if w.Until.After(now) {
			r.lasts = min(r.lasts, w.Until.Sub(now))
		}
	}
	r.OK = r.Err() == nil
	return r
}

// ranked orders findings by severity, and keeps those of a code together: first the code whose findings touch the most.
func ranked(findings []health.Finding) []health.Finding {
	impacts := map[health.Code]int{}
	for _, f := range findings {
		impacts[f.Code] += f.Impact
	}
	rank := func(f health.Finding) int { return slices.Index(event.Severities, f.Code.Severity) }
	return slices.SortedStableFunc(slices.Values(findings), func(a, b health.Finding) int {
		if a.Code != b.Code {
			return cmp.Or(rank(b)-rank(a), impacts[b.Code]-impacts[a.Code], strings.Compare(a.Code.Name, b.Code.Name))
		}
		return cmp.Or(b.Impact-a.Impact, naming.CompareNames(a.Source, b.Source), strings.Compare(a.Key, b.Key))
	})
}

// Narrow keeps what concerns some nodes: their own findings, those of the switches that they hang on, and those of the whole subnet.
func (r *Report) Narrow(words string) error {
	chosen, err := r.view.Select(words)
	if err != nil {
		return err
	}
	if chosen.Ends == nil {
		return r.view.Refuse(chosen.Absent)
	}
	g, named, leaves := r.view.Graph, map[mad.GUID]bool{}, map[mad.GUID]bool{}
	for _, end := range chosen.Ends {
		node := &g.Nodes[end.Node]
		named[node.GUID] = true
		for _, peer := range node.Links() {
			if !node.IsSwitch() {
				leaves[g.Nodes[peer.Node].GUID] = true
			}
		}
	}
	isHost := func(guid mad.GUID) bool {
		node, present := g.Find(guid)
		return present && g.Nodes[node].IsHost()
	}
	concerns := func(member []mad.GUID) bool {
		has := func(set map[mad.GUID]bool) bool {
			return slices.ContainsFunc(member, func(guid mad.GUID) bool { return set[guid] })
		}
		// A neighbour's cable to the same leaf is not theirs.
		return has(named) || has(leaves) && !slices.ContainsFunc(member, isHost)
	}
	foreign := func(f Finding) bool { return len(f.Nodes) > 0 && !slices.ContainsFunc(f.Members(), concerns) }
	r.Only, r.Findings, r.Waived = words, slices.DeleteFunc(r.Findings, foreign), slices.DeleteFunc(r.Waived, foreign)
	if chosen.Absent != nil {
		r.Findings = slices.Insert(r.Findings, 0, absence(chosen.Absent))
	}
	r.OK = r.Err() == nil
	return nil
}

// absence tells of names that were asked about, and that nothing in the fabric has.
func absence(names []string) Finding {
	list := naming.Abridged(names)
	found := health.NodeAbsent.At(health.Place{Subject: event.Subject{Key: list}}, "nothing in the fabric is called %s", list).
		MendedBy("see that each is on, is cabled, and has named its adapters (rdma-ndd)")
	found.Code.Title = "Nodes that are not in the fabric"
	return Finding{Finding: found}
}

// Count returns how many findings of a severity have no waiver.
func (r *Report) Count(severity event.Severity) (count int) {
	for _, f := range r.Findings {
		if f.Code.Severity == severity {
			count++
		}
	}
	return count
}

// Err is nil unless a warning or worse has no waiver.
func (r *Report) Err() error {
	var parts []string
	if n := r.Count(event.Critical); n > 0 {
		parts = append(parts, spelling.Count(n, "critical fault"))
	}
	if n := r.Count(event.Warning); n > 0 {
		parts = append(parts, spelling.Count(n, "warning"))
	}
	if parts == nil {
		return nil
	}
	return errors.New("the check found " + strings.Join(parts, " and "))
}

// group is the findings of one code and severity.
type group struct {
	Title    string
	Code     health.Code
	Findings []Finding
}

func grouped(findings []Finding) (groups []group) {
	for _, f := range findings {
		if len(groups) == 0 || groups[len(groups)-1].Code != f.Code {
			groups = append(groups, group{Title: cmp.Or(f.Code.Title, f.Code.Name), Code: f.Code})
		}
		last := &groups[len(groups)-1]
		last.Findings = append(last.Findings, f)
	}
	return groups
}

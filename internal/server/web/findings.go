package web

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/inspect/check"
	"isrsh/internal/inspect/report"
)

// verdict has the findings as its items. No filter but nodes has a bearing on OK.
type verdict struct {
	*listing
	OK      bool             `json:"ok"`
	Source  string           `json:"source"`
	Stale   bool             `json:"stale"`
	Waived  []report.Finding `json:"waived"`
	Checked []string         `json:"checked"`
	Skipped []check.Skipped  `json:"skipped"`
}

// findings checks the fabric only for those who may give fabric check. Others get the daemon's own check.
func (q request) findings() error {
	enabled, _ := q.browser.Rights()
	if q.query["source"] == "now" && !enabled {
		return q.browser.Refusal()
	}
	if q.query["source"] == "background" || !enabled {
		return q.backgroundFindings()
	}
	return q.inTurn(func() error {
		r, err := q.device.Check(q.r.Context())
		if err != nil {
			return noView(err)
		}
		return q.sendVerdict(*r, verdict{Source: "now"})
	})
}

func (q request) backgroundFindings() error {
	// A check that is due comes within the watcher's longest rest.
	const patience, glance = 20 * time.Second, 50 * time.Millisecond
	health := q.device.Health
	if !q.device.IsChecking() {
		return errors.New("the background check is off, and only a privileged login may have the fabric checked now")
	}
	// The check learns of a lost port only in its next round.
	failed := func() error { return cmp.Or(q.device.PortError(), health.Failure()) }
	for start := time.Now(); health.IsBehind() && failed() == nil && time.Since(start) < patience; {
		select {
		case <-time.After(glance):
		case <-q.r.Context().Done():
			return q.r.Context().Err()
		}
	}
	stale, failure, latest := health.IsBehind(), failed(), health.Latest()
	switch {
	case latest == nil && failure != nil:
		return noView(failure)
	case latest == nil:
		return errors.New("the background check has not yet checked the fabric")
	case failure != nil:
		q.list.lacks("these findings are old: %v", noView(failure))
	case stale:
		q.list.lacks("these findings are old: the fabric has changed since, and its next check is not over")
	}
	return q.inTurn(func() error {
		return q.sendVerdict(*latest, verdict{Source: "background", Stale: stale || failure != nil})
	})
}

func (q request) sendVerdict(r report.Report, v verdict) error {
	r.Findings, r.Waived = slices.Clone(r.Findings), slices.Clone(r.Waived) // others read them too
	if nodes := q.query["nodes"]; nodes != "" {
		if err := r.Narrow(nodes); err != nil {
			return badRequest("nodes: %v", err)
		}
	}
	for _, skipped := range r.Skipped {
		q.list.lacks("not checked, or only in part: %s: %s", skipped.Check, skipped.Reason)
	}
	least := cmp.Or(event.Severity(q.query["severity"]), event.Info)
	isLesser := func(f report.Finding) bool { return !f.Code.Severity.AtLeast(least) }
	page(q, slices.DeleteFunc(r.Findings, isLesser), itself)
	q.list.Time = r.Time
	v.listing, v.OK, v.Waived, v.Checked, v.Skipped = q.list, r.OK && !v.Stale, slices.DeleteFunc(r.Waived, isLesser), r.Checked, r.Skipped
	return q.send(v)
}

package web

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/inspect/check"
	"isrsh/internal/inspect/report"
)

// verdict has the findings as its items. No filter but nodes has a bearing on OK.
type verdict struct {
	*listing
	OK      bool            `json:"ok"`
	Source  string          `json:"source"`
	Stale   bool            `json:"stale"`
	Summary string          `json:"summary"`
	Size    string          `json:"size"`
	Waived  []finding       `json:"waived"`
	Checked []string        `json:"checked"`
	Skipped []check.Skipped `json:"skipped"`
}

type finding struct {
	report.Record
	Title       string     `json:"title"`
	WaiverNodes []mad.GUID `json:"waiver_nodes"`
	At          *socket    `json:"at,omitempty"`
}

type socket struct {
	GUID mad.GUID `json:"guid"`
	Port uint8    `json:"port"`
}

// socketOf returns the port in a finding's key, or for a link one of the two.
func socketOf(f report.Finding) *socket {
	var at socket
	if _, err := fmt.Sscanf(strings.Replace(f.Key, "/", " ", 1), "0x%x %d", &at.GUID, &at.Port); err != nil {
		return nil
	}
	return &at
}

// reportSender sends a report, of which the verdict has the source and whether it is stale.
type reportSender func(report.Report, verdict) error

func (q request) findings() error { return q.withReport(q.sendVerdict) }

// reportPage refuses a stale report, since the file could not say so.
func (q request) reportPage() error {
	return q.withReport(func(r report.Report, v verdict) error {
		if v.Stale {
			return errors.New(q.list.Warnings[0])
		}
		var file bytes.Buffer
		if err := r.WriteHTML(&file); err != nil {
			return err
		}
		q.w.Header().Set("Content-Type", "text/html; charset=utf-8")
		q.w.Header().Set("Content-Disposition", "attachment; filename=report.html")
		_, _ = file.WriteTo(q.w) // only the client can make it fail
		return nil
	})
}

// withReport checks the fabric only for those who may give fabric check. Others get the daemon's own check.
func (q request) withReport(send reportSender) error {
	enabled, _ := q.browser.Rights()
	source := q.query["source"]
	if source == "now" && !enabled {
		return q.browser.Refusal()
	}
	if source == "background" || source == "latest" || !enabled {
		return q.withBackgroundReport(send)
	}
	return q.inTurn(func() error {
		r, err := q.device.Check(q.r.Context())
		if err != nil {
			return noView(cmp.Or(q.device.PortError(), err))
		}
		return send(*r, verdict{Source: "now"})
	})
}

func (q request) withBackgroundReport(send reportSender) error {
	// A check that is due comes within the watcher's longest rest.
	const patience, glance = 20 * time.Second, 50 * time.Millisecond
	health := q.device.Health
	if !q.device.IsChecking() {
		return errors.New("the background check is off, and only a privileged login may have the fabric checked now")
	}
	// The check learns of a lost port only in its next round.
	failed := func() error { return cmp.Or(q.device.PortError(), health.Failure()) }
	for start := time.Now(); q.query["source"] != "latest" && health.IsBehind() && failed() == nil && time.Since(start) < patience; {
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
		q.list.lacks("these findings are old: the fabric may have changed since, and its next check is not over")
	}
	return q.inTurn(func() error {
		return send(*latest, verdict{Source: "background", Stale: stale || failure != nil})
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
	describe := func(f report.Finding) finding {
		return finding{f.Record(), cmp.Or(f.Code.Title, f.Code.Name), r.WaiverNodes(f), socketOf(f)}
	}
	v.Summary, v.Size, v.Waived = r.Verdict(), r.Size(), []finding{}
	page(q, slices.DeleteFunc(r.Findings, isLesser), describe)
	for _, f := range slices.DeleteFunc(r.Waived, isLesser) {
		v.Waived = append(v.Waived, describe(f))
	}
	q.list.Time = r.Time
	v.listing, v.OK, v.Checked, v.Skipped = q.list, r.OK && !v.Stale, r.Checked, r.Skipped
	return q.send(v)
}

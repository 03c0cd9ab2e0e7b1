package explain

import (
	"encoding/json"
	"fmt"
	"slices"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/topology"
)

// Check is what came of one check of a path: a fault, or else words for what passed.
type Check struct {
	Name   string
	Fault  *health.Finding
	Passed string
}

type outcome int

const (
	fine outcome = iota
	slow
	fails
)

func (o outcome) String() string { return [...]string{"ok", "slow", "fails"}[o] }

func (c Check) outcome() outcome {
	switch {
	case c.Fault == nil:
		return fine
	case c.Fault.Code.Severity == event.Critical:
		return fails
	default:
		return slow
	}
}

func (c Check) words() (cause, remedy string) {
	if c.Fault == nil {
		return c.Passed, ""
	}
	return c.Fault.Cause, c.Fault.Remedy
}

// MarshalJSON gives passes and faults one shape.
func (c Check) MarshalJSON() ([]byte, error) {
	cause, remedy := c.words()
	return json.Marshal(struct {
		Check   string `json:"check"`
		Outcome string `json:"outcome"`
		Cause   string `json:"cause"`
		Remedy  string `json:"remedy,omitempty"`
	}{c.Name, c.outcome().String(), cause, remedy})
}

// find records a fault at a port's link. Both directions of a path may meet the same.
func (q *inquiry) find(check string, code health.Code, at topology.End, remedy, format string, args ...any) {
	fault := code.At(health.AtLink(q.Directory, at), format, args...).MendedBy(remedy)
	if !slices.ContainsFunc(q.Checks, func(c Check) bool { return c.Fault != nil && c.Fault.Cause == fault.Cause }) {
		q.Checks = append(q.Checks, Check{Name: check, Fault: &fault})
	}
}

// pass records a check in which nothing was found.
func (q *inquiry) pass(check, format string, args ...any) {
	if !slices.ContainsFunc(q.Checks, func(c Check) bool { return c.Name == check }) {
		q.Checks = append(q.Checks, Check{Name: check, Passed: fmt.Sprintf(format, args...)})
	}
}

func (q *inquiry) fails(check string) bool {
	return slices.ContainsFunc(q.Checks, func(c Check) bool { return c.Name == check && c.outcome() == fails })
}

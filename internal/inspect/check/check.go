// Package check reads a fabric, and says what is wrong with it and what could not be checked.
package check

import (
	"context"

	"isrsh/internal/config"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/shape"
	"isrsh/internal/manager/pm"
	"isrsh/sm"
)

// Sources are what a check works from. It only reads.
type Sources struct {
	Client *mad.Client
	Fabric view.Fabric
	Config config.Config
	// Twin is nil unless the fabric is emulated. It then has all that is known of the real one, which may be nothing.
	Twin    *survey.Survey
	Manager *sm.Snapshot
	PM      *pm.Manager
	// Background asks for a check that loads the fabric little, by trusting what the managers have read.
	Background bool
}

// Outcome is what the checks found, in no order.
type Outcome struct {
	Shape    *shape.Shape
	Findings []health.Finding
	// Checked names the checks that ran, such as "cabling" and "firmware".
	Checked []string
	Skipped []Skipped
}

// Skipped is something that could not be checked, or only in part.
type Skipped struct {
	Check  string `json:"check"`
	Reason string `json:"reason"`
}

// Run fails only if the fabric cannot be read at all.
func Run(ctx context.Context, s Sources) (Outcome, error) {
	o := Outcome{Shape: shape.Infer(s.Fabric)}
	if o.Findings = o.Shape.Findings; o.Shape.Kind != "" {
		o.Checked = append(o.Checked, "cabling")
	}
	for _, reason := range o.Shape.Unchecked {
		o.Skipped = append(o.Skipped, Skipped{"cabling", reason})
	}
	return o, ctx.Err()
}

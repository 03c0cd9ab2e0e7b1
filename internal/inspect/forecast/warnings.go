package forecast

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/view"
	"isrsh/sm"
)

// Step leads from one configuration to another. Its warnings depend on nothing else, so they
// are the same whether it is previewed or made, and whichever commands it was made of.
type Step struct {
	Before, After config.Config
	// Was is the manager's state under Before. Comes is that under After, foreseen or as it came about.
	Was, Comes *sm.Snapshot
	// Idle says why the manager writes nothing under After.
	Idle string
	// Fabric may take a scan, and is called only if a warning needs it. Nodes have Names under After, and OldNames under Before.
	Fabric          func() (view.Fabric, error)
	Names, OldNames func() map[mad.GUID]string
	Client          *mad.Client
	// Live tells a real fabric, and Emulated one whose links take no time to train.
	Live, Emulated bool
}

// review collects the warnings of a step.
type review struct {
	Step
	changes  []config.Change
	warnings []string
}

// Warnings tells where a step has no effect on the fabric, or a surprising one.
func (s Step) Warnings(ctx context.Context) []string {
	r := &review{Step: s, changes: config.Diff(s.Before, s.After)}
	for _, problem := range s.Comes.Problems {
		if !slices.Contains(s.Was.Problems, problem) {
			r.warnf("%s", problem)
		}
	}
	if s.Idle != "" && r.isForFabric() {
		r.warnf("this does not reach the fabric now: %s", s.Idle)
	}
	if s.Idle == "" && !s.Emulated && r.touches(settings.MaxVLs.Decl) {
		r.warnf("the links of hosts are reset where their lanes change")
	}
	r.reviewPartitions()
	r.reviewQoS()
	r.reviewNodeLists()
	r.reviewDrains()
	r.reviewRoutes()
	r.reviewLIDs()
	r.reviewAdaptive(ctx)
	return r.warnings
}

func (r *review) warnf(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(r.warnings, warning) {
		r.warnings = append(r.warnings, warning)
	}
}

func (r *review) touches(decls ...*config.Decl) bool {
	return !config.Same(r.Before, r.After, decls...)
}

// isForFabric reports a step that only a master can carry out.
func (r *review) isForFabric() bool {
	return !settings.SameMemberships(r.Before, r.After) || slices.ContainsFunc(r.changes, func(c config.Change) bool {
		section, _, _ := strings.Cut(c.Decl.Key, ".")
		return c.Decl.Scope == config.Fabric && (section == "sm" || section == "qos")
	})
}

// fabric reports false if that cannot be read, and says so.
func (r *review) fabric() (view.Fabric, bool) {
	f, err := r.Fabric()
	if err != nil {
		r.warnf("the change was not checked against the fabric: %v", err)
	}
	return f, err == nil
}

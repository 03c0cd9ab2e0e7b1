// Package check reads a fabric, and says what is wrong with it and what could not be checked.
// It first gathers evidence, by Get datagrams or from a twin's source, and then judges that by pure functions.
package check

import (
	"context"
	"slices"

	"isrsh/internal/config"
	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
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
	// Names are those that users gave to nodes, by which partitions may name their members.
	Names map[mad.GUID]string
	// Twin is nil unless the fabric is emulated from a file. It then has all that is known of the real one, which may be nothing.
	Twin *survey.Survey
	// Captured tells that a twin's ports were given the real ones' P_Key and QoS tables.
	Captured bool
	// Whole has all nodes of a twin, if Fabric lacks some.
	Whole   *naming.Directory
	Manager *sm.Snapshot
	PM      *pm.Manager
	// Alarms are those that stand. They alone know the names of what has left the fabric.
	Alarms []event.Alarm
	// Background asks for a check that loads the fabric little, by trusting what the managers have read.
	Background bool

	ratesModelled bool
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

// The names of the checks.
const (
	cabling      = "cabling"
	names        = "names"
	guids        = "GUIDs"
	lids         = "LIDs"
	silentNodes  = "silent nodes"
	firmware     = "firmware"
	managers     = "managers"
	portStates   = "port states"
	errorCounts  = "error counters"
	errorGrowth  = "growing errors"
	partitions   = "partitions"
	qosTables    = "QoS"
	routes       = "routes"
	multicast    = "multicast"
	temperatures = "temperatures"
	cables       = "cables"
	bitErrors    = "bit error rates"
)

// checks are in the order in which a report names them. Each judges whatever evidence there is for it.
var checks = []struct {
	name  string
	judge func(*evidence) []health.Finding
}{
	{names, judgeNames}, {guids, judgeGUIDs}, {lids, judgeLIDs}, {silentNodes, judgeSilence}, {firmware, judgeFirmware},
	{managers, judgeManagers}, {portStates, judgePorts}, {errorCounts, judgeErrors}, {errorGrowth, judgeGrowth},
	{partitions, judgePartitions}, {qosTables, judgeQoS}, {routes, judgeRoutes}, {multicast, judgeMulticast},
	{temperatures, judgeTemperatures}, {cables, judgeCables}, {bitErrors, judgeBitErrors},
}

// Run fails only if the fabric cannot be read at all.
func Run(ctx context.Context, s Sources) (Outcome, error) {
	s.dropModelledRates()
	inferred := make(chan *shape.Shape, 1)
	go func() { inferred <- inferShape(s) }()
	e, err := gather(ctx, s)
	o := Outcome{Shape: <-inferred}
	if err != nil {
		return Outcome{}, err
	}
	if o.Findings = withLosses(e, o.Shape, withDisabled(e, withRates(e, o.Shape.Findings))); o.Shape.Kind != "" {
		o.Checked = append(o.Checked, cabling)
	}
	for _, reason := range o.Shape.Unchecked {
		o.Skipped = append(o.Skipped, Skipped{cabling, reason})
	}
	if s.ratesModelled {
		o.Skipped = append(o.Skipped, Skipped{"supported rates", modelledRates})
	}
	o.Findings = withOthers(e, s.Whole, o.Findings)
	for _, c := range checks {
		if reason := e.lacking[c.name]; reason != "" {
			o.Skipped = append(o.Skipped, Skipped{c.name, reason})
		} else {
			o.Checked = append(o.Checked, c.name)
		}
	}
	o.Skipped = slices.Concat(o.Skipped, e.gaps)
	return o, ctx.Err()
}

// withOthers adds the findings of all other checks to those of the cabling.
func withOthers(e *evidence, whole *naming.Directory, findings []health.Finding) []health.Finding {
	for _, c := range checks {
		findings = append(findings, c.judge(e)...)
	}
	findings = slices.Concat(findings, judgeDrains(e), judgeSource(e, whole), judgeReports(e, findings))
	return append(findings, judgeAlarms(e, findings)...)
}

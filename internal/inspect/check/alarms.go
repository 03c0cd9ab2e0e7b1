package check

import (
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
)

// judgedAnew are the alarms whose causes the check looks for itself.
var judgedAnew = []event.Kind{
	event.CheckWarning, event.CheckCritical, event.NodeDown, event.LinkDown,
	event.NarrowLink, event.DegradedLink, event.SilentNode, event.DuplicateGUID,
}

// injected are the alarms that count on a twin. The others tell of its modelled manager, and not of the cluster.
var injected = []event.Kind{event.Flapping, event.BadPort, event.ModuleFailed, event.ModuleRemoved}

// judgeAlarms reports the standing alarms that no other finding tells of, so that the check never contradicts them.
func judgeAlarms(e *evidence, others []health.Finding) (findings []health.Finding) {
	for _, a := range e.alarms {
		isCounter := a.Category == event.Thresholds[mad.SymbolErrors].Category
		if isCounter || slices.Contains(judgedAnew, a.Kind) || e.isTwin && !slices.Contains(injected, a.Kind) ||
			slices.ContainsFunc(others, func(f health.Finding) bool { return tellsOf(f, a) }) {
			continue
		}
		cure := "mend what it names"
		switch a.Kind {
		case event.Flapping, event.BadPort:
			cure = "reseat and clean that cable, or else replace it"
		case event.ModuleFailed, event.ModuleRemoved:
			cure = "fit a working module"
		}
		place := health.Place{Subject: event.Subject{Key: a.Name + " " + a.Key, Source: a.Source}, Nodes: a.Nodes}
		f := health.AlarmStanding.At(place, "%s (alarm %s)", a.Message, a.Name).Rated(a.Severity)
		findings = append(findings, cured(f, 1, fmt.Sprintf("%s; if the alarm outlasts its cause: alarm clear %d", cure, a.Sequence)))
	}
	return findings
}

func tellsOf(f health.Finding, a event.Alarm) bool {
	covers := len(a.Nodes) > 0 && !slices.ContainsFunc(a.Nodes, func(guid mad.GUID) bool { return !slices.Contains(f.Nodes, guid) })
	switch {
	case f.Code.Severity == event.Info:
		return false
	case a.Kind == event.Flapping || a.Kind == event.BadPort:
		return covers && f.Code.Name == health.PortErrors.Name
	case a.Kind == event.SweepFailed:
		return covers && f.Code.Name == health.NodeUnread.Name
	default:
		return a.Kind == f.Code.Alarm && strings.HasPrefix(a.Key, f.Code.Name+" ")
	}
}

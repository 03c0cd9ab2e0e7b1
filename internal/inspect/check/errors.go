package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
)

// The counters by what they tell of. The others count what went wrong elsewhere, or is normal in multicast and discovery.
const (
	signalErrors mad.CounterSet = 1<<mad.SymbolErrors | 1<<mad.LinkRecoveries | 1<<mad.RcvErrors | 1<<mad.LocalLinkIntegrityErrors | 1<<mad.ExcessiveBufferOverruns
	keyErrors    mad.CounterSet = 1<<mad.XmitConstraintErrors | 1<<mad.RcvConstraintErrors
	discards     mad.CounterSet = 1 << mad.XmitDiscards
	downs        mad.CounterSet = 1 << mad.LinkDowned
)

const (
	// A restart clears a node's own counters. So a link that went down this often by the count of both ends did so by itself.
	flapsAtBothEnds = 10
	flapsAtOneEnd   = 100
	// symbolsPerDown is how many thresholds of symbol errors a link may count while it goes down. Of other errors it may count one.
	symbolsPerDown = 100
)

// linkCounts is the counters of a link's ends. A port without a link has one.
type linkCounts struct {
	ends   []topology.End
	counts []survey.Counters
}

// symptom is one reading of a link's counters.
type symptom struct {
	counters mad.CounterSet
	shows    func(l linkCounts, side int, c mad.Counter, limit uint64) bool
	severity event.Severity
	verdict  string
	cure     string
}

const (
	saturationCure = "clear its counters, which hide new errors, and check again; if they rise, reseat or replace that cable"
	keyCure        = "add the sender to the partition, or stop it from using that key; the cable is sound"
)

// symptoms are in the order of their weight. A link is reported for the first that it shows.
var symptoms = []symptom{
	{signalErrors, linkCounts.rises, event.Warning, "counts errors now", cableCure},
	{downs, linkCounts.flaps, event.Warning, "keeps going down", cableCure},
	{signalErrors, linkCounts.isSaturated, event.Warning, "has counted more errors than it can hold", saturationCure},
	{signalErrors, linkCounts.stands, event.Warning, "has counted errors", "clear its counters and check again under load; if they return, reseat or replace that cable"},
	{discards, linkCounts.rises, event.Warning, "discards packets now", "this is congestion or a stalled receiver, not the cable: look at the node that it leads to, and at job explain"},
	{keyErrors, linkCounts.rises, event.Warning, "refuses packets for their P_Key now", keyCure},
	{discards, linkCounts.stands, event.Info, "has discarded packets", "this was congestion or a rerouting, not the cable; clear the counters, and see whether it returns"},
	{keyErrors, linkCounts.stands, event.Info, "has refused packets for their P_Key", "see which partitions the host should be in, and clear the counters"},
}

// rises passes over a link that went down meanwhile, and over a port's very first error.
func (l linkCounts) rises(side int, c mad.Counter, _ uint64) bool {
	wentDown := slices.ContainsFunc(l.counts, func(counts survey.Counters) bool { return counts.Rise[mad.LinkDowned] > 0 })
	return l.counts[side].Rise[c] > 0 && l.counts[side].Held[c] > 1 && !wentDown && len(l.ends) == 2
}

func (l linkCounts) flaps(side int, c mad.Counter, _ uint64) bool {
	own := l.counts[side].Held[c]
	return own >= flapsAtOneEnd && len(l.ends) == 2 || len(l.ends) == 2 && min(own, l.counts[1-side].Held[c]) >= flapsAtBothEnds
}

func (l linkCounts) isSaturated(side int, c mad.Counter, _ uint64) bool {
	return l.counts[side].Saturated.Has(c) && l.counts[side].Held[c] > 0 && len(l.ends) == 2
}

func (l linkCounts) stands(side int, c mad.Counter, limit uint64) bool {
	allowed := l.counts[side].Held[mad.LinkDowned]
	if c == mad.SymbolErrors {
		allowed *= symbolsPerDown
	}
	return limit > 0 && l.counts[side].Held[c]/limit > allowed && len(l.ends) == 2
}

func judgeErrors(e *evidence) (findings []health.Finding) {
	var harmless []topology.End
	for _, l := range e.countedLinks() {
		if f, found := e.diagnose(l, symptoms); found {
			findings = append(findings, f)
			continue
		}
		for side, end := range l.ends {
			held := l.counts[side].Held
			if held[mad.LinkDowned] < flapsAtBothEnds {
				held[mad.LinkDowned] = 0
			}
			if hasErrors(&held) {
				harmless = append(harmless, end)
			}
		}
	}
	if n := len(harmless); n > 0 {
		findings = append(findings, collective(health.PortErrors.At(e.atSeveral("traces", nodesOf(harmless)), "%s %s only a few errors, or such as restarts and multicast leave: %s",
			spelling.Count(n, "port"), pick(n, "has", "have"), e.listPorts(harmless)), "none is needed; utilities error-find lists them").Rated(event.Info))
	}
	return findings
}

// countedLinks lists each link once that has errors at either end.
func (e *evidence) countedLinks() (links []linkCounts) {
	var firsts []topology.End
	for port, counts := range e.known.Counters {
		if end, present := port.In(e.Graph); present && hasErrors(&counts.Held) {
			if peer, linked := e.Graph.Port(end).Peer(); linked && e.goesFirst(peer, end) {
				end = peer
			}
			firsts = append(firsts, end)
		}
	}
	slices.SortFunc(firsts, compareEnds)
	for _, end := range slices.Compact(firsts) {
		l := linkCounts{ends: []topology.End{end}}
		if peer, linked := e.Graph.Port(end).Peer(); linked {
			l.ends = append(l.ends, peer)
		}
		for _, end := range l.ends {
			l.counts = append(l.counts, e.known.Counters[survey.At(e.Graph, end)])
		}
		links = append(links, l)
	}
	return links
}

// goesFirst puts a host before its switch.
func (e *evidence) goesFirst(a, b topology.End) bool {
	if near, far := e.Graph.Nodes[a.Node].IsSwitch(), e.Graph.Nodes[b.Node].IsSwitch(); near != far {
		return far
	}
	return compareEnds(a, b) < 0
}

func (e *evidence) diagnose(l linkCounts, symptoms []symptom) (health.Finding, bool) {
	for rank, s := range symptoms {
		var sides []string
		for side, end := range l.ends {
			var words []string
			for c := mad.Counter(0); c.IsError(); c++ {
				if s.counters.Has(c) && s.shows(l, side, c, e.limitOf(c)) {
					words = append(words, countText(&l.counts[side], c))
				}
			}
			if words != nil {
				sides = append(sides, strings.Join(words, ", ")+" at "+e.Name(end.Node))
			}
		}
		if end := l.ends[0]; sides != nil {
			f := health.PortErrors.At(health.AtLink(e.Directory, end), "the link from %s %s: %s", e.Link(end), s.verdict, strings.Join(sides, "; "))
			impact := e.hostsOver(end)
			if rank == 0 {
				impact *= 2
			}
			return cured(f, impact, s.cure).Rated(s.severity), true
		}
	}
	return health.Finding{}, false
}

// thresholdOf is the performance manager's, or if that is deleted, the factory's.
func (e *evidence) thresholdOf(c mad.Counter) settings.Threshold {
	return cmp.Or(settings.ThresholdOf(e.config, c), settings.ThresholdOf(config.Config{}, c))
}

func (e *evidence) limitOf(c mad.Counter) uint64 { return uint64(e.thresholdOf(c).Count) }

func countText(counts *survey.Counters, c mad.Counter) string {
	switch {
	case counts.Saturated.Has(c):
		return fmt.Sprintf("%v %d (saturated)", c, counts.Held[c])
	case counts.Rise[c] > 0:
		return fmt.Sprintf("%v %d (up by %d)", c, counts.Held[c], counts.Rise[c])
	default:
		return fmt.Sprintf("%v %d", c, counts.Held[c])
	}
}

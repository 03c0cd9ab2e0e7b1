package check

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
)

// judgeTimeouts reports what did not answer the tool that wrote a twin's source.
func judgeTimeouts(e *evidence) (findings []health.Finding) {
	told := map[string]bool{}
	for _, t := range e.known.Timeouts {
		end, placed := t.At.In(e.Graph)
		place, where := health.WholeSubnet, "the directed route "+t.Route+" from where the dump was taken"
		if place.Key, place.Source = t.Route, t.Route; placed {
			place, where = health.AtPort(e.Directory, end), fmt.Sprintf("%s (directed route %s)", e.Port(end), t.Route)
		}
		f := cured(health.LinkSilent.At(place, "nothing answered behind %s", where), 1,
			"restart the node at the far end of that cable, or its driver; nothing behind it could be checked")
		if t.Attr != mad.AttrNodeInfo {
			f = cured(health.NodeUnread.At(place, "the node behind %s answered only in part", where), 1, "restart that node, and update its firmware if this returns")
		}
		if !placed {
			f.Remedy = "find the cable with smpquery -D nodedesc and that route less its last port; then " + f.Remedy
		}
		if key := f.Code.Name + f.Key; !told[key] {
			told[key], findings = true, append(findings, f)
		}
	}
	return findings
}

// topics has our codes for the words in the names of ibdiagnet's errors. The first that fits counts.
var topics = []struct {
	words *regexp.Regexp
	codes []health.Code
}{
	{words(`DUP\w*GUIDS?|GUID\w*DUP\w*`), []health.Code{health.GUIDDuplicate}},
	{words(`NO_RESPONSE|NOT_RESPOND\w*`), nil},
	{words(`DESC\w*`), []health.Code{health.NameDuplicate}},
	{words(`LIDS?`), []health.Code{health.LIDDuplicate, health.NoLID}},
	{words(`SPEED|WIDTH`), []health.Code{health.LinkSlow}},
	{words(`BER`), []health.Code{health.BitErrorRateHigh}},
	{words(`PM|COUNTERS?`), []health.Code{health.PortErrors}},
	{words(`FW`), []health.Code{health.FirmwareMixed}},
	{words(`SM|SUBNET_MANAGER`), []health.Code{health.NoMaster, health.SeveralMasters, health.MasterOutranked}},
	{words(`STATE|ACTIVE`), []health.Code{health.LinkInactive}},
	{words(`P_?KEYS?`), []health.Code{health.PKeyTableWrong, health.NotMember}},
	{words(`TEMP\w*`), []health.Code{health.TemperatureHigh}},
}

func words(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|_)(` + pattern + `)(_|$)`)
}

func codesFor(r survey.Report) []health.Code {
	for _, name := range []string{r.Event, r.Stage} {
		for _, topic := range topics {
			if topic.words.MatchString(name) {
				return topic.codes
			}
		}
	}
	return nil
}

// judgeReports passes on the errors that ibdiagnet found, but for those that one of our findings tells.
func judgeReports(e *evidence, ours []health.Finding) (findings []health.Finding) {
	if len(e.known.Reports) == 0 {
		return nil
	}
	// Under GUID 0 are all findings of a code.
	type subject struct {
		code string
		node mad.GUID
	}
	about := map[subject][]*health.Finding{}
	for i, f := range ours {
		for _, node := range append([]mad.GUID{0}, f.Nodes...) {
			about[subject{f.Code.Name, node}] = append(about[subject{f.Code.Name, node}], &ours[i])
		}
	}
	told := map[string]bool{}
	for _, r := range e.known.Reports {
		place, where, peer := e.placeOf(r)
		codes := codesFor(r)
		if slices.ContainsFunc(codes, func(code health.Code) bool {
			return slices.ContainsFunc(about[subject{code.Name, r.At.Node}], func(f *health.Finding) bool { return peer == 0 || slices.Contains(f.Nodes, peer) }) ||
				slices.ContainsFunc(about[subject{code.Name, 0}], func(f *health.Finding) bool { return len(f.Nodes) == 0 })
		}) {
			continue
		}
		code, cure, name := health.ToolError, "read of it in ibdiagnet2.log, mend it, and run ibdiagnet again", cmp.Or(r.Event, r.Stage)
		if slices.Contains(codes, health.GUIDDuplicate) {
			code, cure = health.GUIDDuplicate, guidCure
		}
		if place.Key += " " + name; where == "" {
			place.Key, place.Source = place.Key+" "+r.Summary, name
		}
		if !told[place.Key] {
			told[place.Key] = true
			findings = append(findings, cured(code.At(place, "ibdiagnet reported %s%s: %q", name, where, r.Summary), 1, cure))
		}
	}
	return findings
}

// placeOf also returns the far end of a port's link, or zero.
func (e *evidence) placeOf(r survey.Report) (place health.Place, where string, peer mad.GUID) {
	end, present := r.At.In(e.Graph)
	switch {
	case !present && r.At.Node == 0:
		return health.WholeSubnet, "", 0
	case !present:
		place.Key = fmt.Sprintf("%v %d", r.At.Node, r.At.Number)
		return place, " at " + r.At.Node.String(), 0
	case end.Port == 0:
		return health.AtNode(e.Directory, end.Node), " at " + e.Name(end.Node), 0
	}
	if far, linked := e.Graph.Port(end).Peer(); linked {
		peer = e.Graph.Nodes[far.Node].GUID
	}
	return health.AtLink(e.Directory, end), " at " + e.Port(end), peer
}

package check_test

import (
	"testing"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

func TestFaultsThatASourceTells(t *testing.T) {
	l := sketch(t, small)
	master := []survey.Manager{{PortGUID: l.f.Graph.Port(l.at("h1", 1)).GUID, State: mad.SMMaster}}
	told := func(odd survey.Subnet) survey.Survey {
		s := survey.Survey{Graph: l.f.Graph, Managers: master, Links: map[survey.Port]survey.Link{}, Subnets: map[survey.Port]survey.Subnet{}}
		for _, host := range []string{"h1", "h2", "h3", "h4"} {
			s.Links[l.port(host, 1)], s.Subnets[l.port(host, 1)] = survey.Link{State: mad.Active}, survey.Subnet{MasterLID: uint16(l.lid("h1")), Prefix: 0xfe80 << 48}
		}
		s.Subnets[l.port("h3", 1)] = odd
		return s
	}
	mtus := func(usual, odd, oddSupports mad.MTU) survey.Survey {
		s := survey.Survey{Links: map[survey.Port]survey.Link{}}
		for a, b := range l.f.Graph.Cables() {
			for _, end := range []topology.End{a, b} {
				s.Links[survey.At(l.f.Graph, end)] = survey.Link{State: mad.Active, MTU: usual, MTUSupported: mad.MTU4096}
			}
		}
		s.Links[l.port("B", 1)] = survey.Link{State: mad.Active, MTU: odd, MTUSupported: mad.MTU4096}
		s.Links[l.port("h3", 1)] = survey.Link{State: mad.Active, MTU: odd, MTUSupported: oddSupports}
		return s
	}
	stuck := map[survey.Port]survey.Link{l.port("B", 1): {State: mad.Init}}
	report := func(at survey.Port, event string) []survey.Report {
		return []survey.Report{{At: at, Stage: "LINKS_CHECK", Event: event, Summary: "so \x1bit is"}}
	}
	for name, c := range map[string]struct {
		known survey.Survey
		want  []string
	}{
		"loss":    {survey.Survey{Losses: []survey.Loss{{Text: "one"}, {Text: "two"}}}, lines("warning source-incomplete|one; two|take the dump again")},
		"timeout": {survey.Survey{Timeouts: []survey.Timeout{{Route: "0,1,2", Attr: mad.AttrNodeInfo, At: l.port("B", 2)}}}, lines("warning no-answer|B port 2 (directed route 0,1,2)")},
		"unread":  {survey.Survey{Timeouts: []survey.Timeout{{Route: "0,1", Attr: mad.AttrPortInfo}}}, lines("warning node-unread|route 0,1 from where")},

		"error":           {survey.Survey{Reports: report(l.port("B", 1), "LINK_NOT_ACTIVE")}, lines(`warning ibdiagnet-error|LINK_NOT_ACTIVE at B port 1: "so \x1bit is"`)},
		"error of ours":   {survey.Survey{Links: stuck, Reports: report(l.port("h3", 1), "LINK_NOT_ACTIVE")}, lines("critical link-inactive")},
		"error next door": {survey.Survey{Links: stuck, Reports: report(l.port("B", 2), "LINK_NOT_ACTIVE")}, lines("critical link-inactive", "ibdiagnet-error")},
		"error of a GUID": {survey.Survey{Reports: report(survey.Port{}, "DUPLICATED_NODE_GUID")}, lines("critical guid-duplicate|ibdiagnet reported")},

		"same subnet":  {told(survey.Subnet{MasterLID: uint16(l.lid("h1"))}), nil},
		"other master": {told(survey.Subnet{MasterLID: 99}), lines("warning master-unknown|h3")},
		"other prefix": {told(survey.Subnet{MasterLID: uint16(l.lid("h1")), Prefix: 0xfec0 << 48}), lines("warning prefix-mismatch|h3|0xfec0000000000000, but most")},

		"small MTU":     {mtus(mad.MTU4096, mad.MTU2048, mad.MTU4096), lines("warning mtu-low|h3|2048 bytes, but its like have 4096")},
		"older adapter": {mtus(mad.MTU4096, mad.MTU2048, mad.MTU2048), nil},
		"older, small":  {mtus(mad.MTU4096, 1, mad.MTU2048), lines("mtu-low|256 bytes")},
		"all limited":   {mtus(mad.MTU2048, mad.MTU2048, mad.MTU4096), nil},
		"perhaps older": {mtus(mad.MTU4096, mad.MTU2048, 0), nil},
		"none so old":   {mtus(mad.MTU4096, 1, 0), lines("mtu-low")},
	} {
		t.Run(name, func(t *testing.T) { want(t, own(l.check(twin(&c.known))), c.want...) })
	}
}

func TestLivePortsWithOtherSettings(t *testing.T) {
	l := sketch(t, small)
	l.setPort(l.at("h4", 1), func(info *mad.PortInfo) { info.Prefix++ })
	for _, end := range []topology.End{l.at("h3", 1), l.at("B", 1)} {
		l.setPort(end, func(info *mad.PortInfo) { info.NeighborMTU = 1 })
	}
	want(t, own(l.check(foreign)), "warning prefix-mismatch|h4", "warning mtu-low|h3|256 bytes")
}

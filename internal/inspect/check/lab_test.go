package check_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/check"
	"isrsh/internal/testkit/switchtest"
	"isrsh/sm"
)

// small has the manager at A. Its hosts are on ports 1 and 2 of each leaf.
const small = "A-h1 A-h2 B-h3 B-h4 A-S B-S A-T B-T"

// lab is a swept fabric, whose tables a test may write behind the manager's back.
type lab struct {
	switchtest.Switch
	t *testing.T
	f view.Fabric
}

func start(t *testing.T, g *topology.Graph) *lab {
	t.Helper()
	s := switchtest.Start(t, g)
	s.Must(s.Manager.Sweep(t.Context(), sm.Light)) // one that the start left owing would mend what a test breaks
	return &lab{s, t, s.Fabric()}
}

func sketch(t *testing.T, cables string) *lab {
	t.Helper()
	return start(t, hardwaretest.Sketch(cables))
}

func (l *lab) check(changes ...func(*check.Sources)) check.Outcome {
	l.t.Helper()
	sources := l.CheckSources(l.Fabric())
	for _, change := range changes {
		change(&sources)
	}
	o, err := check.Run(l.t.Context(), sources)
	l.Must(err)
	return o
}

// foreign makes the check take the master for another program.
func foreign(s *check.Sources) { s.Manager = nil }

func twin(known *survey.Survey) func(*check.Sources) {
	return func(s *check.Sources) { s.Twin = known }
}

func (l *lab) at(name string, port uint8) topology.End {
	return hardwaretest.Port(l.f.Graph, name, port)
}

func (l *lab) port(name string, port uint8) survey.Port {
	return survey.At(l.f.Graph, l.at(name, port))
}

func (l *lab) lid(name string) int { return int(l.f.Graph.Nodes[l.at(name, 0).Node].LID()) }

func (l *lab) set(end topology.End, attr mad.Attr, modifier uint32, value mad.Attribute) {
	l.t.Helper()
	l.Must(l.Client.Set(l.t.Context(), l.f.Subnet.Route(end), attr, modifier, value))
}

func (l *lab) setPort(end topology.End, change func(*mad.PortInfo)) {
	l.t.Helper()
	info := l.f.Subnet.Info(end).Unchanged()
	change(&info)
	l.set(end, mad.AttrPortInfo, uint32(end.Port), &info)
}

func (l *lab) setKeys(end topology.End, keys ...uint16) {
	l.t.Helper()
	var block mad.PKeyBlock
	copy(block[:], keys)
	l.set(end, mad.AttrPKeyTable, uint32(end.Port)<<16, &block)
}

// setHostKeys writes both the host's table and that of its switch port.
func (l *lab) setHostKeys(host topology.End, keys ...uint16) {
	l.t.Helper()
	peer, _ := l.f.Graph.Port(host).Peer()
	l.setKeys(host, keys...)
	l.setKeys(peer, keys...)
}

func (l *lab) setLanes(end topology.End, lanes mad.SLToVL) {
	l.t.Helper()
	const allInputPorts = 1 << 17
	l.set(end, mad.AttrSLToVL, allInputPorts|uint32(end.Port), &lanes)
}

func (l *lab) setRoute(node, lid int, port uint8) {
	l.t.Helper()
	var request mad.Packet
	request.SMP(l.f.Subnet.NodeRoute(node), mad.Get, mad.AttrLinearTable, uint32(lid/mad.LinearBlockSize))
	reply, err := l.Client.Query(l.t.Context(), &request)
	l.Must(err)
	request.SMP(l.f.Subnet.NodeRoute(node), mad.Set, mad.AttrLinearTable, uint32(lid/mad.LinearBlockSize))
	copy(request.Data(), reply.Data())
	request.Data()[lid%mad.LinearBlockSize] = port
	_, err = l.Client.Query(l.t.Context(), &request)
	l.Must(err)
}

func (l *lab) route(from, to string, port uint8) { l.setRoute(l.at(from, 0).Node, l.lid(to), port) }

// setTree gives a switch's first multicast LID some of its ports below 16.
func (l *lab) setTree(name string, ports ...uint8) {
	l.t.Helper()
	var block mad.MulticastBlock
	for _, port := range ports {
		block[1] |= 1 << port
	}
	end := l.at(name, 0)
	info := l.f.Subnet.Nodes[end.Node].Switch
	info.MulticastTop = mad.FirstMulticastLID + 1
	l.set(end, mad.AttrSwitchInfo, 0, &info)
	l.set(end, mad.AttrMulticastTable, 0, &block)
}

// own returns the findings but those of the shape, and the lack of a standby.
func own(o check.Outcome) []health.Finding {
	return slices.DeleteFunc(slices.Clone(o.Findings), func(f health.Finding) bool {
		return f.Code == health.NoStandby || slices.ContainsFunc(o.Shape.Findings, f.Same)
	})
}

func serious(findings []health.Finding) []health.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f health.Finding) bool { return f.Code.Severity == event.Info })
}

// want holds the findings to one line each, in order. A line has the severity, the code, and parts of the cause or the cure between bars.
func want(t *testing.T, findings []health.Finding, lines ...string) {
	t.Helper()
	var got []string
	for _, f := range findings {
		got = append(got, fmt.Sprintf("%s %s: %s; %s", f.Code.Severity, f.Code.Name, f.Cause, f.Remedy))
		if f.Remedy == "" || f.Impact < 1 || f.Code.Title == "" || f.Key == "" {
			t.Errorf("%+v lacks a cure, an impact, a title or a key", f)
		}
	}
	matches := func(got, line string) bool {
		return !slices.ContainsFunc(strings.Split(line, "|"), func(part string) bool { return !strings.Contains(got, part) })
	}
	if !slices.EqualFunc(got, lines, matches) {
		t.Errorf("got\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(lines, "\n\t"))
	}
}

func skips(o check.Outcome, name, reason string) bool {
	return slices.ContainsFunc(o.Skipped, func(s check.Skipped) bool { return s.Check == name && strings.Contains(s.Reason, reason) })
}

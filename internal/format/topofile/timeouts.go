package topofile

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// toolOutput is what ibnetdiscover or iblinkinfo said of its own run.
type toolOutput struct {
	// origin is the node at which it ran, or zero, and originPort that node's port.
	origin, originPort mad.GUID
	timeouts           []survey.Timeout
}

var (
	initiated = regexp.MustCompile(`(?i)^#\s*Initiated from node (\w+)(?: port (\w+))?`)
	firstHop  = regexp.MustCompile(`; 0 -> new [^{]*\{(\w+)\}`)
	// failedRoute matches the lines that the tools write to standard error:
	//
	//	src/query_smp.c:195; umad (DR path slid 0; dlid 0; 0,1,7 Attr 0x11:0) bad status 110; Connection timed out
	failedRoute = regexp.MustCompile(`(?i)DR path (?:slid \d+; dlid \d+; )?(0(?:,\d+)*)(?: Attr 0x([[:xdigit:]]+))?`)
)

func (b *builder) parseComment(line string) {
	if m := initiated.FindStringSubmatch(line); m != nil {
		b.tool.origin, b.tool.originPort = hexGUID(m[1]), hexGUID(m[2])
	}
	b.parseTwinComment(line)
}

// parseRoute reports whether a line is the tool's own word on a directed route.
func (b *builder) parseRoute(line string) bool {
	at := strings.Index(line, "DR path")
	if at == 0 {
		if m := firstHop.FindStringSubmatch(line); m != nil {
			b.tool.origin = hexGUID(m[1])
		}
		return true
	}
	// A node's description may hold anything.
	if at < 0 || strings.ContainsAny(line[:at], `"'{`) {
		return false
	}
	m := failedRoute.FindStringSubmatch(line)
	if m == nil {
		return false
	}
	attr, _ := strconv.ParseUint(m[2], 16, 16)
	timeout := survey.Timeout{Route: m[1], Attr: cmp.Or(mad.Attr(attr), mad.AttrNodeInfo)}
	// Many nodes refuse the vendors' attributes, which does no harm.
	if _, err := mad.ParsePath(m[1]); err == nil && slices.Contains([]mad.Attr{mad.AttrNodeInfo, mad.AttrNodeDescription, mad.AttrSwitchInfo, mad.AttrPortInfo}, timeout.Attr) {
		b.tool.timeouts = append(b.tool.timeouts, timeout)
		b.warn(b.line, "the tool that wrote this got no answer at the directed route %s", m[1])
	}
	return true
}

// surveyTimeouts finds the port of each. If the file does not say where the tool ran, all nodes that its routes fit must agree.
func (b *builder) surveyTimeouts(g *topology.Graph) {
	const mostTried = 64
	if b.tool.timeouts == nil {
		return
	}
	var origins []int
	for node := range g.Nodes {
		if g.Nodes[node].GUID == b.tool.origin || slices.ContainsFunc(g.Nodes[node].Ports, func(p topology.Port) bool {
			return p.GUID != 0 && (p.GUID == b.tool.origin || p.GUID == b.tool.originPort)
		}) {
			origins = []int{node}
			break
		}
		if !slices.ContainsFunc(b.tool.timeouts[:min(len(b.tool.timeouts), mostTried)], func(t survey.Timeout) bool {
			end, found := lastPort(g, node, t.Route)
			return !found || t.Attr == mad.AttrNodeInfo && g.Port(end).Linked()
		}) {
			origins = append(origins, node)
		}
	}
	seen := map[survey.Timeout]bool{}
	for _, t := range b.tool.timeouts {
		if seen[t] {
			continue
		}
		seen[t] = true
		for i, origin := range origins {
			end, found := lastPort(g, origin, t.Route)
			if !found || i > 0 && survey.At(g, end) != t.At {
				t.At = survey.Port{}
				break
			}
			t.At = survey.At(g, end)
		}
		b.survey.Timeouts = append(b.survey.Timeouts, t)
	}
}

// lastPort returns the port by which a route takes its last step.
func lastPort(g *topology.Graph, node int, route string) (end topology.End, found bool) {
	path, _ := mad.ParsePath(route)
	for i, port := range path {
		if i > 0 {
			peer, linked := g.Port(end).Peer()
			if node = peer.Node; !linked || !g.Nodes[node].IsSwitch() {
				return end, false
			}
		}
		if port == 0 || int(port) > g.Nodes[node].PortCount() {
			return end, false
		}
		end = topology.End{Node: node, Port: port}
	}
	return end, len(path) > 0
}

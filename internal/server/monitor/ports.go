package monitor

import (
	"strconv"

	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/manager/lostlinks"
	"isrsh/internal/manager/pm"
)

var (
	portUp        = gauge("port_active", "1 if a port is Active, and 0 if it is not or has lost its link.")
	portPeer      = gauge("port_peer_info", "The far end of the port's link, or of the one that it has lost.")
	portRate      = gauge("port_rate_bytes_per_second", "The data rate of the link's width and speed.")
	portAllErrors = counter("port_all_errors_total", "What all error counters have counted since the port was first read.")
	// Only those that have counted at all, since a large fabric has a million that stay zero.
	portErrors = counter("port_errors_total", "An error counter that is not zero.")
	portTotals = map[mad.Counter]*family{
		mad.XmitData:    counter("port_transmit_bytes_total", "Data sent."),
		mad.RcvData:     counter("port_receive_bytes_total", "Data received."),
		mad.XmitPackets: counter("port_transmit_packets_total", "Packets sent."),
		mad.RcvPackets:  counter("port_receive_packets_total", "Packets received."),
		mad.XmitWait:    counter("port_transmit_wait_ticks_total", "Ticks in which the port had data but no credit."),
	}
	unreadPorts = gauge("ports_unread", "Ports with a link that did not answer the last poll.")
)

// ports adds the series of ports to a page.
type ports struct {
	page
	polled *pm.Snapshot
	errors map[settings.Socket]uint64
}

func (p ports) addAll(f view.Fabric, lost []lostlinks.Link) {
	unread := 0.0
	for node := range f.Graph.Nodes {
		for number, peer := range f.Graph.Nodes[node].Links() {
			end := topology.End{Node: node, Port: number}
			link, near := f.Graph.Port(end), lostlinks.Describe(f.Directory, end)
			names := p.addEnd(near, lostlinks.Describe(f.Directory, peer), f.Subnet.Info(end).State == mad.Active)
			p.add(portRate, float64(link.Width.Lanes()*link.Speed.DataMbps())*1e6/8, names)
			if port := p.polled.Port(near.Node, number); port != nil {
				p.addTotals(port, names)
				unread += one(port.Silent)
			}
		}
	}
	for _, link := range lost {
		p.addEnd(link[0], link[1], false)
		p.addEnd(link[1], link[0], false)
	}
	if !p.polled.Time.IsZero() {
		p.add(unreadPorts, unread, nil)
	}
}

// addEnd adds the series that outlast a link, and returns the labels of the others.
func (p ports) addEnd(near, far lostlinks.End, active bool) labels {
	own := labelled("guid", near.Node.String(), "port", strconv.Itoa(int(near.Port)), "node", near.Name, "panel", near.Panel)
	names := own.with("peer", far.Name)
	p.add(portUp, one(active), names)
	p.add(portAllErrors, float64(p.errors[settings.Socket{Node: near.Node, Port: near.Port}]), own)
	p.add(portPeer, 1, names.with("peer_guid", far.Node.String(), "peer_port", strconv.Itoa(int(far.Port)), "peer_panel", far.Panel,
		"peer_type", far.Type, "end", endOf(near, far)))
	return names
}

// endOf lets a query count each link once. The first end is the switch's, or between equals the lower.
func endOf(near, far lostlinks.End) string {
	first := near.Compare(far) < 0
	if near.IsSwitch() != far.IsSwitch() {
		first = near.IsSwitch()
	}
	if first {
		return "first"
	}
	return "second"
}

func (p ports) addTotals(port *pm.Port, names labels) {
	for c := range mad.Counter(mad.CounterCount) {
		if total := inUnits(c, float64(port.Totals[c])); !c.IsError() {
			p.add(portTotals[c], total, names)
		} else if total > 0 {
			p.add(portErrors, total, names.with("counter", c.String()))
		}
	}
}

// inUnits turns words of data into bytes.
func inUnits(c mad.Counter, value float64) float64 {
	if c == mad.XmitData || c == mad.RcvData {
		return 4 * value
	}
	return value
}

// Package monitor presents a switch to monitoring systems that poll it: Prometheus and Ganglia.
package monitor

import (
	"context"
	"net/http"
	"strconv"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"isrsh/internal/device"
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
)

// Metrics returns the handler of /metrics. It reads the last sweep and poll, and so puts no load on the fabric.
func Metrics(d *device.Device) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector{d}, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
}

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("isrsh_"+name, help, labels, nil)
}

var (
	portLabels = []string{"guid", "port", "node", "panel", "peer"}

	switchInfo  = describe("info", "Which switch this is.", "name", "model", "fabric")
	managerUp   = describe("sm_state", "1 for the state that the subnet manager is in.", "state")
	nodeCount   = describe("nodes", "Nodes in the subnet.", "type")
	linkCount   = describe("links", "Links that are up.")
	unreachable = describe("unreachable_host_pairs", "Ordered pairs of hosts without a route.")
	alarmCount  = describe("alarms", "Alarms that stand.", "severity")
	eventCount  = describe("events_total", "Events since the log began.")
	pollTime    = describe("last_poll_timestamp_seconds", "When the port counters were last read.")

	portUp   = describe("port_active", "1 if a port with a link is Active.", portLabels...)
	portRate = describe("port_rate_bytes_per_second", "The data rate of the link's width and speed.", portLabels...)
	// Errors are one family, and only those counted at all, since a large fabric has a million that stay zero.
	portErrors = describe("port_errors_total", "An error counter that is not zero.", append([]string{"counter"}, portLabels...)...)
	portTotals = map[mad.Counter]*prometheus.Desc{
		mad.XmitData:    describe("port_transmit_bytes_total", "Data sent.", portLabels...),
		mad.RcvData:     describe("port_receive_bytes_total", "Data received.", portLabels...),
		mad.XmitPackets: describe("port_transmit_packets_total", "Packets sent.", portLabels...),
		mad.RcvPackets:  describe("port_receive_packets_total", "Packets received.", portLabels...),
		mad.XmitWait:    describe("port_transmit_wait_ticks_total", "Ticks in which the port had data but no credit.", portLabels...),
	}
)

type collector struct{ *device.Device }

// Describe sends nothing, which makes the collector unchecked: its series come and go with the ports.
func (collector) Describe(chan<- *prometheus.Desc) {}

type sink chan<- prometheus.Metric

func (s sink) put(desc *prometheus.Desc, kind prometheus.ValueType, value float64, labels ...string) {
	for i := range labels {
		labels[i] = strings.ToValidUTF8(labels[i], "?")
	}
	s <- prometheus.MustNewConstMetric(desc, kind, value, labels...)
}

func (s sink) gauge(desc *prometheus.Desc, value float64, labels ...string) {
	s.put(desc, prometheus.GaugeValue, value, labels...)
}

func one(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}

func (c collector) Collect(out chan<- prometheus.Metric) {
	s, manager, standing := sink(out), c.Manager.Snapshot(), c.Events.Checkpoint()
	s.gauge(switchInfo, 1, c.Name(), c.Identity().Model.String(), c.FabricLabel())
	for state := range mad.SMState(4) {
		s.gauge(managerUp, one(state == manager.State), state.String())
	}
	bySeverity := map[event.Severity]float64{}
	for _, a := range standing.Alarms {
		bySeverity[a.Severity]++
	}
	for _, severity := range []event.Severity{event.Warning, event.Critical} {
		s.gauge(alarmCount, bySeverity[severity], string(severity))
	}
	s.put(eventCount, prometheus.CounterValue, float64(standing.Sequence))
	if report := manager.Routing.Report; report != nil {
		s.gauge(unreachable, float64(report.Unreachable))
	}
	c.collectFindings(s)
	if f, err := c.RecentView(context.Background()); err == nil {
		c.collectFabric(s, f)
	}
}

func (c collector) collectFabric(s sink, f view.Fabric) {
	census, counters := f.Graph.Census(), c.PM.Snapshot()
	s.gauge(nodeCount, float64(census.Switches), "switch")
	s.gauge(nodeCount, float64(census.Adapters), "adapter")
	s.gauge(nodeCount, float64(census.Routers), "router")
	s.gauge(linkCount, float64(census.Links))
	if !counters.Time.IsZero() {
		s.gauge(pollTime, float64(counters.Time.UnixMilli())/1000)
	}
	names := f.Formal()
	for node := range f.Graph.Nodes {
		guid := f.Graph.Nodes[node].GUID
		for number, peer := range f.Graph.Nodes[node].Links() {
			end := topology.End{Node: node, Port: number}
			link, labels := f.Graph.Port(end), []string{guid.String(), strconv.Itoa(int(number)), names.Name(node), f.Panel(end), names.Name(peer.Node)}
			s.gauge(portUp, one(f.Subnet.Info(end).State == mad.Active), labels...)
			s.gauge(portRate, float64(link.Width.Lanes()*link.Speed.DataMbps())*1e6/8, labels...)
			port := counters.Port(guid, number)
			for counter := mad.Counter(0); port != nil && counter < mad.CounterCount; counter++ {
				if total := inUnits(counter, float64(port.Totals[counter])); !counter.IsError() {
					s.put(portTotals[counter], prometheus.CounterValue, total, labels...)
				} else if total > 0 {
					s.put(portErrors, prometheus.CounterValue, total, append([]string{counter.String()}, labels...)...)
				}
			}
		}
	}
}

// inUnits turns words of data into bytes.
func inUnits(counter mad.Counter, value float64) float64 {
	if counter == mad.XmitData || counter == mad.RcvData {
		return 4 * value
	}
	return value
}

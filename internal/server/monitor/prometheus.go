// Package monitor presents a switch to monitoring systems that poll it: Prometheus and Ganglia.
package monitor

import (
	"bufio"
	"compress/gzip"
	"io"
	"net/http"
	"regexp"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/common/expfmt"

	"isrsh/internal/config/settings"
	"isrsh/internal/device"
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// Metrics returns the handler of /metrics. It reads the last sweep and poll, and so puts no load on the fabric.
func Metrics(d *device.Device) http.Handler {
	process := prometheus.NewRegistry()
	process.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", string(expfmt.NewFormat(expfmt.TypeTextPlain)))
		w.Header().Add("Vary", "Accept-Encoding")
		var to io.Writer = w
		if acceptsGzip.MatchString(r.Header.Get("Accept-Encoding")) {
			w.Header().Set("Content-Encoding", "gzip")
			packer, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // the level is valid
			defer packer.Close()
			to = packer
		}
		// A write fails only once the client has gone.
		text := bufio.NewWriterSize(to, 64<<10)
		defer text.Flush()
		families, _ := process.Gather() // what could be gathered is still worth sending
		for _, f := range families {
			_, _ = expfmt.MetricFamilyToText(text, f)
		}
		scrape(d).write(text)
	})
}

// acceptsGzip passes over a gzip of the weight 0.
var acceptsGzip = regexp.MustCompile(`\bgzip\s*($|,|;\s*q=[0.]*[1-9])`)

var (
	switchInfo  = gauge("info", "Which switch this is.")
	managerUp   = gauge("sm_state", "1 for the state that the subnet manager is in.")
	nodeCount   = gauge("nodes", "Nodes in the subnet.")
	linkCount   = gauge("links", "Links that are up.")
	unreachable = gauge("unreachable_host_pairs", "Ordered pairs of hosts without a route.")

	alarmCount   = gauge("alarms", "Alarms that stand.")
	alarmsByName = gauge("alarms_by_name", "Alarms that stand, by the name of their event.")
	eventCount   = counter("events_total", "Events since the log began.")

	clockTime    = gauge("time_seconds", "The switch's clock, by which the other times are.")
	pollTime     = gauge("last_poll_timestamp_seconds", "When the port counters were last read.")
	pollInterval = gauge("poll_interval_seconds", "The time that is set between two polls.")
	historyUp    = gauge("history_recording", "1 unless a fault keeps the history from being written.")
)

func scrape(d *device.Device) page {
	p, manager, polled := page{}, d.Manager.Snapshot(), d.PM.Snapshot()
	p.add(switchInfo, 1, labelled("name", d.Name(), "model", d.Identity().Model.String(), "fabric", d.FabricLabel()))
	for state := range mad.SMState(4) {
		p.add(managerUp, one(state == manager.State), labelled("state", state.String()))
	}
	if report := manager.Routing.Report; report != nil {
		p.add(unreachable, float64(report.Unreachable), nil)
	}
	p.add(clockTime, seconds(d.Clock.Now()), nil)
	p.add(pollInterval, float64(settings.PMInterval.Get(d.Config.Config())), nil)
	if !polled.Time.IsZero() {
		p.add(pollTime, seconds(polled.Time), nil)
	}
	p.add(historyUp, one(d.History.Fault() == nil), nil)
	p.addAlarms(d.Events.Checkpoint())
	p.addFindings(d.Health.Latest())
	if f := d.LastView(); f.Subnet != nil {
		p.addCensus(f.Graph.Census())
		ports{p, polled, d.PM.Errors()}.addAll(f, d.LostLinks.LackingIn(f.Directory))
	}
	return p
}

func seconds(t time.Time) float64 { return float64(t.UnixMilli()) / 1000 }

func (p page) addCensus(census topology.Census) {
	p.add(nodeCount, float64(census.Adapters), labelled("type", "adapter"))
	p.add(nodeCount, float64(census.Routers), labelled("type", "router"))
	p.add(nodeCount, float64(census.Switches), labelled("type", "switch"))
	p.add(linkCount, float64(census.Links), nil)
}

func (p page) addAlarms(standing event.Checkpoint) {
	bySeverity, byID := map[event.Severity]float64{}, map[int]float64{}
	for _, a := range standing.Alarms {
		bySeverity[a.Severity]++
		byID[a.ID]++
	}
	for _, severity := range []event.Severity{event.Critical, event.Warning} {
		p.add(alarmCount, bySeverity[severity], labelled("severity", string(severity)))
	}
	for _, kind := range event.Catalogue() {
		if kind.ClearedBy != (event.Kind{}) {
			p.add(alarmsByName, byID[kind.ID], labelled("name", kind.Name, "severity", string(kind.Severity)))
		}
	}
	p.add(eventCount, float64(standing.Sequence), nil)
}

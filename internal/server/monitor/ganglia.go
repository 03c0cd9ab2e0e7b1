package monitor

import (
	"bufio"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"isrsh/internal/device"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/view"
	"isrsh/internal/manager/pm"
)

// The document that gmond sends to whoever connects.
type (
	gangliaXML struct {
		XMLName xml.Name       `xml:"GANGLIA_XML"`
		Version string         `xml:"VERSION,attr"`
		Source  string         `xml:"SOURCE,attr"`
		Cluster gangliaCluster `xml:"CLUSTER"`
	}
	gangliaCluster struct {
		Name      string        `xml:"NAME,attr"`
		LocalTime int64         `xml:"LOCALTIME,attr"`
		Owner     string        `xml:"OWNER,attr"`
		LatLong   string        `xml:"LATLONG,attr"`
		URL       string        `xml:"URL,attr"`
		Hosts     []gangliaHost `xml:"HOST"`
	}
	gangliaHost struct {
		Name     string `xml:"NAME,attr"`
		IP       string `xml:"IP,attr"`
		Reported int64  `xml:"REPORTED,attr"`
		lifetime
		Location string          `xml:"LOCATION,attr"`
		Started  int64           `xml:"GMOND_STARTED,attr"`
		Metrics  []gangliaMetric `xml:"METRIC"`
	}
	gangliaMetric struct {
		Name  string `xml:"NAME,attr"`
		Value string `xml:"VAL,attr"`
		Type  string `xml:"TYPE,attr"`
		Units string `xml:"UNITS,attr"`
		lifetime
		Slope  string `xml:"SLOPE,attr"`
		Source string `xml:"SOURCE,attr"`
	}
	// lifetime is a value's age, how often it is due, and when it is to be forgotten, in seconds.
	lifetime struct {
		Age    int `xml:"TN,attr"`
		Due    int `xml:"TMAX,attr"`
		Forget int `xml:"DMAX,attr"`
	}
)

var fresh = lifetime{Due: 60, Forget: 86400}

// ServeGanglia answers each connection with gmond's XML, until ctx ends.
func ServeGanglia(ctx context.Context, d *device.Device, listener net.Listener) {
	const maxAtOnce, timeout = 8, 20 * time.Second
	context.AfterFunc(ctx, func() { listener.Close() })
	var running sync.WaitGroup
	defer running.Wait()
	for turns := make(chan struct{}, maxAtOnce); ; {
		turns <- struct{}{}
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		running.Go(func() {
			defer func() { <-turns }()
			if err != nil {
				time.Sleep(time.Second) // out of descriptors
				return
			}
			defer conn.Close()
			defer context.AfterFunc(ctx, func() { conn.Close() })()
			_ = conn.SetDeadline(time.Now().Add(timeout))
			_ = writeGanglia(ctx, conn, d) // the poller sees a document that is cut short
		})
	}
}

func metric(name, units string, value float64) gangliaMetric {
	return gangliaMetric{name, strconv.FormatFloat(value, 'f', 2, 64), "double", units, fresh, "both", "gmond"}
}

// writeGanglia uses the host's clock, not the switch's: gmetad refuses data from the past.
func writeGanglia(ctx context.Context, w io.Writer, d *device.Device) error {
	f, err := d.RecentView(ctx)
	if err != nil {
		return err
	}
	now, counters, census := time.Now().Unix(), d.PM.Snapshot(), f.Graph.Census()
	host := func(name, location string, metrics ...gangliaMetric) gangliaHost {
		return gangliaHost{name, "0.0.0.0", now, fresh, location, now - int64(d.Clock.Now().Sub(d.Started()).Seconds()), metrics}
	}
	cluster := gangliaCluster{Name: fileSafe(d.Name()), LocalTime: now}
	cluster.Hosts = append(cluster.Hosts, host(cluster.Name, "",
		metric("ib_alarms", "alarms", float64(len(d.Events.Alarms()))), metric("ib_sm_master", "", one(d.Manager.Snapshot().State == mad.SMMaster)),
		metric("ib_switches", "switches", float64(census.Switches)), metric("ib_adapters", "adapters", float64(census.Adapters))))
	taken := map[string]bool{cluster.Name: true}
	for node := range f.Graph.Nodes {
		name := fileSafe(f.Formal().Handle(node))
		if taken[name] {
			name = f.Graph.Nodes[node].GUID.String()
		}
		taken[name] = true
		cluster.Hosts = append(cluster.Hosts, host(name, "unspecified", nodeMetrics(f, node, counters)...))
	}
	buffered := bufio.NewWriter(w)
	fmt.Fprint(buffered, xml.Header)
	encoder := xml.NewEncoder(buffered)
	encoder.Indent("", " ")
	if err := encoder.Encode(gangliaXML{Version: "3.6.0", Source: "gmond", Cluster: cluster}); err != nil {
		return err
	}
	fmt.Fprintln(buffered)
	return buffered.Flush()
}

var unsafeInFileName = regexp.MustCompile(`[^A-Za-z0-9._-]+`)

// fileSafe is for names that gmetad makes folders of.
func fileSafe(name string) string {
	if name = unsafeInFileName.ReplaceAllString(name, "-"); strings.HasPrefix(name, ".") {
		return "_" + name
	}
	return name
}

// nodeMetrics sums a node's ports. The first four have gmond's own names, so that Ganglia's network graphs show them.
func nodeMetrics(f view.Fabric, node int, counters *pm.Snapshot) []gangliaMetric {
	var rates [mad.CounterCount]float64
	var links, faults float64
	for number := range f.Graph.Nodes[node].Links() {
		links++
		port := counters.Port(f.Graph.Nodes[node].GUID, number)
		for counter := mad.Counter(0); port != nil && counter < mad.CounterCount; counter++ {
			if rates[counter] += inUnits(counter, port.Rates[counter]); counter.IsError() {
				faults += float64(port.Totals[counter])
			}
		}
	}
	return []gangliaMetric{
		metric("bytes_out", "bytes/sec", rates[mad.XmitData]), metric("bytes_in", "bytes/sec", rates[mad.RcvData]),
		metric("pkts_out", "packets/sec", rates[mad.XmitPackets]), metric("pkts_in", "packets/sec", rates[mad.RcvPackets]),
		metric("ib_errors", "errors", faults), metric("ib_links", "links", links),
	}
}

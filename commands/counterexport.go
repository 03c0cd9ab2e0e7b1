package commands

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/manager/pm"
	"isrsh/internal/text/spelling"
	"isrsh/internal/text/spreadsheet"
	"isrsh/shell"
)

func exportCounters(c call) (shell.Result, error) {
	s, only, err := c.narrowedCounters(c.poll)
	if err != nil {
		return nil, err
	}
	var ofSpan []string
	if s.span == nil {
		c.warnOfSilence(s.Snapshot)
	} else {
		ofSpan = []string{"Since", "Seconds", "Unread"}
	}
	ports := 0
	err = c.writeFile(func(w io.Writer) error {
		file := csv.NewWriter(w)
		_ = file.Write(slices.Concat([]string{"Time", "Node", "GUID", "LID", "Port", "Panel", "State", "Link", "PeerNode", "PeerGUID", "PeerPort"},
			mad.CounterNames(), []string{"XmitBytes", "RcvBytes", "Saturated"}, ofSpan)) // Error reports it
		for end, p := range s.All() {
			if only.has(end.Node) {
				_ = file.Write(counterRecord(s, end, p))
				ports++
			}
		}
		file.Flush()
		return file.Error()
	})
	if err != nil {
		return nil, err
	}
	return say(map[string]int{"ports": ports}, "Wrote the counters of %s to %s.", count(ports, "port"), c.text("FILE")), only.absent
}

func counterRecord(s counted, end topology.End, p *pm.Port) []string {
	status, peer := s.Fabric.Status(end), []string{"", "", ""}
	if far := status.Peer; far != nil {
		peer = []string{spreadsheet.Text(far.Node), far.GUID.String(), fmt.Sprint(far.Port)}
	}
	cells := append([]string{s.Time.Format(time.RFC3339), spreadsheet.Text(status.Node), status.GUID.String(), fmt.Sprint(status.LID), fmt.Sprint(end.Port),
		spreadsheet.Text(status.Panel), status.State.String(), linkRate(status)}, peer...)
	var saturated []string
	for counter := range mad.Counter(mad.CounterCount) {
		if cells = append(cells, fmt.Sprint(p.Count(counter))); p.Short.Has(counter) {
			saturated = append(saturated, counter.String())
		}
	}
	cells = append(cells, fmt.Sprint(wordBytes*p.Count(mad.XmitData)), fmt.Sprint(wordBytes*p.Count(mad.RcvData)), strings.Join(saturated, " "))
	if s.span != nil {
		cells = append(cells, s.span.From.Format(time.RFC3339), fmt.Sprintf("%.3f", s.span.Seconds), spelling.YesOrNo(p.Silent))
	}
	return cells
}

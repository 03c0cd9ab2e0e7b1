package clusterping

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// Batch runs the commands in input on a switch, with results in JSON, and goes on after errors.
// Each error is one write to remarks, which starts with name and the line's number.
type Batch func(name string, input io.Reader, results, remarks io.Writer) error

const batchName = "clusterping"

// PingEmulated tests every pair with the switch's rdma-ping. A hostname is a NODE.
func PingEmulated(settings Settings, run Batch, report *Report) error {
	faults, err := checkEmulated(settings.DatConf, report.adapters)
	if err != nil {
		return err
	}
	e := &emulation{report: report, connections: settings.Connections}
	for pair := range report.pairs() {
		client, server := report.ends(pair)
		if fault := cmp.Or(faults[server], faults[client]); fault != nil {
			report.outcome(pair, fault)
		} else {
			e.pairs = append(e.pairs, pair)
		}
	}
	input, script := io.Pipe()
	defer input.Close()
	go func() { script.CloseWithError(e.writeScript(script, settings)) }()
	return run(batchName, input, writerFunc(e.takeResults), writerFunc(e.takeRemark))
}

// checkEmulated looks for each adapter in the dat.conf at path, if there is one. An emulated
// host has no addresses, so a netname stands for itself and for the interface that it ends in.
func checkEmulated(path string, adapters []Adapter) ([]error, error) {
	faults := make([]error, len(adapters))
	if path == "" {
		return faults, nil
	}
	conf, err := loadDatConf(path)
	if err != nil {
		return nil, err
	}
	for i, a := range adapters {
		_, err := conf.find(a, a.Netname, func(e datEntry) bool {
			return a.Name != "" || sameHostname(e.target, a.Netname) || strings.HasSuffix(a.Netname, "-"+e.target)
		})
		faults[i] = onHost(a.Host, err)
	}
	return faults, nil
}

// emulation matches what a batch writes with its commands, of which each gives a result, an error or both.
type emulation struct {
	report      *Report
	pairs       []int
	connections int

	answered int
	fault    error
	partial  []byte
}

func (e *emulation) writeScript(w io.Writer, settings Settings) error {
	script := bytes.NewBufferString("enable\n")
	for _, pair := range e.pairs {
		client, server := e.report.ends(pair)
		for range e.connections {
			fmt.Fprintf(script, "utilities rdma-ping %q %q count %d size %d\n", e.report.adapters[client].Host, e.report.adapters[server].Host, settings.Pings, settings.Size)
			if script.Len() < 16<<10 {
				continue
			}
			if _, err := script.WriteTo(w); err != nil {
				return err
			}
		}
	}
	_, err := script.WriteTo(w)
	return err
}

func (e *emulation) takeResults(p []byte) error {
	for e.partial = append(e.partial, p...); ; {
		line, rest, whole := bytes.Cut(e.partial, []byte("\n"))
		if !whole {
			return nil
		}
		e.partial = rest
		var answer struct {
			Result struct{ Cause, Remedy string }
		}
		if err := json.Unmarshal(line, &answer); err != nil {
			return fmt.Errorf("the switch's answer is unreadable: %w", err)
		}
		e.report.tracef("%s", line)
		if result := answer.Result; result.Remedy != "" && result.Cause != "" {
			e.answer(result.Cause + "; to mend it: " + result.Remedy)
		} else {
			e.answer(result.Cause)
		}
	}
}

func (e *emulation) takeRemark(p []byte) error {
	if len(p) > 0 {
		e.report.tracef("%s", p)
	}
	const firstPing = 2 // the line after "enable"
	if cause, ok := strings.CutPrefix(string(p), batchName+":"+strconv.Itoa(firstPing+e.answered)+": % "); ok {
		e.answer(cause)
	}
	return nil
}

// answer takes the cause of the next command's failure, or "" for its success.
func (e *emulation) answer(cause string) {
	if e.answered == len(e.pairs)*e.connections {
		return
	}
	pair := e.pairs[e.answered/e.connections]
	if cause != "" && e.fault == nil {
		e.fault = errors.New(cause)
	}
	if e.answered++; e.answered%e.connections == 0 {
		e.report.outcome(pair, e.fault)
		e.fault = nil
	}
}

type writerFunc func([]byte) error

func (f writerFunc) Write(p []byte) (int, error) { return len(p), f(p) }

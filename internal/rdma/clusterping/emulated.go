package clusterping

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// Batch runs the commands in input on a switch, with results in JSON, and goes on after errors.
// Each error is one write to remarks, which starts with name and the line's number.
type Batch func(name string, input io.Reader, results, remarks io.Writer) error

const batchName = "clusterping"

// PingEmulated tests every pair with the switch's rdma-ping. A hostname is a NODE, or a host of several adapters.
func PingEmulated(settings Settings, run Batch, report *Report) error {
	faults, targets, err := checkEmulated(settings.DatConf, report.adapters)
	if err != nil {
		return err
	}
	e := &emulation{report: report, connections: settings.Connections, devices: devicesOf(report.adapters, targets)}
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
func checkEmulated(path string, adapters []Adapter) (faults []error, targets []string, err error) {
	faults, targets = make([]error, len(adapters)), make([]string, len(adapters))
	if path == "" {
		return faults, targets, nil
	}
	conf, err := loadDatConf(path)
	if err != nil {
		return nil, nil, err
	}
	for i, a := range adapters {
		entry, err := conf.find(a, a.Netname, func(e datEntry) bool {
			return a.Name != "" || sameHostname(e.target, a.Netname) || strings.HasSuffix(a.Netname, "-"+e.target)
		})
		faults[i], targets[i] = onHost(a.Host, err), entry.target
	}
	return faults, targets, nil
}

// deviceInName finds an RDMA device or an IPoIB interface in names such as "ofa-v2-mlx5_1-1" and "db1-ib0".
var deviceInName = regexp.MustCompile(`(?:^|[-_.])(mlx\d_\d{1,3}|ib\d{1,3})(?:$|[-.])`)

// devicesOf says which of its host's adapters each one is: the one that its dat.conf entry,
// its name or its netname tells of, or else the next in the order of the list.
func devicesOf(adapters []Adapter, targets []string) []string {
	devices, listed := make([]string, len(adapters)), map[string]int{}
	for i, a := range adapters {
		devices[i] = fmt.Sprint("ib", listed[a.Host])
		listed[a.Host]++
		for _, name := range []string{targets[i], a.Name, strings.TrimPrefix(a.Netname, a.Host)} {
			if m := deviceInName.FindStringSubmatch(strings.ToLower(name)); m != nil {
				devices[i] = m[1]
				break
			}
		}
	}
	return devices
}

// emulation matches what a batch writes with its commands, of which each gives a result, an error or both.
type emulation struct {
	report      *Report
	pairs       []int
	connections int
	devices     []string

	answered int
	fault    error
	partial  []byte
}

func (e *emulation) writeScript(w io.Writer, settings Settings) error {
	script := bytes.NewBufferString("enable\n")
	for _, pair := range e.pairs {
		client, server := e.report.ends(pair)
		for range e.connections {
			fmt.Fprintf(script, "utilities rdma-ping %q %q count %d size %d via %s %s\n",
				e.report.adapters[client].Host, e.report.adapters[server].Host, settings.Pings, settings.Size, e.devices[client], e.devices[server])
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

// Package clusterping tests RDMA between all the adapters of a cluster, with the
// input files and the output of IBM's db2ClusterPing.
package clusterping

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/text/textfile"
)

// Adapter is one end of a ping.
type Adapter struct {
	Host, Netname string
	// Name is that of an entry in the host's dat.conf. If empty, the netname selects one.
	Name string
}

// maxAdapters bounds the work, which grows with the square.
const maxAdapters = 1024

// plainName is what no shell, and no program that parses options, takes for anything but a name.
var plainName = regexp.MustCompile(`^[\w:][\w.:/%-]{0,252}$`)

// ReadAdapterList reads lines of hostname, netname and adapter. It leaves out bad lines and returns them as notes.
func ReadAdapterList(name string, r io.Reader) ([]Adapter, []textfile.Note, error) {
	return readAdapters(name, r, func(fields []string) ([]Adapter, error) {
		if len(fields) != 3 {
			return nil, fmt.Errorf("host %.60q: expected a hostname, a netname and an adapter, parted by spaces, but found %d field(s)", fields[0], len(fields))
		}
		if strings.EqualFold(fields[0], "hostname") && strings.EqualFold(fields[1], "netname") {
			return nil, nil // the heading, without its #
		}
		return []Adapter{{fields[0], fields[1], fields[2]}}, nil
	})
}

// ReadNodes reads a db2nodes.cfg, whose lines are NUMBER HOST [PORT [NETNAME,... [RESOURCES [MEMBER|CF]]]].
// It leaves out bad lines and returns them as notes.
func ReadNodes(name string, r io.Reader) ([]Adapter, []textfile.Note, error) {
	return readAdapters(name, r, func(fields []string) (adapters []Adapter, err error) {
		fields = strings.Fields(strings.NewReplacer(" , ", ",", ", ", ",", " ,", ",").Replace(strings.Join(fields, " ")))
		if len(fields) < 2 || len(fields) > 6 || !isNumber(fields[0]) {
			return nil, fmt.Errorf("expected NUMBER HOST PORT NETNAME[,NETNAME] - MEMBER|CF, but found %.80q", strings.Join(fields, " "))
		}
		host := fields[1]
		switch {
		case len(fields) > 2 && !isNumber(fields[2]):
			return nil, fmt.Errorf("host %.60q: the logical port %.60q is no number", host, fields[2])
		case len(fields) == 6 && !strings.EqualFold(fields[5], "MEMBER") && !strings.EqualFold(fields[5], "CF"):
			return nil, fmt.Errorf("host %.60q: the type %.60q is neither MEMBER nor CF", host, fields[5])
		case len(fields) < 4 || fields[3] == "-":
			return []Adapter{{Host: host, Netname: host}}, nil // Db2's own default
		}
		for netname := range strings.SplitSeq(fields[3], ",") {
			adapters = append(adapters, Adapter{Host: host, Netname: netname})
		}
		return adapters, nil
	})
}

func isNumber(text string) bool {
	_, err := strconv.ParseUint(text, 10, 16)
	return err == nil
}

// readAdapters keeps each adapter once, since a member and a CF often share theirs.
func readAdapters(name string, r io.Reader, parse func(fields []string) ([]Adapter, error)) (adapters []Adapter, bad []textfile.Note, err error) {
	text, err := textfile.Read(name, r, textfile.ListLimit)
	if err != nil {
		return nil, nil, err
	}
	for number, line := range textfile.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		fields := strings.Fields(line)
		if len(fields) == 0 {
			continue
		}
		found, err := parse(fields)
		if err == nil {
			err = checkNames(found)
		}
		if err != nil {
			if bad = append(bad, textfile.Note{File: name, Line: number, Text: err.Error()}); len(bad) > maxAdapters {
				return nil, nil, fmt.Errorf("%w; more than %d lines are bad", bad[0], maxAdapters)
			}
			continue
		}
		for _, adapter := range found {
			if !slices.Contains(adapters, adapter) {
				adapters = append(adapters, adapter)
			}
			if len(adapters) > maxAdapters {
				return nil, nil, textfile.Note{File: name, Line: number, Text: fmt.Sprintf("there are more than %d adapters", maxAdapters)}
			}
		}
	}
	switch {
	case adapters != nil:
		return adapters, bad, nil
	case bad != nil:
		return nil, nil, fmt.Errorf("%w; no other line names an adapter", bad[0])
	default:
		return nil, nil, textfile.Note{File: name, Text: "names no adapter"}
	}
}

func checkNames(adapters []Adapter) error {
	for _, a := range adapters {
		names := []string{a.Host, a.Netname}
		if a.Name != "" {
			names = append(names, a.Name)
		}
		for _, name := range names {
			if !plainName.MatchString(name) {
				return fmt.Errorf("host %.60q: %.60q is no name: one starts with a letter or digit, and has only those and . _ - : / %%", a.Host, name)
			}
		}
	}
	return nil
}

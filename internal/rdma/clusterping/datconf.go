package clusterping

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/store/files"
	"isrsh/internal/text/textfile"
)

// datConf is uDAPL's registry of adapters.
type datConf struct {
	path    string
	entries []datEntry
	// bad lines matter only to a search that fails, as uDAPL skips them too.
	bad []textfile.Note
}

type datEntry struct {
	name string
	line int
	// target is a netname, an address, a network interface or an RDMA device; port counts only for the last.
	target string
	port   int
}

func (e datEntry) describe() string {
	if e.port == 0 {
		return e.target
	}
	return fmt.Sprintf("%s port %d", e.target, e.port)
}

// datLine is NAME API THREADS DEFAULT LIBRARY PROVIDER "PARAMETERS", before the platform's parameters.
var datLine = regexp.MustCompile(`^("[^"]+"|[^"\s]+)\s+[uk]\d\S*(?:\s+(?:"[^"]*"|[^"\s]+)){4}\s+"([^"]*)"`)

// loadDatConf reads the file at path, or if that is empty, where distributions put it.
func loadDatConf(path string) (conf datConf, err error) {
	local := files.Local("")
	if path == "" {
		usual := []string{"/etc/dat.conf", "/etc/rdma/dat.conf"}
		i := slices.IndexFunc(usual, local.Exists)
		if i < 0 {
			return conf, errors.New("there is no /etc/dat.conf or /etc/rdma/dat.conf; -dat_conf names another place")
		}
		path = usual[i]
	}
	err = local.Read(path, func(r io.Reader) (err error) {
		conf, err = readDatConf(path, r)
		return err
	})
	return conf, err
}

func readDatConf(path string, r io.Reader) (datConf, error) {
	conf := datConf{path: path}
	text, err := textfile.Read(path, r, textfile.ListLimit)
	for number, line := range textfile.Lines(text) {
		if line == "" || line[0] == '#' {
			continue
		}
		var parameters []string
		match := datLine.FindStringSubmatch(strings.Join(strings.Fields(line), " "))
		if match != nil {
			parameters = strings.Fields(match[2])
		}
		if len(parameters) == 0 {
			conf.bad = append(conf.bad, textfile.Note{File: path, Line: number, Text: `expected six fields and then the adapter's "PARAMETERS" in straight quotes`})
			continue
		}
		entry := datEntry{name: strings.Trim(match[1], `"`), line: number, target: parameters[0]}
		switch {
		case len(parameters) > 2: // "/dev/iba0 1 ib0" and "/dev/roce0 1 10.1.1.18"
			entry.target = parameters[2]
		case len(parameters) == 2:
			entry.port, _ = strconv.Atoi(parameters[1]) // zero stands for any
		}
		conf.entries = append(conf.entries, entry)
	}
	return conf, err
}

// find returns the first entry that is for the adapter's netname, and has its name if it has one.
// place describes the netname for an error.
func (c datConf) find(a Adapter, place string, isFor func(datEntry) bool) (datEntry, error) {
	err := fmt.Errorf("%s has no entry for netname %s", c.path, place)
	if a.Name != "" {
		err = fmt.Errorf("%s has no adapter %s, which is listed for netname %s", c.path, a.Name, place)
	}
	for _, entry := range c.entries {
		switch {
		case a.Name != "" && a.Name != entry.name:
		case isFor(entry):
			return entry, nil
		case a.Name != "":
			err = fmt.Errorf("%s:%d: adapter %s is for %s, not for netname %s", c.path, entry.line, a.Name, entry.describe(), place)
		}
	}
	if c.bad != nil {
		err = fmt.Errorf("%w; %d line(s) were skipped, first %w", err, len(c.bad), c.bad[0])
	}
	return datEntry{}, err
}

// sameHostname ignores case, and a domain that only one of the names has.
func sameHostname(a, b string) bool {
	a, b = strings.ToLower(a), strings.ToLower(b)
	return a == b || strings.HasPrefix(a, b+".") || strings.HasPrefix(b, a+".")
}

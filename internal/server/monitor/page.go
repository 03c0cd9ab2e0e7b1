package monitor

import (
	"bufio"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// family declares the series of one name.
type family struct{ name, help, kind string }

func gauge(name, help string) *family { return &family{"isrsh_" + name, help, "gauge"} }

func counter(name, help string) *family { return &family{"isrsh_" + name, help, "counter"} }

// labels are each as name="value", in order. Series share them.
type labels []string

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// with returns the labels and more, given as names and values by turns.
func (l labels) with(more ...string) labels {
	all := append(make(labels, 0, len(l)+len(more)/2), l...)
	for pair := range slices.Chunk(more, 2) {
		all = append(all, pair[0]+`="`+escaper.Replace(strings.ToValidUTF8(pair[1], "?"))+`"`)
	}
	slices.Sort(all)
	return all
}

func labelled(namesAndValues ...string) labels { return labels{}.with(namesAndValues...) }

type series struct {
	labels labels
	value  float64
}

// page is one scrape. Prometheus's own library takes many seconds to check, sort and write the series of a large fabric.
type page map[*family][]series

func (p page) add(f *family, value float64, l labels) { p[f] = append(p[f], series{l, value}) }

// write gives Prometheus's text format. An error stays in the writer.
func (p page) write(w *bufio.Writer) {
	var line []byte
	for _, f := range slices.SortedFunc(maps.Keys(p), func(a, b *family) int { return strings.Compare(a.name, b.name) }) {
		fmt.Fprintf(w, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", f.name, f.help, f.kind)
		for _, s := range p[f] {
			line = s.appendTo(append(line[:0], f.name...))
			_, _ = w.Write(line)
		}
	}
}

func (s series) appendTo(line []byte) []byte {
	separator := byte('{')
	for _, label := range s.labels {
		line, separator = append(append(line, separator), label...), ','
	}
	if len(s.labels) > 0 {
		line = append(line, '}')
	}
	return append(strconv.AppendFloat(append(line, ' '), s.value, 'g', -1, 64), '\n')
}

func one(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}

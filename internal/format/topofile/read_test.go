package topofile

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"isrsh/internal/ib/topology"
	"isrsh/internal/testkit"
)

// sketch gives a line for each node, with its end ports as number=GUID@LID+LMC, and then one for each cable.
func sketch(g *topology.Graph) string {
	var lines []string
	addresses := map[int]string{}
	for end, port := range g.EndPorts() {
		addresses[end.Node] += strings.TrimSuffix(fmt.Sprintf(" %d=%x@%d+%d", end.Port, uint64(port.GUID), port.LID, port.LMC), "+0")
	}
	for i, node := range g.Nodes {
		lines = append(lines, fmt.Sprintf("%c%d %x %q%s", "?HSR"[node.Type], node.PortCount(), uint64(node.GUID), node.Description, addresses[i]))
	}
	for from, to := range g.Cables() {
		lines = append(lines, fmt.Sprintf("%d.%d-%d.%d %v%v", from.Node, from.Port, to.Node, to.Port, g.Port(from).Width, g.Port(from).Speed))
	}
	return strings.Join(lines, "\n")
}

// swap replaces each text with the one after it, and insists that it is there.
func swap(text string, pairs ...string) string {
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(text, pairs[i]) {
			panic("the fixture lacks " + pairs[i])
		}
		text = strings.ReplaceAll(text, pairs[i], pairs[i+1])
	}
	return text
}

type oddity struct {
	name, file, want string
	// warnings has the start of each warning, less the file's name.
	warnings []string
}

func warns(starts ...string) []string { return starts }

func checkOddities(t *testing.T, oddities []oddity) {
	t.Helper()
	for _, c := range oddities {
		t.Run(c.name, func(t *testing.T) {
			g, warnings, err := Read("f", strings.NewReader(c.file))
			if err != nil {
				t.Fatal(err)
			}
			if got := sketch(g); got != c.want {
				t.Errorf("got\n%s\nwant\n%s", got, c.want)
			}
			fits := len(warnings) == len(c.warnings)
			for i := 0; fits && i < len(warnings); i++ {
				fits = strings.HasPrefix(warnings[i].Error(), "f:"+c.warnings[i])
			}
			if !fits {
				t.Errorf("got warnings %q, want %q", warnings, c.warnings)
			}
		})
	}
}

func mustRead(tb testing.TB, file string) *topology.Graph {
	tb.Helper()
	g, warnings, err := Read("f", strings.NewReader(file))
	if err != nil || len(warnings) > 0 {
		tb.Fatalf("got %v and warnings %v", err, warnings)
	}
	return g
}

func TestEncodingsGiveTheCleanResult(t *testing.T) {
	testkit.LongComputation(t)
	for name, encode := range map[string]func(string) string{
		"CR LF":           func(s string) string { return swap(s, "\n", "\r\n") },
		"byte-order mark": func(s string) string { return "\ufeff" + s },
		"no last newline": strings.TrimSpace,
		"indented":        func(s string) string { return "  " + swap(s, "\n", " \n \n  ") },
		"spaces for tabs": func(s string) string { return strings.ReplaceAll(s, "\t", "    ") },
		"no-break spaces": func(s string) string { return swap(s, " ", "\u00a0") },
		"UTF-16": func(s string) string {
			s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return s
		},
		"gzip": func(s string) string {
			var packed bytes.Buffer
			w := gzip.NewWriter(&packed)
			_, _ = io.WriteString(w, s)
			_ = w.Close()
			return packed.String()
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, clean := range []string{netFile, simFile, portsFile, lstFile, sample(t, database), sample(t, netDump), sample(t, linkInfo), sample(t, linkInfoLines)} {
				if got := mustRead(t, encode(clean)); !reflect.DeepEqual(got, mustRead(t, clean)) {
					t.Errorf("got\n%s", sketch(got))
				}
			}
		})
	}
}

func TestFileWithoutAFabricIsRefusedWithTheCause(t *testing.T) {
	var crowd, wide strings.Builder
	for i := range topology.MaxNodes + 1 {
		fmt.Fprintf(&crowd, "Ca 1 \"%d\"\n", i)
	}
	for i := range topology.MaxTotalPorts/topology.MaxPorts + 1 {
		fmt.Fprintf(&wide, "Switch 254 \"%d\"\n", i)
	}
	for want, file := range map[string]string{
		"it is empty":                   " \n",
		"no line describes a node":      "# a heading\nsome prose\n",
		"forwarding tables":             "Unicast lids [0x0-0x3] of switch Lid 1\n",
		"the output of iblinkinfo":      "  1  2[  ] ==( 4X Active/ LinkUp)==>  3  1[  ] \"x\"\n",
		"only the error messages":       "ibwarn: [1] no port found\n",
		"no switch, only 1 adapter(s)":  "Ca 1 \"lonely\"\n",
		"binary data":                   "PK\x03\x04\x00\x00",
		"f:65537: more than the limit":  crowd.String(),
		"than the limit of 1048576 por": wide.String(),
	} {
		if g, _, err := Read("f", strings.NewReader(file)); g != nil || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWarningsAreCapped(t *testing.T) {
	_, warnings, err := Read("f", strings.NewReader(netFile+strings.Repeat("noise\n", maxWarnings+7)))
	if err != nil || len(warnings) != maxWarnings+1 || warnings[maxWarnings].Error() != "f: and 7 more warnings" {
		t.Errorf("got %v and %v", err, warnings)
	}
}

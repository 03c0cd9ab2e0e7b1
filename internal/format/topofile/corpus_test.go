package topofile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"isrsh/internal/testkit"
)

// corpus has each file's switches, adapters, links and warnings, or the reason that it is refused.
var corpus = map[string]string{
	"ibnetdiscover/ibflitsim-example.txt":      "1 2 2 0",
	"ibnetdiscover/manpage-isr9024-2007.txt":   "2 4 7 2", // the ends of two links disagree
	"ibnetdiscover/mt43132-2009.txt":           "1 2 2 0",
	"ibnetdiscover/psmn-x5.txt":                "11 89 159 0",
	"ibnetdiscover/selene-compute.txt":         "666 4341 12852 0",
	"ibnetdiscover/sun-dcs36.txt":              "1 1 1 0",
	"ibnetdiscover/switchib-loopback-2016.txt": "2 6 10 1", // a line from standard error
	"ibnetdiscover/topograph-example-bad.txt":  "there is no switch, only 1 adapter(s)",
	"ibnetdiscover/topograph-example.txt":      "40 582 1114 0",
	"ibnetdiscover-ports/avakas-subnet0.txt":   "25 281 569 0",
	"ibnetdiscover-ports/plafrim-subnet0.txt":  "9 125 201 0",
	"ibnetdiscover-ports/treydock-test.out":    "4 3 4 1", // an excerpt, in three pieces
	"ibnetdiscover-ports/treydock-test2.out":   "5 2 2 2", // likewise, and a port cabled twice
	"ibnetdiscover-ports/treydock-test3.out":   "1 0 0 0",
	"ibsim-net/fabricmon-ibsim.net":            "2 7 8 0",
	"ibsim-net/ibsim-net":                      "2 2 4 0",
	"ibsim-net/ibsim-net.2sw2path":             "2 2 4 0",
	"ibsim-net/ibsim-net.2sw2path4hca":         "2 4 6 0",
	"ibsim-net/ibsim-net.2sw2path4hca2port":    "2 2 6 0",
	"ibsim-net/k-4-n-3-Full.topo":              "80 128 384 0",
	"ibsim-net/qnib-netlist.clos3_2x_modSw":    "10 18 33 0",
	"ibsim-net/qnib-netlist.clos5":             "7 16 22 0",
	"routes/ibdm-RhinoBased512.lst":            "216 512 2752 0",
	"routes/ibdm-RhinoBased512.no_sp2-3.lst":   "198 512 2480 0",
	"routes/ibdm-subnet.lst":                   "62 3 172 0",
	"routes/ibdm-osm.fdbs":                     "it holds forwarding tables",
	"routes/plafrim-subnet0/ibroute-2.txt":     "it holds forwarding tables",
}

func TestCorpus(t *testing.T) {
	for name, want := range corpus {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			file, err := os.Open(testkit.Corpus(t, name))
			if err != nil {
				t.Fatal(err)
			}
			defer file.Close()
			g, warnings, err := Read(name, file)
			if err != nil {
				if !strings.Contains(err.Error(), want) {
					t.Errorf("got %v, want %s", err, want)
				}
				return
			}
			checkSound(t, g)
			if c := g.Census(); fmt.Sprint(c.Switches, c.Adapters, c.Links, len(warnings)) != want {
				t.Errorf("got %+v and warnings %v, want %s", c, warnings, want)
			}
		})
	}
}

func TestEveryCorpusTopologyIsListed(t *testing.T) {
	root := testkit.Corpus(t, ".")
	for _, pattern := range []string{"ibnetdiscover*/*", "ibsim-net/*", "routes/*.lst"} {
		paths, _ := filepath.Glob(filepath.Join(root, pattern))
		for _, path := range paths {
			if name, _ := filepath.Rel(root, path); corpus[name] == "" {
				t.Errorf("nothing is expected of %s", name)
			}
		}
	}
}

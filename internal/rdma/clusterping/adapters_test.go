package clusterping

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"isrsh/internal/text/textfile"
)

type adapterReader func(string, io.Reader) ([]Adapter, []textfile.Note, error)

const (
	sampleList  = "#Hostname Netname Interface-Adapter\r\nalpha\talpha-ib0  hca-0 # first\r\n\r\nbeta beta-ib1 hca-1\r\nalpha alpha-ib0 hca-0"
	sampleNodes = "0 alpha 0 alpha-ib0,alpha-ib1 - MEMBER\n1 beta 0 beta-ib0 - MEMBER\n128 alpha 0 alpha-ib0, alpha-ib2 - CF\n129 gamma 0 - - CF\n2 delta\n"
)

func TestAdaptersAreRead(t *testing.T) {
	for _, c := range []struct {
		read adapterReader
		text string
		want []Adapter
	}{
		{ReadAdapterList, sampleList, []Adapter{{"alpha", "alpha-ib0", "hca-0"}, {"beta", "beta-ib1", "hca-1"}}},
		{ReadAdapterList, "Hostname Netname Interface-Adapter\na fe80::1%ib0 c", []Adapter{{"a", "fe80::1%ib0", "c"}}},
		{ReadNodes, sampleNodes, []Adapter{
			{"alpha", "alpha-ib0", ""}, {"alpha", "alpha-ib1", ""}, {"beta", "beta-ib0", ""}, {"alpha", "alpha-ib2", ""}, {"gamma", "gamma", ""}, {"delta", "delta", ""},
		}},
	} {
		if got, bad, err := c.read("f", strings.NewReader(c.text)); !slices.Equal(got, c.want) || bad != nil || err != nil {
			t.Errorf("%q gives %v, %v, %v", c.text, got, bad, err)
		}
	}
}

func TestABadLineIsLeftOutAndNamed(t *testing.T) {
	for _, c := range []struct {
		read            adapterReader
		good, bad, want string
	}{
		{ReadAdapterList, "a b c", "h n", `f:2: host "h": expected a hostname, a netname and an adapter`},
		{ReadAdapterList, "a b c", "-l n d", `"-l" is no name`},
		{ReadAdapterList, "a b c", "h $(id) d", `host "h": "$(id)" is no name`},
		{ReadAdapterList, "a b c", "h n d;x", `"d;x" is no name`},
		{ReadNodes, "0 a", "h 0 n", "f:2: expected NUMBER HOST"},
		{ReadNodes, "0 a", "1 h n - CF", `host "h": the logical port "n" is no number`},
		{ReadNodes, "0 a", "1 h 0 n - SPARE", "neither MEMBER nor CF"},
		{ReadNodes, "0 a", "1 h 0 n,,m - CF", `"" is no name`},
	} {
		got, bad, err := c.read("f", strings.NewReader(c.good+"\n"+c.bad))
		if len(got) != 1 || len(bad) != 1 || err != nil || !strings.Contains(bad[0].Error(), c.want) {
			t.Errorf("%q gives %v, %v, %v; want %s", c.bad, got, bad, err, c.want)
		}
	}
}

func TestUnusableListsAreRefused(t *testing.T) {
	var long strings.Builder
	for i := range maxAdapters + 1 {
		fmt.Fprintf(&long, "h%d n d\n", i)
	}
	for text, want := range map[string]string{"# none\n": "f: names no adapter", "a b\n": "no other line names an adapter", "a b c\n\x00": "binary", long.String(): "more than 1024 adapters"} {
		if _, _, err := ReadAdapterList("f", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q gives %v, want %s", text, err, want)
		}
	}
}

func fuzzAdapters(f *testing.F, read adapterReader, sample string) {
	f.Helper()
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		adapters, _, err := read("f", strings.NewReader(text))
		if (err == nil) == (len(adapters) == 0) {
			t.Fatalf("got %v and %v", adapters, err)
		}
		for _, a := range adapters {
			if a.Host == "" || a.Host[0] == '-' || a.Netname == "" || strings.ContainsAny(a.Host+a.Netname+a.Name, " \t\n\"'`$;&|<>()\\*?") {
				t.Fatalf("%q is not safe", a)
			}
		}
	})
}

func FuzzAdapterList(f *testing.F) { fuzzAdapters(f, ReadAdapterList, sampleList) }
func FuzzNodes(f *testing.F)       { fuzzAdapters(f, ReadNodes, sampleNodes) }

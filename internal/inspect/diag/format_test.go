package diag

import (
	"encoding/binary"
	"math"
	"strings"
	"testing"

	"isrsh/internal/ib/counters"
	"isrsh/internal/ib/mad"
)

func textOf(result Result) string {
	var text strings.Builder
	result.WriteText(&text)
	return text.String()
}

func TestFieldsLineUp(t *testing.T) {
	long := strings.Repeat("N", 40)
	got := textOf(Fields{"# Heading", []Field{{"Lid", 7}, {long, hex(4, 255)}}})
	if want := "# Heading\nLid:.............................7\n" + long + ":0x00ff\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestScaled(t *testing.T) {
	for _, c := range []struct {
		value         uint64
		packets, data string // data counts words of four bytes
	}{
		{0, "0.000", "0.000B"},
		{100, "100.000", "400.000B"},
		{512, "512.000", "2.000KB"},
		{1536, "1.500K", "6.000KB"},
		{1 << 29, "512.000M", "2.000GB"},
		{math.MaxUint64, "16.000E", "64.000EB"},
	} {
		if packets, data := scaled(c.value, false), scaled(c.value, true); packets != c.packets || data != c.data {
			t.Errorf("%+v: got %s and %s", c, packets, data)
		}
	}
}

func TestSumStopsAtEachCountersMaximum(t *testing.T) {
	r := counters.Reading{Port: 1, QP1Dropped: 40_000, Extended: [8]uint64{1 << 40}}
	r.Basic[mad.LinkDowned], r.Basic[mad.RcvErrors], r.Basic[mad.XmitData] = 200, 200, 3<<30
	want := counters.Reading{Port: mad.AllPorts, QP1Dropped: math.MaxUint16, Extended: [8]uint64{1 << 41}}
	want.Basic[mad.LinkDowned], want.Basic[mad.RcvErrors], want.Basic[mad.XmitData] = 255, 400, math.MaxUint32
	if got := sumOf([]counters.Reading{r, r}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestFullVersion(t *testing.T) {
	info := &mad.GeneralInfo{}
	for want, wide := range map[string][3]uint32{"2.30.64": {}, "2.30.8000": {2, 30, 8000}} {
		data := make([]byte, 68)
		copy(data[33:], []byte{2, 30, 64})
		for _, number := range wide {
			data = binary.BigEndian.AppendUint32(data, number)
		}
		mad.Decode(data, info)
		if got := versionText(info); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestFirmwareGroupsSortByNumber(t *testing.T) {
	got := textOf(Firmwares{
		{Name: "n10", Version: "2.10.0", PSID: "X", GUID: 1},
		{Name: "n3", Version: "2.9.0", PSID: "Y", GUID: 2},
		{Name: "n9", Version: "2.10.0", PSID: "X", GUID: 3},
		{Name: "twin 0x0000000000000004", Version: "2.9.0", PSID: "X", GUID: 4},
	}.Grouped())
	const want = `Firmware 2.9.0, PSID X: 1 node
  0x0000000000000004  twin
Firmware 2.9.0, PSID Y: 1 node
  0x0000000000000002  n3
Firmware 2.10.0, PSID X: 2 nodes
  0x0000000000000003  n9
  0x0000000000000001  n10
`
	if got != want {
		t.Errorf("got:\n%s", got)
	}
}

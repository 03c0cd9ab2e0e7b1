package qos

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func policyOf(t *testing.T, options string) Policy {
	t.Helper()
	p := Policy{}
	for option := range strings.FieldsSeq(options) {
		name, value, _ := strings.Cut(option, "=")
		if known, err := p.SetOption(name, value); !known || err != nil {
			t.Fatalf("%s: known %v, error %v", option, known, err)
		}
	}
	return p
}

func TestCompile(t *testing.T) {
	const options = "qos_sl2vl=0,1,5,15, qos_vlarb_low=0:1,5:2,1:3 qos_high_limit=6 qos_ca_high_limit=0 qos_ca_vlarb_high=1:0x10 qos_swe_sl2vl=(null)"
	for name, c := range map[string]struct {
		options string
		port    Port
		want    Tables
	}{
		"nothing set": {"", Port{Router, 2, 1, 3},
			Tables{[16]uint8{0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1}, Table{{}}, Table{{0, 4}, {1, 4}, {}}, 0}},
		"inherited and padded": {options, Port{SwitchExternal, 8, 1, 4}, Tables{[16]uint8{0, 1, 5, 15}, Table{{}}, Table{{0, 1}, {5, 2}, {1, 3}, {}}, 6}},
		"own, folded and cut":  {options, Port{Adapter, 4, 1, 2}, Tables{[16]uint8{0, 1, 1, 15}, Table{{1, 16}}, Table{{0, 1}, {1, 2}}, 0}},
	} {
		if got := policyOf(t, c.options).Compile(c.port); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestBadValuesNameTheRangeAndChangeNothing(t *testing.T) {
	for _, c := range [][3]string{
		{"qos_vlarb_low", "0:256", "0 to 255"}, {"qos_vlarb_low", "15:1", "0 to 14"}, {"qos_ca_vlarb_high", "", "VL:WEIGHT"},
		{"qos_vlarb_low", strings.Repeat("0:1,", 65), "1 to 64"}, {"qos_sl2vl", "0,16", "0 to 15"},
		{"qos_sl2vl", strings.Repeat("0,", 17), "0 to 15"}, {"qos_rtr_high_limit", "256", "0 to 255"},
	} {
		p := Policy{}
		if _, err := p.SetOption(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) || len(p) > 0 {
			t.Errorf("%s %s: error %v, policy %v", c[0], c[1], err, p)
		}
	}
	for _, p := range []Policy{{"hub": {}}, {All: {SLToVL: map[uint8]uint8{16: 0}}}, {Router: {Low: Table{{15, 1}}}}} {
		if p.Validate() == nil {
			t.Errorf("%v passes for valid", p)
		}
	}
}

func FuzzOptions(f *testing.F) {
	f.Add("qos_ca_sl2vl", "0,1,14,15,", uint8(4))
	f.Add("qos_vlarb_low", "0:64, 9:0x80,0:1", uint8(8))
	f.Fuzz(func(t *testing.T, name, value string, lanes uint8) {
		p, lanes := Policy{}, lanes%15+1
		_, _ = p.SetOption(name, value)
		if err := p.Validate(); err != nil {
			t.Fatal(err)
		}
		tables := p.Compile(Port{Adapter, int(lanes), 8, 64})
		if slices.ContainsFunc(tables.SLToVL[:], func(vl uint8) bool { return vl >= lanes && vl != dropVL }) ||
			slices.ContainsFunc(append(tables.High, tables.Low...), func(e Entry) bool { return e.VL >= lanes }) {
			t.Fatalf("%v does not fit %d lanes", tables, lanes)
		}
		if again, err := ParseTable(tables.Low.String()); err != nil || !slices.Equal(again, tables.Low) {
			t.Fatalf("%v reads back as %v: %v", tables.Low, again, err)
		}
	})
}

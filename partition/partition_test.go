package partition

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

var testPorts = []Port{
	{GUID: 1, Kind: Switches, Self: true}, {GUID: 2, Kind: Switches},
	{GUID: 3, Kind: Adapters, Names: []string{"db1"}}, {GUID: 4, Kind: Adapters, Names: []string{"web1"}},
}

func tablesOf(policy Policy) string {
	var tables []string
	for _, port := range testPorts {
		table, _ := policy.Table(port, nil, 64)
		tables = append(tables, strings.Trim(fmt.Sprintf("%04x", table), "[]"))
	}
	return strings.Join(tables, "|")
}

func mustRead(t *testing.T, text string) Policy {
	t.Helper()
	policy, err := Read("f", text, nil, testPorts)
	if err == nil {
		err = policy.Validate()
	}
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return policy
}

var samples = map[string]string{
	"Default=0xffff , ipoib : ALL = full ;":                                "ffff|ffff|ffff|ffff",
	"a=0x82b4 : 3=full ; b=0x02b4 : 0x4 ;":                                 "ffff|7fff|7fff 82b4|7fff 02b4",
	"ipoib=5,defmember=full:\n 3, # db\n 4=limi\n;":                        "ffff|7fff|7fff 8005|7fff 0005",
	"a=5 : 3=full, ALL ;":                                                  "ffff 0005|7fff 0005|7fff 0005|7fff 0005",
	"a=5 : 2=full, 3=both, ALL_SWITCHES, SELF=full ;":                      "ffff 8005|7fff 0005|7fff 8005|7fff",
	"a : 3 ; =1 : 4 ; a=9,indx0 : ALL_CAS=full":                            "ffff|7fff|8009 7fff 0002|8009 7fff 0001",
	"Default=0x7fff : SELF=limited, 3=full ; empty=7 : ;":                  "ffff|7fff|ffff|7fff",
	"a=010,def=full,ind : NONE, ALL_CA ; b=5 : ALL_SW, S=f ;":              "ffff 8005|7fff 0005|8008 7fff|8008 7fff",
	"a=5 : 3 ; a : 4=full ;":                                               "ffff|7fff|7fff 0005|7fff 8005",
	"a=6,ipoib,mtu=5,scope=2,scope=5:\nmgid=ff12::1,sl=1,Q_Key=0xAB\n3=f;": "ffff|7fff|7fff 8006|7fff",
}

func TestRead(t *testing.T) {
	for text, want := range samples {
		if got := tablesOf(mustRead(t, text)); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestBrokenLinesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing":                         "f: defines no partition",
		"\na=0x8000 : ALL ;":                `f:2: "0x8000" is no P_Key`,
		"a=1,sl=16 : ALL ;":                 "from 0 to 15",
		"a=1,mtu=2048 : ALL ;":              "from 1 (256 bytes) to 5",
		"a=1 : 3,\nnode7 ;":                 `f:2: "node7" is neither`,
		"a=1 : 3=ful1 ;":                    "none of full, limited, both",
		"a=1 : 3\nb=2 : 4 ;":                "f:2:",
		"a=1 : 3 ;\nb=2 4 ;":                "f:2:",
		"a title\nb=2 : 4 ;":                "f:1:",
		"a=1 :\nmgid=fe80::1\n;":            "f:2:",
		"a=1 :\nmgid=ff12:401b::1,mtu=5\n;": "f:2: the IP group",
	} {
		if _, err := Read("f", text, nil, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestImportGoesOnWhereOpenSMDoes(t *testing.T) {
	for text, want := range map[string][2]string{
		"a=1,colour=red : 3=full ;":                   {`f:1: "colour" is none of`, "7fff 8001"},
		"a=1,defmember=full :\n3=ful1 ;":              {`f:2: "ful1" is none of`, "7fff 0001"},
		"a=1,defmember=all : 3 ;":                     {`"all" is none of`, "7fff 0001"},
		"a=1,sl=16,defmember=full : 3 ;":              {"from 0 to 15", "7fff 8001"},
		"a=1,ipoib,mtu=2048 : 3 ;":                    {"is not a code", "7fff 0001"},
		"a=0x8000 : 3 ;":                              {"is no P_Key", "7fff 0001"},
		"a=1 : ALL_VCAS=full, 3 ;":                    {"virtual ports", "7fff 0001"},
		"a=1 :\nmgid=fe80::1\n3 ;":                    {"f:2:", "7fff 0001"},
		"a=1 :\nmgid=ff12::1,hops=2\n3 ;":             {`f:2: "hops" is no flag`, "7fff 0001"},
		"a=1 :\nmgid=ff12:401b::1,mtu=5\n3 ; b=2 : ;": {"f:2: the IP group", "7fff 0001"},
	} {
		policy, warnings, err := Import("f", text, nil, testPorts)
		if err != nil || len(warnings) != 1 || !strings.Contains(warnings[0].Error(), want[0]) || policy.Validate() != nil {
			t.Errorf("%q gives %v and %v, want a warning with %q", text, warnings, err, want[0])
		} else if got := strings.Split(tablesOf(policy), "|")[2]; got != want[1] {
			t.Errorf("%q gives %s, want %s", text, got, want[1])
		}
	}
}

func TestAFullTableKeepsTheKeyForIndex0(t *testing.T) {
	got, leftOut := mustRead(t, "a=1 : 3 ; b=2 : 3 ; c=3,indx0 : 3 ;").Table(testPorts[2], []uint16{0xffff}, 3)
	if !slices.Equal(got, []uint16{3, 1, 0x7fff}) || leftOut != 1 {
		t.Errorf("got %04x without %d", got, leftOut)
	}
}

func TestKeysKeepTheirIndexes(t *testing.T) {
	policy := mustRead(t, "a=1 : 3=full ; b=2 : 3 ;")
	for _, c := range []struct {
		current, want []uint16
		room, leftOut int
	}{
		{[]uint16{0xffff, 0, 0, 0x8002}, []uint16{0x7fff, 0x8001, 0, 2}, 8, 0},
		{[]uint16{0x7fff, 9, 2}, []uint16{0x7fff, 0, 2, 0x8001}, 8, 0},
		{[]uint16{0x7fff, 9, 2}, []uint16{0x7fff, 0x8001, 2}, 3, 0},
		{[]uint16{2, 9}, []uint16{2, 0x7fff}, 2, 1},
	} {
		if got, leftOut := policy.Table(testPorts[2], c.current, c.room); !slices.Equal(got, c.want) || leftOut != c.leftOut {
			t.Errorf("%04x becomes %04x without %d, want %04x", c.current, got, leftOut, c.want)
		}
	}
}

func TestPatternsAreExportedAsPorts(t *testing.T) {
	policy := mustRead(t, "a=1 : ALL_CAS ;")
	if err := policy.Find(1).Members.Set("match ^db", Full); err != nil {
		t.Fatal(err)
	}
	if got := tablesOf(mustRead(t, policy.Conf(testPorts))); got != "ffff|7fff|7fff 8001|7fff 0001" {
		t.Error(got)
	}
}

// FuzzRead demands that whatever is read is valid, and is read alike once it has been written.
func FuzzRead(f *testing.F) {
	for text := range samples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		policy, _, err := Import("f", text, nil, testPorts)
		if err != nil {
			return
		}
		written := policy.Conf(testPorts)
		if again := mustRead(t, written); policy.Validate() != nil || again.Conf(testPorts) != written || tablesOf(again) != tablesOf(policy) {
			t.Errorf("%v\n%s\nbecomes\n%s", policy.Validate(), written, again.Conf(testPorts))
		}
	})
}

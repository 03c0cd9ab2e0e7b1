package commands

import (
	"strings"
	"testing"
)

func TestSaquery(t *testing.T) {
	b := newBench(t)
	for line, want := range map[string]string{
		"| include NodeRecord | count":        "108\n",
		"-D | count":                          "98\n",
		"LR | include dump | count":           "384\n",
		"-p | include dump | count":           "11664\n",
		`-L "node001 HCA-1"`:                  "13\n",
		"-O node002":                          "node002 HCA-1\n",
		"-U 0x0002c90200200005":               "node002 HCA-1\n",
		"--src-to-dst node001:node096":        "slid....................13\n",
		"pir node001 | json":                  `"LinkState":"Active"`,
		"-g | json":                           `"MGID":"ff12:401b:ffff::ffff:ffff"`,
		"MCMR --mlid 0xc000 -M 0x84":          "qkey....................0xb1b\n",
		"PKTR 13 --smkey 1":                   "\t\t0xffff 0x0000",
		"PKTR 13":                             "\t\t0xffff 0x0000",
		"SMIR":                                "SM_Key................0x0000000000000000",
		"SMIR --smkey 1":                      "SM_Key................0x0000000000000001",
		"SL2VL 2//3 | include InPort | count": "25\n",
		"-p node001 node002 | count":          `has no use for "node001"`,
		"LFTRecord 1/0 | json":                `"Block":0`,
	} {
		if got := b.run("enable; utilities saquery " + line); !strings.Contains(got, want) {
			t.Errorf("%s: %q is missing from\n%.1500s", line, want, got)
		}
	}
	for line, want := range map[string]string{
		"PKTR 13 --smkey 0": "the request is denied (status 0x0700)",
		"PIR 1/256":         `"256" is not a number from 0 to 0xff`,
		"NR ghost":          `no node is called "ghost"`,
		"XR 1":              "is no kind of record",
		"-L":                "give the name",
		"-p --sgid 1":       "is no GID",
		"--src-to-dst 1":    "takes a source and a destination",
	} {
		if got, err := b.try(NewSession(b.who), "enable; utilities saquery "+line); err == nil || !strings.Contains(got, want) {
			t.Errorf("%s: want a failure with %q, got\n%.500s", line, want, got)
		}
	}
}

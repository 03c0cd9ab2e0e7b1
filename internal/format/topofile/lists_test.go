package topofile

import (
	"slices"
	"strings"
	"testing"
)

const (
	portsFile = `SW     1  3 0x000000000000a000 4x DDR - CA     4  1 0x000000000000b001 ( 'edge' - 'ant' )
SW     1  8 0x000000000000a000 4x SDR                                    'edge'
CA     4  1 0x000000000000b001 4x DDR - SW     1  3 0x000000000000a000 ( 'ant' - 'edge' )
`
	lstSwitch = "{ SW Ports:08 SystemGUID:000000000000a0ff NodeGUID:000000000000a000 PortGUID:000000000000a000 VenID:000008F1 DevID:5A060000 Rev:000000A1 {edge} LID:0001 PN:03 }"
	lstHost   = "{ CA Ports:02 SystemGUID:000000000000b003 NodeGUID:000000000000b000 PortGUID:000000000000b001 VenID:000002C9 DevID:0000 Rev:00000000 {ant} LID:0004 PN:01 }"
	lstFile   = lstSwitch + " " + lstHost + " PHY=4x LOG=ACT SPD=5\n"
)

// A listing does not say how many ports an adapter has.
var portsSketch = netted("H2", "H1")

var portsOddities = []oddity{
	{"plain", portsFile, portsSketch, nil},
	{"DR path lines", "DR path slid 0; dlid 0; 0,1 -> new switch\n" + portsFile, portsSketch, nil},
	{"unconnected with no speed or quotes", swap(portsFile, "SDR", "???", "  'edge'", "edge"), portsSketch, nil},
	{"awkward description", swap(portsFile, "ant", " a - b's (c) "), swap(portsSketch, "ant", " a - b's (c) "), nil},
	{"both ports of an adapter", portsFile + "CA 9 2 0x000000000000b002 1x SDR - SW 1 4 0x000000000000a000 ( 'ant' - 'edge' )",
		netted("@4", "@4 2=b002@9") + "\n0.4-1.2 1xSDR", nil},
	{"a node for each port", portsFile + "CA 9 1 0x000000000000b000 4x FDR10 - SW 1 4 0x000000000000a000 ( 'bee' - 'edge' )",
		swap(portsSketch, "H1 b000", "H1 b001", "@4", "@4\nH1 b000 \"bee\" 1=b000@9") + "\n0.4-2.1 4xFDR10", nil},
	{"empty LID", swap(portsFile, "CA     4", "CA"), swap(portsSketch, "@4", "@0"), warns(`1: "" is no LID`)},
	{"line cut short", portsFile + "SW 1 5 0x000000000000a000 4x DDR - CA 7", portsSketch, warns("4: cannot make sense")},
	{"far end behind a dash", portsFile + "CA 7 1 0xc001 4x DDR – SW 1 5 0xa000 ( 'bee' – 'edge' )", portsSketch, warns("4: cannot make sense")},
}

var lstOddities = []oddity{
	{"plain", lstFile, netSketch, nil},
	{"listed from both ends", lstFile + lstHost + " " + lstSwitch + " PHY=4x LOG=ACT SPD=5", netSketch, nil},
	{"hex numbers", swap(lstFile, "Ports:08", "Ports:41", "PN:03", "PN:1A", "LID:0004", "LID:0100"), netted("S8", "S65", "0.3", "0.26", "@4", "@256"), nil},
	{"manager's mark", swap(lstFile, "SW ", "SW-SM ", "CA ", "CA-SM "), netSketch, nil},
	{"no speed", swap(lstFile, " SPD=5", ""), netted("DDR", "SDR"), nil},
	{"unknown speed", swap(lstFile, "SPD=5", "SPD=7"), netted("DDR", "SDR"), warns(`1: "7" is no link speed`)},
	{"switch typed CA", swap(lstFile, "SW ", "CA "), netSketch, nil},
	{"braces in a description", swap(lstFile, "ant", "a{n}t"), netted("ant", "a{n}t"), nil},
	{"masked port GUID", swap(lstFile, "b001", "xxxx"), netSketch, warns(`1: "000000000000xxxx" is no port GUID`)},
	{"line cut short", lstFile + lstHost, netSketch, warns("2: cannot make sense")},
}

func TestPortsOddities(t *testing.T) { checkOddities(t, portsOddities) }

func TestLstOddities(t *testing.T) { checkOddities(t, lstOddities) }

func TestLstDeviceIDPaddedEitherWay(t *testing.T) {
	for _, id := range []string{"5A060000", "00005A06", "5A06"} {
		n := mustRead(t, swap(lstFile, "5A060000", id)).Nodes[0]
		if n.DeviceID != 0x5a06 || n.VendorID != 0x8f1 || n.Revision != 0xa1 || n.SystemGUID != 0xa0ff {
			t.Errorf("DevID:%s gives %+v", id, n)
		}
	}
}

const namesFile = "\ufeff# a map\r\n" + `0xa1 "rack #1" # comment
S-00000000000000a2	bare name(2)  # comment
H-00000000000000A3

0xa4# no name
a5 "no prefix"
`

func TestNames(t *testing.T) {
	want := []Named{{0xa1, "rack #1", 2}, {0xa2, "bare name(2)", 3}, {0xa3, "", 4}, {0xa4, "", 6}}
	names, odd, err := ReadNames("f", strings.NewReader(namesFile))
	if !slices.Equal(names, want) || err != nil || len(odd) != 1 || !strings.HasPrefix(odd[0].Error(), `f:7: "a5" is no GUID`) {
		t.Errorf("got %v, %v, %v", names, odd, err)
	}
	var written strings.Builder
	if err := WriteNames(&written, want[:2]); written.String() != "0x00000000000000a1 \"rack #1\"\n0x00000000000000a2 \"bare name(2)\"\n" {
		t.Errorf("wrote %q, %v", written.String(), err)
	}
}

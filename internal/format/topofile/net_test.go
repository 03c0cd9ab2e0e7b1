package topofile

import (
	"strings"
	"testing"
)

const (
	netFile = `vendid=0x8f1
devid=0x5a06
sysimgguid=0xa0ff
switchguid=0xa000(a000)
Switch	8 "S-000000000000a000"		# "edge" base port 0 lid 1 lmc 0
[3]	"H-000000000000b000"[1](b001) 		# "ant" lid 4 4xDDR

vendid=0x2c9
caguid=0xb000
Ca	2 "H-000000000000b000"		# "ant"
[1](b001) 	"S-000000000000a000"[3]		# lid 4 lmc 0 "edge" lid 1 4xDDR
`
	netSketch = `S8 a000 "edge" 0=a000@1
H2 b000 "ant" 1=b001@4
0.3-1.1 4xDDR`

	simFile = `Switch 4 "top"
[1] "left" [2] w=12
[2] "right"[1]
Hca 2 "left"
[2] "top" [1]
Hca 1 "right"
`
	simSketch = `S4 200000000000100 "top" 0=200000000000100@0
H2 200000000000200 "left" 2=200000000000202@0
H1 200000000000300 "right" 1=200000000000301@0
0.1-1.2 12xSDR
0.2-2.1 4xSDR`
)

func net(pairs ...string) string    { return swap(netFile, pairs...) }
func netted(pairs ...string) string { return swap(netSketch, pairs...) }

const awkwardName = ` a#1; b:c/d GUID=0x1 "lid 9" 1xSDR `

var netOddities = []oddity{
	{"plain", netFile, netSketch, nil},
	{"prompt and errors first", "root@x:~# ibnetdiscover\nibwarn: [7] timeout\n" + netFile, netSketch, warns("1: cannot make sense", "2: cannot")},
	{"error among ports", net("lmc 0\n[3]", "lmc 0\nibwarn: skipped \"x\"\n[3]"), netSketch, warns("6: cannot make sense")},
	{"awkward description", net("ant", awkwardName), netted(`"ant"`, `" a#1; b:c/d GUID=0x1 \"lid 9\" 1xSDR "`), nil},
	{"long description with controls", net("ant", "\x1b"+strings.Repeat("a", 70)), netted("ant", " "+strings.Repeat("a", 63)), nil},
	{"quoted comment on a setting", net("caguid=0xb000", `caguid=0xb000 # "new"`), netSketch, nil},
	{"ids in capitals", net(`"H-000000000000b000"[1](b001)`, `"H-000000000000B000"[1](0XB001)`), netSketch, nil},
	{"port labels", net("[3]", "[3](1/1/3)", "[1](b001)", "[1](AB12C0/0/0/1)(b001)"), netSketch, nil},
	{"numbers as port labels", net("[3]", "[3](3)", "[1](b001)", "[1](1)"), netSketch, nil},
	{"grouped", "Chassis 1 (guid 0xa0ff)\n" + net("[3]", "[3][ext 6]", "vendid=0x2c9", "Non-Chassis Nodes"), netSketch, nil},
	{"aggregation node", net("\t8", "\t81", "[3]", "[81]", "ant", "An Aggregation Node"), netted("S8", "S81", "0.3", "0.81", "ant", "An Aggregation Node"), nil},
	{"cabled to itself", net("\n\n", "\n[5] \"S-000000000000a000\"[6]\n"), netSketch + "\n0.5-0.6 4xSDR", nil},
	{"only port 2", net("[1](b001)", "[2](b002)"), netted("1=b001", "2=b002", "1.1", "1.2"), nil},
	{"both ports on one switch", netFile + `[2](b002) "S-000000000000a000"[4] # lid 700 lmc 2 "edge" lid 1 1xSDR`,
		netted("@4", "@4 2=b002@700+2") + "\n0.4-1.2 1xSDR", nil},
	{"joined only by a host", netFile + "[2] \"far\"[1]\nSwitch 1 \"far\"",
		netted("@4", "@4 2=b002@0\nS1 200000000000100 \"far\" 0=200000000000100@0") + "\n1.2-2.1 4xSDR", warns(" the switches form 2 subnets")},
	{"router", net("caguid", "rtguid", "Ca", "Rt", "H-", "R-"), netted("H2", "R2"), nil},
	{"no LIDs yet", net("lid 4", "lid 0", "lid 1", "lid 0"), netted("@4", "@0", "@1", "@0"), nil},
	{"LMC on a switch", net("base port 0 lid 1 lmc 0", "enhanced port 0 lid 2 lmc 1", "sysimgguid=0xa0ff", ""), netted("@1", "@2+1"), nil},
	{"ibsim's codes after the rate", net("4xDDR", "12xFDR10 s=4 w=2 v=4"), netted("4xDDR", "12xFDR10"), nil},
	{"ibsim's codes alone", net("4xDDR", "s=4 w=1 v=4"), netted("4xDDR", "1xQDR"), nil},
	{"newest speed", net("4xDDR", "2xXDR"), netted("4xDDR", "2xXDR"), nil},
	{"unknown speed", net("lid 4 4xDDR", "lid 4 4xZDR"), netSketch, warns(`6: "zdr" is no link speed`)},
	{"ends disagree", net("lid 4 4xDDR", "lid 4 2xQDR"), netted("4xDDR", "2xDDR"), warns("11: this end of the link is 4x DDR but the other 2x QDR")},
	{"unknown Voltaire device", net("5a06", "5aee"), netSketch, warns("5: Voltaire device id 0x5aee is not known")},

	{"empty LID", net("lid 4 lmc", "lid lmc"), netted("@4", "@0"), warns(`11: "" is no LID`)},
	{"negative LID", net("lid 4 lmc", "lid -4 lmc"), netted("@4", "@0"), warns(`11: "-4" is no LID`)},
	{"multicast LID", net("lid 4 lmc", "lid 49152 lmc"), netted("@4", "@0"), warns(`11: "49152" is no LID`)},
	{"repeated LID", net("lid 4 lmc", "lid 1 lmc"), netted("@4", "@0"), warns("11: LID 1 is already used at line 5")},
	{"overlapping LIDs", net("lid 1 lmc 0", "lid 5 lmc 0", "4 lmc 0", "4 lmc 1"), netted("@1", "@5", "@4", "@0+1"), warns("11: LID 5 is already used at line 5")},
	{"bad LMC", net("4 lmc 0", "4 lmc 8"), netSketch, warns(`11: "8" is no LMC`)},
	{"masked node GUID", net("caguid=0xb000", "caguid=0xxxxxxx", "00b000", "xxxxxx"), netted("H2 b000", "H2 200000000000100"), warns("9: caguid", "10: \"H-0000000000xxxxxx\" holds no valid GUID")},
	{"masked port GUID", net("b001", "bxxxxxx"), netSketch, warns(`6: "bxxxxxx" is no port GUID`, `11: "bxxxxxx" is no port GUID`)},
	{"repeated node GUID", net("caguid=0xb000", "caguid=0xa000"), netted("H2 b000", "H2 200000000000100"), warns("10: GUID 0x000000000000a000 belongs to an earlier node")},
	{"repeated port GUID", net("b001", "a000"), netSketch, warns("11: port GUID 0x000000000000a000 is already used")},
	{"port beyond the last", netFile + `[2] "S-000000000000a000"[9]`, netSketch, warns(`12: "edge" has no port 9`)},
	{"port cabled twice", netFile + `[2] "S-000000000000a000"[3]`, netSketch, warns(`12: port 3 of "edge" is already cabled`)},
	{"port zero", netFile + `[0] "S-000000000000a000"[4]`, netSketch, warns(`12: "0" is no port number`)},
	{"cut short", strings.Split(netFile, "\n\n")[0], netted("H2", "H1"), warns(`6: node "H-000000000000b000" is described nowhere`)},

	{"ibsim", simFile, simSketch, nil},
	{"ibsim, unknown peer", simFile + `[1] "ghost"[1]`, simSketch, warns(`7: node "ghost" is described nowhere`)},
	{"ibsim, header without a count", simFile + "Switch \"x\"\n[1] \"top\"[4]", simSketch, warns("7: cannot make sense", "8: this port follows no readable node header")},
	{"ibsim, misspelt header", swap(simFile, `Hca 1 "right"`, "caguid=0x77\nHac 1 \"x\"\nHca 1 \"right\""), simSketch, warns("7: cannot make sense")},
	{"invented GUID spares a later node's", "Switch 1 \"a\"\n[1] \"b\"[1]\nswitchguid=0x200000000000100\nSwitch 1 \"b\"",
		"S1 200000000000200 \"a\" 0=200000000000200@0\nS1 200000000000100 \"b\" 0=200000000000100@0\n0.1-1.1 4xSDR", nil},
}

func TestNetOddities(t *testing.T) { checkOddities(t, netOddities) }

func TestNetSettingsBelongToOneNode(t *testing.T) {
	g := mustRead(t, net("base port", "enhanced port"))
	if n := g.Nodes[0]; n.VendorID != 0x8f1 || n.DeviceID != 0x5a06 || n.SystemGUID != 0xa0ff || !n.EnhancedPort0 {
		t.Errorf("the switch is %+v", n)
	}
	if n := g.Nodes[1]; n.VendorID != 0x2c9 || n.DeviceID != 0 || n.SystemGUID != 0 || n.EnhancedPort0 {
		t.Errorf("the adapter is %+v", n)
	}
}

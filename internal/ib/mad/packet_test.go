package mad

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

func TestSMPsMatchTheirBytes(t *testing.T) {
	const rest = "0000000000000007 0015 0000 00000003 1112131415161718"
	for _, c := range []struct {
		route        Route
		text         string
		dlid, slid   uint16
		header, path string
	}{
		{Route{LID: 5}, "Lid 5", 5, 0, "01 01 01 02 0000 00 00" + rest, ""},
		{Route{}, "DR path slid 65535; dlid 65535; 0", 0xffff, 0xffff, "01 81 01 02 0000 00 00" + rest + "ffff ffff", ""},
		{Route{Path: Path{1, 24}}, "DR path slid 65535; dlid 65535; 0,1,24", 0xffff, 0xffff, "01 81 01 02 0000 00 02" + rest + "ffff ffff", "00 01 18"},
		{Route{LID: 5, Path: Path{9}, ReturnLID: 2}, "Lid 5 DR path slid 2; dlid 65535; 0,9", 5, 2, "01 81 01 02 0000 00 01" + rest + "0002 ffff", "00 09"},
	} {
		p := Packet{Lost: true, DestQP: 1}
		p.SMP(c.route, Set, AttrPortInfo, 3)
		p.SetTID(7)
		p.SetMKey(0x1112131415161718)
		want := Packet{DLID: c.dlid, SLID: c.slid, MAD: [Size]byte(append(wireBytes(t, c.header, 128), wireBytes(t, c.path, 128)...))}
		if p != want || c.route.String() != c.text {
			t.Errorf("%v is\n%+v, want %s and\n%+v", c.route, p, c.text, want)
		}
		if want.Method() != Set || want.Attr() != AttrPortInfo || want.Modifier() != 3 || want.TID() != 7 ||
			want.MKey() != 0x1112131415161718 || !bytes.Equal(want.InitialPath(), c.route.Path) {
			t.Errorf("%v reads back wrongly", c.route)
		}
	}
}

func TestOverlongPathIsNotCutToAValidOne(t *testing.T) {
	for length, want := range map[int]int{63: 63, 64: 64, 257: 64} {
		var p Packet
		if p.SMP(Route{Path: make(Path, length)}, Set, AttrPortInfo, 0); p.HopCount() != want {
			t.Errorf("%d hops claim %d, want %d", length, p.HopCount(), want)
		}
	}
}

func TestAnswer(t *testing.T) {
	for _, c := range []struct {
		class  Class
		method Method
		want   string
	}{
		{ClassSubnet, Get, "01 01 01 81 001c"},
		{ClassSubnet, Trap, "01 01 01 07 001c"},
		{ClassDirected, Set, "01 81 01 81 801c"},
		{ClassAdministration, GetTable, "01 03 02 92 001c"},
	} {
		var p Packet
		p.Request(5, c.class, c.method, AttrNodeInfo, 0)
		p.SLID = 2
		p.Answer(StatusBadValue)
		if !bytes.Equal(p.MAD[:6], wireBytes(t, c.want, 6)) || p.DLID != 2 || p.SLID != 5 || !p.IsResponse() || p.Status() != StatusBadValue {
			t.Errorf("got %x from %d to %d, want %s from 5 to 2", p.MAD[:6], p.SLID, p.DLID, c.want)
		}
	}
}

func TestParsePath(t *testing.T) {
	for text, want := range map[string]Path{
		"0": {}, "0,1,254": {1, 254}, "0" + strings.Repeat(",0", 63): make(Path, 63),
		"": nil, "1,2": nil, "0,": nil, "0,256": nil, "0,-1": nil, "0" + strings.Repeat(",1", 64): nil,
	} {
		if got, err := ParsePath(text); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("ParsePath(%q) = %v, %v", text, got, err)
		}
	}
}

func TestThenSharesNothing(t *testing.T) {
	stem := append(make(Path, 0, 8), 1)
	if a, b := stem.Then(2), stem.Then(3); a.String() != "0,1,2" || b.String() != "0,1,3" {
		t.Errorf("got %v and %v", a, b)
	}
}

func TestParseGUID(t *testing.T) {
	for text, want := range map[string]GUID{
		"0x1f": 0x1f, "0XFfFFFFFFFFFFFFFF": 1<<64 - 1, "S-0008f10400000001": 0x0008f10400000001, "h-2": 2, "R-3": 3,
		"": 0, "0x": 0, "12": 0, "0x-1": 0, "0x1_0": 0, "0x10000000000000000": 0, "0x2c9xxxxxx": 0,
	} {
		if got, err := ParseGUID(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("ParseGUID(%q) = %v, %v", text, got, err)
		}
	}
	if gid := NewGID(DefaultPrefix, 0x0008f10400000001); gid.String() != "fe80::8:f104:0:1" || gid.GUID() != 0x0008f10400000001 {
		t.Errorf("got GID %v", gid)
	}
}

func TestActiveSpeed(t *testing.T) {
	modern := &PortInfo{Capabilities: CapExtendedSpeeds | CapCapabilities2, Capabilities2: Cap2ExtendedSpeeds2}
	for speed := SDR; speed <= XDR; speed++ {
		var port PortInfo
		port.SpeedActive, port.ExtActive, port.Ext2Active = speed.Bits()
		want := speed
		if speed == FDR10 {
			want = QDR
		}
		if got, old := port.Speed(modern), port.Speed(&PortInfo{}); got != want || old != min(speed, QDR) {
			t.Errorf("%v reads as %v, and without the capabilities as %v", speed, got, old)
		}
		var parsed Speed
		if err := parsed.UnmarshalText([]byte(strings.ToLower(speed.String()))); parsed != speed {
			t.Errorf("%v parses as %v, %v", speed, parsed, err)
		}
	}
}

func TestSizeCodes(t *testing.T) {
	for code, want := range [][2]int{{0, 0}, {256, 1}, {512, 2}, {1024, 4}, {2048, 8}, {4096, 15}, {0, 0}} {
		if got := [2]int{MTU(code).Bytes(), DataVLs(uint8(code))}; got != want {
			t.Errorf("code %d is MTU and lanes %v, want %v", code, got, want)
		}
	}
	for code, want := range map[Width]string{1: "1x", 2: "4x", 4: "8x", 8: "12x", 16: "2x", 3: "??"} {
		if code.String() != want {
			t.Errorf("width %d is %v, want %s", uint8(code), code, want)
		}
	}
}

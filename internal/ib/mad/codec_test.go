package mad

import (
	"bytes"
	"encoding/hex"
	"reflect"
	"strings"
	"testing"
	"unicode"
)

// wireBytes reads hex digits with any spaces between them, and pads them to size.
func wireBytes(tb testing.TB, text string, size int) []byte {
	tb.Helper()
	data, err := hex.DecodeString(strings.Join(strings.Fields(text), ""))
	if err != nil {
		tb.Fatal(err)
	}
	return append(data, make([]byte, size-len(data))...)
}

const attributeSize = 64

// The bytes follow the field offsets of libibmad.
var attributes = []struct {
	name  string
	value Attribute
	wire  string
}{
	{"NodeInfo", &NodeInfo{
		BaseVersion: 1, ClassVersion: 3, Type: Switch, Ports: 24,
		SystemGUID: 0x1112131415161718, GUID: 0x2122232425262728, PortGUID: 0xf132333435363738,
		PartitionCap: 8, DeviceID: 0x5a09, Revision: 0x010203a1, LocalPort: 13, VendorID: 0x0708f1,
	}, "01 03 02 18 1112131415161718 2122232425262728 f132333435363738 0008 5a09 010203a1 0d 0708f1"},
	{"NodeDescription", new(NodeDescription("nœud 1")), "6e c593 75 64 20 31"},
	{"full NodeDescription", new(NodeDescription(strings.Repeat("a", 64))), strings.Repeat("61", 64)},
	{"SwitchInfo", &SwitchInfo{
		LinearCap: 0xc000, RandomCap: 0x0102, MulticastCap: 0x0400, LinearTop: 0x0145,
		DefaultPort: 3, DefaultMulticastPrimaryPort: 4, DefaultMulticastOtherPort: 5,
		LifeTime: 18, PortStateChange: true, OptimizedSLToVL: 1, LIDsPerPort: 6, EnforcementCap: 32,
		EnforcesInbound: true, FilterRawInbound: true, EnhancedPort0: true, MulticastTop: 0xc001,
	}, "c000 0102 0400 0145 03 04 05 95 0006 0020 a8 00 c001"},
	{"SwitchInfo, other flags", &SwitchInfo{EnforcesOutbound: true, FilterRawInbound: true}, strings.Repeat("00", 16) + "60"},
	{"SwitchInfo, last filter", &SwitchInfo{FilterRawOutbound: true}, strings.Repeat("00", 16) + "10"},
	{"PortInfo", &PortInfo{
		MKey: 0x0102030405060708, Prefix: DefaultPrefix, LID: 0x0123, SMLID: 0x0456, Capabilities: 0x02514868,
		DiagCode: 0x0a0b, MKeyLease: 60, LocalPort: 7, WidthEnabled: 3, WidthSupported: 0x1f, WidthActive: Width4X,
		SpeedSupported: 7, State: Active, Phys: LinkUp, DownDefault: Polling, ProtectBits: 2, LMC: 5,
		SpeedActive: 4, SpeedEnabled: 6, NeighborMTU: MTU2048, SMSL: 9, VLCap: 3, InitType: 10,
		HighLimit: 0x11, HighCap: 0x12, LowCap: 0x13, InitReply: 12, MTUCap: MTU4096,
		StallCount: 7, HeadOfQueueLife: 18, OperationalVLs: 2, EnforceInbound: true, FilterRawInbound: true,
		MKeyViolations: 0x2122, PKeyViolations: 0x2324, QKeyViolations: 0x2526, GUIDCap: 32,
		ClientReregister: true, MulticastTrapSuppression: 1, SubnetTimeout: 17, ResponseTime: 19,
		LocalPhyErrors: 8, OverrunErrors: 9, MaxCreditHint: 0x3132, Ext2Active: 2, Ext2Supported: 1, Ext2Enabled: 5,
		RoundTrip: 0x414243, Capabilities2: 0x0830, ExtActive: 4, ExtSupported: 7, ExtEnabled: 30,
	}, `0102030405060708 fe80000000000000 0123 0456 02514868 0a0b 003c 07 03 1f 02
		74 52 85 46 49 3a 11 12 13 c5 f2 2a 2122 2324 2526 20 b1 13 89 3132 4d 414243 0830 47 1e`},
	{"PortInfo, other flags", &PortInfo{EnforceOutbound: true, FilterRawInbound: true}, strings.Repeat("00", 43) + "06"},
	{"PortInfo, last filter", &PortInfo{FilterRawOutbound: true}, strings.Repeat("00", 43) + "01"},
	{"SMInfo", &SMInfo{GUID: 0x1112131415161718, Key: 1, Activity: 0x01020304, Priority: 14, State: SMMaster},
		"1112131415161718 0000000000000001 01020304 e3"},
	{"trap 128", new(LinkChange(0x0123)), "81 000002 0080 0123 0000 0123"},
	{"trap 144", new(CapabilityChange(Adapter, 0x0123, 0x0251486a)), "84 000001 0090 0123 0000 0000 0123 0000 0251486a"},
	{"P_Keys", &PKeyBlock{DefaultPKey, 0x02b4, 31: 0x8001}, "ffff 02b4" + strings.Repeat("0000", 29) + "8001"},
	{"multicast", &MulticastBlock{0x0102, 0x8000}, "0102 8000"},
	{"SL to VL", &SLToVL{0, 1, 2, 3, 4, 5, 6, 7, 15: 15}, "01234567 0000000f"},
	{"arbitration", &ArbitrationBlock{{1, 64}, {14, 192}, 31: {2, 1}}, "0140 0ec0" + strings.Repeat("0000", 29) + "0201"},
	{"GUIDs", &GUIDBlock{1, 0xf100000000000002}, "0000000000000001 f100000000000002"},
	{"MellanoxPort", &MellanoxPort{1, 2, 3, 4}, "00000001 00000002 00000003 00000004"},
	{"GeneralInfo", &GeneralInfo{
		HardwareRevision: 0xa1, DeviceID: 0xb924, Uptime: 0x01020304, Firmware: Firmware{1, 2, 3}, Build: 9,
		Month: 0x12, Day: 0x31, Year: 0x2007, PSID: [16]byte{'V', 'L', 'T'},
	}, "00a1 b924" + strings.Repeat("00", 24) + "01020304 00010203 00000009 12 31 2007 00000000 564c54"},
}

func decodeLike(example Attribute, data []byte) Attribute {
	value := reflect.New(reflect.TypeOf(example).Elem()).Interface().(Attribute)
	Decode(data, value)
	return value
}

func TestAttributesMatchTheirBytes(t *testing.T) {
	for _, c := range attributes {
		t.Run(c.name, func(t *testing.T) {
			want, got := wireBytes(t, c.wire, attributeSize), make([]byte, attributeSize)
			if Encode(got, c.value); !bytes.Equal(got, want) {
				t.Errorf("encoded\n%x, want\n%x", got, want)
			}
			if value := decodeLike(c.value, want); !reflect.DeepEqual(value, c.value) {
				t.Errorf("decoded\n%+v, want\n%+v", value, c.value)
			}
		})
	}
}

func TestEncodeLeavesNeighbouringBitsAlone(t *testing.T) {
	const lmcByte = 34
	for _, c := range []struct{ before, lmc, want uint8 }{{0xff, 0, 0x38}, {0, 0xff, 0x07}} {
		data := bytes.Repeat([]byte{c.before}, attributeSize)
		if Encode(data, &PortInfo{LMC: c.lmc}); data[lmcByte] != c.want {
			t.Errorf("LMC %#x over %#x gives %#x, want %#x", c.lmc, c.before, data[lmcByte], c.want)
		}
	}
}

func TestDescriptionsAreSafeToShow(t *testing.T) {
	for sent, want := range map[NodeDescription]NodeDescription{
		"a\x1b[2Jb\n": "a [2Jb ",
		"a\xffb":      "a b",
		"a\x00rest":   "a",
		NodeDescription(strings.Repeat("a", 63) + "é"): NodeDescription(strings.Repeat("a", 63) + " "),
	} {
		data, got := bytes.Repeat([]byte("z"), attributeSize), NodeDescription("")
		Encode(data, &sent)
		if Decode(data, &got); got != want {
			t.Errorf("%q arrives as %q, want %q", sent, got, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, c := range attributes {
		f.Add(append(wireBytes(f, "01 81 01 01 0000 00 ff", 64), wireBytes(f, c.wire, attributeSize)...))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var p Packet
		copy(p.MAD[:], data)
		if len(p.InitialPath()) > MaxHops || len(p.ReturnPath()) > MaxHops {
			t.Error("a path runs past its field")
		}
		for _, c := range attributes {
			value, again := decodeLike(c.value, p.Data()), make([]byte, len(p.Data()))
			if Encode(again, value); !reflect.DeepEqual(decodeLike(c.value, again), value) {
				t.Errorf("%s changes on a second trip: %+v", c.name, value)
			}
		}
		var description NodeDescription
		if p.Load(&description); strings.ContainsFunc(string(description), unicode.IsControl) {
			t.Errorf("description %q holds a control character", description)
		}
		var info PortInfo
		p.Load(&info)
		if info.Speed(&info).String() == "" || info.State.String() == "" || info.Phys.String() == "" {
			t.Errorf("a value has no name: %+v", info)
		}
	})
}

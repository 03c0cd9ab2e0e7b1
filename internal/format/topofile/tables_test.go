package topofile

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestForwardingTables(t *testing.T) {
	tables := Tables{}
	warnings, err := tables.Read("t", strings.NewReader("\ufeff"+strings.ReplaceAll(`Unicast lids [0x0-0x3] of switch DR path slid 0; dlid 0; 0,1 guid 0x00000000000000Aa (a guid 0x5):
  Lid  Out   Destination
       Port     Info
0x0001 000 : (Switch portguid 0xaa: 'a')
0X0003	012
0xc000 001
2 valid lids dumped
iberror: failed
Multicast mlids [0xc000-0xc000] of switch Lid 1 guid 0xaa (a):
0xc000 x x
osm_ucast_mgr_dump_ucast_routes: Switch 0x00000000000000bb
LID    : Port : Hops : Optimal
0x0001 : UNREACHABLE
0x0002 : 009  : 01   : yes
0x0003 : 300  : 01   : yes`, "\n", "\r\n")))
	if got := fmt.Sprintf("%v %v %d", tables[0xaa].Ports, tables[0xbb].Ports, tables[0xbb].Line); err != nil || got != "[255 0 255 12] [255 255 9] 11" {
		t.Errorf("got %s, %v", got, err)
	}
	if len(warnings) != 2 || warnings[0].Line != 6 || warnings[1].Line != 15 || tables.Unfinished()[0].Line != 8 {
		t.Errorf("warnings: %v", warnings)
	}
}

func TestEntriesInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		text, want := []byte("dump_ucast_routes: Switch 0x1\n"), []byte(nil)
		for range 1 + random.IntN(400) {
			lid, port := random.IntN(1000), byte(random.IntN(37))
			text = fmt.Appendf(text, "0x%04x : %03d\n", lid, port)
			want = append(want, bytes.Repeat([]byte{255}, max(lid+1-len(want), 0))...)
			want[lid] = port
		}
		tables := Tables{}
		if _, err := tables.Read("t", bytes.NewReader(text)); err != nil || !bytes.Equal(tables[1].Ports, want) {
			t.Fatalf("%v: %s", err, text)
		}
	}
}

func FuzzForwardingTables(f *testing.F) {
	f.Add("dump_ucast_routes: Switch 0x1\n0x0001 : 003\n")
	f.Fuzz(func(t *testing.T, text string) {
		first, second := Tables{}, Tables{}
		if _, err := first.Read("t", strings.NewReader(text)); err != nil {
			return
		}
		var written, again bytes.Buffer
		_ = WriteFDBs(&written, first)
		_, err := second.Read("t", bytes.NewReader(written.Bytes()))
		if _ = WriteFDBs(&again, second); err != nil || again.String() != written.String() {
			t.Errorf("%q came back as %q, %v", &written, &again, err)
		}
	})
}

func TestToolErrorsMakeOneWarning(t *testing.T) {
	tables := Tables{}
	const dump = "Unicast lids [0x0-0x1] of switch Lid 1 guid 0xN (a):\n0x0001 000\nibroute: iberror: failed: dump tables\n"
	warnings, err := tables.Read("t", strings.NewReader(strings.ReplaceAll(dump, "N", "1")+strings.ReplaceAll(dump, "N", "2")))
	if got := tables.Unfinished(); err != nil || warnings != nil || len(got) != 1 || got[0].Line != 3 || !strings.HasSuffix(got[0].Text, "2 of 2") {
		t.Errorf("got %v, %v and %v", got, warnings, err)
	}
}

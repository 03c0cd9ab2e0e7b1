package groupfile

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"isrsh/internal/config/settings"
)

const clean = `Type,Id/guid,name,Don't show in group,Rack Id,Location in rack,U
Rack,1,Row A,,,,
Rack,2,'=B,,,,
HCA,0x0002c90300000010,"a, b",,1,12,2
Switch,0x0008f10400412c0c,top,1,2,,
`

func withoutLines(f File) File {
	for i := range f.Members {
		f.Members[i].Line = 0
	}
	return f
}

func TestFilesAsSpreadsheetsSaveThem(t *testing.T) {
	want := File{[]string{"Row A", "=B"}, []Member{
		{Type: "HCA", GUID: 0x0002c90300000010, Placement: settings.Placement{Rack: "Row A", Location: 12, Height: 2, Label: "a, b"}},
		{Type: "Switch", GUID: 0x0008f10400412c0c, Placement: settings.Placement{Rack: "=B", Apart: true, Label: "top"}},
	}}
	var written strings.Builder
	if err := want.Write(&written); err != nil || written.String() != clean {
		t.Errorf("wrote %s, error %v", &written, err)
	}
	for _, text := range []string{clean, "sep=;\nOur \"racks\";;\n;;\nRACK ID;u;type;ID / GUID;Name;location in rack;notes;don’t show in group\n" +
		"Row A;2U;HCA;0X0002C90300000010;a, b;12,0;x\n;;;\n2;;Switch;0x0008f10400412c0c; top ;;;TRUE\n;;rack;1;Row A\n;;RACK;2;=B\n;;HCA;0x5;unracked"} {
		if got, err := Read("f", text); err != nil || !reflect.DeepEqual(withoutLines(got), want) {
			t.Errorf("got %+v, error %v", got, err)
		}
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	for line, want := range map[string]string{
		"HCA,2.9E+15,x,,1": "is no GUID", "HCA,0x5,x,,3": `no Rack row has the id "3"`, "HCA,0x5,x,,1,100": "Location in rack",
		"Rack,1,other": "has the id 1 too", `HCA,0x5,"x`: "quote", "HCA,0x5,x,maybe,1": "neither 1 nor 0",
	} {
		if _, err := Read("f", clean+line); !strings.HasPrefix(fmt.Sprint(err), "f:6: ") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(clean)
	f.Fuzz(func(t *testing.T, text string) {
		first, err := Read("f", text)
		if err != nil {
			return
		}
		for _, m := range first.Members {
			if _, err := settings.RackName.Parse(m.Rack); err != nil || m.Location > settings.TallestRack {
				t.Errorf("%+v was let through", m)
			}
		}
	})
}

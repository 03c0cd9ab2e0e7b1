package topofile

import (
	"strings"
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/text/textfile"
)

func TestEachFormatDetectsAndReadsWhatItWrites(t *testing.T) {
	g := hardwaretest.FatTree(4, 2)
	for _, format := range formats {
		if format.Write == nil {
			continue
		}
		var text strings.Builder
		if err := format.Write(&text, g, nil); err != nil {
			t.Fatal(err)
		}
		back, _, err := Read("file", strings.NewReader(text.String()))
		dump, _ := textfile.OpenDump("file", strings.NewReader(text.String()))
		if detect(input{text: dump}) != format || err != nil || back.Census() != g.Census() {
			t.Errorf("%s: %v", format.Name, err)
		}
	}
}

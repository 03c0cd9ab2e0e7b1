package topofile

import (
	"strings"
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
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
		if detect(input{text: text.String()}) != format || err != nil || back.Census() != g.Census() {
			t.Errorf("%s: %v", format.Name, err)
		}
	}
}

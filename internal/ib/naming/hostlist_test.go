package naming

import (
	"strings"
	"testing"
)

func TestHostlist(t *testing.T) {
	for names, want := range map[string]string{
		"": "", "gpu002 login1 gpu001 gpu070 gpu003 gpu001": "gpu[001-003,070],login1", "n9 n10 n8": "n[8-10]", "n09 n10 n9": "n[9,09-10]",
		"h1-gpu h2-gpu": "h1-gpu,h2-gpu", "r1n1 r1n2 r2n1": "r1n[1-2],r2n1", "n n1 n2": "n,n[1-2]",
	} {
		if got := Hostlist(strings.Fields(names)); got != want {
			t.Errorf("%s: got %s, want %s", names, got, want)
		}
	}
}

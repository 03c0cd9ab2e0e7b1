package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestTopologyDiffOfTheLiveFabric(t *testing.T) {
	saved := filepath.Join(t.TempDir(), "yesterday.txt")
	got := finish(t, isrshCommand(t, "--model", "9096", "-c", "enable; utilities topology save "+saved+"; utilities topology diff "+saved+
		"; emulator link width L1/P3 1x; emulator module pull L4; utilities topology diff "+saved))
	wantAll(t, got.stdout, "No differences", "missing node: Line 4 Chip 1", "(L1/P3)", "runs at 1x SDR, not 4x SDR", "2 differences")
	if got.status != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestIbtopodiff(t *testing.T) {
	text := "ISR9024 sw\n"
	for port := 1; port <= 24; port++ {
		text += fmt.Sprintf("  P%d -> HCA node%03d P1\n", port, port)
	}
	plan := writeFile(t, "plan.topo", text)
	swapped := writeFile(t, "swapped.topo", strings.NewReplacer("node001", "node002", "node002", "node001").Replace(text))
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"--model 9024", 0, "No differences; 25 of 25 nodes"},
		{"--model 9024 -v -s node001/U1 -p 1 -g 0002c90200200001", 0, "matched: sw is ISR9024 Voltaire"},
		{"--model 9024 -s node001 -p 1 -g 0x1", 2, "no discovered port"},
		{"--model 9024 -s node001 -p 2", 2, "no cable at port 2"},
		{"-e -d " + swapped, 1, "swapped cables:"},
		{"--json -d " + swapped, 1, `{"findings":[{"kind":"swapped cables"`},
		{"-d " + plan + ".gone", 2, "no such file"},
	} {
		got := finish(t, isrshCommand(t, append([]string{"ibtopodiff", "-t", plan}, strings.Fields(c.args)...)...))
		if got.status != c.status || !strings.Contains(got.stdout+got.stderr, c.want) {
			t.Errorf("%s: got %+v, want status %d and %q", c.args, got, c.status, c.want)
		}
	}
}

package e2e

import (
	"strings"
	"testing"

	"isrsh/internal/testkit"
)

func TestChassisOfARealCluster(t *testing.T) {
	twin := testkit.Corpus(t, "ibnetdiscover/manpage-isr9024-2007.txt")
	out := succeed(t, isrshCommand(t, "--fabric", twin, "-c", "enable; module replace SW1; front show; power show; utilities route verify")).stdout
	for _, want := range []string{"0x005442ba00003080 is now", "ISR9024-3080, from the front", " 8[#] 9[.]10[1]", "Modelled: 49 W", "all 40 host pairs are reachable"} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in\n%s", want, out)
		}
	}
}

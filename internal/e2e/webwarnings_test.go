package e2e

import "testing"

func TestAPageGivesTheShellsWarnings(t *testing.T) {
	t.Parallel()
	s, b := serveWeb(t, "--model", "9024")
	b.visit("partitions")
	b.enter("name", "blue")
	b.sees("NOTHING", "")
	_ = s
}

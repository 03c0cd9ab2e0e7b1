package e2e

import "testing"

func TestAPageGivesTheShellsWarnings(t *testing.T) {
	t.Parallel()
	const warning = "blue is not isolated"
	s, b := serveWeb(t, "--model", "9024")
	s.run("config partition add blue 0x10")
	b.visit("partitions")
	b.press("td a", "blue")
	b.sees("main", "Members of blue")
	b.pick("membership", "limited")
	b.enter("which", "node[001-002]\r")
	b.sees("dialog .notice.warn", warning)
	b.press("dialog button", "Apply")
	b.sees("form .notice", "Committed")
	b.sees("form .notice.warn", warning)
	b.lacks("form .notice.good", "")
}

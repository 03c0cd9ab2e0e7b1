package e2e

import (
	"strings"
	"testing"
)

func TestSetupAsksAgainAndChangesAllAtOnce(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	console := atTerminal(t, isrshCommand(t, "--model", "9024", "--state", state))
	console.send("enable\rsetup\r").expect("System name [ISR9024-2c0c]: ")
	console.send("core\r10.0.0.300\r").expect("is no IPv4 address")
	console.send("10.0.0.2\r\r10.9.0.1\r").expect("is no other host in 10.0.0.0/24")
	console.send("10.0.0.1\r\rUTC\r\r2031-02-03 04:05\r").expect("New admin password")
	dialogue := console.send("s3cret-one\rs3cret-one\r\r\r").expect("[y/N]")
	wantAll(t, dialogue, "+ config interface fast ip-address-fast set 10.0.0.2 255.255.255.0", "password update admin")
	if strings.Contains(dialogue, "s3cret") {
		t.Error("the password is shown")
	}
	console.send("y\r").expect("core# ")
	wantAll(t, console.send("clock show\rrevisions show\rdefault-gw show\r").expect("local= "), "Feb  3 04:05", "\n1  ", "fast= 10.0.0.1")
	console.send("factory-default\r").expect("[y/N]")
	wantAll(t, console.send("n\r").expect("core# "), "% nothing was changed\r")
}

package e2e

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"isrsh/internal/testkit"
)

func mibPath() string { return filepath.Join(testkit.Root(), "traps", "ISRSH-MIB.txt") }

// netSNMP is one of net-snmp's programs, with our MIB and none of the host's settings.
func netSNMP(tb testing.TB, line string, more ...string) *exec.Cmd {
	tb.Helper()
	words := strings.Fields(line)
	command := exec.CommandContext(tb.Context(), testkit.Program(tb, words[0]), append(words[1:], more...)...)
	own := tb.TempDir()
	command.Env = append(os.Environ(), "SNMPCONFPATH="+own, "SNMP_PERSISTENT_DIR="+own, "MIBS="+mibPath())
	return command
}

// startTrapd starts snmptrapd on a free port of loopback.
func startTrapd(tb testing.TB, configuration string) (d *daemon, address string) {
	tb.Helper()
	probe, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	address = probe.LocalAddr().String()
	probe.Close()
	// Without -X it would look for the host's snmpd.
	d = startDaemon(tb, netSNMP(tb, "snmptrapd -f -Lo -n -X -C -c", writeFile(tb, "snmptrapd.conf", configuration), "udp:"+address))
	d.await(tb, "NET-SNMP version")
	return d, address
}

func engineID(shown string) string {
	return regexp.MustCompile(`engine id= (\S+)`).FindStringSubmatch(shown)[1]
}

// The user ops, as the switch, snmptrapd and net-snmp's tools spell it.
const (
	addOps   = "config snmp user add ops auth sha256 auth-secret priv aes priv-secret"
	trapdOps = "ops SHA-256 auth-secret AES priv-secret\nauthUser log ops priv\n"
	asOps    = " -v3 -u ops -l authPriv -a SHA-256 -A auth-secret -x AES -X priv-secret "
)

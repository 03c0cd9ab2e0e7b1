package e2e

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"isrsh/internal/testkit"
)

func TestSmilintPassesTheMIB(t *testing.T) {
	t.Parallel()
	lint := exec.CommandContext(t.Context(), testkit.Program(t, "smilint"), "-s", "-l", "6", "-i", "namelength-32", writeFile(t, "ISRSH-MIB", isrsh(t, "traps", "mib")))
	lint.Env = []string{"SMIPATH=" + filepath.Join("testdata", "smi")}
	if o := succeed(t, lint); o.stdout+o.stderr != "" {
		t.Error(o.stdout, o.stderr)
	}
}

// Each is a short batch, so its traps must leave before it ends.
func TestLinkDownReachesSnmptrapdByName(t *testing.T) {
	t.Parallel()
	engine := engineID(isrsh(t, "--model", "9024", "-c", "snmp show"))
	for how, configuration := range map[string]string{
		"v1":                          "authCommunity log public\n",
		"v2c community theirs":        "authCommunity log theirs\n",
		"v2c community theirs inform": "authCommunity log theirs\n",
		"v3 user ops":                 "createUser -e " + engine + " " + trapdOps,
		"v3 user ops inform":          "createUser " + trapdOps,
	} {
		t.Run(how, func(t *testing.T) {
			trapd, address := startTrapd(t, configuration)
			replay := isrsh(t, "--model", "9024", "-c", fmt.Sprintf("enable; %s; config snmp manager add %s %s; emulator link down P3; running-config show", addOps, address, how))
			trapd.await(t, "ISRSH-MIB::isrshLinkDown")
			wantAll(t, trapd.output.String(), "isrshTrapSequence.0 = Counter32: 1", "isrshEventSeverity.0 = INTEGER: warning(2)",
				"isrshEventCategory.0 = STRING: Fabric Topology", "node003", "isrshEventGuids.0 = STRING: 0x", "isrshEventSwitch.0 = STRING: ISR9024-2c0c")
			if strings.Contains(replay, "theirs") || !strings.Contains(isrsh(t, "--model", "9024", "-c", replay+"snmp show"), address) {
				t.Error(replay)
			}
		})
	}
}

func TestNetSNMPReadsTheAgent(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir(), "--model", "9096", "--snmp", ":0")
	agent := s.address("snmp")
	s.run(addOps + "; config snmp contact set Ann; config pm interval set 1; emulator link down L1/P1; emulator counter add L2/P1 PortXmitData 5000000000")
	eventually(t, "the counter", func() bool {
		return regexp.MustCompile(`Counter64: 200\d{8}\n`).MatchString(succeed(t, netSNMP(t, "snmpget -v2c -c public", agent, ".1.3.6.1.2.1.31.1.1.1.10.2119")).stdout)
	})
	for _, line := range []string{"snmpwalk -v1 -c public", "snmpbulkwalk -v2c -c public -Cr200", "snmpbulkwalk" + asOps} {
		walk := succeed(t, netSNMP(t, line, agent, ".1")).stdout
		wantAll(t, walk, `.1.1.4.0 = STRING: "Ann"`, `.1.1.5.0 = STRING: "ISR9096-`, "OID: ISRSH-MIB::voltaireProduct", `voltaireSoftwareVersion.0 = STRING: "3.4.5"`,
			"voltaireSerialNumber.1 = ", `.31.1.1.1.1.1119 = STRING: "L1/P1"`, ".2.2.1.8.1119 = INTEGER: 2", ".2.2.1.8.1120 = INTEGER: 1", ".31.1.1.1.15.1120 = Gauge32: 8000",
			"isrshManagerState.0 = INTEGER: master(4)", "isrshManagerHosts.0 = Gauge32: 95", " = STRING: link-down")
		if ports := strings.Count(walk, " = INTEGER: 199\n"); ports != 12*24 {
			t.Errorf("%s: %d ports", line, ports)
		}
	}

	const sysContact = ".1.3.6.1.2.1.1.4.0"
	s.run("config snmp community set other")
	wantAll(t, finish(t, netSNMP(t, "snmpset -v2c -c other", agent, sysContact, "s", "Bob")).stderr, "notWritable")
	for line, want := range map[string]string{
		"snmpget -v2c -c public -r0 -t0.2":     "Timeout",
		"snmpget" + asOps + "-A a-mistake -r0": "Authentication failure",
		"snmpget" + asOps + "-l authNoPriv":    "Unsupported security level",
		"snmpget" + asOps + "-u nobody":        "Unknown user name",
	} {
		wantAll(t, finish(t, netSNMP(t, line, agent, sysContact)).stderr, want)
	}
	s.shows("snmp show | json", `"wrong_community":1,"wrong_key":1,"wrong_security_level":1`)
	s.run("config snmp community access set disable")
	wantAll(t, finish(t, netSNMP(t, "snmpget -v2c -c other -r0 -t0.2", agent, sysContact)).stderr, "Timeout")

	// A manager that still has the old boot count learns the new one from a report.
	engine := engineID(s.run("snmp show"))
	s.stop(syscall.SIGTERM)
	s = serve(t, s.state, "--snmp", ":0", "--sm", "disable")
	wantAll(t, succeed(t, netSNMP(t, "snmpget"+asOps+"-Z 1,5 -e", engine, s.address("snmp"), ".1.3.6.1.6.3.10.2.1.2.0", ".1.3.6.1.2.1.2.1.0")).stdout, "INTEGER: 2\n", "INTEGER: 288\n")
}

func TestEveryHashAndCipher(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir(), "--model", "9024", "--snmp", ":0")
	for ours, theirs := range map[string]string{
		"md5 auth-secret priv des priv-secret":       "-l authPriv -a MD5 -x DES",
		"sha auth-secret priv aes256 priv-secret":    "-l authPriv -a SHA -x AES-256",
		"sha224 auth-secret priv aes192 priv-secret": "-l authPriv -a SHA-224 -x AES-192",
		"sha384 auth-secret priv aes priv-secret":    "-l authPriv -a SHA-384 -x AES",
		"sha512 auth-secret":                         "-l authNoPriv -a SHA-512",
	} {
		s.run("config snmp user add ops auth " + ours)
		wantAll(t, succeed(t, netSNMP(t, "snmpget -v3 -u ops -A auth-secret -X priv-secret "+theirs, s.address("snmp"), ".1.3.6.1.2.1.1.5.0")).stdout, "ISR9024-2c0c")
	}
}

// notify sends a notification of each kind with net-snmp. The first has the wrong community, and the last two are acknowledged.
func notify(t *testing.T, address, community string) {
	t.Helper()
	const linkUp, text = " 42 .1.3.6.1.6.3.1.1.5.4", " .1.3.6.1.4.1.8072.9 s "
	for _, line := range []string{
		"snmptrap -v2c -c a-mistake " + address + linkUp + text + "refused",
		"snmptrap -v1 -c " + community + " " + address + " .1.3.6.1.4.1.8072 127.0.0.1 6 17 42" + text + "first",
		"snmptrap -v2c -c " + community + " " + address + linkUp + text + "second .1.3.6.1.4.1.8072.8 x 1b5b324a",
		"snmptrap -e 0x8000000001020304" + asOps + address + linkUp + text + "third",
		"snmpinform -v2c -c " + community + " " + address + linkUp + text + "fourth",
		"snmpinform" + asOps + address + linkUp + text + "fifth",
	} {
		succeed(t, netSNMP(t, line))
	}
}

func wantNotifications(t *testing.T, text string) {
	t.Helper()
	wantAll(t, text, `127.0.0.1 v1 trap 1.3.6.1.4.1.8072.0.17 1.3.6.1.4.1.8072.9="first"`, `v2c trap linkUp 1.3.6.1.4.1.8072.9="second" 1.3.6.1.4.1.8072.8=0x1b5b324a`,
		`v3 trap linkUp 1.3.6.1.4.1.8072.9="third"`, `v2c inform linkUp`, `v3 inform linkUp`)
	if strings.Contains(text, "refused") {
		t.Error(text)
	}
}

func startTrapListener(tb testing.TB, args ...string) (d *daemon, address string) {
	tb.Helper()
	d = startDaemon(tb, isrshCommand(tb, append([]string{"traps", "listen", ":0"}, args...)...))
	d.await(tb, "\n")
	return d, server{daemon: d}.address("trap-listen")
}

func TestNotificationsFromNetSNMP(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir(), "--model", "9024", "--trap-listen", ":0")
	s.run(addOps + "; config snmp community set ours")
	notify(t, s.address("trap-listen"), "ours")

	own, address := startTrapListener(t, "--state", s.state)
	notify(t, address, "ours")
	own.stop(syscall.SIGTERM)
	wantNotifications(t, own.output.String())
	wantAll(t, own.output.String(), "wrong community: 1")

	s.stop(syscall.SIGTERM)
	wantNotifications(t, isrsh(t, "--state", s.state, "-c", "enable; logs trap-log show"))

	given, address := startTrapListener(t, "--json", "--community", "given", "--user", "ops", "--auth-key", "auth-secret", "--priv-key", "priv-secret")
	notify(t, address, "given")
	given.await(t, "fifth")
	var last struct {
		User, Name string
		Inform     bool
		Uptime     int
	}
	lines := strings.Split(given.output.String(), "\n")
	if err := json.Unmarshal([]byte(lines[5]), &last); err != nil || last.User != "ops" || last.Name != "linkUp" || !last.Inform || last.Uptime != 42 {
		t.Errorf("%v: %+v", err, last)
	}
}

func TestOnlyLoopbackWithTheFactoryCommunity(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	refusals := func(want string) {
		// The address is one for documentation, which no host has: past the check, the bind fails.
		for _, line := range []string{"serve --snmp", "serve --trap-listen", "traps listen"} {
			wantAll(t, finish(t, isrshCommand(t, append(strings.Fields(line), "192.0.2.1:0", "--model", "9024", "--state", state)...)).stderr, want)
		}
	}
	refusals("the factory community still stands")
	isrsh(t, "--state", state, "-c", "enable; config snmp community set other")
	refusals("cannot assign requested address")
}

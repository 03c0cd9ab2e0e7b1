package e2e

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// image builds one on the server, from the flags of isrsh image build and a payload of zeros, and returns its local path.
func (s ftpServer) image(tb testing.TB, name, flags string, size int64) string {
	tb.Helper()
	path, payload := filepath.Join(s.root, name), writeFile(tb, "payload", "")
	if os.Truncate(payload, size) != nil || os.MkdirAll(filepath.Dir(path), 0o700) != nil {
		tb.Fatal("cannot prepare the image")
	}
	isrsh(tb, append([]string{"image", "build", "--payload", payload, "-o", path}, strings.Fields(flags)...)...)
	return path
}

const (
	software9024 = "--kind software --model 9024 --version "
	firmware9096 = "--kind firmware --model 9096 --version "
)

// storedSwitch runs each batch in a process of its own, on one state folder.
type storedSwitch struct {
	tb           testing.TB
	model, state string
}

func newStoredSwitch(tb testing.TB, model string, ftp ftpServer) storedSwitch {
	tb.Helper()
	s := storedSwitch{tb, model, tb.TempDir()}
	s.run(ftp.login())
	return s
}

func (s storedSwitch) command(script string) *exec.Cmd {
	return isrshCommand(s.tb, "--model", s.model, "--state", s.state, "-c", "enable; "+script)
}

func (s storedSwitch) run(script string) string {
	s.tb.Helper()
	o := succeed(s.tb, s.command(script))
	return o.stdout + o.stderr
}

// refuses wants a batch to fail for a cause, and to leave the banks as they were.
func (s storedSwitch) refuses(command *exec.Cmd, cause string) {
	s.tb.Helper()
	banks := func() string { return s.run("images show") + fmt.Sprint(s.files("images/*"), s.files("tmp/.*")) }
	before := banks()
	if o := finish(s.tb, command); o.status != statusFailed || !strings.Contains(o.stderr, cause) || strings.Contains(o.stderr, "\x1b") {
		s.tb.Errorf("want %q: %+v", cause, o)
	}
	if after := banks(); after != before {
		s.tb.Errorf("%s changed the banks from\n%s\nto\n%s", cause, before, after)
	}
}

func (s storedSwitch) files(pattern string) []string {
	return must(filepath.Glob(filepath.Join(s.state, pattern)))
}

func rewrite(tb testing.TB, path string, change func([]byte) []byte) {
	tb.Helper()
	if err := os.WriteFile(path, change(must(os.ReadFile(path))), 0o600); err != nil {
		tb.Fatal(err)
	}
}

func flipABit(content []byte) []byte {
	content[len(content)-100] ^= 1
	return content
}

func TestUpdateReloadAndRollback(t *testing.T) {
	t.Parallel()
	withAndWithoutTLS(t, func(t *testing.T, ftp ftpServer) { //nolint:thelper // it is the test itself
		ftp.image(t, "new.img", software9024+"3.5.0 --build 77", 1<<20)
		s := newStoredSwitch(t, "9024D", ftp)
		s.refuses(s.command("image rollback"), "no earlier image")
		if said := s.run("update software new.img"); !strings.Contains(said, "bank B") || strings.ContainsAny(said, "\r\x1b") {
			t.Errorf("%q", said)
		}
		wantAll(t, s.run("version show; images show"), "version: 3.4.5", "B     next")
		wantAll(t, s.run("maintenance reload; version show"), "version: 3.5.0", "build Id:77")
		wantAll(t, s.run("version show; update software new.img"), "version: 3.5.0", "active already")
		wantAll(t, s.run("image rollback; reload; version show"), "version: 3.4.5")
		wantAll(t, s.run("image rollback software; version show"), "version: 3.5.0")
		wantAll(t, s.run("events show"), "image-stored", "image-activated", "image-rolled-back", "reloaded")

		ftp.image(t, "newer.img", software9024+"3.6.0", 0)
		wantAll(t, s.run("update software newer.img; image rollback; reload; version show"), "3.6.0 is withdrawn", "version: 3.5.0")
		wantAll(t, isrsh(t, "--model", "9024", "-c", "enable; "+ftp.login()+"; update software /; reload; version show"), "version: 3.6.0")
	})
}

func TestAFolderGivesItsNewestFittingImage(t *testing.T) {
	t.Parallel()
	ftp := pyftpdlib(t, false)
	for name, flags := range map[string]string{
		"a": software9024 + "3.9.0", "b": software9024 + "3.10.0", "c": software9024 + "3.10.0-rc1",
		"d": "--kind software --model 9288 --version 9", "below/e": software9024 + "8",
	} {
		ftp.image(t, "my images/"+name, flags, 1<<20)
	}
	s := newStoredSwitch(t, "9024", ftp)
	wantAll(t, s.run(`update software "my images"`), "3.10.0 from my images/b")
	s.refuses(s.command(`update firmware "my images/"`), "has no image that fits")
}

func TestBadImagesAreRefused(t *testing.T) {
	t.Parallel()
	withAndWithoutTLS(t, func(t *testing.T, ftp ftpServer) { //nolint:thelper // it is the test itself
		s, good := newStoredSwitch(t, "9024", ftp), software9024+"3.5.0"
		ftp.image(t, "good", good, 1<<20)
		ftp.image(t, "waits", software9024+"3.4.9", 0)
		s.run("update software waits")
		ftp.image(t, "model", "--kind software --model 9288 --version 4", 0)
		ftp.image(t, "psid", "--kind firmware --model 9024 --version 1.2.0 --psid MT_1", 0)
		rewrite(t, ftp.image(t, "flipped", good, 1000), flipABit)
		rewrite(t, ftp.image(t, "short", good, 1000), func(content []byte) []byte { return content[:500] })
		if err := os.Truncate(ftp.image(t, "huge", good, 0), 600<<20); err != nil {
			t.Fatal(err)
		}
		for script, cause := range map[string]string{
			"software absent": "cannot fetch absent: 550", "software model": "wrong model", "firmware good": "wrong kind", "firmware psid": "wrong PSID",
			"software flipped": "SHA-256", "software short": "truncated", "software huge": "too large", "firmware psid L9": "no module",
		} {
			s.refuses(s.command("update "+script), cause)
		}
		// A limit on the size of files fails a write as a full disk does.
		s.refuses(exec.Command("sh", append([]string{"-c", `ulimit -f 512; exec "$@"`, "sh"}, s.command("update software good").Args...)...), "cannot store it in")
		s.refuses(s.command("config ftp password wrong; update software good"), "cannot log in as switch: 530")
		s.refuses(s.command(`config ftp server ""; update software good`), "no FTP server is set")
		wantAll(t, s.run("events show"), "update-failed")
	})
}

func TestTLSIsNeverWaived(t *testing.T) {
	t.Parallel()
	ftp := pyftpdlib(t, true)
	s := newStoredSwitch(t, "9024", ftp)
	offer := "config ftp fingerprint " + ftp.fingerprint
	s.refuses(s.command(`config ftp fingerprint ""; update software x`), offer)
	s.refuses(s.command("config ftp fingerprint "+strings.Repeat("AB:", 31)+"AB; update software x"), offer)
	plain := scriptedFTP(t, ftpScript{"USER": func(ftpTurn) { t.Error("it logged in without TLS") }})
	s.refuses(s.command("config ftp server "+plain.address+"; update software x"), "cannot start TLS")
	if shown := s.run("ftp show; running-config show; logs audit-log show; events show; revisions show"); strings.Contains(shown, "cret%") {
		t.Errorf("the password shows:\n%s", shown)
	}
}

func TestFaultsOfTheServer(t *testing.T) {
	t.Parallel()
	image := must(os.ReadFile(ftpServer{root: t.TempDir()}.image(t, "good", software9024+"3.5.0", 1000)))
	send := func(content []byte, last string) func(ftpTurn) {
		return func(t ftpTurn) { t.transfer(last, func(data net.Conn) { _, _ = data.Write(content) }) }
	}
	for cause, script := range map[string]ftpScript{
		"cannot connect: stalled": {"": ftpTurn.stall},
		"after 500 bytes: stalled": {"RETR": func(t ftpTurn) {
			t.transfer("", func(data net.Conn) { _, _ = data.Write(image[:500]); t.stall() })
		}},
		"the transfer was cut":            {"RETR": send(image, "426 aborted")},
		"the connection was cut":          {"RETR": func(t ftpTurn) { send(image[:500], "")(t); t.control.Close() }},
		"reports it complete":             {"RETR": send(image[:500], "226 done"), "SIZE": ftpReply(fmt.Sprint("213 ", len(image)))},
		"the image is truncated":          {"RETR": send(image[:500], "226 done")},
		"PASV is malformed":               {"EPSV": ftpReply("502 no"), "PASV": ftpReply("227 ) oops (")},
		"has no end":                      {"": func(t ftpTurn) { _, _ = t.control.Write(bytes.Repeat([]byte("220-more\r\n"), 1<<18)) }},
		"530 'PASS ****' is  [31mno good": {"PASS": func(t ftpTurn) { t.reply("530 'PASS %s' is \x1b[31mno good", t.argument) }},
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			s := newStoredSwitch(t, "9024", scriptedFTP(t, script))
			if strings.Contains(cause, "stalled") {
				s.run("config ftp timeout 1")
			}
			s.refuses(s.command("update software good"), cause)
		})
	}
}

func TestBootFallsBack(t *testing.T) {
	t.Parallel()
	ftp := pyftpdlib(t, false)
	s := newStoredSwitch(t, "9024", ftp)
	for _, version := range []string{"4.1", "4.2", "4.3"} {
		ftp.image(t, version, software9024+version, 1000)
	}
	damage := func(version string) {
		for _, path := range s.files("images/*") {
			if strings.Contains(isrshOutcome(t, "image", "inspect", path).stdout, "version:  "+version) {
				rewrite(t, path, flipABit)
				wantAll(t, isrshOutcome(t, "image", "inspect", path).stderr, "SHA-256")
			}
		}
	}
	s.run("update software 4.1; reload; update software 4.2")
	damage("4.2")
	wantAll(t, s.run("reload; version show; images show"), "warning: software 4.2 in bank A failed its check", "version: 4.1", "damaged")
	s.refuses(s.command("image rollback"), "failed its check")
	s.run("update software 4.3; reload")
	damage("4.3")
	wantAll(t, s.run("version show; events show"), "version: 4.1", "image-fallback", "software 4.3 in bank A failed")
	damage("4.1")
	wantAll(t, s.run("version show"), "version: 3.4.5")
}

func isrshOutcome(tb testing.TB, args ...string) outcome {
	tb.Helper()
	return finish(tb, isrshCommand(tb, args...))
}

func TestFirmwareGoesBoardByBoard(t *testing.T) {
	t.Parallel()
	ftp := pyftpdlib(t, false)
	ftp.image(t, "1.2", firmware9096+"1.2.0", 0)
	ftp.image(t, "1.3", firmware9096+"1.3.0 --psid EMU_5A0B", 0)
	s := newStoredSwitch(t, "9096", ftp)
	chipsWith := func(version string, want int) {
		t.Helper()
		if shown := s.run("module-firmware show | exclude Anafa; utilities route verify"); strings.Count(shown, "firmware "+version) != want {
			t.Errorf("want %d chips with %s:\n%s", want, version, shown)
		}
	}
	wantAll(t, s.run("update firmware 1.2 L2; update firmware 1.2 line3; images show"), "reload flashes L2 L3")
	chipsWith("1.2.0", 0)
	wantAll(t, s.run("reload"), "board L2 runs firmware 1.2.0", "board L3 runs")
	chipsWith("1.2.0", 4)
	s.run("update firmware 1.2; reload")
	chipsWith("1.2.0", 12)
	s.run("update firmware 1.3; reload")
	wantAll(t, s.run("utilities firmware query all"), "Firmware 1.2.0, PSID EMU_5A09: 8 nodes", "Firmware 1.3.0, PSID EMU_5A0B: 4 nodes")
	wantAll(t, s.run("utilities firmware query node007"), "FW Version:        1.0.0", "Port GUID:         0x")
	s.run("image rollback")
	chipsWith("1.2.0", 12)
}

func TestEveryViewAgreesAfterAReload(t *testing.T) {
	t.Parallel()
	ftp := pyftpdlib(t, false)
	ftp.image(t, "software", "--kind software --model 9096 --version 3.5.0", 0)
	ftp.image(t, "firmware", firmware9096+"1.2.3", 0)
	s := serveSim(t, "--model", "9096", "--snmp", ":0")
	s.server.run(ftp.login() + "; update software software; update firmware firmware; reload")
	lid := regexp.MustCompile(`lid (\d+) firmware 1.2.3`).FindStringSubmatch(s.server.run("module-firmware show"))[1]
	wantAll(t, s.run(t, "vendstat -N "+lid), "fw_version:  01.02.03", "EMU_")
	wantAll(t, s.server.run("version show; firmware-version show; utilities vendstat -N "+lid), "version: 3.5.0", "version= 1.2.3", "01.02.03")
	wantAll(t, succeed(t, netSNMP(t, "snmpget -v2c -c public", s.server.address("snmp"), "1.3.6.1.4.1.5206.3.1.0", "1.3.6.1.2.1.1.1.0")).stdout,
		"STRING: ", "software 3.5.0", `"3.5.0"`)
}

func TestReloadKeepsTheRoutes(t *testing.T) {
	t.Parallel()
	capture := filepath.Join(t.TempDir(), "capture")
	isrsh(t, "--model", "9096", "-c", "enable; config sm sm-info algorithm set up-down; emulator link down L1/P1; utilities fabric capture "+capture)
	// Repaired tables and loaded ones both differ from what the manager would compute afresh.
	for fabric, setup := range map[string]string{"--model=9096": "emulator link down 2 1; emulator link up 2 1; ", "--fabric=" + capture: ""} {
		shown := isrsh(t, fabric, "-c", "enable; "+setup+"utilities dump_fts; reload; utilities dump_fts")
		if before, after, _ := strings.Cut(shown, "Management restarted with software 3.4.5.\n"); before != after {
			t.Errorf("%s: the tables changed", fabric)
		}
	}
}

func TestRealHardwareIsNeverFlashed(t *testing.T) {
	t.Parallel()
	sim := startIbsim(t, modelFile(t, "9024"))
	for _, kind := range []string{"software", "firmware"} {
		wantAll(t, finish(t, sim.onAdapter(t, "-c", "enable; update "+kind+" x")).stderr, "real hardware is never flashed")
	}
}

func TestProgressBar(t *testing.T) {
	t.Parallel()
	ftp := pyftpdlib(t, false)
	ftp.image(t, "new.img", software9024+"3.5.0", 1<<20)
	console := atTerminal(t, isrshCommand(t, "--state", newStoredSwitch(t, "9024", ftp).state))
	console.expect("> ")
	console.send("enable\r").expect("# ")
	wantAll(t, console.send("update software new.img\r").expect("Give reload"), "\rnew.img [    ", "====] 100%\r\n")
	wantAll(t, console.send("reload\r").expect("Go on?"), "software 3.5.0 becomes active")
	console.send("y\r").expect("restarted with software 3.5.0")
}

// TestKillsSpoilNoBank kills a batch among its updates and reloads. Each bank must stay sound, and a reload must finish the job.
func TestKillsSpoilNoBank(t *testing.T) {
	t.Parallel()
	ftp, random, script := pyftpdlib(t, false), rand.New(rand.NewPCG(3, 4)), "version show"
	for i := range 3 {
		ftp.image(t, fmt.Sprint("s", i), fmt.Sprint("--kind software --model 9096 --version 4.", i), 1<<20)
		ftp.image(t, fmt.Sprint("f", i), fmt.Sprint(firmware9096, "2.0.", i), 0)
		script += fmt.Sprintf("; update software s%d; update firmware f%[1]d; reload; image rollback", i)
	}
	s := newStoredSwitch(t, "9096", ftp)
	whole := succeed(t, s.command(script)).took
	for range 4 {
		d := startDaemon(t, s.command(script))
		time.Sleep(time.Duration(random.Int64N(int64(whole))))
		d.stop(os.Kill)
		shown := s.run("reload; images show; module-firmware show; utilities route verify")
		active := regexp.MustCompile(`firmware +[AB] +active +(\S+)`).FindStringSubmatch(shown)[1]
		chips := regexp.MustCompile(`lid \d+ firmware `+active+`\n`).FindAllString(shown, -1)
		if len(chips) != 12 || strings.Contains(shown, "failed its check") || len(s.files("images/*")) > 4 || len(s.files("tmp/.*")) > 0 {
			t.Fatalf("after a kill at\n%s\nit shows\n%s", d.output, shown)
		}
	}
}

func TestALargeImageStreams(t *testing.T) {
	t.Parallel()
	if _, extra := updateWithLargeImage(t, pyftpdlib(t, false)); extra > 32 {
		t.Errorf("256 MiB took %.0f MiB of extra memory", extra)
	}
}

func updateWithLargeImage(tb testing.TB, ftp ftpServer) (took time.Duration, extraMiB float64) {
	tb.Helper()
	ftp.image(tb, "large", software9024+"3.5.0", 256<<20)
	s := newStoredSwitch(tb, "9024", ftp)
	idle, busy := weigh(tb, succeed, s.command("version show")), weigh(tb, succeed, s.command("update software large; reload; version show"))
	wantAll(tb, busy.stdout, "version: 3.5.0")
	return busy.took, busy.peakMiB - idle.peakMiB
}

func BenchmarkUpdate256MiB(b *testing.B) {
	for name, withTLS := range map[string]bool{"plain": false, "tls": true} {
		b.Run(name, func(b *testing.B) {
			took, extra := updateWithLargeImage(b, pyftpdlib(b, withTLS))
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(took.Seconds(), "s")
			b.ReportMetric(extra, "extra-MiB")
		})
	}
}

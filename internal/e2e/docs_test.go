package e2e

import (
	"crypto/ed25519"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/crypto/ssh"

	"isrsh/internal/testkit"
)

// TestDocsExamplesRun runs the fenced blocks of each page in order, in one folder. docs/develop/testing.md has the convention.
func TestDocsExamplesRun(t *testing.T) {
	t.Parallel()
	cluster := isrsh(t, "--model", "9096", "-c", "enable; utilities ibnetdiscover")
	for _, page := range docPages() {
		if len(page.blocks) == 0 {
			continue
		}
		t.Run(must(filepath.Rel(testkit.Root(), page.path)), func(t *testing.T) {
			t.Parallel()
			r := newDocReader(t, page)
			r.write("cluster.txt", cluster)
			for _, block := range page.blocks {
				r.follow(block)
			}
		})
	}
}

// docReader does what a page says, with ports and socket names that nobody else has.
type docReader struct {
	t      *testing.T
	folder string
	env    []string
	own    *strings.Replacer
	// printed is what the last block printed.
	printed string
}

// docTools stand before the programs of the same name. They keep ssh from the user's files, and make from the checkout.
var docTools = map[string]string{
	"ssh":     `SSH_ASKPASS=$PWD/bin/askpass SSH_ASKPASS_REQUIRE=force PATH=${PATH#*:} exec ssh -F none -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o PubkeyAuthentication=no "$@"`,
	"askpass": "echo 123456",
	"curl":    `PATH=${PATH#*:} exec curl -q --fail --noproxy '*' "$@"`,
	"make":    `PATH=${PATH#*:} exec make --dry-run -C "$CHECKOUT" "$@"`,
}

func newDocReader(t *testing.T, page docPage) *docReader {
	t.Helper()
	r := &docReader{t: t, folder: t.TempDir()}
	bin := filepath.Join(r.folder, "bin")
	if err := os.Mkdir(bin, 0o700); err != nil {
		t.Fatal(err)
	}
	for name, script := range docTools {
		r.write("bin/"+name, "#!/bin/sh\n"+script+"\n")
	}
	if err := os.Symlink(isrshPath(), filepath.Join(bin, "isrsh")); err != nil {
		t.Fatal(err)
	}
	public, _, _ := ed25519.GenerateKey(nil)
	r.write("robot.pub", string(ssh.MarshalAuthorizedKey(must(ssh.NewPublicKey(public)))))
	r.env = append(os.Environ(), "PATH="+bin+":"+binaries+":"+os.Getenv("PATH")+":/usr/sbin", "CHECKOUT="+testkit.Root(), "TMPDIR="+r.folder,
		"XDG_STATE_HOME="+r.folder, "SNMPCONFPATH="+bin, "SNMP_PERSISTENT_DIR="+t.TempDir())

	socket := string(newSimulator())
	pairs := []string{"SOCKNAME=lab", "SOCKNAME=" + socket, "ibsim lab", "ibsim " + socket, "ibsim:lab", "ibsim:" + socket}
	for _, port := range []string{"1161", "1162", "2222", "2323", "8080", "8649"} {
		probe := must(net.Listen("tcp", "127.0.0.1:0"))
		defer probe.Close()
		free := strconv.Itoa(probe.Addr().(*net.TCPAddr).Port)
		pairs = append(pairs, ":"+port, ":"+free, "-p "+port, "-p "+free)
	}
	if slices.ContainsFunc(page.blocks, func(b fencedBlock) bool { return strings.Contains(b.text, docFTP) }) {
		ftp := pyftpdlib(t, false)
		pairs = append(append(pairs, "/srv/ftp", ftp.root), ftp.inPlaceOfDocs()...)
	}
	r.own = strings.NewReplacer(pairs...)
	return r
}

const docFTP = "127.0.0.1:2121"

// inPlaceOfDocs has pairs of what the docs say of their FTP server, and what holds for this one.
func (s ftpServer) inPlaceOfDocs() []string {
	return []string{docFTP, s.address, "s3cret", strconv.Quote(ftpPassword)}
}

func (r *docReader) write(name, content string) {
	path := filepath.Join(r.folder, name)
	// Another goroutine's fork may hold a file of ours open for writing, and then it cannot be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		r.t.Fatal(err)
	}
}

func (r *docReader) follow(b fencedBlock) {
	text := r.own.Replace(b.text)
	switch {
	case b.language == "isrsh":
		r.batch(text, b.tags)
	case b.language == "sh" && len(b.tags) > 0:
		r.leaveTo(b.tags[0], text)
	case b.language == "sh":
		r.script(text)
	case b.language == "output":
		r.wantPrinted(text)
	case b.language == "":
		r.t.Errorf("this block has no language:\n%s", text)
	case len(b.tags) > 0:
		r.write(b.tags[0], text)
	}
}

// shell prepares a line. Only the programs named here may run: others could change the machine.
func (r *docReader) shell(line string) *exec.Cmd {
	words := strings.Fields(line)
	program := words[slices.IndexFunc(words, func(word string) bool { return !strings.Contains(word, "=") })]
	switch program {
	case "isrsh", "bin/isrsh", "isrsh-rdma", "echo", "printf":
	case "make", "ssh", "curl", "ibsim", "ibsim-run", "snmptrapd", "snmpbulkwalk":
		testkit.Program(r.t, program)
	default:
		r.t.Fatalf("%q cannot run here: name the test or script that runs it behind the block's sh", line)
	}
	command := exec.Command("sh", "-c", "exec env "+line)
	command.Dir, command.Env = r.folder, r.env
	return command
}

// script runs one line after the other. A line may exit with 1 if its comment says so.
func (r *docReader) script(text string) {
	r.printed = ""
	listens := regexp.MustCompile(`ready\n|NET-SNMP version|Network simulator ready|^listening trap-listen`)
	for line := range strings.Lines(text) {
		line, comment, _ := strings.Cut(line, " # ")
		line = strings.TrimSpace(line)
		if variable, ok := strings.CutPrefix(line, "export "); ok {
			r.env = append(slices.Clip(r.env), variable)
		} else if background, ok := strings.CutSuffix(line, "&"); ok {
			d := startDaemon(r.t, r.shell(background))
			defer d.stop(os.Kill)
			eventually(r.t, line, func() bool { return d.hasExited() || listens.MatchString(d.output.String()) })
			if d.hasExited() {
				r.t.Fatalf("%s ended:\n%s", line, d.output)
			}
		} else if line != "" {
			o := finish(r.t, r.shell(line))
			if r.printed += o.stdout; o.status > statusFailed || (o.status == statusFailed) != strings.Contains(comment, "exits with 1") {
				r.t.Fatalf("%s: status %d\n%.2000s%s", line, o.status, o.stdout, o.stderr)
			}
		}
	}
}

// leaveTo is for a block that needs hardware or root. Its runner must exist, and our programs must know its flags.
func (r *docReader) leaveTo(runner, text string) {
	_, err := os.Stat(filepath.Join(testkit.Root(), runner))
	if err != nil && !slices.ContainsFunc(must(filepath.Glob("*_test.go")), func(path string) bool {
		return strings.Contains(string(must(os.ReadFile(path))), "func "+runner+"(")
	}) {
		r.t.Errorf("%s is neither a file nor a test", runner)
	}
	for _, line := range regexp.MustCompile(`(?m)^isrsh[^#&|>\n]*`).FindAllString(text, -1) {
		succeed(r.t, r.shell(line+" --help"))
	}
}

// batch runs commands from the exec prompt. If they stand behind prompts, the block is also what --echo must print.
func (r *docReader) batch(text string, flags []string) {
	prompted := regexp.MustCompile(`(?m)^ISR\S+[>#] (.*)\n`)
	commands, quoted := text, ""
	if lines := prompted.FindAllStringSubmatch(text, -1); lines != nil {
		commands, quoted, flags = "", prompted.ReplaceAllString(text, "$0...\n"), append(flags, "--echo")
		for _, line := range lines {
			commands += line[1] + "\n"
		}
	}
	command := r.shell("isrsh " + strings.Join(flags, " "))
	command.Stdin = strings.NewReader(commands)
	if r.printed = succeed(r.t, command).stdout; quoted != "" {
		r.wantPrinted(quoted)
	}
}

// wantPrinted looks for whole lines in a row. Three dots stand for any text, and alone for any lines.
func (r *docReader) wantPrinted(quoted string) {
	pattern := strings.NewReplacer("\n"+`\.\.\.`+"\n", `\n(?s:.*)`, `\.\.\.`, ".*").Replace(regexp.QuoteMeta(quoted))
	if !regexp.MustCompile("(?m)^" + pattern).MatchString(r.printed) {
		r.t.Errorf("the page quotes\n%s\nbut the program prints\n%.3000s", quoted, r.printed)
	}
}

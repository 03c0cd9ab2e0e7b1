package e2e

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/binary"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"
)

// fileFormat is one kind of file that isrsh reads, and a use whose output shows what was read.
type fileFormat struct {
	name, path, clean string
	args              []string
	// beside are the other files that the use needs.
	beside map[string]string
	// shows is part of the clean file's output.
	shows string
	// refusal is what it says to the file in capitals, if the format's own rules make case matter.
	refusal string
	// limitMiB is how much of it may be held, if more than of a list.
	limitMiB float64
}

const (
	savedNet = `switchguid=0x8f10400000001
Switch 8 "S-0008f10400000001" # "leaf one" base port 0 lid 1 lmc 0
[1] "H-0002c90200000010"[1](2c90200000011) # "db1 HCA-1" lid 2 4xDDR
[2] "H-0002c90200000020"[1](2c90200000021) # "db2 HCA-1" lid 3 4xDDR
caguid=0x2c90200000010
Ca 1 "H-0002c90200000010" # "db1 HCA-1"
[1](2c90200000011) "S-0008f10400000001"[1] # lid 2 lmc 0 "leaf one" lid 1 4xDDR
caguid=0x2c90200000020
Ca 1 "H-0002c90200000020" # "db2 HCA-1"
[1](2c90200000021) "S-0008f10400000001"[2] # lid 3 lmc 0 "leaf one" lid 1 4xDDR
`
	savedLst = "{ SW Ports:08 SystemGUID:0008f10400000001 NodeGUID:0008f10400000001 PortGUID:0008f10400000001 VenID:0008F1 DevID:5A06 Rev:000000A1 {leaf one} LID:0001 PN:01 } " +
		"{ CA Ports:01 SystemGUID:0002c90200000010 NodeGUID:0002c90200000010 PortGUID:0002c90200000011 VenID:0002C9 DevID:5A44 Rev:00000000 {db1 HCA-1} LID:0002 PN:01 } PHY=4x LOG=ACT SPD=5\n"
	savedPorts = "SW 1 1 0x0008f10400000001 4x DDR - CA 2 1 0x0002c90200000011 ( 'leaf one' - 'db1 HCA-1' )\n"
	savedTopo  = "box leaf\n P1 -4x-5G-> HCA db1 P1\n P2 -4x-5G-> HCA db2 P1\n"
	savedIBNL  = "TOPSYSTEM box\nNODE SW 8 MT43132 U1\n 1 -4x-5G-> P1\n 2 -4x-5G-> P2\n"
	savedFDBs  = "dump_ucast_routes: Switch 0x0008f10400000001\nLID : Port : Hops : Optimal\n0x0001 : 000 : 00 : yes\n0x0002 : 001 : 00 : yes\n0x0003 : 002 : 00 : yes\n"
	savedLFT   = "Unicast lids [0x0-0x3] of switch Lid 1 guid 0x0008f10400000001 (leaf one):\n  Lid  Out   Destination\n       Port     Info\n" +
		"0x0001 000 : (Switch)\n0x0002 001 : (Channel Adapter)\n0x0003 002 : (Channel Adapter)\n3 valid lids dumped\n"
	savedConfig = "format = 1\n[sm]\npriority = 9\n"
	savedList   = "db1 db1-ib0 hca0\ndb2 db2-ib0 hca0\n"
)

func fileFormats() []fileFormat {
	const dumpMiB = 256
	on := func(commands string) []string { return []string{"--fabric", "net", "-c", "enable; " + commands} }
	fabric := []string{"--fabric", "f", "-c", "enable; utilities ibnetdiscover -p"}
	congest := func(args ...string) []string { return append([]string{"ibcongest", "-d"}, args...) }
	ping := func(args ...string) []string {
		return append([]string{"--fabric", "net", "clusterping", "-rdma_ping"}, args...)
	}
	const batch, priority = "# A comment\nenable\nconfig sm sm-info priority set 9\nutilities whereis \"db2 HCA-1\"\nsm-info show\n", `priority\W+9`
	return []fileFormat{
		{name: "batch", clean: batch, args: []string{"--fabric", "net", "-f", "f"}, shows: priority},
		{name: "atomic batch", clean: "enable\nconfig sm sm-info priority set 9\n", args: []string{"--fabric", "net", "--atomic", "--echo", "-f", "f"}, shows: `set 9`},
		{
			name: "config.toml", path: "state/config.toml", clean: savedConfig, shows: priority, refusal: `config.toml:1: unknown key FORMAT`,
			args: []string{"--fabric", "net", "--state", "state", "-c", "sm-info show"},
		},
		{name: "backup", clean: savedConfig + "# End of the backup.\n", args: on("importCONF file f; sm-info show"), shows: priority, refusal: `f:1: unknown key FORMAT`},
		{name: "ibnetdiscover", clean: savedNet, args: fabric, shows: `4x DDR.*db2`, limitMiB: dumpMiB},
		{name: "ibnetdiscover -p", clean: savedPorts, args: fabric, shows: `4x DDR.*db1`, limitMiB: dumpMiB},
		{name: "subnet.lst", clean: savedLst, args: fabric, shows: `4x DDR.*db1`, limitMiB: dumpMiB},
		{name: "topo", clean: savedTopo, beside: map[string]string{"box.ibnl": savedIBNL}, args: fabric, shows: `4x DDR.*db2`, limitMiB: dumpMiB},
		{name: "ibnl", path: "box.ibnl", clean: savedIBNL, beside: map[string]string{"f": savedTopo}, args: fabric, shows: `4x DDR.*db2`},
		{name: "fdbs", clean: savedFDBs, args: congest("-l", "net", "-f", "f", "-a"), shows: `db2`},
		{name: "ibroute", clean: savedLFT, args: congest("-l", "net", "-f", "f", "-a"), shows: `db2`},
		{
			name: "ports.txt", path: "cap/ports.txt", clean: "format 1\n0x0002c90200000010 1 pkeys 0 0xffff8abc\n", shows: `0x8abc`,
			beside: map[string]string{"cap/topology.net": savedNet, "cap/routes.fdbs": savedFDBs},
			args:   []string{"--fabric", "cap", "--sm", "disable", "-c", "enable; utilities smpquery pkeys -D 0,1"},
		},
		{
			name: "partitions.conf", clean: "Default=0x7fff : ALL=limited ;\nblue=0x12, ipoib, sl=1 :\n 0x0002c90200000011=full ;\n",
			args: on("config partition partition import f; partition show"), shows: `blue.*12`,
		},
		{name: "opensm.conf", clean: "# Options\nsm_priority 9\nrouting_engine updn\nqos TRUE\n", args: on("config sm opensm-conf import f; sm-info show"), shows: priority},
		{name: "name map", clean: "0x0002c90200000010 \"alpha one\"\n", args: on("config names node-name import f; node-name show"), shows: `alpha one`},
		{name: "name map flag", clean: "0x0002c90200000010 \"alpha one\"\n", args: append(on("utilities whereis 2"), "--node-name-map", "f"), shows: `alpha one`},
		{name: "spine list", clean: "0x0008f10400000001 # the leaf\n", args: on("config sm spines import f; spines show"), shows: `8f10400000001`},
		{
			name: "groups.csv", clean: "Type,Id/guid,name,Don't show in group,Rack Id,Location in rack,U\nRack,1,row a,,,,\nHCA,0x0002c90200000010,first,,1,7,2\n",
			args: on("config group group import f; config group group export /dev/stdout"), shows: `db1 HCA-1,,1,7,2`,
		},
		{
			name: "authorized keys", clean: "# Keys\nssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8g robot\n",
			args: on("config security ssh-key import admin f; ssh-key show"), shows: `SHA256:`, refusal: `f:2: that is no public key`,
		},
		{name: "adapter list", clean: savedList, args: ping("-adapter_list", "f"), shows: `db1-ib0 to db2-ib0.*PASS`},
		{name: "db2nodes.cfg", path: "db2nodes.cfg", clean: "0 db1 0 db1-ib0 - MEMBER\n128 db2 0 db2-ib0 - CF\n", args: ping("-instance_shared_dir", "."), shows: `db1-ib0 to db2-ib0.*PASS`},
		{
			name: "dat.conf", clean: "hca0 u2.0 nonthreadsafe default libdaplofa.so.2 dapl.2.0 \"ib0 0\" \"\"\n", beside: map[string]string{"list": savedList},
			args: ping("-adapter_list", "list", "-dat_conf", "f"), shows: `db1-ib0 to db2-ib0.*PASS`, refusal: `f has no adapter hca0`,
		},
		{name: "schedule", clean: "stage one\ndb2 db1\n", args: congest("-t", "net", "-s", "f"), shows: `db2.*db1`},
		{name: "host order", clean: "db2 slots=4\ndb1\n", args: congest("-t", "net", "-a", "-o", "f"), shows: `db2.*db1`},
		{name: "roots", clean: "0x0008f10400000001 leaf\n", args: congest("-t", "net", "-a", "-z", "f"), shows: `db2.*db1`},
	}
}

// prepare makes a folder with all but the format's own file, and returns the path for that.
func (f fileFormat) prepare(t *testing.T) (folder, path string) {
	t.Helper()
	folder = t.TempDir()
	path = filepath.Join(folder, cmp.Or(f.path, "f"))
	mustDo(t, os.MkdirAll(filepath.Dir(path), 0o700))
	mustDo(t, os.WriteFile(filepath.Join(folder, "net"), []byte(savedNet), 0o600))
	for name, content := range f.beside {
		mustDo(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	return folder, path
}

func (f fileFormat) command(t *testing.T, folder string, input io.Reader) *exec.Cmd {
	t.Helper()
	command := isrshCommand(t, f.args...)
	command.Dir, command.Env, command.Stdin = folder, append(os.Environ(), "TMPDIR="+folder), input
	return command
}

// incidental is what differs from run to run, or between a file and the same one in capitals or with blank lines.
var incidental = regexp.MustCompile(`\S*db2clusterping\S*|\d{4}-\d\d-\d\d[ t][\d:.]+|[\d.]+ ?[µm]?s\b|(line |f:)\d+`)

func (f fileFormat) read(t *testing.T, content string) (said string, status int) {
	t.Helper()
	folder, path := f.prepare(t)
	mustDo(t, os.WriteFile(path, []byte(content), 0o600))
	o := finish(t, f.command(t, folder, nil))
	return o.stdout + o.stderr, o.status
}

func mustDo(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text) // a buffer takes all
	_ = w.Close()
	return out.String()
}

func fromPowerShell(text string) string {
	raw, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"))))
	return string(raw)
}

// quotedOrSpace finds the spaces that part words, and passes over those in names.
var quotedOrSpace = regexp.MustCompile(`"[^"\n]*"|'[^'\n]*'|\{\w[^{}]*\}|row a| `)

var waysToSave = map[string]func(string) string{
	"CR LF":            func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
	"byte-order mark":  func(s string) string { return "\ufeff" + s },
	"UTF-16":           fromPowerShell,
	"gzip":             gzipped,
	"capitals":         strings.ToUpper,
	"blank lines":      func(s string) string { return "\n" + strings.ReplaceAll(s, "\n", "\n \n\n") },
	"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
	"no-break spaces":  func(s string) string { return strings.ReplaceAll(s, " ", "\u00a0") },
	"tabs": func(s string) string {
		return quotedOrSpace.ReplaceAllStringFunc(s, func(found string) string { return cmp.Or(strings.TrimSpace(found), "\t") })
	},
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	gist := func(said string) string {
		return strings.Join(strings.Fields(incidental.ReplaceAllString(strings.ToLower(said), "")), " ")
	}
	for _, f := range fileFormats() {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			want, status := f.read(t, f.clean)
			if status != 0 || !regexp.MustCompile(f.shows).MatchString(want) {
				t.Fatalf("the clean file gives status %d, and should show %s:\n%s", status, f.shows, want)
			}
			for way, save := range waysToSave {
				got, status := f.read(t, save(f.clean))
				if way == "capitals" && f.refusal != "" {
					if status == 0 || !regexp.MustCompile(f.refusal).MatchString(got) {
						t.Errorf("%s: status %d, and should say %s:\n%s", way, status, f.refusal, got)
					}
				} else if status != 0 || gist(got) != gist(want) {
					t.Errorf("%s: status %d\n%s\nThe clean file gives:\n%s", way, status, got, want)
				}
			}
		})
	}
}

// endless repeats its text for ever.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

// No input here has an end, so a reader that passes has stopped at a limit.
func TestEndlessFilesAreRefused(t *testing.T) {
	const programMiB = 100
	inputs := []struct{ name, text, says string }{
		{"zeros", strings.Repeat("\x00", 1<<16), "holds binary data"},
		{"one line", strings.Repeat("a", 1<<16), "has a line longer than the limit"},
		{"gzip bomb", gzipped(strings.Repeat("#"+strings.Repeat("a", 1022)+"\n", 1024)), "the limit of"},
	}
	dumps := 0
	for _, f := range fileFormats() {
		if f.limitMiB > 0 {
			if dumps++; dumps > 1 {
				continue // a topology's format is told only after it is read
			}
		}
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			for _, input := range inputs {
				folder, path := f.prepare(t)
				mustDo(t, os.Symlink("/dev/stdin", path))
				o := weigh(t, finish, f.command(t, folder, &endless{text: input.text}))
				if o.status == 0 || !strings.Contains(o.stderr, input.says) || !strings.Contains(o.stderr, filepath.Base(path)+":") {
					t.Errorf("%s: status %d: %.500s", input.name, o.status, o.stderr)
				}
				if o.peakMiB > programMiB+f.limitMiB {
					t.Errorf("%s: took %.0f MiB", input.name, o.peakMiB)
				}
			}
		})
	}
}

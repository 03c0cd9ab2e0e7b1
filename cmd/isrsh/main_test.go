package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/inspect/topodiff"
	"isrsh/internal/rdma/clusterping"
	"isrsh/internal/snmp"
	"isrsh/internal/update/image"
)

// checkError wants no error for "", and else one with that text in it.
func checkError(t *testing.T, what string, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("%s: the error is %v, want %q", what, err, want)
	}
}

func execute(t *testing.T, line string) error {
	t.Helper()
	root := newRootCommand()
	root.SetArgs(strings.Fields(line))
	root.SetOut(io.Discard)
	return root.ExecuteContext(t.Context())
}

func TestWrongUsageIsRefusedAndLeavesNoFile(t *testing.T) {
	folder := t.TempDir()
	t.Chdir(folder)
	t.Setenv("XDG_STATE_HOME", folder)
	const ping, build = "clusterping -rdma_ping -adapter_list list ", "image build --kind firmware -o out "
	for line, want := range map[string]string{
		"--colour":                             "unknown flag: --colour; see isrsh --help",
		"serve --colour":                       "see isrsh serve --help",
		"show":                                 `unknown command "show"`,
		"-c exit -f script":                    "none of the others can be",
		"-c exit --atomic --keep-going":        "none of the others can be",
		"-c exit --model 9024 --fabric x":      "none of the others can be",
		"-c exit --state dir --model 9000":     `--model: "9000" is no model`,
		"-c exit --state dir --fabric missing": "missing",
		"-c exit --sm maybe":                   "--sm: ",
		"-c exit --node-name-map missing":      "missing",
		"-c exit --connect":                    "no isrsh serve is running",
		"-c exit --connect --model 9024":       "needs --state",
		"-f missing":                           "missing",
		"-f - --fabric -":                      "--fabric - takes standard input",
		"--login --json":                       "are for a batch",
		"serve --http-cert cert.pem":           "missing [http-key]",
		"traps":                                "give traps listen ADDRESS",

		"ibtopodiff -d b":                   `"topology" not set`,
		"ibtopodiff -t a":                   "give -d FILE, --fabric or --model",
		"ibtopodiff -t a -d b --state dir":  "no --state",
		"ibtopodiff -t a -d b --model 9024": "no switch is started",
		"ibtopodiff -t - -d -":              "only one of the two",
		"ibtopodiff -t a -d b -e -p 0":      "give -e or a start",
		"ibtopodiff -t a -d b -p 1":         "-p needs -s or -g",

		"ibcongest -a":                  "give one topology",
		"ibcongest -a -t a -l b":        "give one topology",
		"ibcongest -a -l a":             "-l takes the forwarding tables too",
		"ibcongest -a -t a -f b":        "-t routes the topology itself",
		"ibcongest -a -l a -f b -r osm": "routed already",
		"ibcongest -t a":                "give one kind of traffic",
		"ibcongest -t a -a -s b":        "give one kind of traffic",
		"ibcongest -t a -s b -j 1":      "choose among the shifts",
		"ibcongest -t a -a -v -1":       "from 0 up",

		"clusterping":                   "-rdma_ping is missing",
		"clusterping -rdma_ping":        "give either -adapter_list or -instance_shared_dir",
		"clusterping -colour":           "see isrsh clusterping -help",
		ping:                            "-exec_path is missing",
		ping + "stray":                  `"stray" is no flag`,
		ping + "-instance_shared_dir d": "give either -adapter_list",
		ping + "-model 9024 -fabric x":  "give either --model or --fabric",
		ping + "-num_pings 0":           "-num_pings is 0",
		ping + "-port 65536":            "-port is 65536, but must be from 1 to 65535",
		ping + "-timeout 3601":          "from 1 to 3600",

		build + "--model 9024":                             `"version" not set`,
		build + "--model 9000 --version 1.2.3":             "--model: ",
		build + "--model 9024 --version 1.2.256":           "255",
		build + "--model 9024 --version 1.2.3 --payload .": "no regular file",
	} {
		checkError(t, line, execute(t, line), want)
		if left, _ := os.ReadDir(folder); len(left) > 0 {
			t.Fatalf("%s left %v", line, left)
		}
	}
}

func TestResolveListener(t *testing.T) {
	for text, want := range map[string]string{
		"2323": "127.0.0.1:2323", ":2323": "127.0.0.1:2323", "0": "127.0.0.1:0", "0.0.0.0:23": "0.0.0.0:23", "[::1]:22": "[::1]:22",
	} {
		if got, err := resolveListener(text); err != nil || got.String() != want {
			t.Errorf("%q: got %v, %v, want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"65536", ":-1", "127.0.0.1", "::1", "[::1"} {
		if got, err := resolveListener(text); err == nil {
			t.Errorf("%q is taken, as %v", text, got)
		}
	}
}

func TestBindUDPAsksOnlyBeyondLoopback(t *testing.T) {
	refusal := errors.New("not there")
	for address, want := range map[string]error{":0": nil, "0.0.0.0:0": refusal} {
		conn, err := bindUDP(address, func() error { return refusal })
		if err == nil {
			conn.Close()
		}
		if !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", address, err, want)
		}
	}
}

func TestStatePath(t *testing.T) {
	t.Setenv("HOME", "/users/ops")
	for _, c := range []struct {
		flags     switchFlags
		xdg, want string
	}{
		{switchFlags{}, "/state", "/state/isrsh"},
		{switchFlags{}, "", "/users/ops/.local/state/isrsh"},
		{switchFlags{}, "relative", "/users/ops/.local/state/isrsh"},
		{switchFlags{model: "9024"}, "/state", ""},
		{switchFlags{fabric: "cluster.txt"}, "/state", ""},
		{switchFlags{model: "9024", state: "dir"}, "/state", "dir"},
	} {
		t.Setenv("XDG_STATE_HOME", c.xdg)
		if got, err := c.flags.statePath(); got != c.want || err != nil {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestAsLinked(t *testing.T) {
	for line, want := range map[string]string{
		"isrsh":                          "",
		"/bin/isrsh -c exit":             "-c exit",
		"/bin/db2ClusterPing -rdma_ping": "clusterping -rdma_ping",
		"db2ClusterPing clusterping -" + clusterping.AgentFlag: "clusterping -" + clusterping.AgentFlag,
	} {
		if got := asLinked(strings.Fields(line)); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestTrapCredentials(t *testing.T) {
	const phrase = "a long phrase"
	for name, c := range map[string]struct {
		flags     listenFlags
		community string
		users     int
		err       string
	}{
		"the switch's":      {listenFlags{}, "public", 0, ""},
		"a community alone": {listenFlags{community: "ours"}, "ours", 0, ""},
		"a user alone":      {listenFlags{user: "ops", keys: snmp.Keys{AuthKey: phrase, PrivKey: phrase}}, "", 1, ""},
		"in capitals":       {listenFlags{user: "ops", keys: snmp.Keys{Hash: "SHA256", AuthKey: phrase}}, "", 1, ""},
		"keys of nobody":    {flags: listenFlags{keys: snmp.Keys{AuthKey: phrase}}, err: "need --user"},
		"a short key":       {flags: listenFlags{user: "ops", keys: snmp.Keys{AuthKey: "x"}}, err: "--user: "},
		"an unknown user":   {flags: listenFlags{user: "ops"}, err: `no SNMPv3 user "ops"`},
	} {
		got, err := c.flags.credentials(&switchFlags{state: t.TempDir()})
		checkError(t, name, err, c.err)
		if err == nil && (got.Community != c.community || len(got.Users) != c.users) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestFindStart(t *testing.T) {
	// In the plan h1 and h2 are nodes 1 and 2, and in the fabric 2 and 1.
	plan, found := hardwaretest.Sketch("S-h1 S-h2 S-h3"), hardwaretest.Sketch("S-h2 S-h1")
	port := found.Nodes[2].Ports[1].GUID.String()
	for name, c := range map[string]struct {
		flags topodiffFlags
		want  topodiff.Start
		err   string
	}{
		"by name":           {flags: topodiffFlags{start: "h2"}, want: topodiff.Start{Planned: 2, Found: 1}},
		"the first host":    {flags: topodiffFlags{guid: port}, want: topodiff.Start{Planned: 1, Found: 2}},
		"bare hex":          {flags: topodiffFlags{start: "h3", guid: strings.ToUpper(port[2:])}, want: topodiff.Start{Planned: 3, Found: 2}},
		"a node's GUID":     {flags: topodiffFlags{guid: found.Nodes[1].GUID.String()}, want: topodiff.Start{Planned: 1, Found: 1}},
		"a switch's port 0": {flags: topodiffFlags{start: "S", hasPort: true}},
		"not planned":       {flags: topodiffFlags{start: "h4"}, err: `the plan has no node "h4"`},
		"not found":         {flags: topodiffFlags{start: "h3"}, err: "give its GUID with -g"},
		"no cable":          {flags: topodiffFlags{start: "h1", hasPort: true, port: 2}, err: "no cable at port 2"},
		"no such port":      {flags: topodiffFlags{start: "h1", hasPort: true, port: 9}, err: "no cable at port 9"},
		"another port":      {flags: topodiffFlags{start: "S", guid: port, hasPort: true, port: 2}, err: `is port 1 of "h1", not port 2`},
		"unknown GUID":      {flags: topodiffFlags{guid: "0x1"}, err: "no discovered port or node"},
	} {
		got, err := c.flags.findStart(plan, found)
		checkError(t, name, err, c.err)
		if err == nil && *got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, *got, c.want)
		}
	}
}

func TestImageBuild(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("payload", []byte("12345"), 0o600); err != nil {
		t.Fatal(err)
	}
	const line = "image build --kind firmware --model isr9024d --version 1.2.3 --payload payload -o out"
	t.Setenv("SOURCE_DATE_EPOCH", "yesterday")
	checkError(t, "a bad date", execute(t, line), "is no number of seconds")
	t.Setenv("SOURCE_DATE_EPOCH", "1200000000")
	checkError(t, "a good date", execute(t, line), "")
	file, err := os.Open("out")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	got, err := image.Read(file, nil)
	if err != nil || got.Model != "9024D" || got.Version != "1.2.3" || got.Size != 5 || !got.Date.Equal(time.Unix(1200000000, 0)) {
		t.Errorf("got %+v, %v", got, err)
	}
}

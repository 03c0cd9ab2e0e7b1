package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"isrsh/internal/testkit"
)

// TestSoftRoCE boots the guest once. guest/rdma.sh runs the cases, and this judges them.
func TestSoftRoCE(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "qemu-system-x86_64")
	if exec.Command("guest/boot.sh", "prepared").Run() != nil {
		testkit.Missing(t, "the guest's image (internal/e2e/guest/boot.sh prepare)")
	}
	o := finish(t, exec.Command("guest/boot.sh", "run", "guest/rdma.sh", isrshPath(), filepath.Join(binaries, "isrsh-rdma")))
	if o.status != 0 {
		t.Errorf("the guest ended with status %d:\n%s%s", o.status, o.stdout, o.stderr)
	}
	outputs := map[string]string{}
	for section := range strings.SplitSeq(o.stdout, "=== ") {
		name, output, _ := strings.Cut(section, "\n")
		outputs[name] = output
	}
	const passed, failed = "status 0\n", "status 1\n"
	for name, want := range map[string][]string{
		"our client, stock server": {
			"4000 bytes from good: seq=3 time=", "3 pings sent, 3 received, 0% loss", "rtt min/avg/max/mdev",
			"rxe0 port 1", "ACTIVE, LinkUp", "network interfaces  d0\n", "/dev/infiniband/uverbs0", "rcvd_pkts", passed,
		},
		"stock server's log":            {"rdma-ping-0: ABC", "rdma-ping-2: CDE"},
		"stock client, our server":      {"ping data: rdma-ping-2: CDE", passed},
		"largest size, twice connected": {"65535 bytes from 192.0.2.1: seq=4", "4 pings sent, 4 received", passed},
		"many at once":                  {strings.Repeat("ok ", 6)},
		"no device":                     {"this host has no RDMA device", failed},
		"port in use":                   {"port 7174 is in use on 192.0.2.1", failed},
		"port in use, by wildcard":      {"port 7174 is in use on 0.0.0.0", failed},
		"no listener":                   {"rejected: no listener", failed},
		"server on a plain interface":   {"198.51.100.1 is not the address of an RDMA device", failed},
		"client by a plain interface":   {"does not leave by an RDMA device", failed},
		"no route":                      {"unreachable", failed},
		"hung server":                   {"timeout: no answer within 1s", failed},
		"too large":                     {"100% loss", "does the server take 101 bytes", failed},
		"too many":                      {"the server takes no more clients", failed},
		"served again":                  {passed},
		"strict server's log":           {"asks for 101 bytes", "the limit of clients at once is 1", "timeout"},
		"clusterping": {
			"from good to good. Status: PASS", "from plain to good. Status: FAIL",
			"from good to plain. Status: FAIL", "from plain to plain. Status: FAIL", failed,
		},
		"clusterping's log":     {"198.51.100.1 is not the address of an RDMA device", "1 passed, 3 failed"},
		"what clusterping left": {failed},
	} {
		t.Run(name, func(t *testing.T) { wantAll(t, outputs[name], want...) })
	}
}

func TestRDMAPingOfAnAddressSaysWhatIsWrong(t *testing.T) {
	// A copy has no helper beside it.
	alone := filepath.Join(t.TempDir(), "isrsh")
	if err := os.Link(isrshPath(), alone); err != nil {
		t.Fatal(err)
	}
	for words, want := range map[string]string{
		"192.0.2.1 count 1":    "the helper isrsh-rdma is neither beside isrsh nor on the PATH",
		"node001":              "give two nodes",
		"192.0.2.1 size 65536": "not a number from 1 to 65535",
	} {
		command := exec.CommandContext(t.Context(), alone, "--model", "9024", "-c", "enable; utilities rdma-ping "+words)
		command.Env = append(os.Environ(), "PATH="+t.TempDir())
		if o := finish(t, command); o.status == 0 || !strings.Contains(o.stderr, want) {
			t.Errorf("%s: status %d, %s", words, o.status, o.stderr)
		}
	}
}

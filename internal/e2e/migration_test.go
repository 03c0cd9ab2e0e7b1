package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"isrsh/internal/testkit"
)

// siteHost is a machine of the guide: a folder for its files, a node of the fabric, and its services.
type siteHost struct {
	root, node    string
	isrsh, opensm *daemon
	ssh           *relay
}

// site runs the lines of docs/guides/opensm.md. Only systemctl, scp and chown are stood in for.
type site struct {
	t         *testing.T
	sim       servedSim
	hosts     map[string]*siteHost
	here      *siteHost
	shorthand string
}

func newSite(t *testing.T) *site {
	t.Helper()
	s := &site{t: t, sim: serveSim(t, "--fabric", "fattree:8:2", "--sm", "disable"), hosts: map[string]*siteHost{}}
	for name, node := range map[string]string{"sm-a": "node001 HCA-1", "sm-b": "node032 HCA-1"} {
		h := &siteHost{root: t.TempDir(), node: node, ssh: newRelay(t, "")}
		for _, folder := range []string{"/var/lib/isrsh", "/var/cache/opensm", "/etc/opensm"} {
			if err := os.MkdirAll(h.root+folder, 0o700); err != nil {
				t.Fatal(err)
			}
		}
		s.hosts[name] = h
	}
	return s
}

// local puts the hosts' folders and listeners in place of the guide's.
func (s *site) local(line string) string {
	pairs := []string{"/var/", s.here.root + "/var/", "/etc/", s.here.root + "/etc/"}
	for name, h := range s.hosts {
		pairs = append(pairs, name+":2222", h.ssh.Addr().String(), name+":/var/", h.root+"/var/", name+":/etc/", h.root+"/etc/")
	}
	return strings.NewReplacer(pairs...).Replace(line)
}

// start runs a line in the background, on this host's adapter.
func (s *site) start(line string) *daemon {
	command := s.sim.command(s.t, "env", strings.Fields(s.local(line))...)
	command.Env = append(command.Env, "SIM_HOST="+s.here.node, "PATH="+watchedBinaries+":"+filepath.Dir(testkit.Program(s.t, "opensm")))
	return startDaemon(s.t, command)
}

func (s *site) follow(line string) {
	line, comment, _ := strings.Cut(" "+line, " # ")
	line = strings.TrimSpace(line)
	switch {
	case line == "":
		s.here = s.hosts[strings.TrimSpace(strings.TrimPrefix(comment, "on "))]
	case strings.HasPrefix(line, "sm()"):
		s.shorthand = line
	case line == "systemctl start isrsh":
		s.here.isrsh = s.start("isrsh serve --state /var/lib/isrsh --fabric umad: --ssh 127.0.0.1:0")
		s.here.isrsh.await(s.t, "ready\n")
		s.here.ssh.lead(server{daemon: s.here.isrsh}.address("ssh"))
		s.ask("sm 'config sm sm-info polling-retries set 2'", "") // or the failover takes twelve seconds
	case line == "systemctl stop isrsh":
		s.here.ssh.lead("")
		s.here.isrsh.stop(syscall.SIGTERM)
	case line == "systemctl disable --now opensm":
		s.here.opensm.stop(os.Kill)
	case strings.HasPrefix(line, "OSM_CACHE_DIR="):
		s.here.opensm = s.start(strings.TrimSuffix(line, "&") + " -f stdout -d2")
	case strings.HasPrefix(line, "scp "):
		succeed(s.t, exec.Command("cp", strings.Fields(s.local(line))[1:]...))
	case strings.HasPrefix(line, "sm "):
		s.ask(line, comment)
	case !strings.HasPrefix(line, "chown "):
		s.t.Fatalf("%q cannot run here", line)
	}
}

func (s *site) ask(line, comment string) {
	command := func() *exec.Cmd {
		c := exec.Command("sh", "-c", s.local(s.shorthand+"; "+line))
		c.Env = append(os.Environ(), "PATH="+binaries)
		return c
	}
	if awaited := regexp.MustCompile(`wait for "(.*)"`).FindStringSubmatch(comment); awaited != nil {
		eventually(s.t, line+" to say "+awaited[1], func() bool { return strings.Contains(finish(s.t, command()).stdout, awaited[1]) })
	} else {
		succeed(s.t, command())
	}
}

// runOpenSM starts the site's OpenSM with two tenants, lanes, and LIDs that no manager would choose.
func (s *site) runOpenSM() {
	s.here = s.hosts["sm-a"]
	for path, text := range map[string]string{
		"/etc/opensm/opensm.conf": "sm_priority 10\nsweep_interval 1\nrouting_engine updn\npartition_config_file /etc/opensm/partitions.conf\n" +
			"qos TRUE\nqos_max_vls 4\nqos_sl2vl 0,1,2,3,0,1,2,3,0,1,2,3,0,1,2,3\n",
		"/etc/opensm/partitions.conf": "Default=0x7fff, ipoib : ALL=limited, SELF=full ;\n" +
			"blue=0x12 : 0x0002c90200200005=full, 0x0002c90200200021=full ;\nred=0x13 : 0x0002c90200200009=full, 0x0002c90200200025=limited ;\n",
		"/var/cache/opensm/guid2lid": "0x0002c90200200005 0x0064 0x0064\n\n0x0002c90200200009 0x0070 0x0070\n\n",
	} {
		if err := os.WriteFile(s.local(path), []byte(s.local(text)), 0o600); err != nil {
			s.t.Fatal(err)
		}
	}
	s.follow("OSM_CACHE_DIR=/var/cache/opensm opensm -F /etc/opensm/opensm.conf &")
	s.here.opensm.await(s.t, "SUBNET UP")
}

func TestFromOpenSMAndBack(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.runOpenSM()
	const hostsSee = listLIDs + "; utilities; smpquery pkeys node002; smpquery pkeys node003; smpquery pkeys node004; smpquery pkeys node010; smpquery sl2vl node002"
	seen, routes := s.sim.server.run(hostsSee), s.sim.server.run("utilities dump_fts")
	wantAll(t, seen, "0x8012", "0x0013", "CA   100 ")
	for _, block := range readPage(filepath.Join(testkit.Root(), "docs", "guides", "opensm.md")).blocks {
		for line := range strings.Lines(block.text) {
			s.follow(line)
		}
		if strings.Contains(block.text, "priority set 12") {
			routes = s.sim.server.run("utilities dump_fts")
		}
		if strings.Contains(block.text, "OSM_CACHE_DIR") {
			s.hosts["sm-a"].opensm.await(t, "SUBNET UP")
		}
		wantSameLines(t, s.sim.server.run(hostsSee), seen)
		wantSameLines(t, s.sim.server.run("utilities dump_fts"), routes)
	}
	s.sim.server.hasManagers("Master 10")
	if events := isrsh(t, "--state", s.hosts["sm-b"].root+"/var/lib/isrsh", "--connect", "-c", "events show severity critical"); strings.Contains(events, "partitions-opened") {
		t.Errorf("a step had a false alarm:\n%s", events)
	}
}

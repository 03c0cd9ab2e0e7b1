package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

// The files in testdata/formats1 were written by the first release, with format 1 of everything. They are never
// written again: every later release must open them whole. A new format gets a folder of its own beside them.
const formats1 = "testdata/formats1/"

var settingsOfFormats1 = []string{
	"system-name set core", "storage", "priority set 14", "algorithm set up-down", "! config sm sm-info sm-key set", "spines 2 set", "sl-mask 0x0003",
	"sl2vl set 1 2", "vlarb low set 0:64,2:128", "high-limit set 4 adapter", `rack assign "Row A" 0x0002c90200200008 location 12 height 2`,
	"partition add blue 0x0012 mtu 4096 sl 1 ipoib", `member add blue rack "Row A" full`, "member add blue match ^node00[56] limited", "multicast add blue ff12:401b::16",
	"threshold set SymbolErrorCounter 5 per 600", "user add watcher", `location set "Room 1"`, "event filter set login disable",
	"ip-address-fast set 192.0.2.2 255.255.255.0", "default-gw fast set 192.0.2.1", "account add operator privileged", "ssh-key add operator ssh-ed25519", "port drain",
}

func TestStateFolderOfTheFirstRelease(t *testing.T) {
	t.Parallel()
	state := filepath.Join(t.TempDir(), "state")
	if err := os.CopyFS(state, os.DirFS(formats1+"state")); err != nil {
		t.Fatal(err)
	}
	s := serve(t, state, "--http", ":0")
	wantAll(t, s.run("running-config show"), settingsOfFormats1...)
	for command, want := range map[string]string{
		"version show": "version: 3.5.1", "module-firmware show": "firmware 1.2.0", "modules show | include PS2": "empty",
		"alarms show | include node017": "root", "events show": "link-1x", "logs audit-log show": "exportCONF", "ports show node018": "1x SDR",
		"utilities whereis node096": "(LID 108)", "counters show L1/C1 19 | json": `"PortRcvErrors":3`, "config compare 1": "+ config sm sm-info priority set 14",
	} {
		wantAll(t, s.run(command), want)
	}
	newWebClient(t, s).logIn("operator", "operator-password")
	wantAll(t, s.run("image rollback software; version show"), "version: 3.4.5")
}

func TestBackupAndImageOfTheFirstRelease(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir(), "--model", "9096", "--http", ":0")
	wantAll(t, s.run("importCONF file "+formats1+"backup.toml; running-config show"), settingsOfFormats1...)
	newWebClient(t, s).logIn("operator", "operator-password")
	wantAll(t, isrsh(t, "image", "inspect", formats1+"software.img"), "3.5.1", "software")
}

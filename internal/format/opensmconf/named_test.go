package opensmconf

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/store/files"
	"isrsh/internal/testkit"
)

func TestOpenSMsDefaultsAreNotListed(t *testing.T) {
	file := filepath.Join(t.TempDir(), OptionsFile)
	if output, err := exec.Command(testkit.Program(t, "opensm"), "-F", os.DevNull, "-c", file).CombinedOutput(); err != nil {
		t.Fatal(err, string(output))
	}
	text, _ := os.ReadFile(file)
	if found, err := Read(file, string(text)); err != nil || len(found.LeftOut) > 0 {
		t.Errorf("error %v, left out %v", err, found.LeftOut)
	}
}

func TestWhereNamedFilesAreFound(t *testing.T) {
	folder, elsewhere := t.TempDir(), t.TempDir()
	for file, guid := range map[string]string{folder + "/both": "0xa", elsewhere + "/both": "0xb", elsewhere + "/far  away": "0xc", folder + "/empty": "#"} {
		if err := os.WriteFile(file, []byte(guid), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := syscall.Mkfifo(folder+"/pipe", 0o600); err != nil {
		t.Fatal(err)
	}
	local, remote := files.Local(folder), files.Confined(folder)
	for _, c := range []struct {
		files         files.Files
		path, warning string
		root          uint64
	}{
		{local, elsewhere + "/both", "which differs", 0xa},
		{local, elsewhere + "/far  away", "", 0xc},
		{local, "pipe", "there is no file", 0},
		{local, "empty", "holds no GUID", 0},
		{remote, elsewhere + "/both", "", 0xa},
		{remote, elsewhere + "/far  away", "outside a remote login's folder", 0},
		{remote, "../" + filepath.Base(elsewhere) + "/far  away", "outside a remote login's folder", 0},
	} {
		found, _ := Read(OptionsFile, "root_guid_file "+c.path)
		warnings, err := found.Follow(Site{Files: c.files})
		root, _ := settings.Spines.Get(config.Config{}.With(found.Edits...), 1)
		if said := strings.Join(warnings, "\n"); err != nil || uint64(root) != c.root || !strings.Contains(said, c.warning) || c.warning == "" && said != "" {
			t.Errorf("%s: root %v, warnings %q, error %v", c.path, root, said, err)
		}
	}
}

// FuzzLIDs demands records that are written and read back whole.
func FuzzLIDs(f *testing.F) {
	f.Add("0x0002c90200200005 0x0064 0x0067\n\n7 101 101 # taken\n8 0 0\n9 5 5\n")
	f.Fuzz(func(t *testing.T, text string) {
		ranges, _, _ := readLIDs("f", text)
		var first, second strings.Builder
		_ = writeLIDs(&first, ranges)
		again, dropped, err := readLIDs("f", first.String())
		if _ = writeLIDs(&second, again); err != nil || dropped != nil || first.String() != second.String() {
			t.Fatalf("%q reads back as %q: %v, %v", first.String(), second.String(), dropped, err)
		}
	})
}

func TestAUsualLeafLifetimeIsListedBesideATunedOne(t *testing.T) {
	found, err := Read("conf", "head_of_queue_lifetime 0x14\nleaf_head_of_queue_lifetime 0x10\n")
	if err != nil || len(found.LeftOut) != 1 {
		t.Errorf("error %v, left out %v", err, found.LeftOut)
	}
}

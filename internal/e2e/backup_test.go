package e2e

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestBackupOverFTPRestoresTheSecrets(t *testing.T) {
	t.Parallel()
	withAndWithoutTLS(t, func(t *testing.T, ftp ftpServer) { //nolint:thelper // it is the test
		const shown = "; running-config show | begin ^!"
		before := isrsh(t, "--model", "9024", "-c", "enable; "+ftp.login()+
			"; password update admin other-one; config sm sm-info priority set 9; exportCONF / | exclude .; exportLogs / | exclude ."+shown)
		if archives, _ := filepath.Glob(filepath.Join(ftp.root, "*")); len(archives) != 2 || !strings.HasSuffix(archives[0], ".tar.gz") {
			t.Errorf("the server has %v", archives)
		}
		s := serve(t, t.TempDir(), "--model", "9024")
		if after := s.run(ftp.login() + "; importCONF isrsh-backup.toml | exclude ." + shown); after != before {
			t.Error(firstDifference(after, before))
		}
		local := filepath.Join(t.TempDir(), "again")
		s.run("exportCONF file " + local)
		if string(must(os.ReadFile(local))) != string(must(os.ReadFile(filepath.Join(ftp.root, "isrsh-backup.toml")))) || must(os.Stat(local)).Mode() != 0o600 {
			t.Error("the secrets differ, or others can read them")
		}
	})
}

func TestCutBackupNeverTakesTheName(t *testing.T) {
	t.Parallel()
	ftp := scriptedFTP(t, ftpScript{
		"STOR": func(turn ftpTurn) {
			if turn.argument == "good" {
				t.Error("the last good copy is written over")
			}
			turn.transfer("426 cut", func(data net.Conn) { _, _ = io.CopyN(io.Discard, data, 10) })
		},
		"RNFR": func(ftpTurn) { t.Error("a cut copy is renamed") },
	})
	if o := finish(t, isrshCommand(t, "--model", "9024", "-c", "enable; "+ftp.login()+"; exportCONF good")); o.status != statusFailed {
		t.Errorf("%+v", o)
	}
}

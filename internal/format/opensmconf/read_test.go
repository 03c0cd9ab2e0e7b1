package opensmconf

import (
	"os"
	"strings"
	"testing"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/testkit"
)

func TestRealFile(t *testing.T) {
	text, err := os.ReadFile(testkit.Corpus(t, "opensm-conf/qnib-opensm.conf"))
	if err != nil {
		t.Fatal(err)
	}
	found, err := Read("opensm.conf", string(text))
	c := config.Config{}.With(found.Edits...)
	if err != nil || settings.Priority.Get(c) != 15 || settings.PollingInterval.Get(c) != 10 || !settings.SameQoS(c, config.Config{}) || len(found.LeftOut) == 0 {
		t.Errorf("error %v, took %v", err, found.Taken)
	}
}

func TestKeys(t *testing.T) {
	found, err := Read("f", "sm_key 0x2\nsa_key 0x3\nm_key_protection_level 2\nm_key_lease_period 60\n")
	c := config.Config{}.With(found.Edits...)
	if err != nil || settings.TrustedKey(c) != 3 || settings.MKeyProtection.Get(c) != 2 || settings.MKeyLease.Get(c) != 60 {
		t.Errorf("error %v, took %v", err, found.Taken)
	}
}

func TestBrokenFiles(t *testing.T) {
	for text, want := range map[string]string{
		"lmc 1\nlmc 8": `f:2: lmc: "8" is not a number from 0 to 7`, "qos maybe": "neither TRUE nor FALSE", "max_op_vls 6": "1 to 5",
		"m_key 0x5ec7e7z": "f:1: m_key: that is no 64-bit number", "sm_key\n": "f:1: sm_key", "\n0x5ec7e7": "f:2: expected an option", "# empty": "holds no option",
	} {
		if _, err := Read("f", text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "5ec7e7") {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

// FuzzRead demands edits that the stored file would give back unchanged.
func FuzzRead(f *testing.F) {
	f.Add("qos TRUE\nqos_ca_sl2vl=0,1,\nqos_vlarb_low 0:1,0:2 # twice\nqos_high_limit -1\nm_key 0x7\nrouting_engine dor,updn\nmax_wire_smps 0\n")
	f.Fuzz(func(t *testing.T, text string) {
		found, _ := Read("f", text)
		for _, edit := range found.Edits {
			if again, err := edit.Decl.Edit(edit.Index, edit.Value); edit.Value != "" && (err != nil || again != edit) {
				t.Fatalf("%s = %q reads back as %q: %v", edit.Name(), edit.Value, again.Value, err)
			}
		}
	})
}

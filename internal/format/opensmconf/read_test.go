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

func TestNVIDIAsEnginesAndOptions(t *testing.T) {
	for text, want := range map[string]string{
		"routing_engine ar_updn\nar_sl_mask 0x0006\nsm_priority 9": "up-down 0x0006",
		"ar_sl_mask 6\nrouting_engine ar_ftree,ar_updn":            "rearrangeable 0x0006",
		"routing_engine dfp2":                                      "deadlock-free 0xffff",
		"routing_engine ar_torus":                                  "deadlock-free 0xffff",
		"routing_engine chain,ar_dor,updn\nar_mode 3":              "up-down 0x0000",
		"routing_engine pqft\nar_sl_mask 0xFFFF\nar_mode 3":        "rearrangeable 0x0000",
		"routing_engine ar_updn\nar_mode 0":                        "up-down 0x0000",
		"routing_engine ar_updn\nadv_routing_engine none":          "up-down 0x0000",
		"routing_engine updn\nadv_routing_engine ar_lag":           "up-down 0xffff",
		"routing_engine updn":                                      "up-down 0x0100",
		"ar_sl_mask 0xfffe":                                        "balanced-routing 0xfffe",
	} {
		found, err := Read("f", text)
		c := config.Config{}.With(config.Edit{Decl: settings.AdaptiveMask.Decl, Value: "0x0100"}).With(found.Edits...)
		if got := c.Text(settings.Algorithm.Decl) + " " + c.Text(settings.AdaptiveMask.Decl); err != nil || got != want || len(found.LeftOut) > 0 {
			t.Errorf("%q gives %s without %v and error %v, want %s", text, got, found.LeftOut, err, want)
		}
	}
}

func TestAdaptiveRoutingCanBeLeftOut(t *testing.T) {
	found, _ := Read("f", "routing_engine ar_updn,no_fallback\nar_sl_mask 6")
	found.LeaveOutAdaptiveRouting("why")
	c := config.Config{}.With(found.Edits...)
	if settings.AdaptiveMask.Get(c) != 0 || settings.Algorithm.Get(c) != "up-down" || settings.Fallback.Get(c) || len(found.Taken) != 1 || len(found.LeftOut) != 2 {
		t.Errorf("got %+v", found)
	}
}

func TestBrokenFiles(t *testing.T) {
	for text, want := range map[string]string{
		"lmc 1\nlmc 8": `f:2: lmc: "8" is not a number from 0 to 7`, "qos maybe": "neither TRUE nor FALSE", "max_op_vls 6": "1 to 5", "ar_sl_mask 0x10000": "0 to 0xffff",
		"m_key 0x5ec7e7z": "f:1: m_key: that is no 64-bit number", "sm_key\n": "f:1: sm_key", "\n0x5ec7e7": "f:2: expected an option", "# empty": "holds no option",
	} {
		if _, err := Read("f", text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "5ec7e7") {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

// FuzzRead demands edits that the stored file would give back unchanged.
func FuzzRead(f *testing.F) {
	f.Add("qos TRUE\nqos_ca_sl2vl=0,1,\nqos_vlarb_low 0:1,0:2 # twice\nqos_high_limit -1\nm_key 0x7\nrouting_engine dor,updn\nmax_wire_smps 0\nar_sl_mask 3\n")
	f.Fuzz(func(t *testing.T, text string) {
		found, _ := Read("f", text)
		for _, edit := range found.Edits {
			if again, err := edit.Decl.Edit(edit.Index, edit.Value); edit.Value != "" && (err != nil || again != edit) {
				t.Fatalf("%s = %q reads back as %q: %v", edit.Name(), edit.Value, again.Value, err)
			}
		}
	})
}

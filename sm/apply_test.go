package sm

import (
	"strings"
	"testing"

	"isrsh/internal/config/settings"
	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/mad"
	"isrsh/partition"
	"isrsh/qos"
	"isrsh/traps"
)

// Other modules are promised this conversion.
var _ = traps.Event(Event{})

func TestAManagerNeedsOnlyAPort(t *testing.T) {
	if _, err := New(Options{}); err == nil {
		t.Error("New took no client")
	}
	if _, err := NewOnPort(nil, nil); err == nil {
		t.Error("NewOnPort took no port")
	}
	inSketch(t, twoSpines, func(l *lab) {
		m, err := New(Options{Client: mad.NewClient(hardwaretest.Attach(l, l.hardware, "a"))})
		l.must(err)
		want(l, "end ports before a sweep", len(m.Snapshot().EndPorts()), 0)
		go m.Run(l.Context())
		l.must(m.Apply(Settings{}))
		l.must(m.Sweep(l.Context(), Light))
		ports, lids := m.Snapshot().EndPorts(), l.lids()
		want(l, "end ports", len(ports), len(lids))
		for _, p := range ports {
			want(l, p.Description, p.LID, lids[mad.GUID(p.GUID)])
		}
		l.must(m.Apply(Settings{Values: map[string]string{"mode": "disable"}}))
		l.must(m.Sweep(l.Context(), Light))
		want(l, "state", m.Snapshot().State, mad.SMNotActive)
	})
}

func TestWrongSettingsAreRefused(t *testing.T) {
	racked := partition.Policy{{Name: partition.DefaultName, Key: partition.DefaultKey}}
	if err := racked[0].Members.Set("rack r1", partition.Full); err != nil {
		t.Fatal(err)
	}
	for cause, s := range map[string]Settings{
		"colour: there is no":     {Values: map[string]string{"colour": "red"}},
		"priority.1: there is no": {Values: map[string]string{"priority.1": "1"}},
		"priority: ":              {Values: map[string]string{"priority": "16"}},
		"spines: ":                {Values: map[string]string{"spines": "0x1"}},
		"not public":              {Values: map[string]string{"adaptive-routing": "0x0001"}},
		"QoS: ":                   {QoS: qos.Policy{qos.All: {SLToVL: map[uint8]uint8{16: 0}}}},
		"Default is missing":      {Partitions: partition.Policy{}},
		"no such rack":            {Partitions: racked},
	} {
		if _, err := s.config(); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestPoliciesKeepTheirMeaningAsSettings(t *testing.T) {
	host := partition.Port{GUID: 1, Kind: partition.Adapters}
	for _, all := range []partition.Membership{partition.None, partition.Limited, partition.Full} {
		policy := partition.Policy{{Name: partition.DefaultName, Key: partition.DefaultKey}}
		if all != partition.None {
			if err := policy[0].Members.Set(partition.All, all); err != nil {
				t.Fatal(err)
			}
		}
		c, err := Settings{Partitions: policy, QoS: qos.Policy{qos.All: {SLToVL: map[uint8]uint8{1: 3}}}}.config()
		if err != nil {
			t.Fatal(err)
		}
		if got, want := settings.Policy(c)[0].Membership(host), policy[0].Membership(host); got != want {
			t.Errorf("with all=%q a host is %s, want %s", all, got, want)
		}
		if !settings.QoSMode.Get(c) || settings.QoSPolicy(c)[qos.All].SLToVL[1] != 3 {
			t.Error("the QoS policy is not in force")
		}
	}
}

package settings

import (
	"fmt"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"

	"isrsh/internal/config"
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/partition"
	"isrsh/qos"
)

const guid1, guid2 = "0x0000000000000001", "0x0000000000000002"

// entry is a value as a user would type it.
type entry struct {
	decl         *config.Decl
	index, value string
}

func configOf(t *testing.T, entries ...entry) (c config.Config) {
	t.Helper()
	for _, e := range entries {
		edit, err := e.decl.Edit(e.index, e.value)
		if err != nil {
			t.Fatalf("%s %q %q: %v", e.decl.Key, e.index, e.value, err)
		}
		c = c.With(edit)
	}
	return c
}

// checkError wants no error for "", and else one with that text in it.
func checkError(t *testing.T, what string, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("%s: the error is %v, want %q", what, err, want)
	}
}

// A default in another spelling would show as a change once it is set.
func TestDefaultsAreInTheirStoredSpelling(t *testing.T) {
	for _, d := range config.Declared() {
		if d.Default == "" {
			continue
		}
		if got, err := d.Value.Normalize(d.Default); got != d.Default || err != nil {
			t.Errorf("%s: the default %q becomes %q, %v", d.Key, d.Default, got, err)
		}
	}
}

func TestSecrets(t *testing.T) {
	for _, d := range []*config.Decl{SMKey.Decl, MKey.Decl, FTPPassword.Decl, Passwords.Decl, Community.Decl, SNMPUsers.Decl, ManagerCommunities.Decl} {
		if !d.Secret {
			t.Errorf("%s is not secret", d.Key)
		}
	}
}

func TestKinds(t *testing.T) {
	type spellings = map[string]string
	sum := strings.Repeat("ab", 32)
	for name, c := range map[string]struct {
		shape config.Shape
		good  spellings
		bad   []string
	}{
		"server": {Server(21).Shape(),
			spellings{"Files.Example": "files.example:21", "h:0021": "h:21", "h:65535": "h:65535", "::1": "[::1]:21", "[::1]": "[::1]:21", "[::1]:22": "[::1]:22"},
			[]string{"", ":21", "h:", "h:0", "h:65536", "h:ftp", "-h", "a b", "ftp://h"}},
		"fingerprint": {FTPFingerprint.Value,
			spellings{"": "", sum: sum, strings.Repeat("AB:", 31) + "AB": sum}, []string{sum[2:], sum + "ab", "zz" + sum[2:]}},
		"address": {Address.Shape(),
			spellings{"192.0.2.1": "192.0.2.1", "169.254.0.1": "169.254.0.1"},
			[]string{"", "192.0.2", "192.0.2.256", "2001:db8::1", "127.0.0.1", "0.1.2.3", "224.0.0.1", "240.0.0.1", "255.255.255.255"}},
		"address and mask": {addressAndMask.Shape(),
			spellings{"192.0.2.1 24": "192.0.2.1 255.255.255.0", "192.0.2.1 /30": "192.0.2.1 255.255.255.252", "192.0.2.0 255.255.255.254": "192.0.2.0 255.255.255.254"},
			[]string{"192.0.2.1", "192.0.2.0 24", "192.0.2.255 24", "192.0.2.1 0", "192.0.2.1 32", "192.0.2.1 255.0.255.0"}},
		"time server": {TimeServer.Value, spellings{"ntp.example": "ntp.example", "192.0.2.1": "192.0.2.1"}, []string{"192.0.2.256", "123", "a b"}},
		"time zone":   {TimeZone.Value, spellings{"UTC": "UTC", "Europe/Paris": "Europe/Paris"}, []string{"", "Mars/Olympus", "../UTC"}},
		"SL mask":     {AdaptiveMask.Value, spellings{"FF": "0x00ff", "0XFFFF": "0xffff"}, []string{"", "0x", "0x10000", "-1"}},
		"socket":      {socket.Shape(), spellings{"0x1 07": guid1 + " 7"}, []string{"0x1", "0x1 0", "0x1 256", "node 1"}},
		"threshold": {threshold.Shape(),
			spellings{"none": "none", "5 per 604800": "5 per 604800"}, []string{"5", "0 per 60", "5 per 0", "5 per 604801"}},
		"event group": {EventGroup.Shape(), spellings{"LINK-DOWN": "link-down", "329": "link-down", "Hardware": "hardware"}, []string{"", "link", "0"}},
		"system name": {SystemName.Value, spellings{"ib-sw_1.a": "ib-sw_1.a"}, []string{"-a", "a b", "a#", strings.Repeat("a", 64)}},
		"node name":   {NodeNames.Value, spellings{"rack 1 top": "rack 1 top"}, []string{"12", guid1, `a"b`, strings.Repeat("a", 65)}},
		"user name":   {UserName.Shape(), spellings{"_ops.2": "_ops.2"}, []string{"", "2ops", "a b", strings.Repeat("a", 33)}},
		"password":    {Passwords.Value, nil, []string{"in the clear"}},
		"placement": {placement.Shape(), spellings{`"row 1" 99 2 true "top"`: `"row 1" 99 2 true "top"`},
			[]string{"row", `"r" 100 1 false ""`, `"r" 1 -1 false ""`, `" r" 1 1 false ""`, `"" 1 1 false ""`}},
		"partition": {definition.Shape(), spellings{"0x10 index0 ipoib": "0x0010 ipoib index0"}, []string{"", "0x0", "0x10 sl", "0x10 sl 16", "0x10 colour red"}},
		"trap manager": {TrapManagers.Value, spellings{"v1": "v1", "v2c inform": "v2c inform", "v3 user ops inform": "v3 user ops inform"},
			[]string{"v2", "v3", "v1 inform", "v2c user ops", "v3 user 2ops", "v2c loudly"}},
	} {
		for text, want := range c.good {
			if got, err := c.shape.Normalize(text); got != want || err != nil {
				t.Errorf("%s %q: got %q, %v, want %q", name, text, got, err, want)
			}
		}
		for _, text := range c.bad {
			if got, err := c.shape.Normalize(text); err == nil {
				t.Errorf("%s %q is taken, as %q", name, text, got)
			}
		}
	}
}

func TestSpelling(t *testing.T) {
	for want, e := range map[string]entry{
		"account set guest disabled":                   {Roles.Decl, "guest", "disabled"},
		"account add ops admin":                        {Roles.Decl, "ops", "admin"},
		"flapping delete":                              {Flapping.Decl, "", "none"},
		"threshold set LinkDownedCounter 3 per 60":     {Thresholds.Decl, "LinkDownedCounter", "3 per 60"},
		"partition add blue 0x0010 ipoib":              {Partitions.Decl, "blue", "0x0010 ipoib"},
		"partition set Default no-ipoib":               {Partitions.Decl, "Default", "0x7fff"},
		"rack assign r1 0x1":                           {RackMembers.Decl, "0x1", `"r1" 0 0 false ""`},
		"rack assign r1 0x1 location 4 height 2 apart": {RackMembers.Decl, "0x1", `"r1" 4 2 true ""`},
		"ip-address-fast set 192.0.2.1 255.255.255.0":  {Interfaces[0].Address.Decl, "", "192.0.2.1 255.255.255.0"},
		"ssh-key add ops ssh-ed25519 AAAA":             {Keys.Decl, "ops ssh-ed25519 AAAA", "admin"},
		"ssh-key add ops ssh-ed25519 AAAA privileged":  {Keys.Decl, "ops ssh-ed25519 AAAA", "privileged"},
	} {
		if got := e.decl.Spell(e.index, e.value); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLastAddress(t *testing.T) {
	for prefix, want := range map[string]string{"192.0.2.1/24": "192.0.2.255", "192.0.2.9/30": "192.0.2.11", "10.1.2.3/12": "10.15.255.255"} {
		if got := LastAddress(netip.MustParsePrefix(prefix)); got.String() != want {
			t.Errorf("%s: got %v, want %s", prefix, got, want)
		}
	}
}

func TestMisfit(t *testing.T) {
	fast := Interfaces[0]
	for _, c := range []struct {
		own         string
		decl        *config.Decl
		value, want string
	}{
		{"192.0.2.9 24", fast.Gateway.Decl, "192.0.2.1", ""},
		{"192.0.2.9 31", fast.Gateway.Decl, "192.0.2.8", ""},
		{"192.0.2.9 24", fast.Gateway.Decl, "192.0.2.9", "no other host"},
		{"192.0.2.9 24", fast.Gateway.Decl, "192.0.2.0", "no other host"},
		{"192.0.2.9 24", fast.Gateway.Decl, "192.0.2.255", "no other host"},
		{"192.0.2.9 24", fast.Gateway.Decl, "198.51.100.1", "no other host"},
		{"192.0.2.9 24", fast.Broadcast.Decl, "192.0.2.255", ""},
		{"192.0.2.9 24", fast.Broadcast.Decl, "198.51.100.255", "the usual one is 192.0.2.255"},
	} {
		checkError(t, c.own+" with "+c.value, fast.Misfit(configOf(t, entry{fast.Address.Decl, "", c.own}, entry{c.decl, "", c.value})), c.want)
	}
}

func TestChecks(t *testing.T) {
	checkPartitions := func(_, after config.Config) error {
		_, err := CheckPartitions(after)
		return err
	}
	fast, local := Interfaces[0].Address.Decl, Interfaces[1].Address.Decl
	inRack, blue := entry{RackMembers.Decl, guid1, `"r1" 0 0 false ""`}, entry{Partitions.Decl, "blue", "0x10"}
	for name, c := range map[string]struct {
		check   func(before, after config.Config) error
		entries []entry
		want    string
	}{
		"no addresses":      {CheckAddresses, nil, ""},
		"two addresses":     {CheckAddresses, []entry{{fast, "", "192.0.2.1 24"}, {local, "", "192.0.2.2 24"}}, ""},
		"one address twice": {CheckAddresses, []entry{{fast, "", "192.0.2.1 24"}, {RouterAddresses.Decl, "R1.1", "192.0.2.1 16"}}, "both the interface fast and R1.1"},
		"in a rack":         {CheckRacks, []entry{{Racks.Decl, "r1", "enable"}, inRack}, ""},
		"in no rack":        {CheckRacks, []entry{inRack}, "no such rack"},
		"a member":          {checkPartitions, []entry{blue, {Members.Decl, "blue all", "full"}}, ""},
		"a stray member":    {checkPartitions, []entry{{Members.Decl, "blue all", "full"}}, "members of blue, but no such partition"},
		"a stray group":     {checkPartitions, []entry{{Groups.Decl, "blue ff12::1", "sl 0"}}, "groups of blue, but no such partition"},
		"one key twice":     {checkPartitions, []entry{blue, {Partitions.Decl, "red", "0x10"}}, "0x0010"},
	} {
		checkError(t, name, c.check(config.Config{}, configOf(t, c.entries...)), c.want)
	}
}

func TestForwards(t *testing.T) {
	down, up := event.Event{Kind: event.LinkDown}, event.Event{Kind: event.LinkUp}
	cleared := event.Event{Kind: event.LinkUp, Clears: 1, Cleared: event.LinkDown}
	least := func(severity string) entry { return entry{LeastSeverity.Decl, "", severity} }
	rule := func(group, value string) entry { return entry{EventRules.Decl, group, value} }
	category := event.LinkDown.CategoryWord()
	for name, c := range map[string]struct {
		entries []entry
		want    [3]bool // down, up, cleared
	}{
		"factory":               {nil, [3]bool{true, true, true}},
		"end follows its start": {[]entry{least("warning")}, [3]bool{true, false, true}},
		"all too mild":          {[]entry{least("critical")}, [3]bool{}},
		"rule beats severity":   {[]entry{least("critical"), rule("link-down", "enable")}, [3]bool{true, false, true}},
		"category":              {[]entry{rule(category, "disable")}, [3]bool{}},
		"name beats category":   {[]entry{rule(category, "disable"), rule("link-down", "enable")}, [3]bool{true, false, true}},
		"end has its own rule":  {[]entry{rule("link-up", "disable")}, [3]bool{true, false, false}},
	} {
		now := configOf(t, c.entries...)
		if got := [3]bool{Forwards(now, down), Forwards(now, up), Forwards(now, cleared)}; got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestThresholds(t *testing.T) {
	for _, c := range []struct {
		counter   mad.Counter
		set       Threshold
		isFactory bool
	}{
		{mad.SymbolErrors, Threshold{10, 3600}, true},
		{mad.SymbolErrors, Threshold{10, 60}, false},
		{mad.SymbolErrors, Threshold{}, false},
		{mad.LinkDowned, Threshold{}, true},
		{mad.LinkDowned, Threshold{1, 1}, false},
	} {
		edit, err := SetThreshold(c.counter, c.set)
		if got := ThresholdOf(config.Config{}.With(edit), c.counter); got != c.set || err != nil || (edit.Value == "") != c.isFactory {
			t.Errorf("%v set to %v: got %v, stored as %q, %v", c.counter, c.set, got, edit.Value, err)
		}
	}
}

func TestDrainedInSkipsWhatTheGraphLacks(t *testing.T) {
	g := &topology.Graph{}
	g.AddSwitch("S", 8)
	guid := g.Nodes[0].GUID.String()
	c := configOf(t, entry{Drained.Decl, guid + " 8", "enable"}, entry{Drained.Decl, guid + " 9", "enable"}, entry{Drained.Decl, guid1 + " 1", "enable"})
	if got := DrainedIn(g, c); !slices.Equal(got, []topology.End{{Port: 8}}) {
		t.Errorf("got %v, want port 8 alone", got)
	}
}

func TestReplacePolicy(t *testing.T) {
	priority := entry{Priority.Decl, "", "9"}
	before := configOf(t, priority, entry{Partitions.Decl, "red", "0x20"}, entry{Members.Decl, "red all", "full"})
	for name, entries := range map[string][]entry{
		"factory": {priority},
		"others": {priority, {Partitions.Decl, "blue", "0x10 ipoib"}, {Members.Decl, "blue " + guid1, "both"},
			{Members.Decl, partition.DefaultName + " all", "limited"}, {Groups.Decl, "blue ff12::1", "sl 1"}},
	} {
		want := configOf(t, entries...)
		if diff := config.Diff(want, before.With(ReplacePolicy(before, Policy(want))...)); len(diff) > 0 {
			t.Errorf("%s: these differ: %v", name, diff)
		}
	}
}

func TestReplaceQoSPolicy(t *testing.T) {
	before := configOf(t, entry{QoSClasses[0].SLToVL.Decl, "3", "1"}, entry{QoSClasses[0].High.Decl, "", "0:4"})
	low, err := qos.ParseTable("0:64,1:32")
	if err != nil {
		t.Fatal(err)
	}
	// Zeros are values, and must not pass for unset.
	want := qos.Rules{SLToVL: map[uint8]uint8{15: 0}, Low: low, HighLimit: new(uint8(0))}
	after := before.With(ReplaceQoSPolicy(qos.Policy{qos.Adapter: want})...)
	policy := QoSPolicy(after)
	if !reflect.DeepEqual(policy[qos.Adapter], want) || !reflect.DeepEqual(policy[qos.All], qos.Rules{SLToVL: map[uint8]uint8{}}) {
		t.Errorf("got %+v", policy)
	}
	enabled := after.With(config.Edit{Decl: QoSMode.Decl, Value: "enable"})
	if SameQoS(before, after) || SameQoS(after, enabled) || !SameQoS(after, after) {
		t.Error("SameQoS must tell both tables and modes apart")
	}
	if !QoSIsIdle(after) || QoSIsIdle(enabled) || QoSIsIdle(config.Config{}) {
		t.Error("only tables without QoS are idle")
	}
}

func TestCommunityInForce(t *testing.T) {
	var now *config.Revision
	credentials := SNMPCredentials(func() *config.Revision { return now })
	for want, entries := range map[string][]entry{
		"public": nil,
		"ours":   {{Community.Decl, "", "ours"}},
		"":       {{CommunityAccess.Decl, "", "disable"}},
	} {
		now = &config.Revision{Config: configOf(t, entries...)}
		if got, isFactory := credentials().Community, FactoryCommunity(now.Config); got != want || isFactory != (want == "public") {
			t.Errorf("got %q, factory %t, want %q", got, isFactory, want)
		}
	}
}

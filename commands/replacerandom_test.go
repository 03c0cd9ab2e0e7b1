package commands

import (
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"testing"

	"isrsh/internal/account"
	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/device"
	"isrsh/internal/emulator"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/store/files"
	"isrsh/internal/testkit"
)

// anyTexts are tried as the index and the value of every setting that has neither choices nor samples of its own.
var anyTexts = []string{
	"0", "1", "2", "7", "15", "100", "4000", "0x00f1", "0xfe80000000000001",
	"alpha", "Beta-2", "two words", `it's; a | b ?`, `#back\slash`, "größer", "-", "UTC", "Europe/Paris",
	"0:64,1:32", "3:1", "5 per 60", "none", "SymbolErrorCounter", "PortXmitDiscards", "link-down", "hardware", strings.Repeat("ab", 32),
	"192.0.2.9", "192.0.2.1 24", "198.51.100.1 24", "203.0.113.1 25", "203.0.113.200 25",
}

// ownSamples has the indexes and the values of the settings that anyTexts do not suit.
var ownSamples = map[string][2][]string{
	"security.accounts":       {{"ops", "guest", "robot"}, {"disabled", "admin", "privileged"}},
	"security.ssh-keys":       {{"ops " + sampleKey, "admin " + sampleKey}, nil},
	"security.passwords":      {{"ops", "guest", "enable"}, {"$2a$04$" + strings.Repeat("a", 53), "$2a$04$" + strings.Repeat("b", 53)}},
	"security.tokens":         {{"ops backup", "admin ansible"}, {strings.Repeat("ab", 32) + " 2030-01-01T00:00:00Z"}},
	"snmp.users":              {{"ops", "noc"}, {`"sha" "a long phrase" "" ""`, `"sha" "another phrase" "aes" "a third phrase"`}},
	"snmp.managers":           {nil, {"v1", "v2c", "v3 user ops"}},
	"ha.key":                  {nil, {"a-long-secret-for-both"}}, // each other one costs a derivation
	"network.local-address":   {nil, {"198.51.100.1 24", "198.51.100.2 25"}},
	"network.local-broadcast": {nil, {"198.51.100.127", "198.51.100.255"}},
	"network.local-gateway":   {nil, {"198.51.100.9", "198.51.100.10", "198.51.100.11"}},
	"network.routers":         {{"R1.1", "R12.3"}, {"198.18.0.1 16", "198.19.0.1 16"}},
	"pm.thresholds":           {{"SymbolErrorCounter", "PortXmitDiscards"}, nil}, // "none" is stored only in place of a factory threshold
	"sm.spines":               {nil, {"0x0008f10400412c0c", "0x00000000dead0002"}},
	"sm.drained":              {{"0x00000000dead0002 1", "0x00000000dead0003 36"}, nil},
	"sm.drained-switches":     {{"0x00000000dead0002", "0x00000000dead0003"}, nil},
	"group.racks":             {{"r1", "row 2"}, nil},
	"group.members":           {{"0x0002c90200200000", "0x00000000dead0001"}, {`"r1" 0 0 false "top"`, `"row 2" 4 2 true "gpu001 mlx5_0"`}},
	"health.waivers":          {{"link-slow all", "port-errors 0x0002c90200200000", "link-slow 0x00000000dead0001"}, {"- known", "2099-01-01T00:00:00Z ticket #7; soon"}},
	"partition.partitions":    {{"blue", "Red"}, {"0x10", "0x11 ipoib mtu 4096 sl 2", "0x12 index0"}},
	"partition.members":       {{"blue all-hosts", "blue 0x0002c90200200001", "Red 0x00000000dead0005", "Red match ^node0(1|2) HCA", "blue rack row 2", "Default self"}, nil},
	"partition.groups":        {{"blue ff12:401b::1", "Default ff12:601b::16"}, {"sl 0", "mtu 1024 sl 3"}},

	"qos.policy-port-groups": {{"storage", "storage#2", "two words"}, {"port-guid: 0x1000-0x1fff", "use: a few; node-type: CA"}},
	"qos.policy-levels":      {{"default", "fast"}, {"sl: 1", "sl: 2; mtu-limit: 4"}},
	"qos.policy-rules":       {{"1", "20"}, {"service-id: 5; qos-level-name: fast", "source: storage; qos-level-name: default"}},
	"qos.policy-ulps":        {{"1", "2"}, {"default : 0", "ipoib, pkey 0x0001 : 2"}},
}

// randomConfigs makes configurations that commands could have made.
type randomConfigs struct {
	*rand.Rand
	store *config.Store
	// servers are sockets of the test, since the switch sends to those that it is given.
	servers []string
}

func (r randomConfigs) pick(shape config.Shape, own []string) string {
	switch {
	case own != nil:
	case shape.Choices != nil:
		own = shape.Choices
	case shape.Placeholder == "GUID":
		own = []string{"0x0002c90200200000", "0x0002c90200200004", "0x00000000dead0001"} // two hosts, and one that is away
	case strings.HasPrefix(shape.Placeholder, "HOST["):
		own = r.servers
	default:
		own = slices.DeleteFunc(slices.Clone(anyTexts), func(text string) bool {
			_, err := shape.Normalize(text)
			return err != nil
		})
	}
	if len(own) == 0 {
		return ""
	}
	return own[r.IntN(len(own))]
}

// next tries harder with the settings that are not covered yet, if it is told of those, so that no lucky seed is needed.
func (r randomConfigs) next(covered map[*config.Decl]bool) (c config.Config) {
	for _, d := range slices.Repeat(config.Declared(), 2) { // some entries are refused until a later setting is made
		tries := r.IntN(3)
		if covered != nil && !covered[d] {
			tries *= 8
		}
		for range tries {
			samples, index := ownSamples[d.Key], ""
			if d.Index != nil {
				index = r.pick(*d.Index, samples[0])
			}
			edit, err := d.Edit(index, r.pick(d.Value, samples[1]))
			if err != nil || d.Index != nil && edit.Value == "disable" && d != settings.EventRules.Decl { // such a table is a set
				continue
			}
			if more := c.With(edit); r.store.Check(more) == nil && account.Tidy(more) == nil && settings.StrayCommunities(more) == nil {
				c = more
			}
		}
	}
	return c
}

func quietServer(t *testing.T) string {
	t.Helper()
	for {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { listener.Close() })
		go func() {
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				conn.Close()
			}
		}()
		if socket, err := net.ListenPacket("udp", listener.Addr().String()); err == nil {
			t.Cleanup(func() { socket.Close() })
			return listener.Addr().String()
		}
	}
}

// TestReplaceMakesAnyConfigurationOfAnyOther holds every declared setting to it. A new one may need samples above.
func TestReplaceMakesAnyConfigurationOfAnyOther(t *testing.T) {
	testkit.LongComputation(t)
	servers := []string{quietServer(t), quietServer(t)}
	d, err := device.Open(t.Context(), device.Options{Source: emulator.FromModel(chassis.Model{Number: 9024})})
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	b := bench{t, Login{Device: d, User: account.User{Name: "tester"}, Owner: true, Files: files.Confined(t.TempDir())}}
	covered := map[*config.Decl]bool{}
	random := randomConfigs{rand.New(rand.NewPCG(1, 21)), d.Config, servers}
	putInForce := func(covered map[*config.Decl]bool) config.Config {
		if _, err := d.Config.Commit(config.Proposal{Edits: editsOf(config.Diff(d.Config.Config(), random.next(covered))), Issues: true}); err != nil {
			t.Fatal(err)
		}
		return d.Config.Config()
	}
	for round := range 30 {
		wanted, text, isBackup := putInForce(covered), b.run("running-config show"), round%3 == 2
		if backup, _ := wanted.Backup(); isBackup {
			text = string(backup)
		}
		if b.replaceBy(text) {
			t.Fatalf("round %d: its own configuration changed the switch:\n%s", round, b.run("enable; config compare"))
		}
		other := putInForce(nil)
		b.replaceBy(text)
		got, revision := d.Config.Config(), d.Config.Current().Number
		for _, fault := range faultsOfReplace(wanted, other, got, isBackup) {
			t.Errorf("round %d: %s", round, fault)
		}
		if b.replaceBy(text) || d.Config.Current().Number != revision {
			t.Fatalf("round %d: the second replace changed the switch:\n%s", round, b.run("enable; config compare"))
		}
		for _, change := range config.Diff(other, wanted) {
			covered[change.Decl] = covered[change.Decl] || change.Value != "" && !isBackup
		}
	}
	for _, d := range config.Declared() {
		if !covered[d] {
			t.Errorf("%s was never replaced: give it samples", d.Key)
		}
	}
}

// faultsOfReplace wants the secrets that the text has, else those from before whose owner is left, and all else as wanted.
func faultsOfReplace(wanted, before, got config.Config, isBackup bool) (faults []string) {
	var secrets []config.Edit
	for _, change := range config.Diff(wanted, before) {
		if change.Decl.Secret && (!isBackup || change.Old == "" || change.Decl == settings.Tokens.Decl) {
			secrets = append(secrets, change.Edit)
		}
	}
	wanted = wanted.With(secrets...)
	wanted = account.WithoutRevokedTokens(before, wanted.With(slices.Concat(account.Tidy(wanted), settings.StrayCommunities(wanted))...))
	for _, change := range config.Diff(wanted, got) {
		faults = append(faults, fmt.Sprintf("%s is %q, not %q", change.Name(), change.Value, change.Old))
	}
	return faults
}

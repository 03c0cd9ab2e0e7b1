// Package settings declares every setting of the switch, a file for each subject.
package settings

import (
	"cmp"
	"slices"

	"isrsh/internal/config"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
)

// smInfo declares a setting of the form "sm-info NAME set VALUE".
func smInfo(name, label, initial, help string) config.Decl {
	return config.Decl{Key: "sm." + name, Scope: config.Fabric, Mode: "sm", Noun: "sm-info " + name, Label: label, Default: initial, Help: help}
}

func own(d config.Decl) config.Decl {
	d.Scope = config.Own
	return d
}

func secret(d config.Decl) config.Decl {
	d.Secret = true
	return d
}

func alias(d config.Decl, noun string) config.Decl {
	d.Alias = noun
	return d
}

func since(generation int, d config.Decl) config.Decl {
	d.Generation = generation
	return d
}

// TrustedKey is the key for which subnet administration tells all.
func TrustedKey(c config.Config) uint64 { return cmp.Or(SAKey.Get(c), SMKey.Get(c)) }

// SameOnFabric reports whether two configurations differ only in accounts, and in racks that move no port to another partition.
func SameOnFabric(a, b config.Config) bool {
	return SameMemberships(a, b) && !slices.ContainsFunc(config.Declared(), func(d *config.Decl) bool {
		return d.Mode != "group" && d.Mode != "security" && d.Mode != "ha" && !config.Same(a, b, d)
	})
}

// MaxSpines is the length of the longest spine list.
const MaxSpines = 9999

// Stages are the values of Topology, by the number of switches on a path over the top.
var Stages = map[string]int{"auto": 0, "3-stage-CLOS": 3, "5-stage-CLOS": 5}

// VLCodes are the values of MaxVLs, as PortInfo encodes them.
var VLCodes = map[string]uint8{"vl0": 1, "vl0-1": 2, "vl0-3": 3, "vl0-7": 4, "vl0-14": 5}

// The subnet manager's settings.
var (
	SMMode = config.NewSetting(own(smInfo("mode", "sm mode", "enable", "Whether the subnet manager runs")), config.Toggle())

	Priority = config.NewSetting(
		alias(own(smInfo("priority", "sm priority", "3", "Rank in the election of the master; the highest wins")), "sm-info sm_priority"),
		config.Int("PRIORITY", 0, 15))

	Algorithm = config.NewSetting(smInfo("algorithm", "algorithm", "balanced-routing", "The routing engine"),
		config.OneOf(routing.Balanced, routing.Rearrangeable, routing.UpDown, routing.DeadlockFree))

	Topology = config.NewSetting(smInfo("topology", "topology", "auto", "The kind of fat tree to expect; another raises an error"),
		config.OneOf("auto", "3-stage-CLOS", "5-stage-CLOS"))

	Fallback = config.NewSetting(
		smInfo("fallback", "routing fallback", "enable", "Whether balanced-routing takes over when the chosen engine cannot serve"), config.Toggle())

	SweepInterval = config.NewSetting(smInfo("sweep-interval", "sm sweep interval (seconds)", "15", "Seconds between light sweeps; 0 for none"),
		config.Int("SECONDS", 0, 86400))

	LMC = config.NewSetting(smInfo("lmc", "sm LMC", "0", "Give each host port 2^LMC LIDs, and so as many paths"), config.Int("LMC", 0, 7))

	SubnetPrefix = config.NewSetting(smInfo("subnet-prefix", "subnet-prefix", "0xfe80000000000000", "The high half of every port's GID"),
		config.Hex64("PREFIX"))

	// The default is OpenSM's, so that the two trust each other out of the box.
	SMKey = config.NewSetting(secret(smInfo("sm-key", "sm KEY", "0x0000000000000001", "The key by which subnet managers trust each other")),
		config.Hex64("KEY"))

	MKey = config.NewSetting(secret(smInfo("m-key", "M_Key", "0x0000000000000000", "The key that protects ports from other managers; 0 for none")),
		config.Hex64("KEY"))

	MKeyProtection = config.NewSetting(since(1, smInfo("m-key-protection", "M_Key protection level", "unset",
		"What a port allows without the M_Key: 0 reading all, 1 all but the key, 2 and 3 nothing; unset leaves the ports' level alone")),
		config.OptionalInt("LEVEL", 3))

	MKeyLease = config.NewSetting(since(1, smInfo("m-key-lease", "M_Key lease (seconds)", "unset",
		"How long after a violation a port that no manager visits drops to level 0; 0 for never; unset leaves the ports' lease alone")),
		config.OptionalInt("SECONDS", 65535))

	SAKey = config.NewSetting(since(1, secret(smInfo("sa-key", "SA_Key", "0x0000000000000000", "The key that earns a host the trust of subnet administration; 0 for the sm-key"))),
		config.Hex64("KEY"))

	HeadOfQueue = config.NewSetting(smInfo("hoq", "sm hoq", "16", "Head-of-queue lifetime on switch ports, 4.096 µs × 2^N; above 19 unlimited"),
		config.Int("N", 0, 31))

	SwitchLifetime = config.NewSetting(smInfo("slv", "sm slv", "16", "Lifetime of a packet inside a switch, 4.096 µs × 2^N; above 19 unlimited"),
		config.Int("N", 0, 31))

	MaxVLs = config.NewSetting(smInfo("mopvl", "sm mopvl", "vl0-14", "The most virtual lanes that a link may run"),
		config.OneOf("vl0", "vl0-1", "vl0-3", "vl0-7", "vl0-14"))

	Pipeline = config.NewSetting(own(smInfo("mads-pipeline", "sm mads-pipeline", "16", "How many management datagrams are in flight at once")),
		config.Int("COUNT", 1, 128))

	PollingRetries = config.NewSetting(own(smInfo("polling-retries", "sm polling-retries", "12", "Unanswered polls of the master after which a standby takes over")),
		config.Int("COUNT", 1, 1000))

	PollingInterval = config.NewSetting(own(smInfo("polling-interval", "sm polling-interval (seconds)", "1", "Seconds between a standby's polls of the master")),
		config.Int("SECONDS", 1, 3600))

	Spines = config.NewTable(config.Decl{Key: "sm.spines", Scope: config.Fabric, Mode: "sm", Spell: func(n, guid string) []string {
		return []string{"spines", n, "set", guid}
	}},
		config.Int("N", 1, MaxSpines), config.GUID())

	NonCompute = config.NewTable(config.Decl{Key: "sm.non-compute", Scope: config.Fabric, Mode: "sm", Generation: 1, Spell: func(guid, _ string) []string {
		return []string{"non-compute", "add", guid}
	}},
		config.GUID(), config.Toggle())
)

// NonComputeNodes lists the hosts and switches that do not count for the shape of a tree.
func NonComputeNodes(c config.Config) (guids []mad.GUID) {
	for guid, listed := range NonCompute.All(c) {
		if listed {
			guids = append(guids, guid)
		}
	}
	return guids
}

package settings

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/config"
	"isrsh/partition"
)

// Within is the index of something that belongs to a partition.
type Within[T any] struct {
	Partition string
	Item      T
}

func within[T any](parse func(string) (T, error)) config.Kind[Within[T]] {
	return config.Kind[Within[T]]{
		Format: func(w Within[T]) string { return fmt.Sprintf("%s %v", w.Partition, w.Item) },
		Parse: func(text string) (Within[T], error) {
			name, rest, _ := strings.Cut(text, " ")
			item, err := parse(rest)
			return Within[T]{name, item}, cmp.Or(partition.CheckName(name), err)
		}}
}

func parseFlags(words []string) (flags partition.Flags, err error) {
	for pair := range slices.Chunk(words, 2) {
		err = cmp.Or(err, flags.Set(pair[0], strings.Join(pair[1:], "")))
	}
	return flags, err
}

// definition is a partition without name, members and groups, in the words of "partition add".
var definition = config.Kind[partition.Partition]{
	Format: func(p partition.Partition) string {
		text := strings.TrimSpace(fmt.Sprintf("%v %v", p.Key, p.Flags))
		if p.IPoIB {
			text += " ipoib"
		}
		if p.Index0 {
			text += " index0"
		}
		return text
	},
	Parse: func(text string) (p partition.Partition, err error) {
		key, rest, _ := strings.Cut(text, " ")
		words := strings.Fields(rest)
		p.IPoIB, p.Index0 = slices.Contains(words, "ipoib"), slices.Contains(words, "index0")
		if p.Key, err = partition.ParseKey(key); err == nil {
			p.Flags, err = parseFlags(slices.DeleteFunc(words, func(word string) bool { return word == "ipoib" || word == "index0" }))
		}
		return p, err
	}}

// groupFlags always names the SL, since an empty value would be no entry.
var groupFlags = config.Kind[partition.Flags]{
	Format: func(f partition.Flags) string { return cmp.Or(f.String(), "sl 0") },
	Parse:  func(text string) (partition.Flags, error) { return parseFlags(strings.Fields(text)) },
}

func spellPartition(name, value string) []string {
	words := strings.Fields(value)
	if name != partition.DefaultName || len(words) == 0 {
		return append([]string{"partition", "add", name}, words...)
	}
	if !slices.Contains(words, "ipoib") {
		words = append(words, "no-ipoib")
	}
	return append([]string{"partition", "set", name}, words[1:]...)
}

// The partitions. Default has entries only where it differs from the factory's: IPoIB, and all ports full members.
var (
	Partitions = config.NewTable(config.Decl{Key: "partition.partitions", Scope: config.Fabric, Mode: "partition", Spell: spellPartition, Parts: flagParts()},
		config.Text("NAME", 63, partition.CheckName), definition)

	Members = config.NewTable(config.Decl{Key: "partition.members", Scope: config.Fabric, Mode: "partition", Spell: func(index, membership string) []string {
		return slices.Concat([]string{"member", "add"}, strings.SplitN(index, " ", 3), []string{membership})
	}, Parts: map[string]config.Shape{"kinds": config.OneOf(MemberKinds...).Shape()}},
		within(partition.ParseSelector), config.OneOf(partition.Full, partition.Limited, partition.Both))

	Groups = config.NewTable(config.Decl{Key: "partition.groups", Scope: config.Fabric, Mode: "partition", Spell: func(index, flags string) []string {
		return strings.Fields("multicast add " + index + " " + flags)
	}},
		within(partition.ParseMGID), groupFlags)

	// PartitionSettings are the three together.
	PartitionSettings = []*config.Decl{Partitions.Decl, Members.Decl, Groups.Decl}
)

// Lookups in the partitions. Names are found in any letter case.
var (
	partitionsByName = Partitions.By(func(name string, _ partition.Partition) string { return strings.ToLower(name) })
	partitionsByKey  = Partitions.By(func(_ string, p partition.Partition) string { return p.Key.String() })

	membersByPartition = Members.By(func(at Within[partition.Selector], _ partition.Membership) string { return at.Partition })
	groupsByPartition  = Groups.By(func(at Within[partition.MGID], _ partition.Flags) string { return at.Partition })

	// MembersByRack finds the partitions that have a rack as a member.
	MembersByRack = Members.By(func(at Within[partition.Selector], _ partition.Membership) string {
		if rack, isRack := at.Item.Rack(); isRack {
			return rack
		}
		return ""
	})

	membersByPattern = Members.By(func(at Within[partition.Selector], _ partition.Membership) string {
		if strings.HasPrefix(string(at.Item), "match ") {
			return string(at.Item)
		}
		return ""
	})
)

// SameMemberships reports whether two configurations are sure to put every port in the same partitions.
func SameMemberships(a, b config.Config) bool {
	return config.Same(a, b, PartitionSettings...) &&
		(membersByPattern.IsEmpty(b) || config.Same(a, b, NodeNames.Decl)) &&
		(MembersByRack.IsEmpty(b) || config.Same(a, b, RackMembers.Decl))
}

func missingRack(name, rack string) error {
	return fmt.Errorf("the partition %s would have the rack %q as a member, but there would be no such rack", name, rack)
}

func factoryDefault() partition.Partition {
	return partition.Partition{Name: partition.DefaultName, Key: partition.DefaultKey, IPoIB: true}
}

// Definitions returns the partitions without members and groups, Default first.
func Definitions(c config.Config) partition.Policy {
	policy := partition.Policy{factoryDefault()}
	for name, p := range Partitions.All(c) {
		if p.Name = name; name == partition.DefaultName {
			policy[0] = p
		} else {
			policy = append(policy, p)
		}
	}
	return policy
}

// Definition returns the partition of a name in any letter case, without members and groups.
func Definition(c config.Config, name string) (partition.Partition, bool) {
	stored, p, found := partitionsByName.First(c, strings.ToLower(name))
	if p.Name = stored; !found && strings.EqualFold(name, partition.DefaultName) {
		return factoryDefault(), true
	}
	return p, found
}

// CheckDefinition says why a new or changed partition cannot stand beside the others.
func CheckDefinition(c config.Config, p partition.Partition) error {
	if p.Name == partition.DefaultName {
		return partition.Policy{p}.Validate()
	}
	rivals := partition.Policy{p}
	for name, other := range partitionsByKey.All(c, p.Key.String()) {
		if other.Name = name; name != p.Name && name != partition.DefaultName {
			rivals = append(rivals, other)
		}
	}
	slices.SortFunc(rivals, func(a, b partition.Partition) int { return strings.Compare(a.Name, b.Name) })
	return append(partition.Policy{factoryDefault()}, rivals...).Validate()
}

// Undefine returns the edits that delete a partition with its members and groups.
func Undefine(c config.Config, name string) []config.Edit {
	edits := []config.Edit{Partitions.Delete(name)}
	for at := range membersByPartition.All(c, name) {
		edits = append(edits, Members.Delete(at))
	}
	for at := range groupsByPartition.All(c, name) {
		edits = append(edits, Groups.Delete(at))
	}
	return edits
}

// Policy returns the partitions, Default first.
func Policy(c config.Config) partition.Policy {
	policy, _ := assemblePolicy(c) // CheckPartitions has refused strays
	return policy
}

func assemblePolicy(c config.Config) (policy partition.Policy, err error) {
	policy = Definitions(c)
	byName := map[string]*partition.Partition{}
	racks := map[uint64]string{}
	for guid, p := range RackMembers.All(c) {
		racks[uint64(guid)] = p.Rack
	}
	for i := range policy {
		policy[i].Members.Racks = racks
		byName[policy[i].Name], policy[i].Groups = &policy[i], map[partition.MGID]partition.Flags{}
	}
	err = policy[0].Members.Set(partition.All, partition.Full)
	for at, membership := range Members.All(c) {
		if rack, isRack := at.Item.Rack(); isRack && !hasRack(c, rack) {
			err = missingRack(at.Partition, rack)
		}
		if p := byName[at.Partition]; p != nil {
			err = cmp.Or(err, p.Members.Set(at.Item, membership))
		} else {
			err = errors.New("there would be members of " + at.Partition + ", but no such partition")
		}
	}
	for at, flags := range Groups.All(c) {
		if p := byName[at.Partition]; p != nil {
			p.Groups[at.Item] = flags
		} else {
			err = errors.New("there would be groups of " + at.Partition + ", but no such partition")
		}
	}
	return policy, err
}

// CheckPartitions returns the partitions of a configuration, or why they cannot be put in force.
func CheckPartitions(c config.Config) (partition.Policy, error) {
	policy, err := assemblePolicy(c)
	return policy, cmp.Or(err, policy.Validate())
}

// Define returns the edit that stores a partition's key and flags.
func Define(p partition.Partition) config.Edit {
	if value := definition.Format(p); value != definition.Format(factoryDefault()) {
		return config.Edit{Decl: Partitions.Decl, Index: p.Name, Value: value}
	}
	return Partitions.Delete(p.Name)
}

// Admit returns the edit that gives a selector a membership, or with None takes it away.
func Admit(name string, who partition.Selector, membership partition.Membership) config.Edit {
	edit := Members.Delete(Within[partition.Selector]{name, who})
	if name != partition.DefaultName || who != partition.All || membership != partition.Full {
		edit.Value = string(membership)
	}
	return edit
}

// AddGroup returns the edit that gives a partition a multicast group.
func AddGroup(name string, mgid partition.MGID, flags partition.Flags) config.Edit {
	edit := Groups.Delete(Within[partition.MGID]{name, mgid})
	edit.Value = groupFlags.Format(flags)
	return edit
}

// ReplacePolicy returns the edits that make a valid policy the whole of a configuration's partitions.
func ReplacePolicy(c config.Config, policy partition.Policy) (edits []config.Edit) {
	for _, p := range policy {
		edits = append(edits, Define(p))
		for who, membership := range p.Members.All() {
			edits = append(edits, Admit(p.Name, who, membership))
		}
		for mgid, flags := range p.Groups {
			edits = append(edits, AddGroup(p.Name, mgid, flags))
		}
	}
	wanted := config.Config{}.With(edits...)
	edits = nil
	for _, change := range config.Diff(c, wanted) {
		if slices.Contains(PartitionSettings, change.Decl) {
			edits = append(edits, change.Edit)
		}
	}
	return edits
}

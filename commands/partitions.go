package commands

import (
	"fmt"
	"io"
	"slices"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/isolation"
	"isrsh/internal/manager/pkeys"
	"isrsh/internal/text/spelling"
	"isrsh/partition"
	"isrsh/shell"
)

const groupFlagSyntax = "[mtu BYTES] [rate GBPS] [sl N] [scope SCOPES] [qkey QKEY] [tclass CLASS] [flow-label LABEL]"

var groupFlags = []struct{ keyword, arg, help string }{
	{"mtu", "BYTES", "The group's MTU: 256, 512, 1024, 2048 (the default) or 4096"},
	{"rate", "GBPS", "The group's rate, such as 2.5, 10 (the default) or 40; a slower port cannot join"},
	{"sl", "N", "The service level, 0 to 15"},
	{"scope", "SCOPES", "The group's scopes, 0 to 15, with commas; the default is 2, link-local"},
	{"qkey", "QKEY", "The group's Q_Key; IPoIB needs the default"},
	{"tclass", "CLASS", "The group's traffic class, 0 to 255"},
	{"flow-label", "LABEL", "The group's flow label, of 20 bits"},
}

func withGroupFlags(args ...shell.Arg) []shell.Arg {
	for _, flag := range groupFlags {
		args = append(args, shell.Arg{Name: flag.arg, Help: flag.help, Parse: func(text string) (any, error) {
			return text, new(partition.Flags).Set(flag.keyword, text)
		}})
	}
	return args
}

// withFlags returns flags with those that the command gives.
func (c call) withFlags(flags partition.Flags) partition.Flags {
	for _, flag := range groupFlags {
		if c.Has(flag.arg) {
			_ = flags.Set(flag.keyword, c.text(flag.arg)) // checked as an argument
		}
	}
	return flags
}

var partitionArg = shell.Arg{Name: "NAME", Help: "A partition", Values: func(s *shell.Session, _ string) []string {
	return partitionNames(call{login: s.Data.(*login)}.config())
}}

func partitionNames(c config.Config) (names []string) {
	for _, p := range settings.Definitions(c) {
		names = append(names, p.Name)
	}
	return names
}

func partitionCommands() []*shell.Command {
	key := shell.Arg{Name: "PKEY", Help: "The P_Key, 0x0001 to 0x7ffe; the top bit is ignored", Parse: func(text string) (any, error) { return partition.ParseKey(text) }}
	mgid := shell.Arg{Name: "MGID", Help: "A multicast GID, such as ff12:401b::1", Parse: func(text string) (any, error) { return partition.ParseMGID(text) }}
	file := fileArg("A partitions.conf of OpenSM")
	commands := list(
		public("partition show [NAME]", "Show the partitions, or one with its members", showPartitions, partitionArg),
		public("partition verify", "Read the P_Key tables, and say which hosts can reach each other", verifyPartitions),
		setting("partition add NAME PKEY "+groupFlagSyntax+" [ipoib] [index0]", "Make a partition, as yet without members",
			addPartition, withGroupFlags(shapeArg(*settings.Partitions.Index, false), key)...),
		setting("partition set NAME [pkey PKEY] "+groupFlagSyntax+" [ipoib|no-ipoib] [index0|no-index0]", "Change a partition",
			setPartition, withGroupFlags(partitionArg, key)...),
		setting("partition delete NAME", "Delete a partition with its members and groups", deletePartition, partitionArg),
		setting("partition import FILE [merge]", "Replace all partitions by those of a file, or merge them in", importPartitions, file),
		action("partition export FILE", "Write the partitions to a file that OpenSM takes", exportPartitions, file),
	)
	return slices.Concat(withoutNoun("partition", commands), memberCommands(), list(
		setting("multicast add NAME MGID "+groupFlagSyntax, "Give a partition a group that exists without members", addGroup, withGroupFlags(partitionArg, mgid)...),
		setting("multicast delete NAME MGID", "Take such a group away", deleteGroup, partitionArg, mgid),
	))
}

// partitionIn returns the partition that NAME stands for, without members and groups.
func (c call) partitionIn(now config.Config) (partition.Partition, error) {
	if p, found := settings.Definition(now, c.text("NAME")); found {
		return p, nil
	}
	return partition.Partition{}, fmt.Errorf("no partition is called %.70q; there are %s", c.text("NAME"), spelling.Abridged(partitionNames(now)))
}

// endPorts returns the fabric and its end ports, with the names of a configuration.
func (c call) endPorts(under config.Config) (view.Fabric, []pkeys.Port, error) {
	f, err := c.fabric()
	if err != nil {
		return f, nil, err
	}
	return f, pkeys.Ports(f.Subnet, c.Device.NamesUnder(under)), nil
}

func addPartition(c call) (shell.Result, error) {
	if p, exists := settings.Definition(c.config(), c.text("NAME")); exists {
		return nil, fmt.Errorf("%s exists already, with P_Key %v; partition set changes it", p.Name, p.Key)
	}
	return nil, c.define(partition.Partition{Name: c.text("NAME")})
}

func setPartition(c call) (shell.Result, error) {
	p, err := c.partitionIn(c.config())
	if err != nil {
		return nil, err
	}
	return nil, c.define(p)
}

// define stores a partition with what the command says of it.
func (c call) define(p partition.Partition) error {
	if p.Flags = c.withFlags(p.Flags); c.Has("PKEY") {
		p.Key = shell.Value[partition.Key](c.Call, "PKEY")
	}
	p.IPoIB = c.Has("ipoib") || p.IPoIB && !c.Has("no-ipoib")
	p.Index0 = c.Has("index0") || p.Index0 && !c.Has("no-index0")
	if err := settings.CheckDefinition(c.config(), p); err != nil {
		return err
	}
	return c.change(settings.Define(p))
}

func deletePartition(c call) (shell.Result, error) {
	p, err := c.partitionIn(c.config())
	if err != nil {
		return nil, err
	}
	if p.Key == partition.DefaultKey {
		return nil, fmt.Errorf("%s stays, since the manager reaches every port through it; member add %[1]s all limited closes it", p.Name)
	}
	if err := c.Confirm("The members of " + p.Name + " will lose its P_Key."); err != nil {
		return nil, err
	}
	return nil, c.change(settings.Undefine(c.config(), p.Name)...)
}

func addGroup(c call) (shell.Result, error) {
	p, err := c.partitionIn(c.config())
	if err != nil {
		return nil, err
	}
	return nil, c.change(settings.AddGroup(p.Name, shell.Value[partition.MGID](c.Call, "MGID"), c.withFlags(partition.Flags{})))
}

func deleteGroup(c call) (shell.Result, error) {
	p, err := c.partitionIn(c.config())
	if err != nil {
		return nil, err
	}
	at := settings.Within[partition.MGID]{Partition: p.Name, Item: shell.Value[partition.MGID](c.Call, "MGID")}
	if _, found := settings.Groups.Get(c.config(), at); !found {
		return nil, fmt.Errorf("%s has no group %v", p.Name, at.Item)
	}
	return nil, c.change(settings.Groups.Delete(at))
}

func importPartitions(c call) (shell.Result, error) {
	text, err := c.readText("FILE")
	if err != nil {
		return nil, err
	}
	_, ports, err := c.endPorts(c.config())
	if err != nil {
		return nil, err
	}
	var base partition.Policy
	if c.Has("merge") {
		base = settings.Policy(c.config())
	}
	policy, warnings, err := partition.Import(c.text("FILE"), text, base, pkeys.Plain(ports))
	const maxWarnings = 10
	for _, warning := range warnings[:min(len(warnings), maxWarnings)] {
		c.Warnf("%v", warning)
	}
	if len(warnings) > maxWarnings {
		c.Warnf("%s: and %d more such faults", c.text("FILE"), len(warnings)-maxWarnings)
	}
	if err == nil && base == nil && !config.Same(config.Config{}, c.config(), settings.PartitionSettings...) {
		err = c.Confirm("The file will replace all partitions; with merge it is added to them.")
	}
	if err == nil {
		err = c.change(settings.ReplacePolicy(c.config(), policy)...)
	}
	if err != nil {
		return nil, err
	}
	return say(map[string]int{"partitions": len(policy)}, "The switch has %s, %s included.", count(len(policy), "partition"), partition.DefaultName), nil
}

func exportPartitions(c call) (shell.Result, error) {
	_, ports, err := c.endPorts(c.config())
	if err != nil {
		return nil, err
	}
	return nil, c.writeFile(func(w io.Writer) error {
		_, err := io.WriteString(w, settings.Policy(c.config()).Conf(pkeys.Plain(ports)))
		return err
	})
}

func verifyPartitions(c call) (shell.Result, error) {
	f, err := c.scan()
	if err != nil {
		return nil, err
	}
	intent, manager := pkeys.Intent{Policy: settings.Policy(c.Device.Config.Config()), Names: c.Device.Names()}, c.Device.Manager.Snapshot()
	verdict, err := isolation.Verify(c.Context(), c.Device.Client, f, intent, manager.State == mad.SMMaster && !manager.LoadedKeys)
	if err != nil {
		return nil, err
	}
	return verdict, verdict.Err()
}

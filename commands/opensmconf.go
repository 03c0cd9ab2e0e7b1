package commands

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"sync"

	"isrsh/internal/config/settings"
	"isrsh/internal/format/opensmconf"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/manager/pkeys"
	"isrsh/partition"
	"isrsh/shell"
)

func opensmConfCommands() []*shell.Command {
	lids := fileArg("OpenSM's guid2lid, if it does not lie beside FILE")
	lids.Name = "LIDFILE"
	return list(
		setting("opensm-conf import FILE [guid2lid LIDFILE] [replace-partitions] [replace-lids]",
			"Take over OpenSM's options, the files that they name and its LIDs as one revision, and list what is left out", importOpenSMConf, fileArg("An opensm.conf"), lids),
		action("opensm-conf export DIR", "Write the files with which OpenSM gives the same LIDs, routes, P_Keys and QoS, keys included", exportOpenSMConf, folderArg).since(1))
}

func importOpenSMConf(c call) (shell.Result, error) {
	text, err := c.readText("FILE")
	if err != nil {
		return nil, err
	}
	found, err := opensmconf.Read(c.text("FILE"), text)
	if err != nil {
		return nil, err
	}
	if c.Device.IsLive() {
		found.LeaveOutAdaptiveRouting("adaptive routing cannot be set on a real fabric")
	}
	fabric := sync.OnceValues(func() (view.Fabric, error) {
		f, err := c.fabric()
		// The ports of a site that protects them answer only to the key in its file.
		if key := settings.MKey.Get(c.config().With(found.Edits...)); err != nil && !c.Device.Client.HoldsMKey(key) {
			c.Device.Client.AddEarlierMKeys(key)
			return c.fabric()
		}
		return f, err
	})
	warnings, err := found.Follow(opensmconf.Site{
		Files: c.Files, Config: c.config(), LIDFile: c.text("LIDFILE"), ReplacePartitions: c.Has("replace-partitions"), ReplaceLIDs: c.Has("replace-lids"),
		Fabric: func() (*topology.Graph, []partition.Port, error) {
			f, err := fabric()
			if err != nil {
				return nil, nil, err
			}
			return f.Graph, pkeys.Plain(pkeys.Ports(f.Subnet, c.Device.Names())), nil
		},
	})
	if err != nil {
		return nil, fmt.Errorf("%w; nothing was changed", err)
	}
	edits, kept := c.Device.KeepProtection(found.Edits)
	if err := c.change(edits...); err != nil {
		return nil, err
	}
	for _, warning := range warnings {
		c.Warnf("%s", warning)
	}
	if kept {
		c.Warnf("the M_Key stays: on a real fabric only sm-info m-key set 0 clears it")
	}
	return show(found, func(w io.Writer) { writeImport(w, found) }), nil
}

func writeImport(w io.Writer, found opensmconf.Import) {
	writeNames(w, "Took over", found.Taken)
	for _, file := range found.Followed {
		fmt.Fprintf(w, "Took from %s: %s.\n", file.File, file.Holds)
	}
	if found.Renumbered > 0 {
		fmt.Fprintf(w, "The LMC changes the LIDs in use of %s.\n", count(found.Renumbered, "port"))
	} else if !slices.ContainsFunc(found.Followed, func(f opensmconf.Followed) bool { return f.Option == "" }) {
		fmt.Fprintln(w, "Took no guid2lid: ports keep the LIDs that they have.")
	}
	var others []string
	for _, o := range found.LeftOut {
		place := ""
		if o.Line > 0 {
			place = fmt.Sprintf(" (line %d)", o.Line)
		}
		switch {
		case o.Security:
			fmt.Fprintf(w, "Left out %s%s, which bears on security: %s.\n", o.Option, place, cmp.Or(o.Advice, "there is no such setting"))
		case o.Advice != "":
			fmt.Fprintf(w, "Left out %s%s: %s.\n", o.Option, place, o.Advice)
		default:
			others = append(others, o.Option)
		}
	}
	writeNames(w, "Left out, for want of such a setting,", others)
}

func writeNames(w io.Writer, heading string, options []string) {
	const width = 78
	if len(options) == 0 {
		return
	}
	fmt.Fprintf(w, "%s %s:", heading, count(len(options), "option"))
	column := width
	for _, option := range options {
		if column += 1 + len(option); column > width {
			fmt.Fprint(w, "\n ")
			column = 2 + len(option)
		}
		fmt.Fprint(w, " ", option)
	}
	fmt.Fprintln(w)
}

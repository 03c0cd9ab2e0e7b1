package commands

import (
	"fmt"
	"io"

	"isrsh/internal/format/opensmconf"
	"isrsh/shell"
)

func opensmConfCommands() []*shell.Command {
	return list(setting("opensm-conf import FILE", "Take over the QoS and manager settings of OpenSM's options file, and list what is left out",
		importOpenSMConf, fileArg("An opensm.conf")),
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
	edits, kept := c.Device.KeepProtection(found.Edits)
	if err := c.changeQoS(edits...); err != nil {
		return nil, err
	}
	if kept {
		c.Warnf("the M_Key stays: on a real fabric only sm-info m-key set 0 clears it")
	}
	return show(found, func(w io.Writer) {
		writeNames(w, "Took over", found.Taken)
		var others []string
		for _, o := range found.LeftOut {
			if o.Advice == "" {
				others = append(others, o.Option)
			} else {
				fmt.Fprintf(w, "Left out %s (line %d): %s.\n", o.Option, o.Line, o.Advice)
			}
		}
		writeNames(w, "Left out, for want of such a setting,", others)
	}), nil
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

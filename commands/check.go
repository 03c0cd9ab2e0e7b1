package commands

import (
	"isrsh/shell"
)

func checkCommands() []*shell.Command {
	nodes := nodeArg("NODES", "List only what concerns these nodes, such as gpu[001-064]")
	verbose := shell.Flag{Short: "-v", Long: "--verbose", Help: "List every finding, and not the first few of each kind"}
	return list(
		query("fabric check [NODES]", "Say what is wrong with the fabric and how to cure it, and what could not be checked", checkFabric, nodes).flags(verbose).since(1),
		action("fabric check [NODES] html FILE", "Also write all findings as one page, to send to a vendor", checkFabric, nodes, fileArg("The page to write")).flags(verbose).since(1),
	)
}

func checkFabric(c call) (shell.Result, error) {
	r, err := c.Device.Check(c.Context())
	if err == nil && c.Has("NODES") {
		err = r.Narrow(c.text("NODES"))
	}
	if err != nil {
		return nil, err
	}
	if r.Verbose = c.Has("-v"); c.Has("FILE") {
		if err := c.writeFile(r.WriteHTML); err != nil {
			return r, err
		}
	}
	return r, r.Err()
}

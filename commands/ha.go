package commands

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/shell"
)

func haCommands() []*shell.Command {
	const showHelp = "Show this manager's peers, whether they have the same fabric settings, and the standbys that are no peers"
	address := shapeArg(*settings.Peers.Index, false)
	address.Name, address.Help = "ADDRESS", "HOST[:PORT], the SSH listener of the other manager; the port is 2222 unless given"
	return list(
		setting("peer add ADDRESS", "Share the fabric's settings and LIDs with another manager that has the same key", addPeer, address),
		setting("peer delete ADDRESS", "Stop sharing them", deletePeer, address),
		public("ha show", showHelp, showPair),
		public("show", showHelp, showPair).hidden(),
	)
}

// maxPeers is far more managers than a subnet has use for.
const maxPeers = 8

func addPeer(c call) (shell.Result, error) {
	address, listed := c.text("ADDRESS"), settings.PeerAddresses(c.config())
	if len(listed) >= maxPeers && !slices.Contains(listed, address) {
		return nil, fmt.Errorf("a manager has at most %d peers", maxPeers)
	}
	edit, err := settings.Peers.Set(address, true)
	if err != nil {
		return nil, err
	}
	return nil, c.change(edit)
}

func deletePeer(c call) (shell.Result, error) {
	address := c.text("ADDRESS")
	if !slices.Contains(settings.PeerAddresses(c.config()), address) {
		return nil, errors.New(address + " is no peer; ha show lists them")
	}
	return nil, c.change(settings.Peers.Delete(address))
}

const standbyLacks = "a standby lacks this change: "

// sharedChanges reports whether two configurations differ in what a pair shares, and in who the pair is.
func sharedChanges(before, after config.Config) (ofFabric, ofPair bool) {
	return !config.SameIn(config.Fabric, before, after), !config.Same(before, after, settings.PairKey.Decl, settings.Peers.Decl)
}

// tellPeers waits until the standbys have a change, and warns of each that lacks it.
func (c call) tellPeers(before, after config.Config) {
	ofFabric, ofPair := sharedChanges(before, after)
	if !ofFabric && !ofPair {
		return
	}
	for _, lack := range c.Device.Pair.Spread(c.Context()) {
		if ofFabric {
			lack = standbyLacks + lack
		}
		c.Warnf("%s", lack)
	}
}

func showPair(c call) (shell.Result, error) {
	c.Device.Pair.Spread(c.Context())
	r := c.Device.Pair.Report()
	return show(r, func(w io.Writer) {
		fmt.Fprintf(w, "This switch, %s, is %s.\n", shell.Printable(r.Name), r.State)
		if len(r.Peers) > 0 {
			columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
			fmt.Fprintln(columns, "\nPeer\tName\tManager\tPriority\tSettings\tLast heard")
			for _, p := range r.Peers {
				heard := "never"
				if !p.Heard.IsZero() {
					heard = c.when(p.Heard)
				}
				fmt.Fprintf(columns, "%s\t%s\t%s\t%s\t%s\t%s\n", p.Address, cmp.Or(shell.Printable(p.Name), "-"), cmp.Or(p.State, "-"), cmp.Or(p.PriorityText(), "-"), p.Settings, heard)
			}
			columns.Flush()
		}
		fmt.Fprintln(w)
		fmt.Fprintln(w, shell.Printable(r.Verdict))
		for _, problem := range r.Problems {
			fmt.Fprintln(w, "  -", shell.Printable(problem))
		}
	}), nil
}

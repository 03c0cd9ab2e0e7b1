package topofile

import (
	"io"
	"strings"

	"isrsh/internal/format/ibdiagnet"
	"isrsh/internal/format/ibnl"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/textfile"
)

// Format is one kind of topology file.
type Format struct {
	// Name is how a message asks for it. A variant of the format before it has none.
	Name string
	// Write is nil for a format that is only read. A nil name writes the nodes' descriptions.
	Write func(w io.Writer, g *topology.Graph, name func(node int) string) error

	// A format is detected by one line, or else by the whole text once no line has told.
	ownsLine func(line string) bool
	ownsText func(input) bool
	read     func(input) (*Contents, error)
}

// The formats that can be written.
var (
	Net = &Format{
		Name:     "the output of ibnetdiscover (plain, -g or -p), an ibsim net file",
		ownsLine: isNodeHeader,
		read:     func(in input) (*Contents, error) { return in.readLines((&netParser{builder: in.builder}).parse) },
		Write: func(w io.Writer, g *topology.Graph, name func(int) string) error {
			return WriteNet(w, g, NetOptions{Name: name})
		},
	}
	Lst = &Format{
		Name:     "a subnet.lst",
		ownsLine: func(line string) bool { return strings.HasPrefix(line, "{") && lstLine.MatchString(line) },
		read:     func(in input) (*Contents, error) { return in.readListing(in.parseLst, false) },
		Write:    writeLst,
	}
)

var formats = []*Format{
	Net,
	{ // ibnetdiscover -p
		ownsLine: isPortsLine,
		read:     func(in input) (*Contents, error) { return in.readListing(in.parsePorts, true) },
	},
	Lst,
	{Name: "the output of iblinkinfo", ownsLine: isLinkInfoLine, read: readLinkInfo},
	{Name: "ibdiagnet2's folder, db_csv or net_dump", ownsLine: ibdiagnet.IsDatabaseLine, read: readIbdiagnet(ibdiagnet.ReadDatabase)},
	{ownsLine: ibdiagnet.IsNetDumpLine, read: readIbdiagnet(ibdiagnet.ReadNetDump)},
	{
		Name:     "an IBDM .topo file",
		ownsText: func(in input) bool { return isTopo(in.text, in.library) },
		read:     func(in input) (*Contents, error) { return readTopo(in.builder, in.text, in.library) },
	},
}

// input is a file that is being read.
type input struct {
	*builder
	name    string
	text    *textfile.Dump
	library *ibnl.Library
}

// detect returns the format of the first line that belongs to one, or nil.
func detect(in input) *Format {
	for _, line := range in.text.Lines() {
		for _, format := range formats {
			if format.ownsLine != nil && format.ownsLine(line) {
				return format
			}
		}
	}
	for _, format := range formats {
		if format.ownsText != nil && format.ownsText(in) {
			return format
		}
	}
	return nil
}

func formatNames() string {
	var names []string
	for _, format := range formats {
		if format.Name != "" {
			names = append(names, format.Name)
		}
	}
	return strings.Join(names[:len(names)-1], ", ") + " or " + names[len(names)-1]
}

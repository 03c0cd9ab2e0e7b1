package commands

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/inspect/diag"
	"isrsh/shell"
)

// saKind is a kind of record that saquery asks for by name.
type saKind struct {
	name, alias string
	// flag, if any, stands for the name.
	flag shell.Flag
	// like makes the record to compare with.
	like func(*saRequest) mad.Record
}

func saKinds() []saKind {
	return []saKind{
		{"ClassPortInfo", "CPI", shell.Flag{Short: "-c", Help: "What subnet administration supports"}, func(*saRequest) mad.Record { return &mad.SAInfo{} }},
		{"NodeRecord", "NR", shell.Flag{Short: "-N", Help: "Node records"}, func(r *saRequest) mad.Record { return &mad.NodeRecord{LID: r.lid(0, mad.ByLID)} }},
		{"PathRecord", "PR", shell.Flag{Short: "-p", Help: "Path records"}, (*saRequest).path},
		{"ServiceRecord", "SR", shell.Flag{Short: "-S", Help: "Service records"}, func(*saRequest) mad.Record { return &mad.ServiceRecord{} }},
		{"InformInfoRecord", "IIR", shell.Flag{Short: "-I", Help: "Subscriptions"}, (*saRequest).subscription},
		{"LinkRecord", "LR", shell.Flag{Short: "-x", Help: "Link records"}, func(r *saRequest) mad.Record {
			return &mad.LinkRecord{
				FromLID: r.lid(0, mad.ByLID), FromPort: r.byte(0, 1, mad.LinkByFromPort), ToLID: r.lid(1, mad.LinkByToLID), ToPort: r.byte(1, 1, mad.LinkByToPort),
			}
		}},
		{name: "MCMemberRecord", alias: "MCMR", like: (*saRequest).member},
		{name: "SwitchInfoRecord", alias: "SWIR", like: func(r *saRequest) mad.Record { return &mad.SwitchInfoRecord{LID: r.lid(0, mad.ByLID)} }},
		{name: "SMInfoRecord", alias: "SMIR", like: func(r *saRequest) mad.Record { return &mad.SMInfoRecord{LID: r.lid(0, mad.ByLID)} }},
		{name: "PortInfoRecord", alias: "PIR", like: func(r *saRequest) mad.Record {
			return &mad.PortInfoRecord{LID: r.lid(0, mad.ByLID), Port: r.byte(0, 1, mad.PortByNumber), Options: r.byte(0, 2, mad.PortByOptions)}
		}},
		{name: "SL2VLTableRecord", alias: "SL2VL", like: func(r *saRequest) mad.Record {
			return &mad.SLToVLRecord{LID: r.lid(0, mad.ByLID), InPort: r.byte(0, 1, mad.SLToVLByInPort), OutPort: r.byte(0, 2, mad.SLToVLByOutPort)}
		}},
		{name: "PKeyTableRecord", alias: "PKTR", like: func(r *saRequest) mad.Record {
			return &mad.PKeyRecord{LID: r.lid(0, mad.ByLID), Port: r.byte(0, 1, mad.PKeysByPort), Block: r.part(0, 2, 16, mad.PKeysByBlock)}
		}},
		{name: "VLArbitrationTableRecord", alias: "VLAR", like: func(r *saRequest) mad.Record {
			return &mad.ArbitrationRecord{LID: r.lid(0, mad.ByLID), Port: r.byte(0, 1, mad.ArbitrationByPort), Block: r.byte(0, 2, mad.ArbitrationByBlock)}
		}},
		{name: "LFTRecord", alias: "LFTR", like: func(r *saRequest) mad.Record {
			return &mad.LFTRecord{LID: r.lid(0, mad.ByLID), Block: r.part(0, 1, 16, mad.LFTByBlock)}
		}},
		{name: "MFTRecord", alias: "MFTR", like: func(r *saRequest) mad.Record {
			return &mad.MFTRecord{LID: r.lid(0, mad.ByLID), Position: uint8(r.part(0, 1, 4, mad.MFTByPosition)), Block: uint32(r.part(0, 2, 9, mad.MFTByBlock))}
		}},
		{name: "GUIDInfoRecord", alias: "GIR", like: func(r *saRequest) mad.Record {
			return &mad.GUIDInfoRecord{LID: r.lid(0, mad.ByLID), Block: r.byte(0, 1, mad.GUIDsByBlock)}
		}},
	}
}

func saqueryCommands() []*shell.Command {
	var names, aliases []string
	var flags []shell.Flag
	for _, kind := range saKinds() {
		if names, aliases = append(names, kind.name), append(aliases, kind.alias); kind.flag.Short != "" {
			flags = append(flags, kind.flag)
		}
	}
	return list(query("saquery [RECORD [WHICH [TO]]]", "Ask subnet administration for records, by default those of nodes", saquery,
		shell.Arg{Name: "RECORD", Help: "A kind of record (" + strings.Join(aliases, ", ") + "), or a node's name",
			Values: func(*shell.Session, string) []string { return names }},
		shell.Arg{Name: "WHICH", Help: "A LID or a node, then any ports and block, as in 4/1/0; for IIR a GID"},
		shell.Arg{Name: "TO", Help: "For LR, the far end as LID/PORT"},
	).flags(append(flags, saqueryFlags()...)...))
}

func saquery(c call) (shell.Result, error) {
	sa := diag.SA{Client: c.Device.Client, Key: shell.Value[uint64](c.Call, "--smkey"), ShowKeys: c.Has("-K"), Names: c.Device.Names(), Warn: c.Warnf}
	r := &saRequest{call: c}
	for _, arg := range []string{"RECORD", "WHICH", "TO"} {
		if c.Has(arg) {
			r.words = append(r.words, c.text(arg))
		}
	}
	switch {
	case c.Has("-s"):
		return sa.ManagerPorts(c.Context())
	case c.Has("-g"):
		return sa.Groups(c.Context())
	case c.Has("-m"):
		sa.Key = c.trustedKey()
		if mlid := r.part(0, 0, 16, 0); r.err == nil {
			return sa.Members(c.Context(), mlid)
		}
		return nil, r.err
	}
	kind, found := r.kind()
	if !found {
		return r.nodes(sa)
	}
	like := kind.like(r)
	if r.err != nil {
		return nil, r.err
	}
	if r.used < len(r.words) {
		c.Warnf("a query for %s has no use for %.40q; saquery ? lists the flags that choose records", kind.name, r.words[r.used])
	}
	if _, isPKeys := like.(*mad.PKeyRecord); isPKeys {
		sa.Key = c.trustedKey()
	}
	return sa.Records(c.Context(), like, r.named)
}

// trustedKey is for what only the trusted may see, and holds no key: the one given, or else this master's own.
func (c call) trustedKey() uint64 {
	if c.Has("--smkey") || !c.manages() {
		return shell.Value[uint64](c.Call, "--smkey")
	}
	return settings.TrustedKey(c.Device.Config.Config())
}

// saRequest turns saquery's words and flags into the components of a record. It keeps the first error.
type saRequest struct {
	call
	words []string
	// used counts those that the kind of record has asked for.
	used  int
	named mad.Components
	err   error
}

func (r *saRequest) kind() (saKind, bool) {
	for _, kind := range saKinds() {
		if len(r.words) > 0 && (strings.EqualFold(r.words[0], kind.name) || strings.EqualFold(r.words[0], kind.alias)) {
			r.words = r.words[1:]
			return kind, true
		}
	}
	for _, kind := range saKinds() {
		if kind.flag.Short != "" && r.Has(kind.flag.Short) || kind.alias == "PR" && (r.Has("--src-to-dst") || r.Has("--sgid-to-dgid")) {
			return kind, true
		}
	}
	return saKind{}, false
}

// nodes serves the flags that look up a node's name, LID or GUID.
func (r *saRequest) nodes(sa diag.SA) (shell.Result, error) {
	var like mad.NodeRecord
	name, view := r.text("RECORD"), diag.WholeNodes
	switch {
	case len(r.words) > 1:
		return nil, fmt.Errorf("%.40q is no kind of record; saquery ? lists them", name)
	case name == "" && slices.ContainsFunc([]string{"-L", "-l", "-G", "-O", "-U"}, r.Has):
		return nil, errors.New("give the name, LID or GUID to look up")
	case r.Has("-O"):
		name, view, like.LID = "", diag.NodeNames, r.lid(0, mad.ByLID)
	case r.Has("-U"):
		like.Info.PortGUID, r.err = mad.ParseGUID(name)
		name, view, r.named = "", diag.NodeNames, mad.NodeByPortGUID
	case r.Has("-L"):
		view = diag.NodeLIDs
	case r.Has("-l"):
		view = diag.FirstNodeLID
	case r.Has("-G"):
		view = diag.NodeGUIDs
	case r.Has("-D"):
		view = diag.AdapterList
	}
	if r.err != nil {
		return nil, r.err
	}
	return sa.Nodes(r.Context(), &like, r.named, name, view)
}

// piece returns a part of a word such as 4/1/0, or "".
func (r *saRequest) piece(word, index int) string {
	if r.used = max(r.used, word+1); word < len(r.words) {
		if parts := strings.Split(r.words[word], "/"); index < len(parts) {
			return parts[index]
		}
	}
	return ""
}

// note names a component that was given, or keeps the reason why it could not be read.
func (r *saRequest) note(component mad.Components, err error) {
	if r.named |= component; r.err == nil {
		r.err = err
	}
}

func (r *saRequest) part(word, index, bits int, component mad.Components) uint16 {
	text := r.piece(word, index)
	if text == "" {
		return 0
	}
	value, err := parseBits(text, bits)
	r.note(component, err)
	return uint16(value)
}

func (r *saRequest) byte(word, index int, component mad.Components) uint8 {
	return uint8(r.part(word, index, 8, component))
}

func (r *saRequest) lid(word int, component mad.Components) uint16 {
	return r.lidOf(r.piece(word, 0), component)
}

// lidOf reads a LID or any NODE.
func (r *saRequest) lidOf(text string, component mad.Components) uint16 {
	if text == "" {
		return 0
	}
	if lid, isLID := parseLID(text); isLID {
		r.note(component, nil)
		return lid
	}
	f, err := r.fabric()
	if r.note(component, err); err != nil {
		return 0
	}
	end, err := f.Resolve(text)
	if r.note(component, err); err != nil {
		return 0
	}
	return f.Graph.EndPort(end).LID
}

func parseBits(text string, bits int) (uint64, error) {
	value, err := strconv.ParseUint(text, 0, bits)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a number from 0 to %#x", text, ^uint64(0)>>(64-bits))
	}
	return value, nil
}

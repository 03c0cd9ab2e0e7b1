package opensmconf

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/pathpolicy"
	"isrsh/internal/ib/topology"
	"isrsh/internal/store/files"
	"isrsh/internal/text/textfile"
	"isrsh/partition"
)

// The options that name a file which has a counterpart here.
const (
	partitionsOption = "partition_config_file"
	rootsOption      = "root_guid_file"
	computeOption    = "cn_guid_file"
	storageOption    = "io_guid_file"
	namesOption      = "node_name_map_name"
	policyOption     = "qos_policy_file"
)

type namedFile struct {
	option string
	// usual is the file that OpenSM reads if the option is missing.
	usual string
	// take adds the edits, and says what they hold. With nothing to say, it has left the file out.
	take func(f *follower, file, text string) (summary string, err error)
}

var namedFiles = []namedFile{
	{partitionsOption, "partitions.conf", (*follower).takePartitions},
	{policyOption, "qos-policy.conf", (*follower).takePolicy},
	{rootsOption, "", (*follower).takeRoots},
	{computeOption, "", (*follower).takeCompute},
	{storageOption, "", (*follower).takeStorage},
	{namesOption, "", (*follower).takeNames},
}

func namesFile(option string) bool {
	return slices.ContainsFunc(namedFiles, func(n namedFile) bool { return n.option == option })
}

// mention is a line that names a file. Its path is empty for "(null)".
type mention struct {
	line int
	path string
}

// Followed is a file that was taken in.
type Followed struct {
	// Option is empty for guid2lid.
	Option string `json:"option,omitempty"`
	File   string `json:"file"`
	Holds  string `json:"holds"`
}

// Site is the switch that imports, and what its user has asked for.
type Site struct {
	Files  files.Files
	Config config.Config
	// Fabric returns the fabric and its end ports. It is called only for a file that needs them.
	Fabric func() (*topology.Graph, []partition.Port, error)
	// LIDFile, if set, is the guid2lid to take in place of one that is found.
	LIDFile                        string
	ReplacePartitions, ReplaceLIDs bool
}

type follower struct {
	*Import
	Site
	// option is the one whose file is being taken.
	option   string
	warnings []string
}

// Follow adds what the named files and guid2lid hold. One that is missing is a warning, and one that is broken an error.
func (found *Import) Follow(site Site) (warnings []string, err error) {
	f := &follower{Import: found, Site: site}
	if err := f.guardLMC(); err != nil {
		return nil, err
	}
	for _, named := range namedFiles {
		f.option = named.option
		if file := f.locate(named); file != "" {
			if err := f.take(file, named.take); err != nil {
				return nil, err
			}
		}
	}
	f.settleRest()
	f.option = ""
	if file := f.locateLIDs(); file != "" {
		err = f.take(file, (*follower).takeLIDs)
	} else if site.ReplaceLIDs && found.lmcLine == 0 {
		err = fmt.Errorf("no %s lies beside %s: name one behind the keyword guid2lid", LIDFile, found.file)
	}
	found.sortOmissions()
	return f.warnings, err
}

// settleRest deals with the settings for which no file was taken, lest they pass for the site's.
func (f *follower) settleRest() {
	lacks := func(option string) bool {
		return !slices.ContainsFunc(f.Followed, func(file Followed) bool { return file.Option == option })
	}
	has := func(decl *config.Decl) bool { return !config.Same(config.Config{}, f.Config, decl) }
	if at, isNamed := f.mentions[policyOption]; lacks(policyOption) && settings.HasPathPolicy(f.Config) {
		if isNamed && at.path == "" {
			f.Edits, f.Taken = append(f.Edits, settings.ReplacePathPolicy(f.Config, pathpolicy.Policy{})...), append(f.Taken, policyOption)
			f.warnf("the QoS policy is removed, since %s says that there is none", f.file)
		} else if isNamed || slices.Contains(f.Taken, "qos") {
			f.warnf("no QoS policy was taken, so this switch's own stays; policy delete removes it")
		}
	}
	if slices.Contains(f.Taken, "routing_engine") {
		if lacks(rootsOption) && has(settings.Spines.Decl) {
			f.warnf("no %s was taken, so this switch's own spine list stays", rootsOption)
		}
		if lacks(computeOption) && has(settings.NonCompute.Decl) {
			f.warnf("no %s was taken, so this switch's own non-compute list stays", computeOption)
		}
	}
	if f.ReplacePartitions && lacks(partitionsOption) {
		f.warnf("no %s was taken, so this switch's own partitions stay", partitionsOption)
	}
}

func (f *follower) take(file string, take func(f *follower, file, text string) (string, error)) error {
	text, err := f.read(file)
	if err != nil {
		return err
	}
	summary, err := take(f, file, text)
	if err != nil || summary == "" {
		return err
	}
	f.Followed = append(f.Followed, Followed{Option: f.option, File: file, Holds: summary})
	if _, isNamed := f.mentions[f.option]; isNamed {
		f.Taken = append(f.Taken, f.option)
	}
	return nil
}

func (f *follower) read(file string) (text string, err error) {
	err = f.Files.Read(file, func(r io.Reader) (err error) {
		text, err = textfile.Read(file, r, textfile.ListLimit)
		return err
	})
	return text, err
}

func (f *follower) warnf(format string, args ...any) {
	f.warnings = append(f.warnings, fmt.Sprintf(format, args...))
}

func warnOf[T error](f *follower, file string, faults []T) {
	const maxWarnings = 10
	for _, fault := range faults[:min(len(faults), maxWarnings)] {
		f.warnf("%v", fault)
	}
	if len(faults) > maxWarnings {
		f.warnf("%s: and %d more such faults", file, len(faults)-maxWarnings)
	}
}

// skip leaves out the file at hand. It warns too, as a script may look at nothing else.
func (f *follower) skip(format string, args ...any) {
	f.leaveOut(f.mentions[f.option].line, f.option, fmt.Sprintf(format, args...))
	f.warnf("%s is left out: %s", f.option, fmt.Sprintf(format, args...))
}

// isInstalled tells an options file that lies where OpenSM reads it from a copy, whose paths are those of another machine.
func (f *follower) isInstalled() bool {
	file, err := f.Files.Absolute(f.file)
	return err == nil && slices.Contains([]string{"/etc/opensm", "/etc/rdma", "/etc/ofa", "/usr/local/etc/opensm"}, path.Dir(file))
}

// locate returns the file that an option stands for, or "".
func (f *follower) locate(named namedFile) string {
	folder := path.Dir(f.file)
	at, isNamed := f.mentions[named.option]
	if beside := path.Join(folder, named.usual); !isNamed && named.usual != "" && f.Files.IsFile(beside) {
		return beside
	}
	if at.path == "" {
		return ""
	}
	// A copy of /etc/opensm has /etc/opensm/site/roots as site/roots or roots.
	var places []string
	for rest, more := strings.TrimLeft(path.Clean(at.path), "/"), true; more; _, rest, more = strings.Cut(rest, "/") {
		places = append(places, path.Join(folder, rest))
	}
	if f.isInstalled() && path.IsAbs(at.path) {
		places = nil
	}
	places = slices.DeleteFunc(append(places, at.path), func(place string) bool { return !f.Files.IsFile(place) })
	if len(places) == 0 {
		if _, err := f.Files.Absolute(at.path); err != nil {
			f.skip("%.200s is outside a remote login's folder; put a copy beside %s", at.path, f.file)
		} else {
			f.skip("there is no file %.200s, nor one of that name beside %s", at.path, f.file)
		}
		return ""
	}
	if first, last := places[0], places[len(places)-1]; first != last {
		ours, _ := f.read(first) // take reports the error
		if other, err := f.read(last); err == nil && other != ours {
			f.warnf("%s: %s is taken, and not %s, which differs", named.option, first, last)
		}
	}
	return places[0]
}

func (f *follower) locateLIDs() string {
	const cached = "/var/cache/opensm/" + LIDFile
	switch beside := path.Join(path.Dir(f.file), LIDFile); {
	case f.LIDFile != "":
		return f.LIDFile
	case f.isInstalled() && f.Files.IsFile(cached):
		return cached
	case f.Files.IsFile(beside):
		return beside
	default:
		return ""
	}
}

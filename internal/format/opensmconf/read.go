// Package opensmconf turns OpenSM's options file, and those that go with it, into settings and back.
package opensmconf

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/text/textfile"
	"isrsh/partition"
	"isrsh/qos"
)

// Import is what a file comes to. Only Edits holds values, since some are secret.
type Import struct {
	Edits []config.Edit `json:"-"`
	// Taken names the options behind the edits.
	Taken []string `json:"taken"`
	// LeftOut has those that bear on security first.
	LeftOut []Omission `json:"left_out"`
	// Followed and Partitions are set by Follow, the latter if it takes any.
	Followed   []Followed       `json:"files"`
	Partitions partition.Policy `json:"-"`
	// Renumbered is how many ports in use get other LIDs by the LMC.
	Renumbered int `json:"ports_with_new_lmc"`

	lmcLine         int
	file            string
	mentions        map[string]mention
	adaptiveOptions []Omission
}

// unsupported is a value that OpenSM takes and the switch does not.
type unsupported string

func (u unsupported) Error() string { return string(u) }

var optionLine = regexp.MustCompile(`^([A-Za-z]\w{0,63})(?:[\s=]+(.*))?$`)

type reader struct {
	Import
	policy               qos.Policy
	namesQoS, enablesQoS bool
	adaptivity           adaptivity
	// omitted has the last line of each option that has no effect here.
	omitted map[string]omitted
}

type omitted struct {
	line          int
	value, advice string
}

// Read takes the manager's settings that a file names. If it has any QoS option,
// it replaces all QoS settings. A broken line is an error that names it.
func Read(file, text string) (Import, error) {
	r := reader{Import: Import{Taken: []string{}, LeftOut: []Omission{}, Followed: []Followed{}, file: file, mentions: map[string]mention{}},
		policy: qos.Policy{}, omitted: map[string]omitted{}}
	for number, line := range textfile.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		parts := optionLine.FindStringSubmatch(line)
		if parts == nil {
			// The line stays out of the message: it may hold a key.
			return Import{}, textfile.Note{File: file, Line: number, Text: "expected an option's name and its value"}
		}
		if err := r.option(number, strings.ToLower(parts[1]), strings.Trim(parts[2], `"'`)); err != nil {
			return Import{}, textfile.Note{File: file, Line: number, Text: fmt.Sprintf("%s: %v", parts[1], err)}
		}
	}
	if r.namesQoS {
		r.addQoSEdits()
	}
	r.addAdaptiveEdit()
	r.listOmissions()
	if len(r.Edits) == 0 && len(r.mentions) == 0 {
		return Import{}, textfile.Note{File: file, Text: "holds no option of opensm.conf that this switch has a setting for"}
	}
	return r.Import, nil
}

func (r *reader) option(line int, name, value string) error {
	if namesFile(name) {
		r.mentions[name] = mention{line, strings.TrimPrefix(value, "(null)")}
		return nil
	}
	value = strings.Join(strings.Fields(value), " ")
	delete(r.omitted, name)
	isQoS, err := r.policy.SetOption(name, value)
	manager, isManager := managerOptions[name]
	switch unset := value == "(null)" || value == "-1"; {
	case name == "qos":
		if r.enablesQoS = strings.EqualFold(value, "TRUE"); !r.enablesQoS && !strings.EqualFold(value, "FALSE") {
			return fmt.Errorf("%.20q is neither TRUE nor FALSE", value)
		}
		r.namesQoS = true
	case unset:
		r.namesQoS = r.namesQoS || isQoS
		return nil
	case isQoS:
		r.namesQoS = true
	case name == "routing_engine":
		err = r.setEngine(line, value)
	case isAdaptiveOption(name):
		err = r.adaptivity.set(line, name, value)
	case isManager:
		err = r.addEdit(manager, value)
		if name == lmcOption {
			r.lmcLine = line
		}
	default:
		err = unsupported(advice(name))
	}
	if reason, leftOut := errors.AsType[unsupported](err); leftOut {
		r.omitted[name] = omitted{line, value, string(reason)}
		return nil
	}
	if !slices.Contains(r.Taken, name) {
		r.Taken = append(r.Taken, name)
	}
	return err
}

// listOmissions passes over defaults, and over what holds here anyway.
func (r *reader) listOmissions() {
	lifetime := config.Config{}.With(r.Edits...).Text(settings.HeadOfQueue.Decl)
	for option, o := range r.omitted {
		holds := option == "honor_guid2lid_file" || option == leafLifetimeOption && sameValue(o.value, lifetime)
		// Beside a tuned lifetime, the default for hosts' ports is a choice, and ours cannot follow it.
		isUsual := isDefault(option, o.value) && (option != leafLifetimeOption || sameValue(lifetime, usualLifetime))
		if !holds && !isUsual {
			r.leaveOut(o.line, option, o.advice)
		}
	}
	r.sortOmissions()
}

func (r *reader) addEdit(option managerOption, value string) error {
	value, err := option.convert(value)
	if err != nil {
		return err
	}
	edit, err := option.decl.Edit("", value)
	r.Edits = append(r.Edits, edit)
	return err
}

// addQoSEdits spells out OpenSM's arbitration defaults, which favour VL 0 while ours favour none.
func (r *reader) addQoSEdits() {
	mode := config.Edit{Decl: settings.QoSMode.Decl}
	if r.enablesQoS {
		mode.Value = "enable"
	}
	if all := r.policy[qos.All]; r.enablesQoS || settings.QoSIsIdle(config.Config{}.With(settings.ReplaceQoSPolicy(r.policy)...)) {
		high, low := qos.Table{{Weight: 4}}, qos.Table{{}}
		for vl := uint8(1); vl < 15; vl++ {
			high, low = append(high, qos.Entry{VL: vl}), append(low, qos.Entry{VL: vl, Weight: 4})
		}
		if all.High == nil {
			all.High = high
		}
		if all.Low == nil {
			all.Low = low
		}
		r.policy[qos.All] = all
	}
	r.Edits = slices.Concat(r.Edits, []config.Edit{mode}, settings.ReplaceQoSPolicy(r.policy))
}

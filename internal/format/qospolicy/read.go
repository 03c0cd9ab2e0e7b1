// Package qospolicy reads and writes OpenSM's qos-policy.conf. The configuration
// holds a policy through settings.ReplacePathPolicy, and gives it back by settings.PathPolicy.
package qospolicy

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"isrsh/internal/ib/pathpolicy"
	"isrsh/internal/text/textfile"
)

const (
	groups = "port-groups"
	levels = "qos-levels"
	rules  = "qos-match-rules"
	ulps   = "qos-ulps"
	setup  = "qos-setup"

	maxNotes = 100
)

// entryOf names the entries of a section.
func entryOf(section string) string { return strings.TrimSuffix(section, "s") }

type line struct {
	number int
	text   string
}

type reader struct {
	file   string
	policy pathpolicy.Policy
	notes  []textfile.Note
	// section and entry are the lines that opened them, or zero.
	section, entry line
	fields         pathpolicy.Fields
	fieldLines     []int
	ruleLines      []int
	// defined has the line of each group and level.
	defined map[[2]string]int
}

// Parse reads a file's text. The notes tell of what has no effect. A file of
// nothing but comments is an error, as is all else that OpenSM rejects whole.
func Parse(file, text string) (pathpolicy.Policy, []textfile.Note, error) {
	r := &reader{file: file, defined: map[[2]string]int{}}
	for l := range statements(text) {
		if err := r.take(l); err != nil {
			return pathpolicy.Policy{}, nil, err
		}
	}
	if err := r.finish(); err != nil {
		return pathpolicy.Policy{}, nil, err
	}
	return r.policy, r.notes, nil
}

// statements yields the lines without their comments. A list goes on in the next line if a comma joins the two.
func statements(text string) iter.Seq[line] {
	return func(yield func(line) bool) {
		var first int
		var parts []string
		for number, text := range textfile.Lines(text) {
			text = strings.TrimSpace(pathpolicy.SplitUnquoted(text, '#')[0])
			if text == "" {
				continue
			}
			if parts != nil && (strings.HasPrefix(parts[0], "use") || !strings.HasSuffix(parts[len(parts)-1], ",") && text[0] != ',' || strings.HasPrefix(text, "end-")) {
				if !yield(line{first, strings.Join(parts, " ")}) {
					return
				}
				parts = nil
			}
			if parts == nil {
				first = number
			}
			parts = append(parts, text)
		}
		if parts != nil {
			yield(line{first, strings.Join(parts, " ")})
		}
	}
}

func (r *reader) errorf(number int, format string, args ...any) error {
	return textfile.Note{File: r.file, Line: number, Text: fmt.Sprintf(format, args...)}
}

func (r *reader) notef(number int, format string, args ...any) {
	switch {
	case len(r.notes) < maxNotes:
		r.notes = append(r.notes, textfile.Note{File: r.file, Line: number, Text: fmt.Sprintf(format, args...)})
	case len(r.notes) == maxNotes:
		r.notes = append(r.notes, textfile.Note{File: r.file, Line: number, Text: "further warnings are left out"})
	}
}

func (r *reader) take(l line) error {
	switch section := r.section.text; {
	case section == "" && slices.Contains([]string{groups, levels, rules, ulps, setup}, l.text):
		r.section = l
	case section == "":
		return r.errorf(l.number, "%.40q is none of the sections %s, %s, %s, %s and %s", l.text, groups, levels, rules, ulps, setup)
	case r.entry.text != "":
		return r.takeField(l)
	case l.text == "end-"+section:
		r.section = line{}
	case section == setup:
		if _, told := r.defined[[2]string{setup}]; !told {
			r.defined[[2]string{setup}] = l.number
			r.notef(r.section.number, "qos-setup is ignored, as it is by OpenSM: config qos sl2vl and vlarb set those tables")
		}
	case section == ulps:
		return r.takeULP(l)
	case l.text == entryOf(section):
		r.entry, r.fields, r.fieldLines = l, nil, nil
	default:
		return r.errorf(l.number, "%.40q stands where %s or end-%s should", l.text, entryOf(section), section)
	}
	return nil
}

func (r *reader) takeULP(l line) error {
	whole, err := pathpolicy.ParseULP(l.text)
	if err != nil {
		return r.errorf(l.number, "%v", err)
	}
	for _, u := range whole.Split() {
		if err := pathpolicy.Fits(u); err != nil {
			return r.errorf(l.number, "%v: put the ports in a port-group", err)
		}
		u.Number = len(r.policy.ULPs) + 1
		r.policy.ULPs = append(r.policy.ULPs, u)
	}
	return r.checkCount(l.number, len(r.policy.ULPs))
}

func (r *reader) checkCount(number, entries int) error {
	if entries > pathpolicy.MaxEntries {
		return r.errorf(number, "%s has more than the limit of %d entries", r.section.text, pathpolicy.MaxEntries)
	}
	return nil
}

func (r *reader) takeField(l line) error {
	if l.text == "end-"+r.entry.text {
		return r.closeEntry()
	}
	field, err := pathpolicy.ParseField(l.text)
	switch {
	case err != nil:
		return r.errorf(l.number, "%v, and the %s of line %d has not ended", err, r.entry.text, r.entry.number)
	case field.Key == "path-bits" && r.section.text == levels:
		r.notef(l.number, "path-bits is ignored, as it is by OpenSM")
		return nil
	case field.Key == "port-name":
		for _, name := range pathpolicy.SplitUnquoted(field.Value, ',') {
			if name = strings.TrimSpace(name); !strings.Contains(name, `"`) && pathpolicy.AsOpenSMReads(name) != name {
				r.notef(l.number, "the port name %.80q loses its spaces, as it does in OpenSM: put it in double quotes", name)
			}
		}
	}
	r.fields, r.fieldLines = append(r.fields, field), append(r.fieldLines, l.number)
	return nil
}

func (r *reader) closeEntry() error {
	var err error
	if r.section.text == rules {
		err = r.addRule()
	} else {
		err = r.addNamed()
	}
	var inField pathpolicy.FieldError
	switch number := r.entry.number; {
	case errors.As(err, &inField):
		return r.errorf(r.fieldLines[inField.Index], "%v", err)
	case err != nil:
		return r.errorf(number, "%v", err)
	default:
		r.entry = line{}
		return r.checkCount(number, max(len(r.policy.Groups), len(r.policy.Levels), len(r.policy.Rules)))
	}
}

func (r *reader) addRule() error {
	rule, err := pathpolicy.NewRule(r.fields)
	rule.Number = len(r.policy.Rules) + 1
	r.policy.Rules, r.ruleLines = append(r.policy.Rules, rule), append(r.ruleLines, r.entry.number)
	return cmp.Or(err, pathpolicy.Fits(rule))
}

// takeName removes the name from the fields.
func (r *reader) takeName() (string, error) {
	isName := func(f pathpolicy.Field) bool { return f.Key == "name" }
	i := slices.IndexFunc(r.fields, isName)
	if i < 0 {
		return "", fmt.Errorf("the %s has no name", r.entry.text)
	}
	name := r.fields[i].Value
	r.fields, r.fieldLines = slices.Delete(r.fields, i, i+1), slices.Delete(r.fieldLines, i, i+1)
	if slices.ContainsFunc(r.fields, isName) {
		return "", fmt.Errorf("the %s has two names", r.entry.text)
	}
	return pathpolicy.ParseEntryName(name)
}

func (r *reader) addNamed() error {
	name, err := r.takeName()
	if err != nil {
		return err
	}
	key := [2]string{r.section.text, pathpolicy.Key(name)}
	first, repeated := r.defined[key]
	if repeated {
		r.notef(r.entry.number, "this %s is ignored, as it is by OpenSM: that of line %d is called %q too", r.entry.text, first, name)
	} else {
		r.defined[key] = r.entry.number
	}
	if r.section.text == groups {
		group, err := pathpolicy.NewGroup(r.fields)
		if group.Name = name; !repeated {
			r.policy.Groups = append(r.policy.Groups, group)
		}
		return err
	}
	level, err := pathpolicy.NewLevel(r.fields)
	if level.Name = name; !repeated {
		r.policy.Levels = append(r.policy.Levels, level)
	}
	return cmp.Or(err, pathpolicy.Fits(level))
}

func (r *reader) finish() error {
	if open := cmp.Or(r.entry, r.section); open.text != "" {
		return r.errorf(open.number, "%s has no end-%[1]s", open.text)
	}
	groupNames, levelNames := r.policy.Names()
	for i, rule := range r.policy.Rules {
		if _, err := rule.Resolve(groupNames, levelNames); err != nil {
			return r.errorf(r.ruleLines[i], "%v", err)
		}
	}
	if !r.policy.HasDefault() {
		return r.errorf(0, `has no default, without which OpenSM ignores the whole file: add a qos-level named DEFAULT, or "default : 0" to qos-ulps`)
	}
	return nil
}

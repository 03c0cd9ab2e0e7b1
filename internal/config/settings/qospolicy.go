package settings

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/ib/pathpolicy"
)

// GroupPart is a port group, or with a Number from 2 on more of its ports than fit one line.
type GroupPart struct {
	Name   string
	Number int
}

var (
	policyNumber = config.Int("N", 1, pathpolicy.MaxEntries)
	policyName   = config.Kind[string]{Placeholder: "NAME", Range: "up to 64 characters", Parse: pathpolicy.ParseEntryName, Format: func(name string) string { return name }}

	groupPartKind = config.Kind[GroupPart]{Placeholder: "NAME", Range: "up to 64 characters; NAME#2 and so on add to the group NAME",
		Format: func(p GroupPart) string {
			if p.Number == 1 {
				return p.Name
			}
			return fmt.Sprintf("%s#%d", p.Name, p.Number)
		},
		Parse: func(text string) (p GroupPart, err error) {
			name, number, isFurther := strings.Cut(text, "#")
			if p.Number = 1; isFurther {
				if p.Number, err = strconv.Atoi(number); err != nil || p.Number < 1 {
					return p, errors.New("behind the # of a port group comes the number of a further part")
				}
			}
			p.Name, err = pathpolicy.ParseEntryName(name)
			return p, err
		}}
)

// The tables of the QoS policy, each entry spelt as one line. What a rule names comes before it, so that a replay finds that.
var (
	PolicyGroups = config.NewTable(policyDecl("port-group"), groupPartKind, policyEntry(pathpolicy.NewGroup))
	PolicyLevels = config.NewTable(policyDecl("level"), policyName, policyEntry(pathpolicy.NewLevel))
	PolicyRules  = config.NewTable(policyDecl("rule"), policyNumber, policyEntry(pathpolicy.NewRule))
	PolicyULPs   = config.NewTable(policyDecl("ulp"), policyNumber, policyText("RULE", `A line of qos-ulps, such as "ipoib, pkey 0x0001 : 2"`, pathpolicy.ParseULP))
)

// PolicySettings are all the tables of the QoS policy.
var PolicySettings = []*config.Decl{PolicyGroups.Decl, PolicyLevels.Decl, PolicyRules.Decl, PolicyULPs.Decl}

func policyDecl(noun string) config.Decl {
	return config.Decl{Key: "qos.policy-" + noun + "s", Scope: config.Fabric, Mode: "qos", Generation: 1, Spell: func(index, value string) []string {
		return []string{"policy", noun, "set", index, value}
	}}
}

func policyEntry[T fmt.Stringer](build func(pathpolicy.Fields) (T, error)) config.Kind[T] {
	return policyText("FIELDS", `Fields as in qos-policy.conf, as "key: value; key: value"`, func(text string) (entry T, err error) {
		fields, err := pathpolicy.ParseFields(text)
		if err != nil {
			return entry, err
		}
		return build(fields)
	})
}

func policyText[T fmt.Stringer](placeholder, help string, parse func(string) (T, error)) config.Kind[T] {
	return config.Kind[T]{Placeholder: placeholder, Range: help, Format: T.String, Parse: func(text string) (T, error) {
		entry, err := parse(text)
		if err != nil {
			return entry, err
		}
		return entry, pathpolicy.Fits(entry)
	}}
}

// PathPolicy returns the rules of qos-policy.conf, whether or not QoS is enabled.
func PathPolicy(c config.Config) (p pathpolicy.Policy) {
	var names []string
	parts := map[string][]pathpolicy.Group{}
	for part, group := range PolicyGroups.All(c) {
		if group.Name = part.Name; parts[part.Name] == nil {
			names = append(names, part.Name)
		}
		parts[part.Name] = append(parts[part.Name], group)
	}
	for _, name := range names {
		p.Groups = append(p.Groups, pathpolicy.Join(parts[name]...))
	}
	for name, level := range PolicyLevels.All(c) {
		level.Name = name
		p.Levels = append(p.Levels, level)
	}
	for number, rule := range PolicyRules.All(c) {
		rule.Number = number
		p.Rules = append(p.Rules, rule)
	}
	for number, ulp := range PolicyULPs.All(c) {
		ulp.Number = number
		p.ULPs = append(p.ULPs, ulp)
	}
	return p
}

// HasPathPolicy reports whether there is one, in force or not.
func HasPathPolicy(c config.Config) bool { return !config.Same(config.Config{}, c, PolicySettings...) }

// PathPolicyApplies reports whether there is one, and QoS is enabled.
func PathPolicyApplies(c config.Config) bool { return QoSMode.Get(c) && HasPathPolicy(c) }

// SamePathPolicy reports whether two configurations have the same policy in force, or none.
func SamePathPolicy(a, b config.Config) bool {
	inA, inB := PathPolicyApplies(a), PathPolicyApplies(b)
	return inA == inB && (!inA || config.Same(a, b, PolicySettings...))
}

// PathMatcher returns the policy that is in force, or nil if there is none or QoS is disabled.
func PathMatcher(c config.Config) *pathpolicy.Matcher {
	if !QoSMode.Get(c) {
		return nil
	}
	return PathPolicy(c).Matcher()
}

// ReplacePathPolicy returns the edits after which c has a valid policy and no other. The zero policy removes it.
func ReplacePathPolicy(c config.Config, p pathpolicy.Policy) (edits []config.Edit) {
	for _, group := range p.Groups {
		for i, part := range group.Split() {
			edits = append(edits, config.Edit{Decl: PolicyGroups.Decl, Index: groupPartKind.Format(GroupPart{group.Name, i + 1}), Value: part.String()})
		}
	}
	for _, level := range p.Levels {
		edits = append(edits, config.Edit{Decl: PolicyLevels.Decl, Index: level.Name, Value: level.String()})
	}
	for _, rule := range p.Rules {
		edits = append(edits, config.Edit{Decl: PolicyRules.Decl, Index: strconv.Itoa(rule.Number), Value: rule.String()})
	}
	for _, ulp := range p.ULPs {
		edits = append(edits, config.Edit{Decl: PolicyULPs.Decl, Index: strconv.Itoa(ulp.Number), Value: ulp.String()})
	}
	for _, change := range config.Diff(c, config.Config{}.With(edits...)) {
		if change.Value == "" && slices.Contains(PolicySettings, change.Decl) {
			edits = append(edits, change.Edit)
		}
	}
	return edits
}

// DeletePolicyEntry returns the edits that remove an entry of one of the PolicySettings, a group with its further parts.
func DeletePolicyEntry(c config.Config, table *config.Decl, index string) (edits []config.Edit) {
	for _, change := range config.Diff(c, config.Config{}) {
		if change.Decl == table && (change.Index == index || strings.HasPrefix(change.Index, index+"#")) {
			edits = append(edits, change.Edit)
		}
	}
	return edits
}

// CheckPathPolicy refuses a change after which a rule names what is not defined, or there is no default.
func CheckPathPolicy(before, after config.Config) error {
	if config.Same(before, after, PolicySettings...) {
		return nil
	}
	return PathPolicy(after).Check()
}

package commands

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/format/qospolicy"
	"isrsh/internal/ib/pathpolicy"
	"isrsh/internal/inspect/lanes"
	"isrsh/shell"
)

var errNoQoSPolicy = errors.New("there is no QoS policy")

func qosPolicyCommands() []*shell.Command {
	const showHelp = "Show the rules that give paths their SL, MTU and rate, in the order in which they are tried"
	file := fileArg("A file in the format of OpenSM's qos-policy.conf")
	declarations := []declaration{
		setting("policy import FILE", "Replace the QoS policy by that of a qos-policy.conf", importQoSPolicy, file),
		action("policy export FILE", "Write the QoS policy to a file that OpenSM takes", exportQoSPolicy, file),
		setting("policy delete", "Remove the QoS policy, so that a path has its partition's SL", deleteQoSPolicy),
		public("qos policy show", showHelp, showQoSPolicy),
		query("policy show", showHelp, showQoSPolicy),
	}
	for _, entry := range []struct {
		*config.Decl
		noun, what string
	}{
		{settings.PolicyGroups.Decl, "port-group", "a port group"}, {settings.PolicyLevels.Decl, "level", "a level"},
		{settings.PolicyRules.Decl, "rule", "a match rule"}, {settings.PolicyULPs.Decl, "ulp", "a rule for a protocol"},
	} {
		index, value := shapeArg(*entry.Index, false), shapeArg(entry.Value, false)
		declarations = append(declarations,
			setting(fmt.Sprintf("policy %s set %s %s", entry.noun, index.Name, value.Name), "Add or replace "+entry.what, func(c call) (shell.Result, error) {
				return nil, c.change(config.Edit{Decl: entry.Decl, Index: c.text(index.Name), Value: c.text(value.Name)})
			}, index, value),
			setting(fmt.Sprintf("policy %s delete %s", entry.noun, index.Name), "Remove "+entry.what, func(c call) (shell.Result, error) {
				edits := settings.DeletePolicyEntry(c.config(), entry.Decl, c.text(index.Name))
				if edits == nil {
					return nil, fmt.Errorf("the QoS policy has no %s %s", entry.noun, c.text(index.Name))
				}
				return nil, c.change(edits...)
			}, index))
	}
	for _, d := range declarations {
		d.since(1)
	}
	return list(declarations...)
}

// reviewQoSPolicy warns of what has no effect or a surprising one. It returns nil if there is no policy, or no fabric to hold it against.
func (c call) reviewQoSPolicy(now config.Config) *lanes.Review {
	if !settings.HasPathPolicy(now) {
		return nil
	}
	f, err := c.fabric()
	if err != nil {
		c.Warnf("the QoS policy was not checked against the fabric: %v", err)
		return nil
	}
	review := lanes.ReviewPolicy(f.Subnet, now, c.Device.NamesUnder(now))
	for _, warning := range lanes.FirstFaults(review.Warnings) {
		c.Warnf("%s", warning)
	}
	return review
}

func sayQoSPolicy(format string, p pathpolicy.Policy) shell.Result {
	groups, levels, rules := len(p.Groups), len(p.Levels), len(p.Rules)+len(p.ULPs)
	return say(map[string]int{"port_groups": groups, "levels": levels, "rules": rules}, format,
		fmt.Sprintf("%s, %s and %s", count(groups, "port group"), count(levels, "level"), count(rules, "rule")))
}

func importQoSPolicy(c call) (shell.Result, error) {
	text, err := c.readText("FILE")
	if err != nil {
		return nil, err
	}
	policy, notes, err := qospolicy.Parse(c.text("FILE"), text)
	if err != nil {
		return nil, err
	}
	c.warnOf(notes)
	if err := c.change(settings.ReplacePathPolicy(c.config(), policy)...); err != nil {
		return nil, err
	}
	return sayQoSPolicy("The QoS policy has %s.", policy), nil
}

func exportQoSPolicy(c call) (shell.Result, error) {
	policy := settings.PathPolicy(c.config())
	if policy.IsEmpty() {
		return nil, errNoQoSPolicy
	}
	if err := c.writeFile(func(w io.Writer) error { return qospolicy.Write(w, policy) }); err != nil {
		return nil, err
	}
	c.reviewQoSPolicy(c.config())
	return sayQoSPolicy("Wrote %s.", policy), nil
}

func deleteQoSPolicy(c call) (shell.Result, error) {
	edits := settings.ReplacePathPolicy(c.config(), pathpolicy.Policy{})
	if edits == nil {
		return nil, errNoQoSPolicy
	}
	return nil, c.change(edits...)
}

type policyGroupRow struct {
	Name string `json:"name"`
	// Ports is nil if the fabric could not be read.
	Ports   *int   `json:"ports"`
	Members string `json:"members"`
}

type policyRuleRow struct {
	Name     string `json:"name"`
	Use      string `json:"use,omitempty"`
	Criteria string `json:"criteria"`
	Level    string `json:"level,omitempty"`
	SL       *int   `json:"sl"`
	Effect   string `json:"effect"`
}

// policyEntry is a line of the policy as it is set: "policy KIND set INDEX VALUE".
type policyEntry struct {
	Kind  string `json:"kind"`
	Index string `json:"index"`
	Value string `json:"value"`
}

func policyEntries(now config.Config) (entries []policyEntry) {
	for _, change := range config.Diff(config.Config{}, now) {
		if slices.Contains(settings.PolicySettings, change.Decl) {
			entries = append(entries, policyEntry{change.Decl.Spell("", "")[1], change.Index, change.Value})
		}
	}
	return entries
}

type policyReport struct {
	InForce bool             `json:"in_force"`
	Groups  []policyGroupRow `json:"port_groups"`
	Rules   []policyRuleRow  `json:"rules"`
	// Unused has the levels that no rule gives.
	Unused  []string      `json:"unused_levels"`
	Entries []policyEntry `json:"entries,omitempty"`
}

func showQoSPolicy(c call) (shell.Result, error) {
	now := c.Device.Config.Config()
	policy, review := settings.PathPolicy(now), c.reviewQoSPolicy(now)
	report := policyReport{Groups: []policyGroupRow{}, Rules: []policyRuleRow{}, Unused: []string{}}
	if policy.IsEmpty() {
		return say(report, "There is no QoS policy: a path has its partition's SL."), nil
	}
	if report.InForce = settings.QoSMode.Get(now) && c.manages(); !c.manages() {
		c.Warnf("the subnet manager is %v, so hosts get their paths from another", c.Device.Manager.Snapshot().State)
	}
	report.Entries = policyEntries(now)
	for _, group := range policy.Groups {
		row := policyGroupRow{Name: group.Name, Members: group.String()}
		if review != nil {
			row.Ports = new(review.Ports[group.Name])
		}
		report.Groups = append(report.Groups, row)
	}
	for _, m := range policy.Matcher().Matches {
		row := policyRuleRow{Name: m.Name, Use: m.Use, Criteria: m.Criteria, Level: m.Level.Name, Effect: m.Level.Effect()}
		if m.Level.SL != pathpolicy.Unset {
			row.SL = new(m.Level.SL)
		}
		report.Rules = append(report.Rules, row)
	}
	for _, level := range policy.Levels {
		if !slices.ContainsFunc(report.Rules, func(r policyRuleRow) bool { return r.Level == level.Name }) {
			report.Unused = append(report.Unused, level.Name)
		}
	}
	return report, nil
}

func (r policyReport) WriteText(w io.Writer) {
	if len(r.Groups) > 0 {
		table(r.Groups, "Port group\tPorts\tMembers", "", func(g policyGroupRow) []any {
			if g.Ports == nil {
				return []any{g.Name, "?", g.Members}
			}
			return []any{g.Name, *g.Ports, g.Members}
		}).WriteText(w)
		fmt.Fprintln(w)
	}
	table(r.Rules, "Rule\tLevel\tGives\tTo paths with", "", func(row policyRuleRow) []any {
		criteria := cmp.Or(row.Criteria, "anything else")
		if row.Use != "" {
			criteria += " (" + row.Use + ")"
		}
		return []any{row.Name, cmp.Or(row.Level, "-"), row.Effect, criteria}
	}).WriteText(w)
	if len(r.Unused) > 0 {
		fmt.Fprintf(w, "\nLevels that no rule gives: %s\n", strings.Join(r.Unused, ", "))
	}
}

package pathpolicy

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

var nodeTypes = []string{"CA", "SWITCH", "ROUTER", "ALL", "SELF"}

func parseNodeType(text string) (string, error) {
	if name := strings.ToUpper(strings.TrimSpace(text)); slices.Contains(nodeTypes, name) {
		return name, nil
	}
	return "", fmt.Errorf("%.40q is none of %s", strings.TrimSpace(text), strings.Join(nodeTypes, ", "))
}

// AsOpenSMReads returns a text without its quotes, and without the spaces outside them.
func AsOpenSMReads(text string) string {
	parts := strings.Split(text, `"`)
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.Join(strings.Fields(parts[i]), "")
	}
	return strings.TrimSpace(strings.Join(parts, ""))
}

func parsePortName(text string) (string, error) {
	text = AsOpenSMReads(text)
	slash := strings.LastIndexByte(text, '/')
	if slash < 0 || !strings.HasPrefix(strings.ToUpper(text[slash:]), "/P") {
		return "", fmt.Errorf(`%.80q is no port name such as "node01 HCA-1/P1"`, text)
	}
	node, err := ParseName(text[:slash])
	if err != nil {
		return "", err
	}
	port, err := nodePorts.parse(text[slash+len("/P"):])
	return fmt.Sprintf("%s/P%d", node, port), err
}

// NewGroup makes a group of its fields, all but the name.
func NewGroup(fields Fields) (g Group, err error) {
	err = readers{
		"use": useInto(&g.Use), "port-guid": guids.listInto(&g.GUIDs), "pkey": pkeys.listInto(&g.PKeys),
		"port-name": textsInto(&g.PortNames, parsePortName), "partition": textsInto(&g.Partitions, ParseName), "node-type": textsInto(&g.NodeTypes, parseNodeType),
	}.read("port-group", fields)
	return Join(g), err
}

// Fields is the reverse of NewGroup.
func (g Group) Fields() Fields {
	return Fields{}.with("use", quoted(g.Use)).with("port-guid", guids.spell(g.GUIDs)).with("port-name", quoted(g.PortNames...)).
		with("partition", quoted(g.Partitions...)).with("pkey", pkeys.spell(g.PKeys)).with("node-type", strings.Join(g.NodeTypes, ", "))
}

func (g Group) String() string { return g.Fields().String() }

// NewLevel makes a level of its fields, all but the name.
func NewLevel(fields Fields) (Level, error) {
	l := Level{SL: Unset, Life: Unset}
	err := readers{
		"use": useInto(&l.Use), "sl": numberInto(sls, &l.SL), "mtu-limit": numberInto(mtuCodes, &l.MTU), "rate-limit": numberInto(rateCodes, &l.Rate),
		"packet-life": numberInto(lifeCodes, &l.Life), "pkey": pkeys.listInto(&l.PKeys),
	}.read("qos-level", fields)
	if err == nil && l.SL == Unset {
		err = errors.New("the qos-level has no sl")
	}
	l.PKeys = l.PKeys.merged()
	return l, err
}

// Fields is the reverse of NewLevel.
func (l Level) Fields() Fields {
	unless := func(unset, n int) string {
		if n == unset {
			return ""
		}
		return strconv.Itoa(n)
	}
	return Fields{}.with("use", quoted(l.Use)).with("sl", unless(Unset, l.SL)).with("mtu-limit", unless(0, int(l.MTU))).
		with("rate-limit", unless(0, int(l.Rate))).with("packet-life", unless(Unset, l.Life)).with("pkey", pkeys.spell(l.PKeys))
}

func (l Level) String() string { return l.Fields().String() }

// NewRule makes a rule of its fields.
func NewRule(fields Fields) (r Rule, err error) {
	err = readers{
		"use": useInto(&r.Use), "source": textsInto(&r.Sources, ParseName), "destination": textsInto(&r.Destinations, ParseName),
		"service-id": serviceIDs.listInto(&r.Services), "qos-class": classes.listInto(&r.Classes), "pkey": pkeys.listInto(&r.PKeys),
		"qos-level-name": func(value string) (err error) {
			r.Level, err = ParseName(value)
			return err
		},
	}.read("qos-match-rule", fields)
	if err == nil && r.Level == "" {
		err = errors.New("the qos-match-rule has no qos-level-name")
	}
	r.Services, r.Classes, r.PKeys = r.Services.merged(), r.Classes.merged(), r.PKeys.merged()
	return r, err
}

// Fields is the reverse of NewRule.
func (r Rule) Fields() Fields {
	return Fields{}.with("use", quoted(r.Use)).with("source", quoted(r.Sources...)).with("destination", quoted(r.Destinations...)).
		with("service-id", serviceIDs.spell(r.Services)).with("qos-class", classes.spell(r.Classes)).with("pkey", pkeys.spell(r.PKeys)).
		with("qos-level-name", quoted(r.Level))
}

func (r Rule) String() string { return r.Fields().String() }

package settings

import (
	"errors"
	"fmt"
	"net"
	"regexp"
	"strconv"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/event"
)

// EventGroups lists what a filter may name: each kind of event, and each category.
func EventGroups() (names []string) {
	seen := map[string]bool{}
	for _, entry := range event.Catalogue() {
		for _, name := range []string{entry.Name, entry.CategoryWord()} {
			if !seen[name] {
				seen[name], names = true, append(names, name)
			}
		}
	}
	return names
}

// EventGroup is the name or id of a kind of event, or a category.
var EventGroup = config.Kind[string]{Placeholder: "EVENT", Range: "An event's name or id, or a category", Format: func(name string) string { return name },
	Parse: func(text string) (string, error) {
		for _, entry := range event.Catalogue() {
			if strings.EqualFold(text, entry.Name) || text == strconv.Itoa(entry.ID) {
				return entry.Name, nil
			}
			if strings.EqualFold(text, entry.CategoryWord()) || strings.EqualFold(text, entry.Category) {
				return entry.CategoryWord(), nil
			}
		}
		return "", fmt.Errorf("%.40q is no event or category; event filter show lists them", text)
	}}

var hostPattern = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9._-]{0,252}$`)

// Server is HOST[:PORT], kept with its port.
func Server(defaultPort int) config.Kind[string] {
	return config.Kind[string]{Placeholder: "HOST[:PORT]", Range: fmt.Sprintf("A host's name or address; the port is %d unless given", defaultPort),
		Format: func(address string) string { return address },
		Parse: func(text string) (string, error) {
			host, port, err := net.SplitHostPort(text)
			if err != nil {
				host, port = strings.TrimSuffix(strings.TrimPrefix(text, "["), "]"), strconv.Itoa(defaultPort)
			}
			number, err := strconv.ParseUint(port, 10, 16)
			switch {
			case net.ParseIP(host) == nil && !hostPattern.MatchString(host):
				return "", fmt.Errorf("%.40q is no host name or address", host)
			case err != nil || number == 0:
				return "", errors.New("the port is a number from 1 to 65535")
			}
			return net.JoinHostPort(strings.ToLower(host), strconv.Itoa(int(number))), nil
		}}
}

// Which events leave the switch, as traps and to syslog.
var (
	LeastSeverity = config.NewSetting(config.Decl{
		Key: "events.severity", Scope: config.Own, Mode: "snmp", Noun: "event filter severity", Default: "info", Help: "The least severity that is sent as a trap and to syslog",
	}, config.OneOf(event.Severities...))

	// EventRules has enable for what is sent whatever its severity, and disable for what never is.
	EventRules = config.NewTable(config.Decl{Key: "events.filter", Scope: config.Own, Mode: "snmp", Spell: func(group, rule string) []string {
		return []string{"event", "filter", "set", group, rule}
	}}, EventGroup, config.Toggle())

	SyslogServers = config.NewTable(config.Decl{Key: "events.syslog", Scope: config.Own, Mode: "snmp", Spell: func(address, _ string) []string {
		return []string{"syslog", "add", address}
	}}, Server(514), config.Toggle())
)

// Forwards reports whether an event passes the filter. The end of an alarm goes wherever its start went.
func Forwards(c config.Config, e event.Event) bool {
	kind := e.Kind
	if e.Clears != 0 {
		kind = e.Cleared
		if send, ruled := EventRules.Get(c, e.Name); ruled {
			return send
		}
	}
	for _, group := range []string{kind.Name, kind.CategoryWord()} {
		if send, ruled := EventRules.Get(c, group); ruled {
			return send
		}
	}
	return kind.Severity.AtLeast(LeastSeverity.Get(c))
}

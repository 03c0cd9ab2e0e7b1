package commands

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"isrsh/internal/config/settings"
	"isrsh/internal/snmp"
	"isrsh/shell"
	"isrsh/traps"
)

func showSNMP(c call) (shell.Result, error) {
	engine, err := c.Device.SNMP.Engine()
	if err != nil {
		return nil, err
	}
	fields := append(settingFields(c.Device.Config.Config(), "snmp"),
		field{"engine id", "engine_id", fmt.Sprintf("0x%x", engine.Now().ID)}, field{"engine boots", "engine_boots", engine.Now().Boots})
	parts := []field{{key: "users", value: c.snmpUsers()}, {key: "managers", value: c.trapManagers()}, {key: "received", value: c.snmpDatagrams()}}
	return show(record("", slices.Concat(fields, parts)), func(w io.Writer) {
		record("snmp info is:", fields).WriteText(w)
		for _, part := range parts {
			part.value.(shell.Result).WriteText(w)
			fmt.Fprintln(w)
		}
	}), nil
}

func (c call) snmpUsers() shell.Result {
	type row struct {
		User string `json:"user"`
		Auth string `json:"auth"`
		Priv string `json:"priv"`
	}
	var rows []row
	for user, keys := range settings.SNMPUsers.All(c.Device.Config.Config()) {
		rows = append(rows, row{user, keys.Hash, cmp.Or(keys.Cipher, "none")})
	}
	return table(rows, "User\tAuth\tPriv", "There are no SNMPv3 users.", func(r row) []any { return []any{r.User, r.Auth, r.Priv} })
}

func (c call) trapManagers() shell.Result {
	return table(c.Device.SNMP.Sender.Managers(), "Manager\tAs\tSent\tRetries\tFailed\tDropped\tQueued\tProblem", "There are no managers.", func(m traps.Status) []any {
		return []any{m.Address, settings.TrapManager{Version: m.Version, User: m.User, Inform: m.Inform}, m.Sent, m.Retries, m.Failed, m.Dropped, m.Queued, cmp.Or(m.Problem, "-")}
	})
}

func (c call) snmpDatagrams() shell.Result {
	var outcomes []snmp.Outcome
	agent, listener := map[string]uint64{}, map[string]uint64{}
	key := func(o snmp.Outcome) string { return strings.ReplaceAll(o.String(), " ", "_") }
	for o := range snmp.Outcomes {
		outcomes, agent[key(o)], listener[key(o)] = append(outcomes, o), c.Device.SNMP.AgentStats[o].Load(), c.Device.SNMP.ReceiverStats[o].Load()
	}
	return show(map[string]any{"agent": agent, "trap_listener": listener},
		table(outcomes, "Datagrams received\tAgent\tTrap listener", "", func(o snmp.Outcome) []any { return []any{o, agent[key(o)], listener[key(o)]} }).WriteText)
}

func showTrapLog(c call) (shell.Result, error) {
	asked, err := c.span()
	if err != nil {
		return nil, err
	}
	entries := slices.DeleteFunc(c.Device.SNMP.TrapLog.Entries(), func(n traps.Notification) bool { return !isWithin(asked, n.Time) })
	return table(entries, "Time\tNotification", "The trap log holds nothing of that time.", func(n traps.Notification) []any {
		return []any{c.when(n.Time), n}
	}), nil
}

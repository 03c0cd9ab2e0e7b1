package web

import (
	"encoding/json"
	"slices"

	"isrsh/internal/config"
	"isrsh/internal/text/spelling"
)

func (q request) partitions() error {
	command, name := "partition show", q.query["name"]
	if name != "" {
		command += " " + spelling.Quote(name)
	}
	return q.fromCommand(command, q.list.warnf, func(result json.RawMessage) error {
		items := []json.RawMessage{result}
		if name == "" {
			items = nil
			if err := json.Unmarshal(result, &items); err != nil {
				return err
			}
		}
		page(q, items, itself)
		manager, look := q.device.Manager.Snapshot(), q.device.FreshView
		if manager.Subnet == nil {
			look = q.device.RecentView // the command has just scanned
		}
		f, err := usable(look(q.r.Context()))
		if err != nil {
			return err
		}
		q.tellOfGaps(f)
		managed := manager.Subnet != nil && !manager.LoadedKeys
		if !managed {
			q.list.lacks("these are this switch's settings, and it did not write the fabric's P_Key tables; partition verify reads those")
		}
		for _, problem := range manager.Problems {
			q.list.warnf("the manager reports: %s", problem)
		}
		return q.send(struct {
			*listing
			Managed bool `json:"managed"`
		}{q.list, managed})
	})
}

var scopes = map[config.Scope]string{config.Own: "own", config.Fabric: "fabric"}

// setting is a single setting, or one entry of a table.
type setting struct {
	Setting string `json:"setting"`
	Index   string `json:"index,omitempty"`
	// Value is nil for a secret.
	Value   any    `json:"value,omitempty"`
	Secret  bool   `json:"secret,omitempty"`
	Default bool   `json:"default"`
	Scope   string `json:"scope"`
}

func (q request) config() error {
	return q.inTurn(func() error {
		now := q.device.Config.Current()
		entries := map[*config.Decl][]config.Edit{}
		for _, change := range config.Diff(config.Config{}, now.Config) {
			entries[change.Decl] = append(entries[change.Decl], change.Edit)
		}
		var all []config.Edit
		for _, d := range config.Declared() {
			if d.Index == nil && entries[d] == nil {
				all = append(all, config.Edit{Decl: d})
			}
			all = append(all, entries[d]...)
		}
		all = slices.DeleteFunc(all, func(e config.Edit) bool { return !q.query.allows("scope", scopes[e.Decl.Scope]) })
		page(q, all, func(e config.Edit) setting {
			item := setting{Setting: e.Decl.Key, Index: e.Index, Secret: e.Decl.Secret, Default: e.Value == "", Scope: scopes[e.Decl.Scope]}
			switch {
			case e.Decl.Secret:
			case e.Decl.Index == nil:
				item.Value = e.Decl.Shown(now.Config)
			default:
				item.Value = e.Value
			}
			return item
		})
		if now.Trial != nil {
			q.list.warnf("revision %d is undone unless it is confirmed", now.Trial.Revision)
		}
		if q.device.Config.Unstored() {
			q.list.warnf("this revision is in force, but not yet on disk")
		}
		return q.send(struct {
			*listing
			Revision int `json:"revision"`
		}{q.list, now.Number})
	})
}

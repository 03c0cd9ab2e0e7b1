package commands

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/config/clock"
	"isrsh/internal/config/settings"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/text/spelling"
	"isrsh/shell"
)

func findingCodes() (names []string) {
	for _, code := range health.Checked() {
		names = append(names, code.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func waiverCommands() []*shell.Command {
	code := shell.Arg{Name: "CODE", Help: "A finding's code, as fabric check prints it", Values: func(*shell.Session, string) []string { return findingCodes() },
		Parse: func(text string) (any, error) {
			if name := strings.ToLower(text); slices.Contains(findingCodes(), name) {
				return name, nil
			}
			if nearest := spelling.Nearest(text, findingCodes()); nearest != "" {
				return nil, fmt.Errorf("no finding has the code %.40q; did you mean %q?", text, nearest)
			}
			return nil, fmt.Errorf("no finding has the code %.40q; fabric check prints each one's in brackets", text)
		}}
	nodes := nodeArg("NODES", "Nodes such as gpu[001-064], or all")
	reason := shapeArg(settings.WaiverReason.Shape(), false)
	reason.Help = "Why it is accepted; quote it if it holds spaces"
	until := shell.Arg{Name: "TIME", Help: "How long from now (12h, 30d), or a date (2030-12-31, 2030-12-31T13:45)", Parse: parseMoment}
	return list(
		setting("waiver add CODE NODES reason TEXT [until TIME]", "Accept a finding, so that it fails no check and raises no alarm", addWaiver, code, nodes, reason, until).since(1),
		setting("waiver delete CODE [NODES]", "Remove the waivers of some nodes, or all of a code", deleteWaivers, code, nodes).since(1),
		public("waiver show", "Show the findings that are accepted, and why", showWaivers).since(1),
	)
}

// waivedNodes returns the GUIDs of NODES. A GUID stands for itself, so that a configuration can be replayed while its node is away.
func (c call) waivedNodes() (guids []mad.GUID, err error) {
	text := c.text("NODES")
	if strings.EqualFold(text, settings.AllNodes) {
		return []mad.GUID{0}, nil
	}
	nodes, err := c.allKnown(text)
	for _, node := range nodes {
		guids = append(guids, node.guid)
	}
	return guids, err
}

func addWaiver(c call) (shell.Result, error) {
	guids, err := c.waivedNodes()
	if err != nil {
		return nil, err
	}
	waiver := settings.Waiver{Reason: c.text("TEXT")}
	if now := c.Device.Clock.Now(); c.Has("TIME") {
		until := shell.Value[clock.Moment](c.Call, "TIME")
		if c.draft != nil {
			now = now.In(settings.TimeZone.Get(c.config())) // the file's zone, whatever the switch's is yet
		}
		waiver.Until = until.After(now)
		if c.draft != nil && !until.IsDated() {
			return nil, fmt.Errorf("this waiver would end at another time with each replace: give a date, such as %s", waiver.Until.Format("2006-01-02T15:04"))
		}
	}
	edits := make([]config.Edit, len(guids))
	for i, guid := range guids {
		if edits[i], err = settings.Waivers.Set(settings.WaiverKey{Code: c.text("CODE"), Node: guid}, waiver); err != nil {
			return nil, err
		}
	}
	return nil, c.change(edits...)
}

func deleteWaivers(c call) (result shell.Result, err error) {
	var guids []mad.GUID
	if c.Has("NODES") {
		if guids, err = c.waivedNodes(); err != nil {
			return nil, err
		}
	}
	var edits []config.Edit
	for key := range settings.Waivers.All(c.config()) {
		if key.Code == c.text("CODE") && (guids == nil || slices.Contains(guids, key.Node)) {
			edits = append(edits, settings.Waivers.Delete(key))
		}
	}
	if edits == nil {
		return nil, errors.New("there is no such waiver; waiver show lists them")
	}
	return nil, c.change(edits...)
}

func showWaivers(c call) (shell.Result, error) {
	type row struct {
		Code    string    `json:"code"`
		Node    string    `json:"node"`
		GUID    mad.GUID  `json:"guid,omitempty"`
		Reason  string    `json:"reason"`
		Until   time.Time `json:"until,omitzero"`
		Expired bool      `json:"expired"`
		index   int
	}
	var rows []row
	names := discovered(c.login)
	for key, w := range settings.Waivers.All(c.Device.Config.Config()) {
		r := row{key.Code, key.Node.String(), key.Node, w.Reason, w.Until.In(c.Device.Clock.Zone()), !w.Until.IsZero() && !c.Device.Clock.Now().Before(w.Until), -1}
		if key.Node == 0 {
			r.Node = settings.AllNodes
		} else if names != nil {
			if node, present := names.Graph.Find(key.Node); present {
				r.Node, r.index = names.Name(node), node
			}
		}
		rows = append(rows, r)
	}
	// The text has one line for the nodes that share a waiver, since a host is many.
	var lines []row
	sharing := map[row][]int{}
	for _, r := range rows {
		alike := row{Code: r.Code, Reason: r.Reason, Until: r.Until, Expired: r.Expired}
		if r.index < 0 {
			lines = append(lines, r)
		} else if sharing[alike] = append(sharing[alike], r.index); len(sharing[alike]) == 1 {
			lines = append(lines, alike)
		}
	}
	listing := table(lines, "Code\tNode\tUntil\tReason", "No finding is waived.", func(r row) []any {
		if nodes := sharing[r]; nodes != nil {
			r.Node = naming.Hostlist(names.Names(nodes))
		}
		until := "-"
		if !r.Until.IsZero() {
			until = c.when(r.Until)
		}
		if r.Expired {
			until += " (expired)"
		}
		return []any{r.Code, r.Node, until, r.Reason}
	})
	return show(append([]row{}, rows...), listing.WriteText), nil
}

package traps

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/snmp"
)

// WithGUID returns o with the SNMPv3 engine id 0x8000145605 followed by guid, so that a
// receiver of version 3 traps can be told the id in advance. Otherwise the id is random.
func (o Origin) WithGUID(guid uint64) Origin {
	o.Engine, _ = snmp.OpenEngine(nil, mad.GUID(guid)) // only reading a folder can fail
	return o
}

func (o Origin) withDefaults() Origin {
	if o.Name == nil {
		o.Name = func() string { return "isrsh" }
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	if o.Uptime == nil {
		started := time.Now()
		o.Uptime = func() time.Duration { return time.Since(started) }
	}
	if o.Engine == nil {
		engine := snmp.NewEngine()
		o.Engine = func() (snmp.Clock, error) { return engine, nil }
	}
	return o
}

// Target is a manager to which notifications go.
type Target struct {
	// Address is HOST or HOST:PORT. The port is 162 unless given.
	Address string
	// Version is "v1", "v2c" or "v3". Empty is v3 if there is a User, and else v2c.
	Version string
	// Community is for v1 and v2c. Empty is "public".
	Community string
	User      User
	// Inform asks for an acknowledgement, and sends again if none comes.
	Inform bool
}

// SetTargets replaces the managers, or leaves them as they are if any target is wrong.
func (s *Sender) SetTargets(targets ...Target) error {
	if s.origin.Now == nil {
		return errors.New("a Sender must come from NewSender")
	}
	var c config.Config
	for _, t := range targets {
		edits, err := t.edits(c)
		if err != nil {
			return fmt.Errorf("target %q: %w", t.Address, err)
		}
		c = c.With(edits...)
	}
	s.Configure(c)
	return nil
}

// edits returns those that add the target to the ones in c.
func (t Target) edits(c config.Config) ([]config.Edit, error) {
	hasUser, version := t.User != User{}, "v2c"
	if hasUser {
		version = "v3"
		if err := t.User.check(); err != nil {
			return nil, err
		}
	}
	manager, err := settings.TrapManagers.Set(t.Address, settings.TrapManager{Version: cmp.Or(t.Version, version), User: t.User.Name, Inform: t.Inform})
	if err != nil {
		return nil, err
	}
	if _, taken := settings.TrapManagers.Get(c, manager.Index); taken {
		return nil, errors.New("the address is given twice")
	}
	if !hasUser {
		community, err := settings.ManagerCommunities.Set(t.Address, cmp.Or(t.Community, settings.Community.Default))
		return []config.Edit{manager, community}, err
	}
	if t.Community != "" {
		return nil, errors.New("v3 has a user, and no community")
	}
	if keys, known := settings.SNMPUsers.Get(c, t.User.Name); known && keys != t.User.keys() {
		return nil, fmt.Errorf("the user %s has other keys in an earlier target", t.User.Name)
	}
	user, err := settings.SNMPUsers.Set(t.User.Name, t.User.keys())
	return []config.Edit{manager, user}, err
}

// Event is what a notification tells of. An sm.Event converts to it.
type Event struct {
	// Time is now if it is zero.
	Time time.Time
	// Name is a kind of event, such as "link-down" or "test". Severity is
	// "info", "warning" or "critical"; empty is that of the kind.
	Name, Severity string
	// Source names what it concerns. Empty is the origin.
	Source, Message string
	// Nodes has the GUIDs of the nodes that it concerns.
	Nodes []uint64
	// Alarm is the id of the alarm that it raises or clears, or 0.
	Alarm uint64
}

// Notify queues an event for every target, and never waits. Managers tells how it fared.
func (s *Sender) Notify(e Event) error {
	catalogue := event.Catalogue()
	i := slices.IndexFunc(catalogue, func(entry event.Entry) bool { return entry.Name == e.Name })
	if i < 0 {
		return fmt.Errorf("there is no kind of event %q", e.Name)
	}
	// A notification has one variable for the alarm, whether that is raised or cleared.
	full := event.Event{Time: e.Time, Kind: catalogue[i].Kind, Subject: event.Subject{Source: e.Source}, Message: e.Message, Sequence: e.Alarm, Raises: e.Alarm != 0}
	full.Severity = cmp.Or(event.Severity(e.Severity), full.Severity)
	if !slices.Contains(event.Severities, full.Severity) {
		return fmt.Errorf("the severity is info, warning or critical, not %q", e.Severity)
	}
	if e.Time.IsZero() && s.origin.Now != nil {
		full.Time = s.origin.Now()
	}
	for _, guid := range e.Nodes {
		full.Nodes = append(full.Nodes, mad.GUID(guid))
	}
	s.Send(full)
	return nil
}

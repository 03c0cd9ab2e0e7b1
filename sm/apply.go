package sm

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/partition"
	"isrsh/qos"
)

// Settings are all that a manager is told. The zero value is the factory's, under which it runs.
type Settings struct {
	// Values holds what differs from the default, by the keys of the [sm] table in
	// config.toml: "priority", "algorithm", "lmc", or "spines.1" for an entry of a table.
	Values map[string]string
	// QoS, unless nil, enables quality of service with this policy.
	QoS qos.Policy
	// Partitions, unless nil, takes the place of the default partition in which
	// all are full members. Members cannot be chosen by rack.
	Partitions partition.Policy
}

// Apply replaces all settings, or none if any is wrong. Unless "mode" is "disable",
// the manager then joins the election, and as master writes to the fabric.
// Sweep waits until that is done.
func (m *Manager) Apply(s Settings) error {
	c, err := s.config()
	if err != nil {
		return err
	}
	m.Configure(c, settings.SMMode.Get(c))
	return nil
}

func (s Settings) config() (config.Config, error) {
	var c config.Config
	for _, key := range slices.Sorted(maps.Keys(s.Values)) {
		edit, err := parseSetting(key, s.Values[key])
		if err != nil {
			return c, fmt.Errorf("%s: %w", key, err)
		}
		c = c.With(edit)
	}
	if settings.AdaptiveMask.Get(c) != 0 {
		return c, errors.New("adaptive-routing: it is only for a switch's own emulated fabric, since the vendors' datagrams for it are not public")
	}
	if s.QoS != nil {
		if err := s.QoS.Validate(); err != nil {
			return c, fmt.Errorf("QoS: %w", err)
		}
		c = c.With(settings.ReplaceQoSPolicy(s.QoS)...).With(config.Edit{Decl: settings.QoSMode.Decl, Value: "enable"})
	}
	if s.Partitions != nil {
		if err := s.Partitions.Validate(); err != nil {
			return c, fmt.Errorf("partitions: %w", err)
		}
		c = c.With(settings.ReplacePolicy(c, s.Partitions)...)
		// A port that a policy does not name is a limited member of the default partition, where the factory has it full.
		if s.Partitions.Find(partition.DefaultKey).Membership(partition.Port{}) == partition.Limited {
			c = c.With(settings.Admit(partition.DefaultName, partition.All, partition.Limited))
		}
		if _, err := settings.CheckPartitions(c); err != nil {
			return c, fmt.Errorf("partitions: %w", err)
		}
	}
	return c, nil
}

func parseSetting(key, value string) (config.Edit, error) {
	name, index, hasIndex := strings.Cut(key, ".")
	for _, d := range config.Declared() {
		if d.Key == "sm."+name && (d.Index != nil || !hasIndex) {
			return d.Edit(index, value)
		}
	}
	return config.Edit{}, errors.New("there is no such setting")
}

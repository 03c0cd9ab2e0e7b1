package device

import (
	"fmt"
	"strings"

	"isrsh/internal/account"
	"isrsh/internal/config"
)

// ForbidFactoryPasswords is for a switch that can be reached from other hosts.
// It fails if a factory password stands, and else refuses any change that would bring one back.
func (d *Device) ForbidFactoryPasswords() error {
	d.Config.Guard(func(_, after config.Config) error {
		if standing := account.FactoryPasswords(after); standing != nil {
			return fmt.Errorf("that would bring back the factory password of %s, while the switch listens beyond loopback", strings.Join(standing, ", "))
		}
		return nil
	})
	if standing := account.FactoryPasswords(d.Config.Config()); standing != nil {
		return fmt.Errorf(`that is no loopback address, and the factory password of %s still stands; change each with "password update", or give --allow-factory-passwords`,
			strings.Join(standing, ", "))
	}
	return nil
}

// FabricID identifies the fabric that the options name, or is "" if they name none.
func (o Options) FabricID() string {
	if o.Source == nil {
		return ""
	}
	return o.Source.Graph.Fingerprint()
}

// CheckFabric refuses a FabricID other than that of the fabric that the switch is on.
func (d *Device) CheckFabric(id string) error {
	if id != "" && id != d.Emulator.Origin() {
		return fmt.Errorf(`the running switch holds another fabric (%s); give another --state, or replace it with "emulator load"`, d.FabricLabel())
	}
	return nil
}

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

package account

import (
	"errors"
	"fmt"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
)

// ForbidFactoryPasswords is for a switch that can be reached from other hosts.
// It fails if a factory password stands, and else refuses any change that would bring one back.
func ForbidFactoryPasswords(store *config.Store) error {
	store.Guard(func(_, after config.Config) error {
		if standing := FactoryPasswords(after); standing != nil {
			return fmt.Errorf("that would bring back the factory password of %s, while the switch listens beyond loopback", strings.Join(standing, ", "))
		}
		return nil
	})
	if standing := FactoryPasswords(store.Config()); standing != nil {
		return fmt.Errorf(`that is no loopback address, and the factory password of %s still stands; change each with "password update", or give --allow-factory-passwords`,
			strings.Join(standing, ", "))
	}
	return nil
}

// ErrFactoryCommunity refuses a listener that other hosts could reach with the community that everybody knows.
var ErrFactoryCommunity = errors.New(`that is no loopback address, and the factory community still stands; change it with "config snmp community set"`)

// ForbidFactoryCommunity is to SNMP what ForbidFactoryPasswords is to logins.
func ForbidFactoryCommunity(store *config.Store) error {
	store.Guard(func(_, after config.Config) error {
		if settings.FactoryCommunity(after) {
			return errors.New("that would bring back the factory community, while the switch listens for SNMP beyond loopback")
		}
		return nil
	})
	if settings.FactoryCommunity(store.Config()) {
		return ErrFactoryCommunity
	}
	return nil
}

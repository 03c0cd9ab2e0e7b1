package device

import (
	"errors"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/manager/lids"
)

// guardConfig lets the parts refuse the settings that they could not follow.
func (d *Device) guardConfig() {
	for _, guard := range []func(before, after config.Config) error{
		d.checkLIDs, settings.CheckReservedLIDs, d.checkAdaptive, settings.CheckRacks, settings.CheckAddresses, checkPartitions, settings.CheckPathPolicy,
	} {
		d.Config.Guard(guard)
	}
}

func (d *Device) checkLIDs(before, after config.Config) error {
	if subnet, lmc := d.Manager.Snapshot().Subnet, settings.LMC.Get(after); subnet != nil && lmc > settings.LMC.Get(before) {
		return lids.CheckRoom(subnet, lmc)
	}
	return nil
}

func (d *Device) checkAdaptive(_, after config.Config) error {
	if d.IsLive() && settings.AdaptiveMask.Get(after) != 0 {
		return errors.New("adaptive routing cannot be set on a real fabric: the vendors' datagrams for it are not public")
	}
	return nil
}

func checkPartitions(before, after config.Config) error {
	if settings.SameMemberships(before, after) {
		return nil
	}
	_, err := settings.CheckPartitions(after)
	return err
}

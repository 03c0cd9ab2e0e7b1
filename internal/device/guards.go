package device

import (
	"errors"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/manager/lids"
	"isrsh/internal/manager/pkeys"
)

// guardConfig lets the parts refuse the settings that they could not follow.
func (d *Device) guardConfig() {
	for _, guard := range []func(before, after config.Config) error{
		d.checkLIDs, d.checkAdaptive, settings.CheckNodeNames, settings.CheckRacks, settings.CheckAddresses, d.checkPartitions,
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

func (d *Device) checkPartitions(before, after config.Config) error {
	if settings.SameMemberships(before, after) {
		return nil
	}
	policy, err := settings.CheckPartitions(after)
	subnet := d.knownSubnet()
	if err != nil || subnet == nil {
		return err
	}
	earlier := func() pkeys.Intent { return pkeys.Intent{Policy: settings.Policy(before), Names: d.NamesUnder(before)} }
	return pkeys.CheckRoom(subnet, earlier, pkeys.Intent{Policy: policy, Names: d.NamesUnder(after)})
}

package commands

import (
	"fmt"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/shell"
	"isrsh/sm"
)

func managerCommands() []*shell.Command {
	return list(
		public("sm-info show", "Show the subnet manager's settings and state", showManager).from(recalled),
		public("sm-list show", "Show the master and every other subnet manager of the fabric", listManagers),
		action("sm-info sm-initiate-fabric-configuration set", "Discover the whole fabric again, and compute all routes from scratch", reconfigure).from(recalled),
	)
}

func showManager(c call) (shell.Result, error) {
	d := c.Device
	snapshot := d.Manager.Snapshot()
	fields := []field{{"smName", "name", d.Name()}, {"port guid", "port_guid", d.Identity().PortGUID}, {"sm state", "state", snapshot.State}}
	if err := d.PortError(); err != nil {
		// A master may need a moment to step down.
		fields[len(fields)-1].value = mad.SMNotActive
		fields = append(fields, field{"port error", "port_error", err.Error()})
	} else if snapshot.State == mad.SMStandby {
		fields = append(fields, field{"master guid", "master_guid", snapshot.Master})
	}
	for _, f := range settingFields(d.Config.Config(), "sm") {
		switch fields = append(fields, f); f.key {
		case "mode":
			fields[len(fields)-1].value = toggleText(d.SMEnabled()) // --sm may overrule what is stored
		case "algorithm":
			fields = append(fields, field{"active algorithm", "active_algorithm", snapshot.Routing.Plan.Origin()})
		case "topology":
			fields = append(fields, field{"active topology", "active_topology", topologyText(snapshot.Routing.Plan)})
		}
	}
	return record("subnet manager info is:", fields, field{"sm activity", "activity", d.Manager.Activity()}), nil
}

func toggleText(on bool) string {
	if on {
		return "enable"
	}
	return "disable"
}

func topologyText(plan *routing.Plan) string {
	switch {
	case plan == nil || plan.Engine == "":
		return "unknown"
	case plan.Stages == 0:
		return "irregular"
	case plan.Stages == 1:
		return "single switch"
	default:
		return fmt.Sprintf("%d-stage-CLOS", plan.Stages)
	}
}

// master returns what the manager knows, which is of use only while it is master.
func (c call) master() (*sm.Snapshot, error) {
	if err := c.Device.PortError(); err != nil {
		return nil, err
	}
	snapshot := c.Device.Manager.Snapshot()
	if snapshot.State != mad.SMMaster || snapshot.Subnet == nil {
		return nil, fmt.Errorf("this switch's subnet manager is %v, and only the master can do that", snapshot.State)
	}
	return snapshot, nil
}

func reconfigure(c call) (shell.Result, error) {
	return nil, c.settle(sm.Reconfigure, func() error {
		_, err := c.master()
		return err
	})
}

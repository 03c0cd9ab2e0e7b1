package commands

import (
	"slices"

	"isrsh/shell"
)

func maintenanceMode() *shell.Mode {
	return submode("maintenance", "Update, back up and service the switch", maintenanceCommands())
}

// maintenanceCommands also work in the privileged mode, as on the real switch.
func maintenanceCommands() []*shell.Command {
	return slices.Concat(updateCommands(), backupCommands(), moduleCommands(), taskCommands())
}

// withMaintenance adds the mode and its commands to the privileged mode. It leaves the views to shareViews.
func withMaintenance(privileged *shell.Mode) {
	mode := maintenanceMode()
	privileged.Modes = append(privileged.Modes, mode)
	for _, command := range mode.Commands {
		if !traitsOf(command).public {
			privileged.Commands = append(privileged.Commands, command)
		}
	}
}

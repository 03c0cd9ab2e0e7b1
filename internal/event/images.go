package event

const maintenance = "Maintenance"

// The events of updates.
var (
	ImageStored     = notice(1701, "image-stored", Info, maintenance, "An image passed its check and waits in a bank for a reload")
	UpdateFailed    = notice(1702, "update-failed", Warning, maintenance, "An image could not be fetched or stored, or was refused")
	ImageActivated  = notice(1703, "image-activated", Info, maintenance, "A reload made a new image the active one")
	ImageRolledBack = notice(1704, "image-rolled-back", Info, maintenance, "Someone went back to the earlier image, or withdrew an update")
	ImageFallback   = notice(1705, "image-fallback", Critical, maintenance, "An image failed its check at boot, and another runs in its place")
	BoardFlashed    = notice(1706, "board-flashed", Info, maintenance, "A board's chips were given other firmware and reset")
	Reloaded        = notice(1707, "reloaded", Info, maintenance, "Management restarted, while the fabric went on forwarding")
)

// The events of the switch's tasks.
var (
	TaskStarted = notice(1708, "task-started", Info, maintenance, "A transfer, a reload or work on a module began")
	TaskDone    = notice(1709, "task-done", Info, maintenance, "A task reached its end")
	TaskFailed  = notice(1710, "task-failed", Warning, maintenance, "A task failed, was cancelled, or was cut off when the switch stopped")
)

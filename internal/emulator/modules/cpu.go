package modules

import (
	"runtime"
	"syscall"
	"time"
)

// CPU is the management processor. It is not modelled: these are the figures of this program on its host.
type CPU struct {
	Architecture string  `json:"architecture"`
	Cores        int     `json:"cores"`
	Seconds      float64 `json:"cpu_seconds"`
	MemoryMiB    uint64  `json:"memory_mib"`
}

// ReadCPU returns what management has used so far.
func ReadCPU() CPU {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a wrong argument
	used := time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Round(10 * time.Millisecond)
	return CPU{runtime.GOARCH, runtime.GOMAXPROCS(0), used.Seconds(), (memory.Sys - memory.HeapReleased) >> 20}
}

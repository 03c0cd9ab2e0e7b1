package emulator

import (
	"errors"

	"isrsh/internal/fabric"
	"isrsh/internal/mad"
	"isrsh/internal/modules"
	"isrsh/internal/naming"
)

// Bay returns the chassis, for reading it. Changes go through Refit.
func (e *Emulator) Bay(names map[mad.GUID]string) modules.Bay {
	e.mu.Lock()
	defer e.mu.Unlock()
	now := e.current.Load()
	fitting := now.fitting.Clone()
	return modules.Bay{Fabric: now.hardware, Names: e.Directory(names), Fitting: &fitting}
}

// PowerCycle switches nodes off, calls whileDown, and switches them on again.
// They are never stored as off, so a switch that is killed meanwhile starts whole.
func (e *Emulator) PowerCycle(guids []mad.GUID, whileDown func() error) error {
	var nodes []int
	var hardware *fabric.Fabric
	err := e.Change(nil, false, func(f *fabric.Fabric, names *naming.Directory) error {
		for _, guid := range guids {
			if node, found := names.Graph.Find(guid); found {
				nodes = append(nodes, node)
				f.SetPower(node, false)
			}
		}
		hardware, e.cycling = f, nodes
		return nil
	})
	if err == nil {
		err = whileDown()
	}
	return errors.Join(err, e.Change(nil, false, func(*fabric.Fabric, *naming.Directory) error {
		for _, node := range nodes {
			hardware.SetPower(node, true)
		}
		e.cycling = nil
		return nil
	}))
}

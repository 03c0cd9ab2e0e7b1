package diag

import (
	"context"
	"errors"
	"fmt"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
)

// SetPhys disables a port, or with Polling has it train anew.
func SetPhys(ctx context.Context, client *mad.Client, f view.Fabric, e topology.End, phys mad.PhysState) error {
	var info mad.PortInfo
	route, modifier := f.Subnet.Route(e), f.Subnet.PortModifier(e)
	err := client.Get(ctx, route, mad.AttrPortInfo, modifier, &info)
	if err == nil {
		wish := info.Unchanged()
		wish.Phys = phys
		err = client.Set(ctx, route, mad.AttrPortInfo, modifier, &wish)
		if errors.Is(err, mad.ErrNoAnswer) && info.LocalPort == e.Port {
			return nil // the answer would have come over that very link
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.Port(e), err)
	}
	return nil
}

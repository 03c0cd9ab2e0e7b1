package service

import (
	"context"
	"fmt"
	"slices"

	"isrsh/internal/config/settings"
	"isrsh/internal/emulator/modules"
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
)

// Failover lets the standby management board take over. The fabric goes on forwarding.
func (c *Chassis) Failover(ctx context.Context) error {
	return c.service(func(modules.Bay) error { return c.failOver(ctx) })
}

func (c *Chassis) failOver(ctx context.Context) error {
	var active modules.Module
	if err := c.refit(func(bay modules.Bay) (err error) {
		active, err = bay.Failover()
		return err
	}); err != nil {
		return err
	}
	c.Events.AddAbout(event.Failover, active.Subject(), fmt.Sprintf("%v takes over", active))
	return c.Management.Restart(ctx)
}

// ResetModule resets a board, a router module or a management board. The active one hands over, if it can.
func (c *Chassis) ResetModule(ctx context.Context, name string) error {
	bay, err := c.Bay()
	if err != nil {
		return err
	}
	m, err := bay.Inventory().Find(name)
	if err != nil || m.Kind != modules.ManagementBoard || m.State != modules.OK {
		return c.ResetBoard(ctx, name, nil)
	}
	return c.service(func(bay modules.Bay) error {
		c.Events.AddAbout(event.ModuleReset, m.Subject(), fmt.Sprintf("%v was reset", m))
		if !m.Active {
			return nil
		}
		if _, err := bay.Inventory().Standby(); err == nil {
			return c.failOver(ctx)
		}
		return c.Management.Restart(ctx)
	})
}

// ResetBoard routes traffic round a board, resets its chips, and returns once it is routed again.
// While the chips are off it calls whileDown, which may be nil; they come back even if that fails.
func (c *Chassis) ResetBoard(ctx context.Context, name string, whileDown func() error) error {
	c.working.Lock()
	defer c.working.Unlock()
	bay, err := c.Bay()
	if err != nil {
		return err
	}
	board, err := bay.Inventory().Resettable(name)
	if err != nil {
		return err
	}
	if err = c.cycle(ctx, bay, board.Chips, whileDown); isMade(err) {
		c.Events.AddAbout(event.ModuleReset, board.Subject(), fmt.Sprintf("%v was reset", board), board.Chips...)
	}
	return err
}

// cycle drains chips without a revision, and takes them through a reset.
func (c *Chassis) cycle(ctx context.Context, bay modules.Bay, chips []mad.GUID, whileDown func() error) error {
	if whileDown == nil {
		whileDown = func() error { return nil }
	}
	g := bay.Names.Graph
	var links []settings.Socket
	for _, guid := range chips {
		node, _ := g.Find(guid)
		for port, peer := range g.Nodes[node].Links() {
			if g.Nodes[node].IsSwitch() && g.Nodes[peer.Node].IsSwitch() {
				links = append(links, settings.Socket{Node: guid, Port: port})
			}
		}
	}
	// Once begun, the work is seen through: an interrupt must not leave a board unrouted.
	steady := context.WithoutCancel(ctx)
	return c.Management.RouteRound(ctx, links, func() error {
		if slices.Contains(chips, g.Nodes[bay.Names.Home].GUID) {
			return c.Management.PauseInTheDark(steady, func() error { return c.Emulator.PowerCycle(chips, whileDown) })
		}
		return c.Emulator.PowerCycle(chips, func() error {
			if err := c.Management.Rediscover(steady); err != nil {
				return err
			}
			return whileDown()
		})
	})
}

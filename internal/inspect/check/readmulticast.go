package check

import (
	"context"

	"isrsh/internal/config/settings"
	"isrsh/internal/inspect/diag"
)

func (r *reader) readMulticast(ctx context.Context) (err error) {
	e := r.e
	if e.lackIf(r.Background, inBackground, multicast); e.lacking[multicast] != "" {
		return nil
	}
	// Only our own manager is sure to tell the members. Without them, the ports that the tables deliver to count as such.
	if e.manages {
		e.groups, _ = diag.SA{Client: r.Client, Key: settings.TrustedKey(r.Config)}.Memberships(ctx, e.Fabric)
	}
	var unread []int
	e.trees, err = e.Subnet.MulticastTrees(ctx, r.Client, func(node int) { unread = append(unread, node) })
	// A tree with a piece missing would look broken.
	switch {
	case len(unread) > 0:
		e.lack("no multicast table can be read of "+e.list(unread), multicast)
	case len(e.Subnet.Silent) > 0 && len(e.trees) > 0:
		e.lack("the trees may pass a node that does not answer", multicast)
	}
	if e.lacking[multicast] != "" {
		e.trees, e.groups = nil, nil
	}
	return err
}

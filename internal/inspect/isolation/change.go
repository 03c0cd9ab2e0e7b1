package isolation

import (
	"context"
	"fmt"
	"io"
	"slices"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/view"
	"isrsh/internal/manager/pkeys"
	"isrsh/internal/text/spelling"
)

// Change is what another policy would do to the fabric.
type Change struct {
	Tables int   `json:"pkey_tables_changed"`
	Gained Pairs `json:"hosts_gaining_each_other"`
	Parted Pairs `json:"hosts_losing_each_other"`

	unread []health.Finding
}

// Foresee compares the tables in the fabric with those of an intent.
func Foresee(ctx context.Context, client *mad.Client, f view.Fabric, intent pkeys.Intent) (Change, error) {
	ports, unread, err := read(ctx, client, f, intent.Names)
	c := Change{unread: unread}
	var classes pkeys.Classes
	for i := range ports {
		port := &ports[i]
		keys, _ := port.Wanted(intent.Policy)
		for side, table := range port.Tables() {
			if !slices.Equal(table.Keys, keys[side]) {
				c.Tables++
			}
		}
		if f.Graph.Nodes[port.Own.End.Node].IsHost() {
			classes.Add(port.Own.End, port.Usable(f.Subnet), pkeys.Set(keys[0]))
		}
	}
	c.Gained = pairsWhere(f, &classes, func(a, b *pkeys.Class) bool { return !pkeys.Connects(a.Now, b.Now) && pkeys.Connects(a.After, b.After) })
	c.Parted = pairsWhere(f, &classes, func(a, b *pkeys.Class) bool { return pkeys.Connects(a.Now, b.Now) && !pkeys.Connects(a.After, b.After) })
	return c, err
}

// Warnings implements shell.Warner.
func (c Change) Warnings() []string {
	if len(c.unread) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s left out; %s", spelling.Count(len(c.unread), "port"), c.unread[0].Cause)}
}

// WriteText implements shell.Result.
func (c Change) WriteText(w io.Writer) {
	fmt.Fprintf(w, "%-30s%d\n", "P_Key tables changed:", c.Tables)
	c.Gained.write(w, "Pairs that gain each other")
	c.Parted.write(w, "Pairs that lose each other")
}

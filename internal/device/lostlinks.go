package device

import (
	"context"

	"isrsh/internal/ib/naming"
	"isrsh/internal/manager/lostlinks"
)

func (d *Device) openLostLinks(context.Context, Options) (err error) {
	last, _ := d.History.LastFabric()
	options := lostlinks.Options{
		Events: d.Events, Folder: d.Folder, Now: d.Clock.Now, Last: lostlinks.Look{Graph: last.Graph, Self: last.Self},
		Directory: func(look lostlinks.Look) *naming.Directory {
			home, _ := look.Graph.Find(look.Self)
			return naming.New(look.Graph, home, d.Names()).WithLabels(d.labels())
		},
	}
	if d.LostLinks, err = lostlinks.Open(options); err == nil {
		d.closers = append(d.closers, d.LostLinks.Close)
	}
	return err
}

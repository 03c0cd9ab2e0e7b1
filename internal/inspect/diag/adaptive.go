package diag

import (
	"context"
	"slices"

	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/view"
)

// Adaptive is how far a fabric routes adaptively.
type Adaptive struct {
	// Of all Switches, so many are Capable, and so many have it Enabled for some of the service levels in SLMask.
	Switches, Capable, Enabled int
	SLMask                     uint16
}

// AskAdaptive asks the switches by our own attribute, so it is not for real hardware.
func AskAdaptive(ctx context.Context, client *mad.Client, f view.Fabric) (Adaptive, error) {
	a := Adaptive{Switches: len(f.Subnet.Switches())}
	asked := slices.DeleteFunc(slices.Clone(f.Subnet.Switches()), func(node int) bool { return !chassis.CanAdapt(&f.Graph.Nodes[node]) })
	err := client.Run(ctx, len(asked), func(i int, request *mad.Packet) {
		request.SMP(f.Subnet.NodeRoute(asked[i]), mad.Get, mad.AttrAdaptiveInfo, 0)
	}, func(_ int, reply *mad.Packet, err error) {
		var info mad.AdaptiveInfo
		if err == nil {
			reply.Load(&info)
		}
		if info.Signature == mad.AdaptiveSignature {
			a.Capable, a.Enabled, a.SLMask = a.Capable+1, a.Enabled+int(min(info.SLMask, 1)), a.SLMask|info.SLMask
		}
	})
	return a, err
}

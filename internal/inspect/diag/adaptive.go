package diag

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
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

// ReadGroups returns the groups of ports among which a switch chooses for some LID. Like AskAdaptive, it is not for real hardware.
func ReadGroups(ctx context.Context, client *mad.Client, f view.Fabric, node int) (groups []routing.PortSet, err error) {
	read := func(attr mad.Attr, blocks int, use func(block int, reply *mad.Packet)) (failure error) {
		err := client.Run(ctx, blocks, func(i int, request *mad.Packet) {
			request.SMP(f.Subnet.NodeRoute(node), mad.Get, attr, uint32(i))
		}, func(i int, reply *mad.Packet, err error) {
			if failure = cmp.Or(failure, err); err == nil {
				use(i, reply)
			}
		})
		return cmp.Or(err, failure)
	}
	var info mad.AdaptiveInfo
	// A switch that refuses the attribute has no groups.
	if err := read(mad.AttrAdaptiveInfo, 1, func(_ int, reply *mad.Packet) { reply.Load(&info) }); errors.Is(err, mad.ErrNoAnswer) {
		return nil, err
	}
	if info.Signature != mad.AdaptiveSignature || info.SLMask == 0 {
		return nil, ctx.Err()
	}
	var used [256]bool
	var block mad.PortGroups
	top := 0
	err = read(mad.AttrAdaptiveTable, f.Graph.TopLID()/mad.LinearBlockSize+1, func(_ int, reply *mad.Packet) {
		for _, number := range reply.Data()[:mad.LinearBlockSize] {
			used[number], top = true, max(top, int(number))
		}
	})
	if err != nil {
		return nil, err
	}
	err = read(mad.AttrAdaptiveGroups, (top+len(block)-1)/len(block), func(i int, reply *mad.Packet) {
		reply.Load(&block)
		for j, set := range block {
			if number := i*len(block) + j + 1; number <= top && used[number] {
				groups = append(groups, set)
			}
		}
	})
	return groups, err
}

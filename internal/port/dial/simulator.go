package dial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/port/ibsim"
)

// attachToSimulator goes by way of the simulator's default node, since a
// simulator knows nodes only by the ids and descriptions in its file.
func attachToSimulator(ctx context.Context, simulator string, at Attachment) (*ibsim.Port, error) {
	first, err := ibsim.Dial(simulator, "")
	if err != nil {
		return nil, err
	}
	node, err := findNode(ctx, first, at)
	if node == nil && err == nil {
		return first, nil
	}
	first.Close()
	// One that cannot be reached from the default node may still be known by this name.
	ids := []string{at.Node}
	if guid, notGUID := mad.ParseGUID(at.Node); notGUID == nil {
		ids = append(ids, fmt.Sprintf("H-%016x", uint64(guid)), fmt.Sprintf("S-%016x", uint64(guid)))
	}
	if err == nil {
		ids = []string{fmt.Sprintf("%c-%016x", "?HSR"[node.Type], uint64(node.GUID)), node.Description}
	}
	var refusal error
	for _, id := range ids {
		port, dialErr := ibsim.Dial(simulator, id)
		if dialErr == nil {
			return port, nil
		}
		refusal = cmp.Or(refusal, dialErr)
	}
	return nil, fmt.Errorf("--attach: %w", errors.Join(err, refusal))
}

// findNode returns nil if the port's own node will do.
func findNode(ctx context.Context, port mad.Port, at Attachment) (*topology.Node, error) {
	client := mad.NewClient(port)
	client.UseMKey(at.MKey)
	client.AddEarlierMKeys(at.EarlierMKeys...)
	var node mad.NodeInfo
	var info mad.PortInfo
	suits := func(kind mad.NodeType, info *mad.PortInfo) bool {
		return kind == mad.Switch && (!at.Manages || info.Capabilities&mad.CapIsSM == 0)
	}
	err := errors.Join(client.Get(ctx, mad.Route{}, mad.AttrNodeInfo, 0, &node), client.Get(ctx, mad.Route{}, mad.AttrPortInfo, 0, &info))
	if at.Node == "" && (err != nil || suits(node.Type, &info)) {
		return nil, nil
	}
	subnet, err := discover.Scan(ctx, client, discover.Options{})
	if err != nil {
		return nil, err
	}
	nodes := subnet.Graph.Nodes
	if at.Node != "" {
		ends, err := naming.New(subnet.Graph, subnet.Self.Node, at.Names).ResolveHost(at.Node)
		if err != nil {
			return nil, err
		}
		return &nodes[ends[0].Node], nil
	}
	switches := subnet.Switches()
	if i := slices.IndexFunc(switches, func(s int) bool { return suits(mad.Switch, subnet.Info(topology.End{Node: s})) }); i >= 0 {
		return &nodes[switches[i]], nil
	}
	return nil, nil
}

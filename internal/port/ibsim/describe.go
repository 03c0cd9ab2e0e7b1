package ibsim

import (
	"context"
	"encoding/binary"

	"isrsh/internal/ib/mad"
)

// describe answers a control message that asks about the client's own port.
func (c *slot) describe(message *control) bool {
	var node mad.NodeInfo
	var port mad.PortInfo
	var keys mad.PKeyBlock
	portNumber := uint32(0)
	if message.Kind == getPortInfo {
		portNumber = uint32(message.Data[0])
	}
	get := func(attr mad.Attr, modifier uint32, into mad.Attribute) bool {
		return c.probe.Get(context.Background(), mad.Route{}, attr, modifier, into) == nil
	}
	if !get(mad.AttrNodeInfo, 0, &node) || !get(mad.AttrPortInfo, portNumber, &port) || !get(mad.AttrPKeyTable, 0, &keys) {
		return false
	}
	data := message.Data[:]
	clear(data)
	switch message.Kind {
	case getPort:
		host.PutUint16(data, port.LID)
		data[2] = byte(port.State)
	case getVendor:
		host.PutUint32(data, node.VendorID)
		host.PutUint32(data[4:], uint32(node.DeviceID))
		host.PutUint32(data[8:], node.Revision)
		copy(data[signatureAt:], signature)
	case getGID:
		binary.BigEndian.PutUint64(data, port.Prefix)
		host.PutUint64(data[8:], uint64(node.GUID))
	case getGUID:
		host.PutUint64(data, uint64(node.GUID))
	case getNodeInfo:
		mad.Encode(data, &node)
	case getPortInfo:
		mad.Encode(data, &port)
	case getPKeys:
		mad.Encode(data, &keys)
	default:
		return false
	}
	return true
}

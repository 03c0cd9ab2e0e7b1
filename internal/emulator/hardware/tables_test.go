package hardware_test

import (
	"errors"
	"reflect"
	"testing"

	"isrsh/internal/ib/mad"
)

func TestTablesHoldWhatIsWritten(t *testing.T) {
	for _, c := range []struct {
		name                    string
		route                   mad.Route
		attr                    mad.Attr
		modifier, same, another uint32
		value                   mad.Attribute
	}{
		{"P_Keys of a switch port", toA, mad.AttrPKeyTable, 2<<16 | 1, 2<<16 | 1, 1<<16 | 1, &mad.PKeyBlock{0x8001, 31: 2}},
		{"P_Keys of a host, which ignores the port", tob, mad.AttrPKeyTable, 0, 7 << 16, 1, &mad.PKeyBlock{0x7fff}},
		{"SL-to-VL of one pair of ports", toA, mad.AttrSLToVL, 1<<8 | 2, 1<<8 | 2, 3<<8 | 2, &mad.SLToVL{1, 15}},
		{"SL-to-VL of all ports", toA, mad.AttrSLToVL, 3<<16 | 1, 5<<8 | 6, 0, &mad.SLToVL{2}},
		{"arbitration", toA, mad.AttrVLArbitration, 1<<16 | 2, 1<<16 | 2, 3<<16 | 2, &mad.ArbitrationBlock{{VL: 1, Weight: 64}}},
		{"multicast", toA, mad.AttrMulticastTable, 3, 3, 2, &mad.MulticastBlock{6}},
		{"forwarding", toA, mad.AttrLinearTable, 767, 767, 766, &mad.GUIDBlock{1, 2}},
	} {
		r := newRig(t)
		read := func(modifier uint32) mad.Attribute {
			value := reflect.New(reflect.TypeOf(c.value).Elem()).Interface().(mad.Attribute)
			r.must(r.Get(r.Context(), c.route, c.attr, modifier, value))
			return value
		}
		var request mad.Packet
		request.SMP(c.route, mad.Set, c.attr, c.modifier)
		request.Store(c.value)
		untouched := read(c.another)
		_, err := r.Query(r.Context(), &request)
		r.must(err)
		if !reflect.DeepEqual(read(c.same), c.value) || !reflect.DeepEqual(read(c.another), untouched) {
			t.Errorf("%s: read %v, and beside it %v", c.name, read(c.same), read(c.another))
		}
	}
}

func TestAgentsRefuse(t *testing.T) {
	r := newRig(t)
	for _, c := range []struct {
		route    mad.Route
		method   mad.Method
		attr     mad.Attr
		modifier uint32
		status   error
	}{
		{toA, mad.Get, 0x7777, 0, mad.StatusBadAttribute},
		{toA, mad.Set, mad.AttrNodeInfo, 0, mad.StatusBadAttribute},
		{tob, mad.Get, mad.AttrSwitchInfo, 0, mad.StatusBadAttribute},
		{tob, mad.Get, mad.AttrSMInfo, 0, mad.StatusBadAttribute},
		{toA, mad.Get, mad.AttrPortInfo, 13, mad.StatusBadValue},
		{toA, mad.Set, mad.AttrLinearTable, 768, mad.StatusBadValue},
		{toA, mad.Get, mad.AttrMulticastTable, mad.MulticastModifier(0, 1), mad.StatusBadValue},
		{toA, mad.Get, mad.AttrPKeyTable, 1, mad.StatusBadValue},
		{toA, mad.Get, mad.AttrSLToVL, 13 << 8, mad.StatusBadValue},
		{toA, mad.Get, mad.AttrVLArbitration, 2<<16 | 1, mad.StatusBadValue},
		{toA, mad.Get, mad.AttrGUIDInfo, 1, mad.StatusBadValue},
		{toA, mad.Delete, mad.AttrNodeInfo, 0, mad.ErrNoAnswer},
	} {
		var request mad.Packet
		request.SMP(c.route, c.method, c.attr, c.modifier)
		if _, err := r.Query(r.Context(), &request); !errors.Is(err, c.status) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

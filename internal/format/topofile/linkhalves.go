package topofile

import (
	"cmp"
	"slices"

	"isrsh/internal/format/ibdiagnet"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// joinHalves finds the far end of each row: by its GUID, or else as the row that tells of the same link the other way round.
func (p *linkInfoParser) joinHalves() error {
	if len(p.halves) == 0 {
		return p.errorf(0, "holds no fabric: it lists no link; give the output of iblinkinfo without -d")
	}
	// An entry is nil if several nodes fit it.
	rows, owners := map[[2]socket]*record{}, map[socket]*record{}
	for _, h := range p.halves {
		enter(rows, [2]socket{h.near, h.far}, h.from)
		enter(owners, socket{lid: h.near.lid, description: h.near.description}, h.from)
	}
	unlisted, first := 0, 0
	var strangers []*record
	for _, h := range p.halves {
		p.line = h.line
		far, answered := rows[[2]socket{h.far, h.near}]
		owner, listed := owners[socket{lid: h.far.lid, description: h.far.description}]
		switch {
		case h.farGUID != 0:
			far = p.record(h.farGUID.String())
		case far != nil:
		case !answered && owner != nil:
			far = owner
		case listed || h.far.lid == "0":
			return p.errorf(h.line, "several ports may be %.70q with LID %s; without a subnet manager's LIDs, give the output of iblinkinfo -l", h.far.description, h.far.lid)
		default:
			far = p.record("LID " + h.far.lid)
		}
		if !answered {
			unlisted, first = unlisted+1, cmp.Or(first, h.line)
			p.describeByLink(far, h)
			strangers = append(strangers, far)
		}
		p.cables = append(p.cables, cable{h.from, far, h.near.port, h.far.port, h.width, h.speed, h.line, [2]string{h.near.description, h.far.description}})
		if err := p.withinLimits(); err != nil {
			return p.errorf(h.line, "%v", err)
		}
	}
	if unlisted > 0 {
		// With --switches-only no adapter has a row, and the cabling is whole all the same.
		harm := ibdiagnet.Unusable
		if slices.ContainsFunc(strangers, func(r *record) bool { return r.node.IsSwitch() }) || slices.ContainsFunc(p.halves, func(h halfLink) bool { return !h.from.node.IsSwitch() }) {
			harm = ibdiagnet.LostCabling
		}
		p.tell(harm, first, "the far end of this link has no row (is the file cut short, or made with --switches-only?), so it is made from what the link says; such links: %d", unlisted)
	}
	return nil
}

func enter[K comparable](m map[K]*record, key K, r *record) {
	if earlier, found := m[key]; found && earlier != r {
		r = nil
	}
	m[key] = r
}

func (p *linkInfoParser) describeByLink(r *record, h halfLink) {
	const mostOnAnAdapter = 2
	if !r.described {
		r.node = topology.Node{Type: mad.Adapter, GUID: h.farGUID, VendorID: uint32(h.farGUID >> 40), Description: h.far.description}
		r.described, r.portGUIDOnly, r.ports = true, true, int(h.far.port)
		a := r.address(h.far.port)
		a.guid = h.farGUID
		p.setLID(a, h.far.lid, 10)
	}
	if h.far.port > mostOnAnAdapter || r.ports != int(h.far.port) {
		r.becomeSwitch()
	}
}

package topofile

import "fmt"

// splitNamesakes makes two nodes of those that a file has under one GUID. They show by one port
// that leads to two places under two descriptions; either alone may be an edit, or a cable that has moved.
func (b *builder) splitNamesakes() {
	type alias struct {
		of   *record
		name string
	}
	each := func(visit func(at **record, near, far socketOf, name string)) {
		for i := range b.cables {
			c := &b.cables[i]
			from, to := socketOf{c.from, c.fromPort}, socketOf{c.to, c.toPort}
			visit(&c.from, from, to, c.names[0])
			visit(&c.to, to, from, c.names[1])
		}
	}
	renamed := map[*record]bool{}
	each(func(_ **record, near, _ socketOf, name string) {
		if name != "" && name != near.of.node.Description && near.of.node.GUID != 0 {
			renamed[near.of] = true
		}
	})
	if len(renamed) == 0 {
		return
	}
	peers := map[socketOf]socketOf{}
	each(func(_ **record, near, far socketOf, name string) {
		if renamed[near.of] && name == near.of.node.Description {
			peers[near] = far
		}
	})
	doubles := map[alias]*record{}
	each(func(_ **record, near, far socketOf, name string) {
		r, key := near.of, alias{near.of, name}
		if peer, taken := peers[near]; taken && peer != far && name != "" && name != r.node.Description && doubles[key] == nil {
			double := b.record(fmt.Sprint(r.id, " as ", name))
			double.node, double.line, double.ports, double.described, double.portGUIDOnly = r.node, r.line, r.ports, r.described, r.portGUIDOnly
			double.node.Description, doubles[key] = name, double
		}
	})
	each(func(at **record, near, _ socketOf, name string) {
		if double := doubles[alias{near.of, name}]; double != nil {
			*at = double
		}
	})
}

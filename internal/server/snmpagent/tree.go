package snmpagent

import (
	"context"
	"slices"
	"sort"

	"github.com/gosnmp/gosnmp"

	"isrsh/internal/snmp"
)

// object is a scalar or a column of a table. One number indexes its instances.
type object struct {
	oid snmp.OID
	// from returns the first instance whose index is at least least, or no value.
	from func(v *lookup, least uint32) (index uint32, value snmp.Value)
}

// lookup is the switch as one request sees it: each table's rows are fetched at most once.
type lookup struct {
	*agent
	ctx  context.Context
	rows map[any]any
}

func scalar(oid snmp.OID, value func(*lookup) snmp.Value) object { return instance(oid, 0, value) }

func instance(oid snmp.OID, index uint32, value func(*lookup) snmp.Value) object {
	return object{oid, func(v *lookup, least uint32) (uint32, snmp.Value) {
		if least > index {
			return 0, snmp.Value{}
		}
		return index, value(v)
	}}
}

func fixed(value snmp.Value) func(*lookup) snmp.Value {
	return func(*lookup) snmp.Value { return value }
}

// table says where rows come from. To add one, declare it, and give its columns to newTree.
type table[R any] struct {
	// fetch returns the rows by rising index.
	fetch func(*lookup) []R
	index func(*R) uint32
}

func (t *table[R]) in(v *lookup) []R {
	rows, fetched := v.rows[t].([]R)
	if !fetched {
		rows = t.fetch(v)
		v.rows[t] = rows
	}
	return rows
}

// column has no instance in a row for which value returns none.
func (t *table[R]) column(oid snmp.OID, value func(*lookup, *R) snmp.Value) object {
	return object{oid, func(v *lookup, least uint32) (uint32, snmp.Value) {
		rows := t.in(v)
		for i := sort.Search(len(rows), func(i int) bool { return t.index(&rows[i]) >= least }); i < len(rows); i++ {
			if found := value(v, &rows[i]); found.Exists() {
				return t.index(&rows[i]), found
			}
		}
		return 0, snmp.Value{}
	}}
}

// tree is all objects, in the order of a walk.
type tree []object

func newTree(groups ...[]object) tree {
	return slices.SortedFunc(slices.Values(slices.Concat(groups...)), func(a, b object) int { return slices.Compare(a.oid, b.oid) })
}

// after returns the objects from the one that holds name, or else from the next.
func (t tree) after(name snmp.OID) tree {
	return t[sort.Search(len(t), func(i int) bool { return name.Under(t[i].oid) || slices.Compare(t[i].oid, name) > 0 }):]
}

func visible(value snmp.Value, version gosnmp.SnmpVersion) bool {
	return value.Exists() && (version != gosnmp.Version1 || value.Type() != gosnmp.Counter64)
}

func (t tree) get(v *lookup, text string, version gosnmp.SnmpVersion) gosnmp.SnmpPDU {
	name, _ := snmp.ParseOID(text)
	rest := t.after(name)
	if len(rest) == 0 || !name.Under(rest[0].oid) {
		return gosnmp.SnmpPDU{Name: text, Type: gosnmp.NoSuchObject}
	}
	if wanted := name[len(rest[0].oid):]; len(wanted) == 1 {
		if index, value := rest[0].from(v, wanted[0]); index == wanted[0] && visible(value, version) {
			return value.At(name)
		}
	}
	return gosnmp.SnmpPDU{Name: text, Type: gosnmp.NoSuchInstance}
}

func (t tree) next(v *lookup, text string, version gosnmp.SnmpVersion) gosnmp.SnmpPDU {
	name, _ := snmp.ParseOID(text)
	for _, o := range t.after(name) {
		least := uint32(0)
		if name.Under(o.oid) && len(name) > len(o.oid) {
			if least = name[len(o.oid)] + 1; least == 0 {
				continue
			}
		}
		if index, value := o.from(v, least); visible(value, version) {
			return value.At(o.oid.Sub(index))
		}
	}
	return gosnmp.SnmpPDU{Name: text, Type: gosnmp.EndOfMibView}
}

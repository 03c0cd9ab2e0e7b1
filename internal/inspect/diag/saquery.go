package diag

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"isrsh/internal/ib/mad"
)

// maxTable is the most bytes of records that saquery takes from any manager.
const maxTable = 256 << 20

// SA is a way to ask the master's subnet administration.
type SA struct {
	Client *mad.Client
	// Key is the SM_Key, or 0 to ask as any host may.
	Key      uint64
	ShowKeys bool
	// Names replace descriptions.
	Names map[mad.GUID]string
	// Warn is told when a table may be incomplete; it may be nil.
	Warn func(format string, args ...any)
}

// request addresses the master.
func (sa SA) request(ctx context.Context, method mad.Method, like mad.Record, named mad.Components) (*mad.Packet, error) {
	lid, err := MasterLID(ctx, sa.Client)
	var request mad.Packet
	request.SARequest(lid, method, like, named)
	request.SetSMKey(sa.Key)
	if _, isPort := like.(*mad.PortInfoRecord); isPort && named.Has(mad.PortByCapabilities) {
		request.SetModifier(mad.AtLeastCapabilities)
	}
	return &request, err
}

func explainSA(err error) error {
	var status mad.Status
	if errors.As(err, &status) && status>>8 != 0 {
		return fmt.Errorf("subnet administration: %s (status 0x%04x)", status.SACause(), uint16(status))
	}
	return fmt.Errorf("subnet administration: %w", err)
}

func (sa SA) table(ctx context.Context, like mad.Record, named mad.Components) (mad.Table, error) {
	request, err := sa.request(ctx, mad.GetTable, like, named)
	if err != nil {
		return mad.Table{}, err
	}
	table, err := sa.Client.GetTable(ctx, request, maxTable)
	if err != nil {
		return table, explainSA(err)
	}
	if table.Partial && sa.Warn != nil {
		sa.Warn("the manager answered in one datagram, without RMPP, so records may be missing")
	}
	return table, nil
}

// recordsLike returns the records that share the named components with like.
func recordsLike[T any, P interface {
	*T
	mad.Record
}](ctx context.Context, sa SA, like P, named mad.Components) ([]T, error) {
	table, err := sa.table(ctx, like, named)
	records := make([]T, table.Len())
	for i := range records {
		table.Load(i, P(&records[i]))
	}
	return records, err
}

// dump is one record as saquery shows it.
type dump struct {
	heading string
	// width is that of a name and its dots. A field without a value is a subheading.
	width  int
	fields []Field
	// body follows the fields as text, and content is the same for JSON.
	body    string
	content []Field
}

// dumps formats each record only when it is written, since a table may have half a million.
type dumps struct {
	heading string
	count   int
	at      func(i int) dump
}

func dumpsOf[T any](records []T, format func(*T) dump) dumps {
	return dumps{count: len(records), at: func(i int) dump { return format(&records[i]) }}
}

func (d dumps) WriteText(w io.Writer) {
	fmt.Fprint(w, d.heading)
	for i := range d.count {
		record := d.at(i)
		text := record.heading
		for _, field := range record.fields {
			if text += "\t\t" + field.Name; field.Value != nil {
				text += fmt.Sprint(dots(record.width-len(field.Name)), field.Value)
			}
			text += "\n"
		}
		if _, err := io.WriteString(w, text+record.body); err != nil {
			return
		}
	}
}

func (d dumps) MarshalJSON() ([]byte, error) {
	objects := make([]json.RawMessage, d.count)
	for i := range objects {
		record, object := d.at(i), map[string]any{}
		for _, field := range append(record.fields, record.content...) {
			if field.Value != nil {
				object[field.Name] = field.Value
			}
		}
		var err error
		if objects[i], err = json.Marshal(object); err != nil {
			return nil, err
		}
	}
	return json.Marshal(objects)
}

// Records shows all the records that share the named components with like, which it overwrites.
func (sa SA) Records(ctx context.Context, like mad.Record, named mad.Components) (Result, error) {
	if info, isInfo := like.(*mad.SAInfo); isInfo {
		return sa.classInfo(ctx, info)
	}
	table, err := sa.table(ctx, like, named)
	if err != nil {
		return nil, err
	}
	return dumps{count: table.Len(), at: func(i int) dump {
		table.Load(i, like)
		return sa.dump(like)
	}}, nil
}

func (sa SA) classInfo(ctx context.Context, info *mad.SAInfo) (Result, error) {
	request, err := sa.request(ctx, mad.Get, info, 0)
	if err != nil {
		return nil, err
	}
	reply, err := sa.Client.Query(ctx, request)
	if err != nil {
		return nil, explainSA(err)
	}
	reply.Load(info)
	return dumpsOf([]mad.SAInfo{*info}, classDump), nil
}

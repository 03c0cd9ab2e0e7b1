package commands

import (
	"bytes"
	"encoding/json"
	"reflect"
	"sync"
	"time"

	"isrsh/shell"
)

// zoned has a result give its times in the switch's zone in JSON, as it does in text. Stored ones come in the zone of their day.
func (c call) zoned(r shell.Result) shell.Result {
	switch plain, isPlain := r.(result); {
	case r == nil || c.Device == nil:
		return r
	case isPlain:
		plain.zone = c.Device.Clock.Zone()
		return plain
	case mayHoldTime(reflect.TypeOf(r)):
		return zonedResult{r, c.Device.Clock.Zone()}
	default:
		return r
	}
}

// zonedResult holds a result that is its own JSON value.
type zonedResult struct {
	shell.Result
	zone *time.Location
}

func (r zonedResult) Warnings() []string {
	if warner, warns := r.Result.(shell.Warner); warns {
		return warner.Warnings()
	}
	return nil
}

func (r zonedResult) MarshalJSON() ([]byte, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(inZone(r.Result, r.zone))
	return encoded.Bytes(), err
}

// Show is the shell's, in the switch's zone.
func (c call) Show(r shell.Result) error { return c.Call.Show(c.zoned(r)) }

// inZone returns a copy of a value in which each time that JSON would show is in a zone.
func inZone(value any, zone *time.Location) any {
	if zone != nil {
		moveTimes(reflect.ValueOf(&value).Elem(), zone)
	}
	return value
}

// moveTimes changes v itself, but copies whatever v may share with others.
func moveTimes(v reflect.Value, zone *time.Location) {
	if !mayHoldTime(v.Type()) || v.IsZero() {
		return
	}
	moved := func(shared reflect.Value) reflect.Value {
		own := reflect.New(shared.Type()).Elem()
		own.Set(shared)
		moveTimes(own, zone)
		return own
	}
	switch kind := v.Kind(); {
	case v.Type() == timeType:
		v.Set(reflect.ValueOf(v.Interface().(time.Time).In(zone)))
	case kind == reflect.Struct:
		for field, part := range v.Fields() {
			if isEncoded(field) {
				moveTimes(part, zone)
			}
		}
	case kind == reflect.Interface:
		v.Set(moved(v.Elem()))
	case kind == reflect.Pointer:
		v.Set(moved(v.Elem()).Addr())
	case kind == reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		for i := range v.Len() {
			moveTimes(v.Index(i), zone)
		}
	case kind == reflect.Map:
		own := reflect.MakeMapWithSize(v.Type(), v.Len())
		for key, entry := range v.Seq2() {
			own.SetMapIndex(key, moved(entry))
		}
		v.Set(own)
	}
}

func isEncoded(field reflect.StructField) bool {
	return field.Tag.Get("json") != "-" && (field.IsExported() || field.Anonymous && field.Type.Kind() == reflect.Struct)
}

var (
	timeType    = reflect.TypeFor[time.Time]()
	timeHolders sync.Map
)

// mayHoldTime spares large results without times a copy.
func mayHoldTime(t reflect.Type) bool {
	// A type that holds itself meets the first answer, which errs on the safe side.
	if known, found := timeHolders.LoadOrStore(t, true); found {
		return known.(bool)
	}
	holds := false
	switch kind := t.Kind(); {
	case t == timeType, kind == reflect.Interface:
		holds = true
	case kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Map:
		holds = mayHoldTime(t.Elem())
	case kind == reflect.Struct && !reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]()):
		for field := range t.Fields() {
			holds = holds || isEncoded(field) && mayHoldTime(field.Type)
		}
	}
	timeHolders.Store(t, holds)
	return holds
}

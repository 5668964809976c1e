package state

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// TestRandomTypesMatchTheFormat holds the plans to a slow encoder that is
// written from docs/state.md and knows nothing of memory.
func TestRandomTypesMatchTheFormat(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typ := drawType(t, 3)
		root, err := compile(typ, refuseFloats)
		require.NoError(t, err)
		ld, loaded := loader{root: root}, reflect.New(typ)
		for range 3 {
			value := reflect.New(typ)
			fill(t, value.Elem())
			encoded := root.append([]byte{}, value.UnsafePointer(), 1, 0)
			require.Equal(t, encodeSlowly(value.Elem()), encoded, "%v", typ)
			require.NoError(t, ld.load(loaded.UnsafePointer(), encoded))
			require.Equal(t, value.Interface(), loaded.Interface())

			end := 0
			for field := range root.inspect(encoded, 0) {
				require.Equal(t, end, field.Offset)
				end += field.Size
			}
			require.Equal(t, len(encoded), end)
		}
	})
}

func drawType(t *rapid.T, depth int) reflect.Type {
	shape := rapid.SampledFrom([]string{"struct", "struct", "struct", "array", "slice", "leaf", "leaf"}).Draw(t, "shape")
	switch {
	case depth == 0 || shape == "leaf":
		return reflect.TypeOf(rapid.SampledFrom([]any{
			false, int32(0), uint8(0), int64(0), 0, uint16(0), "", int8(0), int16(0), uint32(0), uint64(0), uint(0),
		}).Draw(t, "leaf"))
	case shape == "array":
		return reflect.ArrayOf(rapid.SampledFrom([]int{2, 0, 1, 3, 19}).Draw(t, "length"), drawType(t, depth-1))
	case shape == "slice":
		elem := drawType(t, depth-1)
		if len(encodeSlowly(reflect.Zero(elem))) == 0 && elem.Size() > 0 {
			return elem
		}
		return reflect.SliceOf(elem)
	}
	fields := make([]reflect.StructField, rapid.SampledFrom([]int{3, 2, 4, 1, 0}).Draw(t, "fields"))
	for i := range fields {
		fields[i] = reflect.StructField{Name: fmt.Sprint("F", i), Type: drawType(t, depth-1)}
		if rapid.IntRange(0, 19).Draw(t, "omit") == 7 {
			fields[i].Tag = `state:"-"`
		}
	}
	return reflect.StructOf(fields)
}

// parts lists the saved fields or the elements of v.
func parts(v reflect.Value) (list []reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.Tag == "" {
				list = append(list, value)
			}
		}
	case reflect.Array, reflect.Slice:
		for i := range v.Len() {
			list = append(list, v.Index(i))
		}
	}
	return list
}

func fill(t *rapid.T, v reflect.Value) {
	switch {
	case v.CanInt():
		v.SetInt(rapid.Int64().Draw(t, "int"))
	case v.CanUint():
		v.SetUint(rapid.Uint64().Draw(t, "uint"))
	case v.Kind() == reflect.Bool:
		v.SetBool(rapid.Bool().Draw(t, "bool"))
	case v.Kind() == reflect.String:
		v.SetString(rapid.StringN(0, 5, -1).Draw(t, "string"))
	case v.Kind() == reflect.Slice:
		if length := rapid.IntRange(-1, 4).Draw(t, "length"); length >= 0 {
			v.Set(reflect.MakeSlice(v.Type(), length, length))
		}
	}
	for _, part := range parts(v) {
		fill(t, part)
	}
}

// alignment is 0 for a type that is not flat.
func alignment(typ reflect.Type) int {
	switch typ.Kind() {
	case reflect.String, reflect.Slice:
		return 0
	case reflect.Array:
		return alignment(typ.Elem())
	case reflect.Struct:
		widest := 1
		for _, part := range parts(reflect.Zero(typ)) {
			if alignment(part.Type()) == 0 {
				return 0
			}
			if len(encodeSlowly(part)) > 0 {
				widest = max(widest, alignment(part.Type()))
			}
		}
		return widest
	case reflect.Int, reflect.Uint:
		return 8
	}
	return int(typ.Size())
}

func encodeSlowly(v reflect.Value) []byte {
	out, le := []byte{}, binary.LittleEndian
	switch {
	case v.CanInt():
		return le.AppendUint64(nil, uint64(v.Int()))[:alignment(v.Type())]
	case v.CanUint():
		return le.AppendUint64(nil, v.Uint())[:alignment(v.Type())]
	case v.Kind() == reflect.Bool:
		return map[bool][]byte{false: {0}, true: {1}}[v.Bool()]
	case v.Kind() == reflect.String:
		return append(le.AppendUint32(nil, uint32(v.Len())), v.String()...)
	case v.Kind() == reflect.Slice && v.IsNil():
		return []byte{0xFF, 0xFF, 0xFF, 0xFF}
	case v.Kind() == reflect.Slice:
		out = le.AppendUint32(out, uint32(v.Len()))
	}
	padded := v.Kind() == reflect.Struct && alignment(v.Type()) > 0
	pad := func(typ reflect.Type) {
		for padded && len(out)%alignment(typ) != 0 {
			out = append(out, 0)
		}
	}
	for _, part := range parts(v) {
		if encoded := encodeSlowly(part); len(encoded) > 0 {
			pad(part.Type())
			out = append(out, encoded...)
		}
	}
	pad(v.Type())
	return out
}

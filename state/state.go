// Package state saves and loads a plain Go struct, so that a game writes only
// Step and cannot forget a field.
//
// It takes integers, bools, strings, and arrays, slices and structs of them,
// unexported fields included, and a [Map]. It writes the same bytes on every platform. Any
// other type is refused at set-up with the field's path; the tag `state:"-"`
// leaves a field out.
//
// Use [Game] for a whole game and [Codec] for any other value. [FloatGame] and
// [NewFloatCodec] also take floats, for games that only package authority runs.
package state

import (
	"fmt"
	"iter"
	"reflect"
	"unsafe"

	"github.com/tandem/tandem"
)

// Game makes a game of world, a pointer to all that Step reads and writes. The
// result is also a [tandem.Inspector] and a [tandem.Wrapper], so [tandem.As]
// finds world and its optional methods. Its LoadState works as [Codec.Load] does.
func Game(world tandem.Stepper) (tandem.Game, error) {
	g, err := newGame("Game", world, refuseFloats)
	if err != nil {
		return nil, err
	}
	return g, nil
}

func newGame(caller string, world tandem.Stepper, floats floatRule) (*game, error) {
	value := reflect.ValueOf(world)
	if value.Kind() != reflect.Pointer {
		return nil, fmt.Errorf("state: %s needs a pointer to the world, not a %T", caller, world)
	}
	if value.IsNil() {
		return nil, fmt.Errorf("state: %s needs a pointer to the world, not a nil %T", caller, world)
	}
	if plain := value.Type().Elem(); plain.Implements(reflect.TypeFor[tandem.Stepper]()) {
		return nil, fmt.Errorf("state: %v's Step has a value receiver, so it would change only a copy; declare it on %T", plain, world)
	}
	root, err := compile(value.Type().Elem(), floats)
	if err != nil {
		return nil, err
	}
	return &game{Stepper: world, world: value.UnsafePointer(), loader: loader{root: root}}, nil
}

type game struct {
	tandem.Stepper
	world  unsafe.Pointer
	loader loader
}

func (g *game) Unwrap() tandem.Stepper        { return g.Stepper }
func (g *game) AppendState(dst []byte) []byte { return g.loader.root.append(dst, g.world, 1, 0) }
func (g *game) LoadState(src []byte) error    { return g.loader.load(g.world, src) }

func (g *game) Fields(state []byte, offset int) iter.Seq[tandem.Field] {
	return g.loader.root.inspect(state, offset)
}

// Codec saves and loads values of type T. Append and Fields are safe from any
// goroutine, and Load from one at a time.
type Codec[T any] struct {
	loader loader
}

// NewCodec returns a codec, or an error that names the first part of T that
// cannot be saved.
func NewCodec[T any]() (*Codec[T], error) { return newCodec[T](refuseFloats) }

func newCodec[T any](floats floatRule) (*Codec[T], error) {
	root, err := compile(reflect.TypeFor[T](), floats)
	if err != nil {
		return nil, err
	}
	return &Codec[T]{loader{root: root}}, nil
}

// Append appends the encoding of *value to dst, and allocates only to grow dst.
// It panics if slices nest over 1,000 deep, as one that contains itself does.
func (c *Codec[T]) Append(dst []byte, value *T) []byte {
	if value == nil {
		panic(fmt.Sprintf("state: cannot save a nil %T", value))
	}
	return c.loader.root.append(dst, unsafe.Pointer(value), 1, 0)
}

// Load sets *value from src, which it does not keep. It accepts only bytes that
// Append could have written, and on an error changes nothing.
//
// Load never writes through the slices that it finds in *value, so they may
// share memory with each other or with static data. It points each at separate
// memory of the codec's, which the next Load reuses if it is given the same
// pointer: clone a slice that must outlive that. Fields that are left out keep
// their values, except within a slice's elements, where they become zero.
func (c *Codec[T]) Load(value *T, src []byte) error {
	if value == nil {
		return fmt.Errorf("state: cannot load into a nil %T", value)
	}
	return c.loader.load(unsafe.Pointer(value), src)
}

// Fields yields the numbers, bools, strings and slice lengths in an encoded T,
// starting with the one that holds the byte at offset. Padding counts as part of
// the field before it. It stops early if encoded is malformed.
func (c *Codec[T]) Fields(encoded []byte, offset int) iter.Seq[tandem.Field] {
	return c.loader.root.inspect(encoded, offset)
}

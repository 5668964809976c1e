package command

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"sync"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/state"
)

// Submitter takes a player's commands. Every session is one.
type Submitter interface {
	Submit(p tandem.Player, command []byte) error
}

// Kind makes commands of type T. [Register] returns it, and it is safe from any
// goroutine.
type Kind[T any] struct {
	id    ID
	name  string
	codec *state.Codec[T]

	decoding sync.Mutex // guards the codec's Load, and what follows
	loaded   []T        // one element, whose slices are the codec's
	arena    arena
}

func newKind[T any](id ID, name string) (*Kind[T], error) {
	codec, err := state.NewCodec[T]()
	if err != nil {
		return nil, err
	}
	kind := &Kind[T]{id: id, name: name, codec: codec, loaded: make([]T, 1)}
	if minSize := idSize + len(codec.Append(nil, &kind.loaded[0])); minSize > tandem.MaxCommand {
		return nil, &tandem.LimitError{What: "its smallest size", Got: minSize, Max: tandem.MaxCommand}
	}
	return kind, nil
}

// Encode returns the bytes of a command, or a [*tandem.LimitError] if they would
// be more than [tandem.MaxCommand].
func (k *Kind[T]) Encode(command T) ([]byte, error) {
	encoded := k.codec.Append(binary.LittleEndian.AppendUint16(make([]byte, 0, 64), k.id), &command)
	if len(encoded) > tandem.MaxCommand {
		return nil, fmt.Errorf("command %s: %w", k.name, &tandem.LimitError{What: "size", Got: len(encoded), Max: tandem.MaxCommand})
	}
	return encoded, nil
}

// Submit encodes a command and submits it for the local player p. The session's
// errors, such as [tandem.ErrBusy], come back as they are.
func (k *Kind[T]) Submit(session Submitter, p tandem.Player, command T) error {
	encoded, err := k.Encode(command)
	if err != nil {
		return err
	}
	return session.Submit(p, encoded)
}

// decode returns a value that shares no memory with any other.
func (k *Kind[T]) decode(body []byte) (*T, error) {
	k.decoding.Lock()
	defer k.decoding.Unlock()
	loaded := k.loaded
	if err := k.codec.Load(&loaded[0], body); err != nil {
		return nil, err
	}
	k.arena.detach(reflect.ValueOf(&k.loaded).Elem())
	value := &k.loaded[0]
	k.loaded = loaded
	return value, nil
}

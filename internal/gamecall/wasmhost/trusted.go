package wasmhost

import (
	"cmp"
	"context"
	"fmt"
)

// Trusted is a module that runs in this process, and an [abi.Conn]. Its memory is bounded, but not
// its time. It is for a library, whose host program cannot be started again as a child. It serves
// one goroutine at a time.
type Trusted struct {
	box    *sandbox
	module string
	err    error
}

// OpenTrusted compiles and initialises a module. Its error is a [*Fault].
func OpenTrusted(config Config) (*Trusted, error) {
	box, err := compile(config)
	if err == nil {
		err = box.start(config.MemoryMiB<<20, func() {
			panic(fmt.Errorf("over the memory limit of %d MiB", config.MemoryMiB)) // wazero makes that the call's error
		})
	}
	t := &Trusted{box: box, module: config.Module}
	if err != nil {
		t.Close()
		return nil, t.Abort(err)
	}
	return t, nil
}

// Call implements [abi.Conn]. Its error is a [*Fault].
func (t *Trusted) Call(request []byte) ([]byte, error) {
	if t.err != nil {
		return nil, t.err
	}
	reply, err := t.box.call(request)
	if err != nil {
		return nil, t.Abort(err)
	}
	return reply, nil
}

// Abort implements [abi.Conn].
func (t *Trusted) Abort(cause error) error {
	t.err = cmp.Or[error](t.err, &Fault{Module: t.module, Cause: cause})
	return t.err
}

// Close frees the module's code and memory.
func (t *Trusted) Close() {
	if t.box != nil {
		_ = t.box.runtime.Close(context.Background()) // it has no files to fail on
	}
}

package wasmhost

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"github.com/tetratelabs/wazero/sys"

	"github.com/tandem/tandem/internal/gamecall/abi"
)

const (
	maxModule = 64 << 20
	howTo     = "call wasmgame.Export, and build with GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared"
)

// sandbox is a module under wazero, within the child.
type sandbox struct {
	runtime        wazero.Runtime
	code           wazero.CompiledModule
	memory         api.Memory
	reserve, serve api.Function
	room           uint32 // the address for requests
	roomSize       int
	stack          [1]uint64
	output         excerpt // of the current call
}

func compile(config Config) (*sandbox, error) {
	wasm, err := readModule(config.Module)
	if err != nil {
		return nil, err
	}
	// Without reference types a module has one table, which cannot grow.
	plain := wazero.NewRuntimeConfig().WithDebugInfoEnabled(false).
		WithCoreFeatures(api.CoreFeaturesV2.SetEnabled(api.CoreFeatureReferenceTypes, false))
	attempts := []wazero.RuntimeConfig{plain}
	// A cache only saves time, so one that is read-only or damaged is passed over.
	if config.Cache != "" {
		if cache, err := wazero.NewCompilationCacheWithDir(config.Cache); err == nil {
			attempts = []wazero.RuntimeConfig{plain.WithCompilationCache(cache), plain}
		}
	}
	s := new(sandbox)
	for _, attempt := range attempts {
		s.runtime = wazero.NewRuntimeWithConfig(context.Background(), attempt)
		s.code, err = s.runtime.CompileModule(context.Background(), wasm)
		if err == nil {
			return s, checkExports(s.code)
		}
	}
	return nil, fmt.Errorf("it is no valid WebAssembly module: %s", firstLine(err))
}

func readModule(path string) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a file")
	case info.Size() > maxModule:
		return nil, fmt.Errorf("it has %d bytes, over the limit of %d", info.Size(), maxModule)
	}
	wasm, err := os.ReadFile(path)
	if err == nil && !bytes.HasPrefix(wasm, []byte("\x00asm")) {
		err = errors.New("it is not WebAssembly: " + howTo)
	}
	return wasm, err
}

func checkExports(code wazero.CompiledModule) error {
	exports := code.ExportedFunctions()
	has := func(name string, params []api.ValueType, results ...api.ValueType) bool {
		f, ok := exports[name]
		return ok && slices.Equal(f.ParamTypes(), params) && slices.Equal(f.ResultTypes(), results)
	}
	size := []api.ValueType{api.ValueTypeI32}
	if !has(abi.ReserveExport, size, api.ValueTypeI32) ||
		!has(abi.ServeExport, size, api.ValueTypeI64) || len(code.ExportedMemories()) == 0 {
		return errors.New("it is not a Tandem game: " + howTo)
	}
	if has("_start", nil) {
		return errors.New("it was built as a program: add -buildmode=c-shared")
	}
	return nil
}

// start runs the module's initialisation. Since nothing is granted, wazero gives
// it no files, sockets, arguments or environment, and a made-up clock and random
// bytes that are the same on every run.
func (s *sandbox) start(memoryLimit int, exceeded func()) error {
	ctx := experimental.WithMemoryAllocator(context.Background(),
		experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory {
			return cappedMemory{make([]byte, memoryLimit), exceeded}
		}))
	if _, err := wasi_snapshot_preview1.Instantiate(ctx, s.runtime); err != nil {
		return err
	}
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions().WithStdout(&s.output).WithStderr(&s.output)
	module, err := s.runtime.InstantiateModule(ctx, s.code, config)
	if err == nil {
		// Called by hand, because wazero takes an exit with code 0 for success.
		if initialize := module.ExportedFunction("_initialize"); initialize != nil {
			_, err = initialize.Call(ctx)
		}
	}
	if err != nil {
		return fmt.Errorf("on starting up %w", s.explain(err))
	}
	s.memory, s.reserve, s.serve = module.Memory(), module.ExportedFunction(abi.ReserveExport), module.ExportedFunction(abi.ServeExport)
	return nil
}

// call returns a view of the guest's memory, which is valid until the next call.
func (s *sandbox) call(request []byte) ([]byte, error) {
	s.output.kept = s.output.kept[:0]
	if len(request) > s.roomSize {
		s.roomSize = len(request) + len(request)/4
		s.stack[0] = uint64(s.roomSize)
		if err := s.reserve.CallWithStack(context.Background(), s.stack[:]); err != nil {
			return nil, s.explain(err)
		}
		s.room = uint32(s.stack[0])
	}
	if !s.memory.Write(s.room, request) {
		return nil, errOutside
	}
	s.stack[0] = uint64(len(request))
	if err := s.serve.CallWithStack(context.Background(), s.stack[:]); err != nil {
		return nil, s.explain(err)
	}
	address, size := uint32(s.stack[0]>>32), uint32(s.stack[0])
	if size > abi.MaxMessage {
		return nil, errors.New(oversize(size))
	}
	reply, ok := s.memory.Read(address, size)
	if !ok {
		return nil, errOutside
	}
	return reply, nil
}

var errOutside = errors.New("it gave an address outside its memory")

func (s *sandbox) explain(err error) error {
	if exit, ok := errors.AsType[*sys.ExitError](err); ok {
		return fmt.Errorf("it exited with code %d%s", exit.ExitCode(), s.output.suffix())
	}
	return fmt.Errorf("it failed with %s%s", firstLine(err), s.output.suffix())
}

// firstLine drops a stack trace, and quotes the rest: it may hold the module's names.
func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return fmt.Sprintf("%.200q", line)
}

// cappedMemory is a guest's memory. It never moves, and the system backs only the
// pages that are touched. Growing past it ends the guest, which could otherwise
// hide the cause, or carry on as the recorded game did not.
type cappedMemory struct {
	all      []byte
	exceeded func() // does not return
}

func (m cappedMemory) Reallocate(size uint64) []byte {
	if size > uint64(len(m.all)) {
		m.exceeded()
	}
	return m.all[:size]
}

func (cappedMemory) Free() {}

// Package wasmhost runs a game from a wasm module that nobody vouches for.
//
// The module runs under wazero in a child process, which is killed when its time
// is up: wazero's own time limit makes a game several times slower, and without
// it a guest that loops stalls its host's collector. The child is this same
// program, which an init function diverts before main.
package wasmhost

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall/abi"
)

const (
	// compileTime is generous because it depends on the machine, not on the game.
	compileTime = time.Minute
	// grace lets the child stop a slow call first, since it knows the frame.
	grace = 500 * time.Millisecond
)

// Config says what to run, and within what.
type Config struct {
	Module    string        // the file's path
	Cache     string        // a folder for compiled code; none if empty
	MemoryMiB int           // of the guest
	CallTime  time.Duration // for starting up, and for each call
	TotalTime time.Duration // for all of those together
}

// Defaults are the limits under which a module runs unless an operator sets others.
func Defaults() Config {
	config := Config{MemoryMiB: 512, CallTime: 3 * time.Second, TotalTime: 5 * time.Minute}
	if cache, err := os.UserCacheDir(); err == nil {
		config.Cache = filepath.Join(cache, "tandem")
	}
	return config
}

func (c Config) overCallTime(starting bool) error {
	err := fmt.Errorf("it ran over the time limit of %v for one call", c.CallTime)
	if starting {
		return fmt.Errorf("on starting up %w", err)
	}
	return err
}

// Fault means that a module could not be run, or had to be stopped. It says
// nothing of whether a replay is true.
type Fault struct {
	Module string
	Cause  error
}

func (f *Fault) Error() string { return fmt.Sprintf("cannot run %s: %v", f.Module, f.Cause) }

// Process is a running module, and an [abi.Conn]. It serves one goroutine at a time.
type Process struct {
	config  Config
	child   *exec.Cmd
	link    link
	stderr  excerpt // where the child's own runtime reports a crash
	alarm   *time.Timer
	expired atomic.Bool
	spent   time.Duration
	fault   error
}

// Start compiles and initialises a module. Its error is a [*Fault].
func Start(config Config) (*Process, error) {
	p := &Process{config: config}
	if err := p.spawn(); err != nil {
		return nil, &Fault{config.Module, fmt.Errorf("starting its process: %w", err)}
	}
	p.alarm = time.AfterFunc(compileTime, func() {
		p.expired.Store(true)
		_ = p.child.Process.Kill() // fails only if it has ended already
	})
	if _, err := p.withAlarm(compileTime, p.link.awaitGreeting); err != nil {
		return nil, p.failed(err, fmt.Errorf("compiling it took over %v", compileTime))
	}
	if _, err := p.withAlarm(config.CallTime+grace, p.link.receive); err != nil {
		return nil, p.failed(err, config.overCallTime(true))
	}
	return p, nil
}

func (p *Process) spawn() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	config, err := json.Marshal(p.config)
	if err != nil {
		return err
	}
	p.child = exec.Command(self)
	// The program's own init functions run first, and may need its environment.
	// The guest sees none of it. The watchdog needs a thread beside the guest's.
	p.child.Env = append(os.Environ(), childVariable+"="+string(config), "GOMAXPROCS=2")
	p.child.Stderr, p.child.SysProcAttr, p.child.WaitDelay = &p.stderr, dieWithParent(), time.Second
	in, err := p.child.StdinPipe()
	if err != nil {
		return err
	}
	out, err := p.child.StdoutPipe()
	if err != nil {
		return err
	}
	p.link = link{in: bufio.NewReaderSize(out, pipeBuffer), out: bufio.NewWriterSize(in, pipeBuffer)}
	return p.child.Start()
}

var errExpired = errors.New("the time is up")

func (p *Process) withAlarm(limit time.Duration, work func() ([]byte, error)) ([]byte, error) {
	p.alarm.Reset(limit)
	reply, err := work()
	if !p.alarm.Stop() || p.expired.Load() {
		return nil, errExpired
	}
	return reply, err
}

// failed ends the child, and words the reason.
func (p *Process) failed(err, overtime error) error {
	if errors.Is(err, errExpired) {
		return p.Abort(overtime)
	}
	if _, reported := errors.AsType[childFault](err); !reported {
		p.Close()
		err = fmt.Errorf("its process ended (%v)%s", p.child.ProcessState, p.stderr.suffix())
	}
	return p.Abort(err)
}

// Call implements [abi.Conn]. Its error is a [*Fault].
func (p *Process) Call(request []byte) ([]byte, error) { return p.exchange(dataMessage, request) }

func (p *Process) exchange(kind byte, body []byte) ([]byte, error) {
	return p.timed(func() ([]byte, error) {
		// A child that has stopped reading may have left its reason.
		sendErr := p.link.send(kind, body)
		reply, err := p.link.receive()
		return reply, cmp.Or(err, sendErr)
	})
}

// timed waits for the child within both limits on time.
func (p *Process) timed(wait func() ([]byte, error)) ([]byte, error) {
	if p.fault != nil {
		return nil, p.fault
	}
	began := time.Now()
	reply, err := p.withAlarm(min(p.config.CallTime+grace, p.config.TotalTime-p.spent), wait)
	p.spent += time.Since(began)
	if p.spent >= p.config.TotalTime {
		return nil, p.Abort(fmt.Errorf("it ran over the time limit of %v for one replay", p.config.TotalTime))
	}
	if err != nil {
		return nil, p.failed(err, p.config.overCallTime(false))
	}
	return reply, nil
}

// Abort implements [abi.Conn].
func (p *Process) Abort(cause error) error {
	p.Close()
	if p.fault == nil {
		p.fault = &Fault{p.config.Module, cause}
	}
	return p.fault
}

// Err returns the [*Fault] that stopped the module, if one has.
func (p *Process) Err() error { return p.fault }

// Close ends the process. It may be called again.
func (p *Process) Close() {
	if p.child.ProcessState == nil {
		p.alarm.Stop()
		// The child has nothing to save, and its status is that it was killed.
		_ = p.child.Process.Kill()
		_ = p.child.Wait()
	}
}

// Interrupt makes whatever the process is doing fail. It is safe from any goroutine.
func (p *Process) Interrupt() { _ = p.child.Process.Kill() } // fails only if it has ended already

// Behind returns the process in which game runs, or nil if it is no stand-in.
func Behind(game tandem.Game) *Process {
	p, _ := abi.ConnOf(game).(*Process)
	return p
}

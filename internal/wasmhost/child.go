package wasmhost

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// childVariable holds a child's Config.
	childVariable = "TANDEM_WASM_CHILD"
	// hostMemory is what a child may use beside the guest's memory: for compiling,
	// and for the guest's stack and tables.
	hostMemory = 1 << 30
	watchEvery = 50 * time.Millisecond
)

// An init function, unlike a call from main, works in every program that links
// this package: in a test, or in a server whose main does much else first.
func init() {
	if config, ok := os.LookupEnv(childVariable); ok {
		c := child{link: link{in: bufio.NewReaderSize(os.Stdin, pipeBuffer), out: bufio.NewWriterSize(os.Stdout, pipeBuffer)}}
		c.quit(c.run(config))
	}
}

type child struct {
	config  Config
	link    link
	sending sync.Mutex
	// turns counts entries to and returns from the guest, so it is odd while that runs.
	turns atomic.Uint64
}

func (c *child) run(config string) error {
	_, _ = c.link.out.WriteString(greeting) // the first send reports it
	if err := json.Unmarshal([]byte(config), &c.config); err != nil {
		return fmt.Errorf("reading %s: %w", childVariable, err)
	}
	go c.watch()
	box, err := compile(c.config)
	if err != nil {
		return err
	}
	if err := c.send(nil); err != nil {
		return err
	}
	c.turns.Add(1)
	var reply, request []byte
	for err = box.start(c.config.MemoryMiB<<20, c.outOfMemory); err == nil; reply, err = box.call(request) {
		c.turns.Add(1)
		if err := c.send(reply); err != nil {
			return err
		}
		if request, err = c.link.receive(); err != nil {
			return err
		}
		c.turns.Add(1)
	}
	return err
}

func (c *child) send(reply []byte) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	return c.link.send(dataMessage, reply)
}

func (c *child) quit(cause error) {
	c.sending.Lock()
	_ = c.link.send(faultMessage, []byte(cause.Error())) // fails only if nobody is left to tell
	os.Exit(2)
}

func (c *child) outOfMemory() {
	c.quit(fmt.Errorf("it went over the memory limit of %d MiB", c.config.MemoryMiB))
}

// watch bounds the memory that a module can take outside its own, and ends a
// guest that loops on after the parent has died.
func (c *child) watch() {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	turn, since := c.turns.Load(), time.Now()
	for now := range time.Tick(watchEvery) {
		if metrics.Read(heap); heap[0].Value.Uint64() > uint64(c.config.MemoryMiB)<<20+hostMemory {
			c.outOfMemory()
		}
		if latest := c.turns.Load(); latest != turn || latest%2 == 0 {
			turn, since = latest, now
		} else if now.Sub(since)-time.Second > c.config.CallTime {
			c.quit(fmt.Errorf("it ran over the time limit of %v for one call", c.config.CallTime))
		}
	}
}

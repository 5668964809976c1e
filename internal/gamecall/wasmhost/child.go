package wasmhost

import (
	"bufio"
	"encoding/json"
	"errors"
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
		c.run(config)
	}
}

type child struct {
	config  Config
	link    link
	box     *sandbox
	frame   atomic.Int64 // the latest of a verification, or -1
	sending sync.Mutex
	// crossings counts entries to and returns from the guest, so it is odd while that runs.
	crossings atomic.Uint64
}

// run serves the parent until one of the two ends this process.
func (c *child) run(config string) {
	c.frame.Store(-1)
	_, err := c.link.out.WriteString(greeting)
	c.check(errors.Join(err, json.Unmarshal([]byte(config), &c.config)))
	go c.watch()
	c.box, err = compile(c.config)
	c.check(err)
	c.send(nil)
	c.crossings.Add(1)
	c.check(c.box.start(c.config.MemoryMiB<<20, c.outOfMemory))
	c.crossings.Add(1)
	c.send(nil)
	for {
		request, err := c.link.receive()
		c.check(err)
		if c.link.kind != verifyMessage {
			c.send(c.call(request))
			continue
		}
		verdict, err := c.verify(string(request) == withRanks)
		c.check(err)
		c.send(verdict)
	}
}

func (c *child) call(request []byte) []byte {
	c.crossings.Add(1)
	reply, err := c.box.call(request)
	c.crossings.Add(1)
	c.check(err)
	return reply
}

func (c *child) send(body []byte) {
	c.sending.Lock()
	err := c.link.send(dataMessage, body)
	c.sending.Unlock()
	c.check(err)
}

// check does not return from an error: it tells the parent, and exits.
func (c *child) check(err error) {
	if err == nil {
		return
	}
	if frame := c.frame.Load(); frame >= 0 {
		err = fmt.Errorf("on frame %d %w", frame, err)
	}
	c.sending.Lock()
	_ = c.link.send(faultMessage, []byte(err.Error())) // fails only if nobody is left to tell
	os.Exit(2)
}

func (c *child) outOfMemory() {
	c.check(fmt.Errorf("it went over the memory limit of %d MiB", c.config.MemoryMiB))
}

// watch bounds the memory that a module can take outside its own, and ends a
// guest that loops. A collection can hold it up, so the parent keeps the time too.
func (c *child) watch() {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	crossing, since := c.crossings.Load(), time.Now()
	for now := range time.Tick(watchEvery) {
		metrics.Read(heap)
		if heap[0].Value.Uint64() > uint64(c.config.MemoryMiB)<<20+hostMemory {
			c.outOfMemory()
		}
		if latest := c.crossings.Load(); latest != crossing || latest%2 == 0 {
			crossing, since = latest, now
		} else if now.Sub(since) > c.config.CallTime {
			c.check(c.config.overCallTime(latest == 1))
		}
	}
}

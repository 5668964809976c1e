package conn

import (
	"slices"

	"github.com/tandem/tandem/internal/wire/serverwire"
)

const (
	// maxBatch is the size at which news begins a new message.
	maxBatch = 16 << 10
	// freeScenes is how many waiting snapshots are no backlog, whatever their size.
	freeScenes = 2
)

// Outbox holds what a server must tell one client once and in order. It feeds the stream only
// as fast as that sends, so that news is batched and a snapshot that waits can be replaced. The zero
// value is ready.
type Outbox struct {
	queue  []letter // from the oldest that is not delivered
	posted int      // how many of those are in the stream
	count  uint64
	news   int // bytes in the queue
}

type letter struct {
	topic  byte
	body   []byte
	ticket uint64
}

// News adds a copy of an encoded [serverwire.News].
func (o *Outbox) News(encoded []byte) {
	if n := len(o.queue); n == o.posted || o.queue[n-1].topic != serverwire.TopicNews || len(o.queue[n-1].body) >= maxBatch {
		o.queue = append(o.queue, letter{topic: serverwire.TopicNews})
	}
	last := &o.queue[len(o.queue)-1]
	last.body, o.news, o.count = append(last.body, encoded...), o.news+len(encoded), o.count+1
}

// Count is how much news there has been.
func (o *Outbox) Count() uint64 { return o.count }

// Whole adds a welcome or a snapshot, which it keeps.
func (o *Outbox) Whole(topic byte, body []byte) {
	o.queue = append(o.queue, letter{topic: topic, body: body})
}

// Replaceable reports whether the last that Whole added is a snapshot which the stream has yet to be given.
func (o *Outbox) Replaceable() bool { return o.replaceable() != nil }

// Replace puts a newer snapshot in the place of that one.
func (o *Outbox) Replace(snapshot []byte) { o.replaceable().body = snapshot }

func (o *Outbox) replaceable() *letter {
	for i := len(o.queue) - 1; i >= o.posted && o.queue[i].topic != serverwire.TopicWelcome; i-- {
		if o.queue[i].topic == serverwire.TopicSnapshot {
			return &o.queue[i]
		}
	}
	return nil
}

// Fenced reports whether a welcome or a snapshot has yet to go out, which no later snapshot may pass.
func (o *Outbox) Fenced(c *Conn) bool {
	for i, l := range o.queue {
		if l.topic != serverwire.TopicNews && (i >= o.posted || !c.Sent(l.ticket)) {
			return true
		}
	}
	return false
}

// Feed forgets what has arrived, and hands the stream more once it has sent what it had. With
// onlyNews it stops at a welcome or a snapshot.
func (o *Outbox) Feed(c *Conn, onlyNews bool) {
	arrived := 0
	for ; arrived < o.posted && c.Delivered(o.queue[arrived].ticket); arrived++ {
		if l := &o.queue[arrived]; l.topic == serverwire.TopicNews {
			o.news -= len(l.body)
		}
	}
	o.queue, o.posted = slices.Delete(o.queue, 0, arrived), o.posted-arrived
	if o.posted > 0 && !c.Sent(o.queue[o.posted-1].ticket) {
		return
	}
	for size := 0; o.posted < len(o.queue) && size < maxBatch; o.posted++ {
		l := &o.queue[o.posted]
		if onlyNews && l.topic != serverwire.TopicNews {
			return
		}
		l.ticket, size = c.Post([]byte{l.topic}, l.body), size+len(l.body)
	}
}

// Empty reports whether all had arrived at the last Feed.
func (o *Outbox) Empty() bool { return len(o.queue) == 0 }

// Unsent is the number of bytes that the stream has yet to be given.
func (o *Outbox) Unsent() (size int) {
	for _, l := range o.queue[o.posted:] {
		size += len(l.body)
	}
	return size
}

// Backlog is the number of bytes that the client has yet to acknowledge, less its next few states.
func (o *Outbox) Backlog() int {
	size, scenes := o.news, 0
	for _, l := range o.queue {
		if l.topic == serverwire.TopicSnapshot {
			if scenes++; scenes > freeScenes {
				size += len(l.body)
			}
		}
	}
	return size
}

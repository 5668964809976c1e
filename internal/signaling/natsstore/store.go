//go:build !js

// Package natsstore lets signal servers share rooms and queues through NATS.
//
// Each room and queue is one value in a JetStream bucket, changed by compare and
// swap, so no room is ever overfilled. Signals and heartbeats go over core NATS.
// The bucket is expendable: each instance remembers the rooms of its own members,
// and writes them back if it is lost.
package natsstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tandem/tandem/internal/signaling/room"
	"github.com/tandem/tandem/internal/wait"
)

// Config sets up a Store.
type Config struct {
	URL string
	// Await lets Open succeed while NATS is not there. The Store is ready once it is.
	Await bool
	// Grace is how long an instance may be silent before its members count as lost.
	Grace time.Duration
	// OnLost is called when NATS is lost. Listeners miss the signals of the outage.
	OnLost func()
	// OnOthers, if set, is given the other instances' status whenever that may have changed.
	OnOthers func([]Status)
	Logger   *slog.Logger
}

// Store is one instance's [room.Store].
type Store struct {
	config   Config
	instance string
	conn     *nats.Conn
	js       jetstream.JetStream
	bucket   atomic.Pointer[bucket] // nil until NATS is first reached
	health   health

	ctx                   context.Context
	cancel                context.CancelFunc
	workers               sync.WaitGroup
	probeNow, announceNow chan struct{}

	mu             sync.Mutex
	watched        map[string]*watched  // by key
	heard          map[string]time.Time // each instance's last heartbeat
	status         Status
	others         map[string]Status
	bequeathed     bool      // an instance may have died since the bucket was last looked through
	connectedSince time.Time // since when this instance has received its own heartbeats without a gap
}

// Open connects, and creates the bucket if there is none.
func Open(config Config) (*Store, error) {
	s := &Store{
		config: config, instance: rand.Text()[:12], watched: map[string]*watched{}, heard: map[string]time.Time{},
		others: map[string]Status{}, bequeathed: true,
		probeNow: make(chan struct{}, 1), announceNow: make(chan struct{}, 1),
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	if err := s.connect(); err != nil {
		s.cancel()
		return nil, fmt.Errorf("connecting to NATS: %w", err)
	}
	if err := s.start(); err != nil {
		s.Close()
		return nil, fmt.Errorf("NATS, which must have JetStream on: %w", err)
	}
	return s, nil
}

func (s *Store) connect() (err error) {
	s.conn, err = nats.Connect(s.config.URL,
		nats.Name("tandem signal"), nats.NoCallbacksAfterClientClose(),
		nats.RetryOnFailedConnect(s.config.Await), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(250*time.Millisecond), nats.Timeout(time.Second),
		nats.PingInterval(500*time.Millisecond), nats.MaxPingsOutstanding(3), // for a node that dies with its sockets open
		nats.DisconnectErrHandler(func(*nats.Conn, error) {
			s.report(errDisconnected)
			s.config.OnLost()
		}),
		nats.ConnectHandler(func(*nats.Conn) { wait.Nudge(s.probeNow) }),
		nats.ReconnectHandler(func(*nats.Conn) { wait.Nudge(s.probeNow) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { s.config.Logger.Warn("NATS", "error", err) }),
	)
	return err
}

func (s *Store) start() (err error) {
	if s.js, err = jetstream.New(s.conn); err != nil {
		return err
	}
	_, signalErr := s.conn.Subscribe(mailSubject+s.instance, s.deliver)
	_, beatErr := s.conn.Subscribe(heartbeatSubject, s.noteHeartbeat)
	if err := errors.Join(signalErr, beatErr); err != nil {
		return err
	}
	if err := s.awaitBucket(); err != nil {
		return err
	}
	s.every(probeInterval, s.probeNow, func() { s.report(s.probe()) })
	s.every(s.config.Grace/beatsPerGrace, s.announceNow, s.beat)
	s.every(followInterval, nil, s.follow)
	s.every(followInterval, nil, s.sweep)
	s.every(followInterval, nil, s.inherit)
	return nil
}

// awaitBucket returns once the bucket works or, with Await, once it is clear that waiting may help.
func (s *Store) awaitBucket() error {
	for deadline := time.Now().Add(timeout); ; time.Sleep(retryPause) {
		err := s.probe()
		switch {
		case errors.Is(err, jetstream.ErrJetStreamNotEnabled), errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount),
			errors.Is(err, nats.ErrNoResponders) && s.conn.ConnectedClusterName() == "":
			return err
		case err == nil || s.config.Await:
			s.report(err)
			return nil
		case time.Now().After(deadline):
			return err
		}
	}
}

// every does work now, after each interval, and sooner when it is nudged.
func (s *Store) every(interval time.Duration, nudges <-chan struct{}, work func()) {
	const leastGap = 10 * time.Millisecond
	s.workers.Go(func() {
		for work(); wait.Sleep(s.ctx, leastGap); work() {
			select {
			case <-nudges:
			case <-time.After(interval - leastGap):
			case <-s.ctx.Done():
				return
			}
		}
	})
}

// Close implements [room.Store].
func (s *Store) Close() {
	s.cancel()
	s.conn.Close()
	s.workers.Wait()
}

// NewID implements [room.Store]. The id begins with the instance's.
func (s *Store) NewID() room.MemberID { return room.MemberID(s.instance + "." + rand.Text()[:16]) }

func instanceOf(id room.MemberID) string {
	instance, _, _ := strings.Cut(string(id), ".")
	return instance
}

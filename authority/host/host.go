//go:build !js

package host

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/internal/freename"
	"github.com/tandem/tandem/transport"
)

// Host runs one server, for one match after another.
type Host struct {
	cfg      Config
	log      *journal
	monitor  *monitor
	sockets  sockets
	saver    *saver // nil without a save file
	recorder recorder
	sidecar  *sidecar // nil without Agones

	transport tandem.Transport
	bookings  chan booked
	stopped   chan struct{}

	server  *authority.Server
	id      tandem.PeerID // the server's own
	match   tandem.Match
	resumed bool

	draining, ran atomic.Bool
}

// Addrs are where a host listens. Each is nil if it does not.
type Addrs struct {
	Game    net.Addr // UDP; TCP has the same host and port
	WebRTC  net.Addr
	Web     net.Addr
	Metrics net.Addr
}

// Listen opens the ports and files, and makes the match or resumes the saved one. A save that is
// damaged, is another match's or is in use is an error, and is left as it is. After a success call
// Run, which frees everything.
func Listen(cfg Config) (*Host, error) {
	cfg, err := cfg.complete()
	if err != nil {
		return nil, err
	}
	h := &Host{cfg: cfg, log: newJournal(cfg.Logger), match: cfg.Server.Match.Clone(), id: transport.Server}
	h.bookings, h.stopped = make(chan booked), make(chan struct{})
	h.monitor = newMonitor(h.draining.Load)
	h.recorder = recorder{names: freename.Series{First: cfg.Record}, log: h.log}
	if err := h.open(); err != nil {
		h.recorder.discard()
		return nil, errors.Join(err, h.close())
	}
	return h, nil
}

func (h *Host) open() (err error) {
	settings := h.cfg.Server
	if h.cfg.Agones {
		url, err := sidecarURL()
		if err != nil {
			return err
		}
		h.sidecar = newSidecar(url, h.log)
	}
	if h.cfg.Save != "" {
		if h.saver, err = openSaver(h.cfg.Save, h.cfg.MatchID, h.log, h.monitor.saveFailures.Inc); err != nil {
			return err
		}
		if settings.From, err = h.saver.load(h.match); err != nil {
			return err
		}
	}
	if h.resumed = settings.From != nil; h.resumed {
		h.match = settings.From.Match
	}
	if h.transport, err = h.sockets.open(&h.cfg, h.monitor); err != nil || h.cfg.OnDemand {
		return err
	}
	if settings.Record, err = h.recorder.begin(); err != nil {
		return err
	}
	if err = h.makeServer(settings); err != nil && h.resumed {
		return fmt.Errorf("%s is left as it is: %w", h.cfg.Save, err)
	}
	return err
}

// makeServer makes the game of h.match, and its server.
func (h *Host) makeServer(settings authority.ServerConfig) error {
	h.id, settings.Transport, settings.Match = h.transport.Local(), h.transport, h.match
	if check := settings.Tickets; check != nil {
		settings.Tickets = func(text string, now time.Time) (authority.Pass, error) {
			pass, err := check(text, now)
			if err != nil { // so that the operator sees a wrong key or match id too
				h.monitor.refusedTickets.Inc()
				h.log.limited(slog.LevelInfo, "ticket refused", "error", err)
			}
			return pass, err
		}
	}
	game, err := h.cfg.New(h.match.Clone())
	if err == nil {
		h.server, err = authority.NewServer(game, settings)
	}
	return err
}

func (h *Host) close() error {
	err := errors.Join(h.saver.close(), h.recorder.close())
	h.sockets.close()
	h.log.close()
	return err
}

// Addrs is safe from any goroutine.
func (h *Host) Addrs() Addrs { return h.sockets.addrs }

// Drain turns newcomers away and fails /readyz. Run then returns when the match is over, nobody is
// playing, or the Config's Drain has passed. It is safe from any goroutine, and may be called again.
func (h *Host) Drain() { h.draining.Store(true) }

// Run serves until the last match is over, a drain is complete, or ctx ends. An unfinished match is
// then saved and its clients wait for the next process or, without a save file, they are told that it
// has ended. Run returns nil if all went well, and may be called once.
func (h *Host) Run(ctx context.Context) error {
	if h.ran.Swap(true) {
		return errors.New("this host has already run")
	}
	h.log.write(slog.LevelInfo, "listening", append(h.Addrs().attributes(), "tickets", h.cfg.Server.Tickets != nil || h.cfg.OnDemand)...)
	if h.resumed {
		h.log.write(slog.LevelInfo, "resuming", "file", h.cfg.Save, "frame", h.server.Frame())
	}
	h.recorder.announce()
	h.monitor.beat()
	h.sockets.serve(h.log)
	var speaking sync.WaitGroup
	toSidecar, hush := context.WithCancel(context.WithoutCancel(ctx))
	if h.sidecar != nil {
		speaking.Go(func() { h.sidecar.awaitAllocation(toSidecar) })
		speaking.Go(func() { h.sidecar.keepHealth(toSidecar, h.monitor.unhealthy) })
	}
	// Nothing is deferred. After the game's panic its state must not be saved, and a
	// goodbye would stop the clients from waiting for the next process.
	err := h.serve(ctx)
	h.Drain()
	close(h.stopped)
	err = errors.Join(err, h.close())
	hush()
	speaking.Wait()
	if h.sidecar != nil { // last, since Agones then ends the process
		err = errors.Join(err, h.sidecar.shutDown())
	}
	return err
}

func (h *Host) serve(ctx context.Context) (err error) {
	if h.cfg.OnDemand {
		return h.serveBookings(ctx)
	}
	wanted := true
	if h.sidecar != nil {
		_, wanted, err = idle(ctx, h, h.sidecar.allocated)
	}
	if wanted {
		err = (&loop{Host: h}).run(ctx)
	}
	h.Drain()
	h.log.write(slog.LevelInfo, "stopped", "frame", h.server.Frame())
	return errors.Join(err, h.server.Close())
}

// RunUntilSignal is Run for a process that does nothing else. The first SIGINT, SIGTERM or SIGHUP
// drains, the second ends the drain, and a third kills the process. SIGPIPE is ignored.
// Under Agones it returns only after a signal, since a container that exits may be started again.
func (h *Host) RunUntilSignal() error {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	signal.Ignore(syscall.SIGPIPE) // the match outlives whatever reads its log
	defer signal.Stop(signals)
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	signalled := make(chan struct{})
	go func() {
		for _, react := range []func(){func() { h.Drain(); close(signalled) }, stop} {
			select {
			case <-signals:
				react()
			case <-ctx.Done():
			}
		}
		signal.Stop(signals)
	}()
	err := h.Run(ctx)
	if h.sidecar != nil && ExitCode(err) != 1 {
		<-signalled
	}
	return err
}

func (a Addrs) attributes() (pairs []any) {
	names := [...]string{"game", "webrtc", "web", "metrics"}
	for i, address := range [...]net.Addr{a.Game, a.WebRTC, a.Web, a.Metrics} {
		if address != nil {
			pairs = append(pairs, names[i], address.String())
		}
	}
	return pairs
}

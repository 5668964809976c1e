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
	"sync/atomic"
	"syscall"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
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
	h.monitor = newMonitor(h.draining.Load)
	h.recorder = recorder{pattern: cfg.Record, log: h.log}
	if err := h.open(); err != nil {
		h.recorder.discard()
		return nil, errors.Join(err, h.close())
	}
	return h, nil
}

func (h *Host) open() (err error) {
	settings := h.cfg.Server
	if settings.Tickets != nil {
		settings.Tickets = h.checkTicket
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
	if settings.Transport, err = h.sockets.open(&h.cfg, h.monitor); err != nil {
		return err
	}
	if settings.Record, err = h.recorder.begin(); err != nil {
		return err
	}
	h.id, settings.Match = settings.Transport.Local(), h.match
	game, err := h.cfg.New(h.match.Clone())
	if err == nil {
		h.server, err = authority.NewServer(game, settings)
	}
	if err != nil && h.resumed {
		return fmt.Errorf("%s is left as it is: %w", h.cfg.Save, err)
	}
	return err
}

// checkTicket lets the operator see a wrong key or match id too.
func (h *Host) checkTicket(text string, now time.Time) (authority.Pass, error) {
	pass, err := h.cfg.Server.Tickets(text, now)
	if err != nil {
		h.monitor.refusedTickets.Inc()
		h.log.limited(slog.LevelInfo, "ticket refused", "error", err)
	}
	return pass, err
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
	h.log.write(slog.LevelInfo, "listening", append(h.Addrs().attributes(), "tickets", h.cfg.Server.Tickets != nil)...)
	if h.resumed {
		h.log.write(slog.LevelInfo, "resuming", "file", h.cfg.Save, "frame", h.server.Frame())
	}
	h.recorder.announce()
	h.monitor.beat()
	h.sockets.serve(h.log)
	// Nothing is deferred. After the game's panic its state must not be saved, and a
	// goodbye would stop the clients from waiting for the next process.
	err := (&loop{Host: h}).run(ctx)
	h.Drain()
	h.log.write(slog.LevelInfo, "stopped", "frame", h.server.Frame())
	return errors.Join(err, h.server.Close(), h.close())
}

// RunUntilSignal is Run for a process that does nothing else. The first SIGINT, SIGTERM or SIGHUP
// drains, the second ends the drain, and a third kills the process. SIGPIPE is ignored.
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
	go func() {
		for _, react := range []func(){h.Drain, stop} {
			select {
			case <-signals:
				react()
			case <-ctx.Done():
			}
		}
		signal.Stop(signals)
	}()
	return h.Run(ctx)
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

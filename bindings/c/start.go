package main

// #include "border.h"
import "C"

import (
	"cmp"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/authority/ticket"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/lockstep"
	"github.com/tandem/tandem/rollback"
	"github.com/tandem/tandem/turn"
)

// openSession gives build a session that has its game and its transport, and undoes all if that fails.
func openSession(theirs *C.tandem_game, transport id, out *id, build func(*session) error) result {
	return sessions.open(out, func() (made *session, err error) {
		s := new(session)
		if s.game, err = newGame(theirs); err != nil {
			return nil, err
		}
		s.recording.game = s.game
		defer func() {
			if made == nil {
				_ = s.close() // the cause is known already
			}
		}()
		if transport != 0 {
			err = transports.with(transport, func(n *network) error {
				err := n.take()
				if err == nil {
					s.network, s.carrier = n, n.carrier
				}
				return err
			})
		}
		if err == nil {
			err = build(s)
		}
		if err == nil {
			err = s.recording.create()
		}
		if err != nil {
			return nil, err
		}
		s.opened = true
		return s, nil
	})
}

// begin finds the match, from the caller or else the room or the saved one, and starts the game on it.
func (s *session) begin(theirs *C.tandem_match, openSeats bool, resumePath *C.char) (match tandem.Match, saved *tandem.Snapshot, game tandem.Game, err error) {
	saved, err = loadSaved(C.GoString(resumePath))
	switch {
	case err != nil:
	case saved != nil && sameFile(C.GoString(resumePath), s.recording.path):
		err = badArgument("the record_path is the resume_path, so the saved match would be lost")
	case theirs != nil:
		match, err = readMatch(theirs, openSeats)
	case s.network != nil && s.network.room != nil:
		match = s.network.room.Match()
	case saved != nil:
		match = saved.Match
	default:
		err = badArgument("the match is NULL, and there is neither a room nor a saved match to take it from")
	}
	if err == nil {
		game, err = s.game.start(match)
	}
	return match, saved, game, err
}

func delayOf(least, most C.int32_t) inputbuf.Delay {
	if most == C.TANDEM_NO_DELAY {
		return inputbuf.Adaptive(int(least), 0)
	}
	return inputbuf.Adaptive(int(least), cmp.Or(int(most), tandem.MaxDelay))
}

func (s *session) options(c *C.tandem_session_config, f *fields) (options tandem.Options) {
	if s.network != nil && s.network.room != nil {
		options = s.network.room.Options()
	} else {
		roles := [...]tandem.Role{C.TANDEM_ROLE_PLAYING: tandem.Playing, C.TANDEM_ROLE_WATCHING: tandem.Watching, C.TANDEM_ROLE_JOINING: tandem.Joining}
		options.Role = roles[f.choice("role", c.role, C.TANDEM_ROLE_JOINING)]
		options.LocalPlayers, options.Secret = int(c.local_players), f.bytes("secret", &c.secret)
	}
	consent := func(what string, by C.int32_t) tandem.Consent {
		return tandem.Consent(f.choice(what, by, C.TANDEM_BY_NOBODY))
	}
	options.Conduct = tandem.Conduct{
		Kick: consent("kick", c.kick), Pause: consent("pause", c.pause), Finish: consent("finish", c.finish),
		MaxPauses: int(c.max_pauses), MaxPause: milliseconds(c.max_pause_ms),
	}
	options.MaxSpectators, options.SpectatorDelay = int(c.max_spectators), milliseconds(c.spectator_delay_ms)
	options.InterruptAfter, options.DropAfter = milliseconds(c.interrupt_after_ms), milliseconds(c.drop_after_ms)
	options.ConnectTimeout = milliseconds(c.connect_timeout_ms)
	options.HashEvery, options.SyncTest, options.Repair = int(c.hash_every), c.sync_test != 0, c.repair != 0
	return options
}

//export goSessionNew
func goSessionNew(theirGame *C.tandem_game, theirMatch *C.tandem_match, transport id, config *C.tandem_session_config, out *id) result {
	return openSession(theirGame, transport, out, func(s *session) error {
		c, err := readOptional("config", config)
		if err != nil {
			return err
		}
		var f fields
		mode, saving := f.choice("mode", c.mode, C.TANDEM_MODE_TURNS), f.choice("saving", c.saving, C.TANDEM_SAVE_DELTAS)
		options, delay := s.options(c, &f), delayOf(c.min_delay, c.max_delay)
		if f.err != nil {
			return f.err
		}
		if s.game.caller.game.inexact != 0 {
			return badArgument("the game is inexact, so peers that each ran it would drift apart: run it with tandem_server_new")
		}
		s.recording.path = C.GoString(c.record_path)
		match, saved, game, err := s.begin(theirMatch, false, c.resume_path)
		if err != nil {
			return err
		}
		options.From = saved
		record := s.recording.writer()
		switch mode {
		case C.TANDEM_MODE_ROLLBACK:
			s.peer, err = rollback.New(game, rollback.Config{
				Match: match, Transport: s.carrier, Input: s.game.input, Delay: delay, Record: record, Options: options,
				Window: int(c.window), Saving: rollback.Saving(saving), EffectTolerance: int(c.effect_tolerance),
			})
		case C.TANDEM_MODE_LOCKSTEP:
			s.peer, err = lockstep.New(game, lockstep.Config{Match: match, Transport: s.carrier, Input: s.game.input, Delay: delay, Record: record, Options: options})
		case C.TANDEM_MODE_TURNS:
			var turns *turn.Session
			turns, err = turn.New(game, turn.Config{Match: match, Transport: s.carrier, TimeLimit: milliseconds(c.turn_limit_ms), Record: record, Options: options})
			if err == nil {
				s.peer, s.planner = turns.Session, turns
			}
		}
		if err == nil {
			s.running = s.peer
		}
		return err
	})
}

//export goServerNew
func goServerNew(theirGame *C.tandem_game, theirMatch *C.tandem_match, transport id, config *C.tandem_server_config, out *id) result {
	return openSession(theirGame, transport, out, func(s *session) error {
		c, err := readOptional("config", config)
		if err != nil {
			return err
		}
		s.recording.path = C.GoString(c.record_path)
		cfg := authority.ServerConfig{
			Transport: s.carrier, Input: s.game.input, Record: s.recording.writer(), AllowCommand: s.game.allowCommand,
			HashEvery: int(c.hash_every), SnapshotEvery: int(c.snapshot_every), Bots: int(c.bots), MaxLocalPlayers: int(c.max_local_players),
			MaxSpectators: int(c.max_spectators), SpectatorDelay: milliseconds(c.spectator_delay_ms),
			InterruptAfter: milliseconds(c.interrupt_after_ms), DropAfter: milliseconds(c.drop_after_ms),
		}
		if s.game.caller.game.view != nil {
			cfg.View = s.game.view
		}
		if c.wait_for_players != 0 {
			cfg.Phases = &authority.Phases{Players: int(c.wait_for_players)}
		}
		if c.turns != 0 {
			cfg.Turns = &authority.Turns{Limit: milliseconds(c.turn_limit_ms)}
		}
		if c.ticket_keys != nil {
			checker, err := ticketChecker(C.GoString(c.match_id), C.GoString(c.ticket_keys))
			if err != nil {
				return err
			}
			cfg.Tickets = checker.Check
		}
		var game tandem.Game
		if cfg.Match, cfg.From, game, err = s.begin(theirMatch, s.carrier != nil, c.resume_path); err != nil {
			return err
		}
		if s.server, err = authority.NewServer(game, cfg); err == nil {
			s.running, s.planner = s.server, s.server
		}
		return err
	})
}

func ticketChecker(match, pem string) (*ticket.Checker, error) {
	keys, err := ticket.ParsePublicKeys([]byte(pem))
	if err != nil {
		return nil, err
	}
	return ticket.NewChecker(match, keys...)
}

//export goClientNew
func goClientNew(theirGame *C.tandem_game, transport id, config *C.tandem_client_config, out *id) result {
	return openSession(theirGame, transport, out, func(s *session) error {
		c, err := read("config", config)
		if transport == 0 {
			err = transports.stale(transport)
		}
		if err != nil {
			return err
		}
		var f fields
		cfg := authority.ClientConfig{
			Match: tandem.Match{Game: C.GoString(c.game), Version: C.GoString(c.version)}, Transport: s.carrier,
			Input: s.game.input, OnSnapshot: s.game.snapshot, Watch: c.watch != 0, LocalPlayers: int(c.local_players),
			Ticket: C.GoString(c.ticket), Secret: f.bytes("secret", &c.secret),
			Delay: inputbuf.Fixed(int(c.delay)), Window: int(c.window), Interpolation: milliseconds(c.interpolation_ms),
			InterruptAfter: milliseconds(c.interrupt_after_ms), DropAfter: milliseconds(c.drop_after_ms),
			ConnectTimeout: milliseconds(c.connect_timeout_ms), Reconnect: milliseconds(c.reconnect_ms),
		}
		if f.err != nil {
			return f.err
		}
		if s.client, err = authority.NewClient(s.game.start, cfg); err == nil {
			s.running, s.planner = s.client, s.client
		}
		return err
	})
}

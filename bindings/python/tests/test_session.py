"""Offline sessions, their replays, and what crosses the border with C."""

import dataclasses
import pickle

import tandem
from support import MATCH, Case, Tally, pad, run_offline
from tandem import EffectStatus, EventKind, Result


class Offline(Case):
    def test_a_match_verifies_and_plays_back(self):
        class Noisy(Tally):
            def step(self, tick):
                super().step(tick)
                if tick.frame == 4:
                    tick.emit(tandem.Effect(1, 2, (3, -4)))

            def rank(self, player):
                return 1 - player

        events, effects, bang = [], [], tandem.Effect(1, 2, (3, -4, 0))
        with self.offline(Noisy()) as session:
            run_offline(session, lambda: (events.extend(session.events()), effects.extend(session.effects())))
            ending, status = session.ending(), session.status()
            self.assertEqual((session.peer(1), session.peer_stats(), session.stats().delay), (1, [], 0))
        self.assertEqual([event.kind for event in events], [EventKind.STARTED, EventKind.FINISHED])
        self.assertEqual(effects, [tandem.EffectEvent(status, 4, bang) for status in (EffectStatus.APPEARED, EffectStatus.CONFIRMED)])
        self.assertEqual((status.phase, status.local_players, status.time_left), (tandem.Phase.OVER, {0, 1}, None))
        self.assertEqual((ending.frames, ending.ranks), (30, (1, 0)))
        self.assertEqual(tandem.verify(self.replay, Noisy()).final_hash, ending.hash)

        with tandem.Playback(self.replay, Noisy()) as playback:
            self.assertEqual(playback.match().seed, 7)
            playback.seek(4)
            self.assertTrue(playback.step())
            self.assertEqual(([each.effect for each in playback.effects()], playback.events()), ([bang], []))
            self.assertEqual(playback.status(), tandem.PlaybackStatus(whole=True, start=0, end=30, frame=5))

    def test_a_saved_match_resumes(self):
        whole, resumed = Tally(), Tally()
        with self.offline(whole) as session:
            run_offline(session, lambda: whole.frames == 10 and session.save(self.folder / "saved"))
        with tandem.Session(resumed, config=tandem.SessionConfig(resume_path=self.folder / "saved", max_delay=0), input=pad) as session:
            self.assertEqual(resumed.frames, 10)
            run_offline(session)
        self.assertEqual(resumed.save(), whole.save())

    def test_turns_wait_for_orders(self):
        game = Tally()
        with tandem.Session(game, MATCH, config=tandem.SessionConfig(mode=tandem.Mode.TURNS, turn_limit=2.5)) as session:
            session.update(0)
            session.play(0, b"a", b"")
            session.update(0.1)
            self.assertEqual((game.frames, session.status().to_move), (0, {1}))
            self.assertAlmostEqual(session.status().time_left, 2.4, delta=0.11)
            session.play(1)
            session.update(0.2)
            session.update(0.3)
            self.assertEqual(game.frames, 1)

    def test_a_game_decides_whose_turn_it_is(self):
        class Alternating(Tally):
            def to_move(self, player):
                return player == 1

            def turn_phase(self):
                return tandem.TurnPhase.PLANNING if self.frames % 10 == 0 else tandem.TurnPhase.EXECUTION

        game = Alternating()
        with tandem.Session(game, MATCH, config=tandem.SessionConfig(mode=tandem.Mode.TURNS)) as session:
            session.update(0)
            with self.fails(Result.NOT_TO_MOVE):
                session.play(0)
            session.play(1)
            for update in range(1, 60):
                session.update(update / 60)
        self.assertEqual(game.frames, 10)

    def test_a_delay_changes_and_a_peer_leaves(self):
        game = Tally()
        with self.offline(game) as session:
            session.set_delay(2, 2)
            for update in range(10):
                session.update(update / 60)
            self.assertEqual(session.stats().delay, 2)
            session.leave()
            self.assertFalse(all(session.update(update / 60) for update in range(10, 25)))

    def test_a_game_may_keep_its_ticks(self):
        ticks, game = [], Tally()
        game.step = lambda tick: (Tally.step(game, tick), ticks.append(tick))
        with self.offline(game) as session:
            run_offline(session)
        self.assertEqual([[each.held for each in tick.inputs] for tick in ticks], [[pad(0, f), pad(1, f)] for f in range(30)])
        ticks[0].emit(tandem.Effect(1))

    def test_a_state_without_room_is_serialised_once(self):
        saves = []

        class Growing(Tally):
            def save(self):
                saves.append(self.frames)
                return super().save() + bytes(self.frames * 5000)

        with self.offline(Growing()) as session:
            run_offline(session)
        self.assertEqual([saves.count(frame) for frame in range(1, 30)], [1] * 29)
        tandem.verify(self.replay, Growing())

    def test_another_game_diverges(self):
        class Other(Tally):
            def step(self, tick):
                super().step(tick)
                self.sum ^= tick.frame == 9

        with self.offline(Tally()) as session:
            run_offline(session)
        with self.fails(Result.DIVERGED) as caught:
            tandem.verify(self.replay, Other())
        copied = pickle.loads(pickle.dumps(caught.exception))
        self.assertEqual((copied.code, copied.report.frames), (Result.DIVERGED, 9))


class Arguments(Case):
    def test_nothing_wraps_or_is_cut(self):
        for change in [{"seed": -1}, {"seed": 2**64}, {"rate": 2**32 + 60}, {"game": "a\0b"}, {"seats": [0, 2**16]}, {"seats": [0]}]:
            with self.subTest(change), self.assertRaises(ValueError):
                tandem.Session(Tally(), dataclasses.replace(MATCH, **change))
        for change in [{"drop_after": 2**32 / 1000}, {"drop_after": float("nan")}, {"record_path": self.folder / "a\0b"}, {"max_delay": -1}]:
            with self.subTest(change), self.assertRaises(ValueError):
                tandem.Session(Tally(), MATCH, config=tandem.SessionConfig(**change))
        with self.offline(Tally()) as session:
            self.assertRaises(ValueError, session.submit, 2**32, b"")
            self.assertRaises(ValueError, session.update, 1e10)
            self.assertRaises(TypeError, session.submit, 0, 3)
            self.assertRaises(TypeError, session.kick, 0.5)

    def test_an_input_must_be_bytes_that_fit(self):
        for held, error in [(bytes(257), ValueError), (3, TypeError), (None, TypeError)]:
            with tandem.Session(Tally(), MATCH, input=lambda *_: held) as session:
                self.assertRaises(error, run_offline, session)

    def test_closed_handles(self):
        session = self.offline(Tally())
        session.close()
        session.close()
        with self.fails(Result.HANDLE):
            session.update()
        with tandem.listen("127.0.0.1:0", key=tandem.new_key()) as transport:
            pass
        with self.fails(Result.HANDLE):
            tandem.Session(Tally(), MATCH, transport=transport)

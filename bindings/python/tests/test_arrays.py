"""Replays as arrays."""

import numpy as np

import tandem
from support import ROOT, Case, Tally, pad, run_offline
from tandem import Result
from tandem.arrays import read_replay


class Arrays(Case):
    def record(self):
        with self.offline(Tally()) as session:
            script = iter([lambda: session.submit(1, b"go", frame=20), *[int] * 9, session.pause, *[int] * 9, session.resume])
            run_offline(session, lambda: next(script, int)())

    def test_each_row_leads_to_the_next(self):
        self.record()
        rows = read_replay(self.replay, Tally(), observe=lambda game, player: [game.frames, player])
        self.assertEqual((len(rows), rows.states.shape, rows.inputs.shape), (30, (30, 10), (30, 2, 2)))
        self.assertGreater(rows.frames[-1], 29, "the pause left no gap")
        self.assertEqual([(rows.frames[row], player, data) for row, player, data in rows.commands], [(20, 1, b"go")])
        self.assertEqual(rows.observations.tolist(), [[[row, 0], [row, 1]] for row in range(30)])
        self.assertTrue(rows.present.all())

        game = Tally()
        game.start(rows.match)
        for row, frame in enumerate(rows.frames):
            self.assertEqual(rows.states[row, : rows.state_lengths[row]].tobytes(), game.save())
            held = [rows.inputs[row, player, : rows.input_lengths[row, player]].tobytes() for player in range(2)]
            self.assertEqual(held, [pad(0, frame), pad(1, frame)])
            commands = [tuple(each.data for each in rows.commands if each[:2] == (row, player)) for player in range(2)]
            game.step(tandem.Tick(frame, list(map(tandem.Input, held, commands))))
        self.assertEqual(rows.final_state, game.save())

    def test_an_open_seat_is_not_present(self):
        match = tandem.Match(game="tally", players=2, seats=[0, None])
        with tandem.Session(Tally(), match, config=tandem.SessionConfig(record_path=self.replay)) as session:
            run_offline(session)
        self.assertEqual(read_replay(self.replay, Tally()).present.tolist(), [[True, False]] * 30)

    def test_a_replay_without_frames(self):
        self.offline(Tally()).close()
        rows = read_replay(self.replay, Tally(), states=False)
        self.assertEqual((rows.states.shape, rows.present.shape), ((0, 0), (0, 2)))

    def test_no_damage_goes_unnoticed(self):
        self.record()
        whole, rows = self.replay.read_bytes(), read_replay(self.replay, Tally())
        for at in range(0, len(whole), 7):
            for damaged in [whole[:at], whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :]]:
                self.replay.write_bytes(damaged)
                self.assertRaises(tandem.Error, read_replay, self.replay, Tally())
        self.replay.write_bytes(whole[:-1])
        part = read_replay(self.replay, Tally(), partial=True)
        self.assertEqual((part.error.code, part.final_state), (Result.INCOMPLETE, None))
        self.assertGreater(len(part), 0)
        np.testing.assert_array_equal(part.states, rows.states[: len(part)])
        with self.fails(Result.FILE):
            read_replay(self.folder / "none.rep", Tally())

    def test_observations_must_have_one_shape(self):
        self.record()
        with self.assertRaisesRegex(ValueError, "one shape"):
            read_replay(self.replay, Tally(), observe=lambda game, _: list(game.save()))

    def test_a_go_games_golden_replay(self):
        path = ROOT / "conformance/vectors/replays/duel.rep"
        with tandem.Module(self.given("TANDEM_TEST_DUEL")) as duel:
            self.assertEqual(tandem.verify(path, duel).final_hash, 0x5749095D23F6C843)
            rows = read_replay(path, duel)
        self.assertEqual((rows.frames[-1], rows.inputs.shape[1:]), (2400, (2, 2)))

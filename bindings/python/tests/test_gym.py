"""The Gymnasium environment, over games in Python, Go and C."""

import dataclasses
import functools
import subprocess
import warnings
from pathlib import Path

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env

import tandem
from support import MATCH, ROOT, Case, Tally
from tandem import Result
from tandem.arrays import read_replay
from tandem.gym import Controls, GameEnv, play

CONTROLS = Controls(
    observation_space=spaces.Box(0, 255, (3,), np.uint8), action_space=spaces.Discrete(4),
    observe=lambda game, player: np.array(list(game.save()[:8][-3:]), np.uint8), encode=lambda action: bytes([action]),
)


def at_random(observation, rng):
    return rng.integers(4)


def make(game=Tally, match=MATCH, *, repeat=1, delay=0, controls=CONTROLS, opponents=at_random, **options):
    controls = dataclasses.replace(controls, repeat=repeat, delay=delay)
    return GameEnv(game, match, controls, reward=lambda game, player, before: before[0], opponents=opponents, **options)


def episode(env, seed, policy=lambda observation: observation[0] % 4):
    observation, _ = env.reset(seed=seed)
    steps = []
    while not steps or not any(steps[-1][2:4]):
        observation, *rest = env.step(policy(observation))
        steps.append((observation.tolist(), *rest))
    return steps


class GymCase(Case):
    def check(self, env):
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            check_env(self.keep(env))


class PythonGames(GymCase):
    def test_check_env(self):
        self.check(make())
        env = make(repeat=3, delay=2, max_frames=20, record_dir=self.folder)
        self.check(env)
        env.close()
        self.assertIn(0, [tandem.verify(path, Tally()).frames for path in self.folder.iterdir()], "an episode without steps")

    def test_an_observation_is_a_copy_and_an_action_must_be_encoded(self):
        shared = np.zeros(3, np.uint8)

        def observe(game, player):
            shared[0] = game.frames
            return shared

        env = make(controls=dataclasses.replace(CONTROLS, observe=observe))
        env.reset(seed=1)
        self.assertEqual([env.step(0)[1] for _ in range(3)], [0, 1, 2])

        env = make(controls=dataclasses.replace(CONTROLS, encode=lambda action: action))
        env.reset(seed=1)
        self.assertRaisesRegex(TypeError, "must be bytes", env.step, np.int64(1))

    def test_a_seed_repeats_an_episode(self):
        env = make()
        self.assertEqual(episode(env, 1), episode(env, 1))
        self.assertNotEqual(episode(env, 1), episode(env, 2))

    def test_a_game_without_start_begins_anew(self):
        class Plain(Tally):
            start, frames, sum = tandem.Game.start, 0, 0

        env = make(Plain)
        self.assertEqual(episode(env, 1), episode(env, 1))

    def test_episodes_end_in_the_middle_of_a_repeat(self):
        self.assertEqual(episode(make(repeat=4, max_frames=30), 0)[-1][2:], (True, False, {"frame": 30}))
        env = make(repeat=4, max_frames=10)
        self.assertEqual(episode(env, 0)[-1][2:], (False, True, {"frame": 10}))
        self.assertRaises(gymnasium.error.ResetNeeded, env.step, 0)

    def test_recording_changes_nothing_and_verifies(self):
        class Long(Tally):
            length = 500

        for rate in [1, 7, 60, 240]:
            for limit in [None, 101]:
                options = {"match": dataclasses.replace(MATCH, rate=rate), "repeat": 2, "delay": 3, "max_frames": limit}
                with self.subTest(rate=rate, limit=limit), make(Long, record_dir=self.folder, **options) as env:
                    self.assertEqual(episode(env, 5), episode(make(Long, **options), 5))
                    self.assertEqual(tandem.verify(env.replay_path, Long()).frames, limit or 500)
        self.assertEqual(len(list(self.folder.iterdir())), 8)

    def test_delay_and_repeat(self):
        with make(repeat=2, delay=3, player=1, opponents=None, max_frames=8, record_dir=self.folder) as env:
            actions = iter([1, 2, 3, 1])
            episode(env, 0, lambda _: next(actions))
        rows = read_replay(env.replay_path, Tally())
        self.assertEqual(rows.inputs[:, 1, 0].tolist(), [0, 0, 0, 1, 1, 2, 2, 3])
        self.assertEqual(rows.input_lengths.T.tolist(), [[0] * 8, [0, 0, 0, 1, 1, 1, 1, 1]])

    def test_a_policy_plays_a_session_as_it_does_the_environment(self):
        def policy(observation, rng):
            return observation[0] % 4

        for delay, repeat in [(0, 1), (3, 2)]:
            env, game = make(delay=delay, repeat=repeat, opponents=policy, match=dataclasses.replace(MATCH, rate=240)), Tally()
            episode(env, 3)
            play(game, dataclasses.replace(CONTROLS, delay=delay, repeat=repeat), policy, None, match=env.match)
            self.assertEqual(game.save(), env.game.save())

    def test_bad_settings(self):
        for options in [{"player": 2}, {"repeat": 0}, {"delay": -1}, {"max_frames": 0}, {"match": dataclasses.replace(MATCH, rate=0)}, {"opponents": {0: at_random}}]:
            with self.subTest(options), self.assertRaises(ValueError):
                make(**options)

    def test_vector_environments(self):
        makers, seen = [functools.partial(make, record_dir=self.folder, max_frames=5)] * 2, []
        for vector in [gymnasium.vector.SyncVectorEnv(makers), gymnasium.vector.AsyncVectorEnv(makers, context="spawn")]:
            self.addCleanup(vector.close)
            vector.reset(seed=1)
            seen.append([vector.step(np.array([1, 2]))[0].tolist() for _ in range(12)])
        self.assertEqual(*seen)

    def test_forked_workers_run_until_the_parent_has_used_the_library(self):
        output = self.python("""
import gymnasium, test_gym
gymnasium.logger.min_level = 100
for _ in range(2):
    vector = gymnasium.vector.AsyncVectorEnv([lambda: test_gym.make(record_dir=sys.argv[1])], context="fork")
    try:
        vector.reset()
        print("OK", flush=True)
    except tandem.Error as error:
        print(error.code.name)
    vector.close()
    tandem.new_key()
""")
        self.assertEqual(output.split(), ["OK", "FORKED"])


class GoGames(GymCase):
    def test_duel(self):
        module = self.keep(tandem.Module(self.given("TANDEM_TEST_DUEL")))
        controls = dataclasses.replace(
            CONTROLS, observe=lambda game, player: np.array(list(game.save()[:3]), np.uint8),
            encode=lambda action: [0, 1, 2, 256][action].to_bytes(2, "little"),
        )
        options = {"match": tandem.Match(game="duel", version="2", players=2), "controls": controls, "repeat": 4, "max_frames": 300}
        self.check(make(functools.partial(tandem.Module, self.given("TANDEM_TEST_DUEL")), **options))

        direct, recorded = make(lambda: module, **options), make(lambda: module, record_dir=self.folder, **options)
        steps, state = episode(direct, 1), module.save()
        self.assertEqual((episode(recorded, 1), module.save()), (steps, state))
        self.assertEqual(tandem.verify(recorded.replay_path, module).frames, 300)
        self.assertRaises(tandem.Error, module.load, b"short")
        with self.fails(Result.MISMATCH):
            module.start(MATCH)


class CGames(GymCase):
    def setUp(self):
        super().setUp()
        source, library = Path(__file__).with_name("testdata") / "sum.c", self.folder / "libsum.so"
        subprocess.run(["gcc", "-shared", "-fPIC", f"-I{ROOT}/bindings/c", "-o", library, source], check=True)
        self.game = functools.partial(tandem.CGame, library, "sum")

    def test_check_env(self):
        self.check(make(self.game, max_frames=20))

    def test_instances_play_apart(self):
        envs = [self.keep(make(self.game, opponents=None, record_dir=self.folder, max_frames=3)) for _ in range(2)]
        for bonus, env in zip([10, 20], envs):
            env.reset(options={"match_seed": bonus})
        seen = [env.step(1)[0].tolist() for _ in range(3) for env in envs]
        self.assertEqual(seen, [[frames, frames * gain, 0] for frames in (1, 2, 3) for gain in (11, 21)])
        with tandem.Playback(envs[0].replay_path, self.game()) as playback:
            playback.step()
            self.assertEqual(playback.effects()[0].effect.kind, 1)
        self.assertEqual(tandem.verify(envs[1].replay_path, self.game()).frames, 3)

    def test_tandem_fail_is_heard(self):
        with make(self.game) as env, self.fails(Result.GAME) as caught:
            env.reset()
            env.step(255)
        self.assertIn("no such button", str(caught.exception))

"""A Gymnasium environment that steps any Game headless, and a way for its policies to play real matches."""

import copy
import dataclasses
import functools
import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from ._callbacks import checked_input
from ._configs import SessionConfig
from ._constants import MAX_PLAYERS
from ._game import Game, Match
from ._headless import Headless
from ._marshal import StrPath
from ._module import Module
from ._records import Ending, Event
from ._session import Session
from ._transport import Transport

__all__ = ["Controls", "GameEnv", "Policy", "play"]

G = TypeVar("G", bound=Game)
Observation = TypeVar("Observation")
Action = TypeVar("Action")

Policy = Callable[[Observation, np.random.Generator], Action]
"""Chooses an action. If it draws only from the generator that it is given, a seed repeats an episode."""

_MAX_DELAY = 60
_MAX_RATE = 240


@dataclass(frozen=True, kw_only=True)
class Controls(Generic[G, Observation, Action]):
    """How a policy sees and moves a player, alike in training and in a real match."""

    observation_space: gymnasium.Space[Any]
    action_space: gymnasium.Space[Any]
    observe: Callable[[G, int], Observation]  # of the game and a player; it must not change the game
    encode: Callable[[Action], bytes]  # to held input
    repeat: int = 1  # frames for which each action is held
    delay: int = 0  # frames from an observation to its action's first; until the first arrives, the input is empty

    def __post_init__(self) -> None:
        if self.repeat < 1:
            raise ValueError(f"repeat is {self.repeat}, and must be at least 1")
        if not 0 <= self.delay <= _MAX_DELAY:
            raise ValueError(f"delay is {self.delay}, and must be from 0 to {_MAX_DELAY}")


class GameEnv(gymnasium.Env[Observation, Action], Generic[G, Observation, Action]):
    """One player's side of a match, with no clock and no network.

    `make_game` is called once, by the first reset, and the game is started anew for each episode.
    `reward(game, player, before)` is called after each step, with the observation that preceded it.
    `opponents` is one policy for all other seats, or one by seat; a seat without one holds nothing.
    An episode terminates when the game is over, and is truncated after `max_frames`.
    With `record_dir`, each episode is a new replay there, which is complete once it ends or on reset or close.
    """

    def __init__(
        self,
        make_game: Callable[[], G],
        match: Match,
        controls: Controls[G, Observation, Action],
        *,
        reward: Callable[[G, int, Observation], float],
        opponents: Policy[Observation, Action] | Mapping[int, Policy[Observation, Action]] | None = None,
        player: int = 0,
        max_frames: int | None = None,
        record_dir: StrPath | None = None,
    ) -> None:
        if not callable(make_game):
            raise TypeError("make_game must make a game, as its class does: each environment needs its own")
        if not 1 <= match.players <= MAX_PLAYERS:
            raise ValueError(f"the match has {match.players} players, and must have from 1 to {MAX_PLAYERS}")
        if not 0 <= player < match.players:
            raise ValueError(f"there is no player {player} in a match of {match.players}")
        if not 1 <= match.rate <= _MAX_RATE:
            raise ValueError(f"the match's rate is {match.rate}, and must be from 1 to {_MAX_RATE}")
        if max_frames is not None and max_frames < 1:
            raise ValueError(f"max_frames is {max_frames}, and must be at least 1")
        others = [seat for seat in range(match.players) if seat != player]
        self._opponents = dict.fromkeys(others, opponents) if callable(opponents) else dict(sorted((opponents or {}).items()))
        if not self._opponents.keys() <= set(others):
            raise ValueError(f"the opponents' seats are {others}, not {list(self._opponents)}")

        self.observation_space, self.action_space = controls.observation_space, controls.action_space
        self.metadata = {"render_modes": [], "render_fps": match.rate}
        self.spec = EnvSpec("tandem/Game-v0", functools.partial(  # check_env does more when it can make a second one
            GameEnv, make_game, match, controls, reward=reward, opponents=opponents, player=player, max_frames=max_frames, record_dir=record_dir,
        ))
        self.match = dataclasses.replace(match, seats=tuple(range(match.players)))
        """The current episode's."""
        self.replay_path: Path | None = None
        """The current episode's, if it is recorded."""
        self._make_game, self._controls, self._reward, self._player = make_game, controls, reward, player
        self._max_frames, self._record_dir = max_frames, record_dir
        self._game: G | None = None
        self._episode: Headless | None = None

    @property
    def game(self) -> G:
        """The game, to read between steps."""
        if self._game is None:
            raise gymnasium.error.ResetNeeded("the game is made by the first reset")
        return self._game

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observation, dict[str, Any]]:
        """Starts a match whose seed is drawn from the environment's generator, or is options["match_seed"]."""
        super().reset(seed=seed)
        self._end_episode()
        if self._game is None:
            self._game = self._make_game()
            self._first_state = None if self._game._has("start") else self._game.save()
        elif self._first_state is not None:
            self._game.load(self._first_state)
        drawn = int(self.np_random.integers(2**63))
        self.match = dataclasses.replace(self.match, seed=(options or {}).get("match_seed", drawn))
        self.replay_path = None if self._record_dir is None else _new_replay(Path(self._record_dir), self.match.seed)
        self._episode = Headless(self._game, self.match, self.replay_path)
        self._delayed = deque([[b""] * self.match.players] * self._controls.delay)
        self._observation = self._observe()
        return self._observation, {"frame": 0}

    def step(self, action: Action) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Runs `repeat` frames, or fewer at the episode's end. info["frame"] is how many have run in all."""
        episode, controls = self._episode, self._controls
        if episode is None:
            raise gymnasium.error.ResetNeeded("no episode is running: call reset")
        game, held = self.game, [b""] * self.match.players
        held[self._player] = checked_input(controls.encode(action))
        for seat, policy in self._opponents.items():
            held[seat] = _decide(game, seat, controls, policy, self.np_random)

        terminated, truncated = bool(game.over()), False
        for _ in range(controls.repeat):
            if terminated or truncated:
                break
            self._delayed.append(held)
            episode.step(self._delayed.popleft())
            terminated = bool(game.over())
            truncated = not terminated and self._max_frames is not None and episode.frame >= self._max_frames
        if terminated or truncated:
            self._end_episode()
        before, self._observation = self._observation, self._observe()
        return self._observation, float(self._reward(game, self._player, before)), terminated, truncated, {"frame": episode.frame}

    def close(self) -> None:
        """Completes the recording, and closes the game if it is a Module."""
        self._end_episode()
        game, self._game = self._game, None
        if isinstance(game, Module):
            game.close()

    def _observe(self) -> Observation:
        return copy.deepcopy(self._controls.observe(self.game, self._player))  # the game may go on to change it

    def _end_episode(self) -> None:
        episode, self._episode = self._episode, None
        if episode is not None:
            episode.close()


def play(
    game: G,
    controls: Controls[G, Observation, Action],
    policy: Policy[Observation, Action],
    transport: Transport | None,
    *,
    match: Match | None = None,
    config: SessionConfig = SessionConfig(),
    seed: int | None = None,
    on_event: Callable[[Event], object] | None = None,
) -> Ending:
    """Plays every local seat of a real match by a policy, in real time, and returns how it ended.

    It waits for the transport, which stays yours to close. A room brings its match; give one otherwise.
    The input delay is that of the controls, whatever the config says. `seed` is for the policy's generator.
    Under rollback, the policy observes a state that may rest on guesses of the others' inputs.
    """
    rng = np.random.default_rng(seed)
    held: dict[int, bytes] = {}

    def read_input(player: int, frame: int) -> bytes:
        if frame < controls.delay:
            return b""
        if player not in held or (frame - controls.delay) % controls.repeat == 0:
            held[player] = _decide(game, player, controls, policy, rng)
        return held[player]

    if transport is not None:
        transport.ready()
    config = dataclasses.replace(config, min_delay=controls.delay, max_delay=controls.delay)
    with Session(game, match, transport=transport, config=config, input=read_input) as session:
        while True:
            running = session.update()
            if on_event is not None:
                for event in session.events():
                    on_event(event)
            if not running:
                return session.ending()
            time.sleep(0.002)  # half a frame at the highest rate


def _decide(game: G, player: int, controls: Controls[G, Observation, Action], policy: Policy[Observation, Action], rng: np.random.Generator) -> bytes:
    return checked_input(controls.encode(policy(controls.observe(game, player), rng)))


def _new_replay(folder: Path, seed: int) -> Path:
    """Claims a name that no other episode has, in any process."""
    folder.mkdir(parents=True, exist_ok=True)
    repeat = 0
    while True:
        path = folder / f"{seed:016x}-{repeat}.rep"
        try:
            path.touch(exist_ok=False)
            return path
        except FileExistsError:
            repeat += 1

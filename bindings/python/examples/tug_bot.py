"""Learns tug in a Gymnasium environment, and then plays what it has learned against a real peer:

    python3 tug_bot.py SERVER ROOM REPLAY
"""

import sys

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

import tandem
import tug
from tandem.gym import Controls, GameEnv, play

Lead = NDArray[np.float32]


def lead(game: tug.Tug, player: int) -> Lead:
    """Returns how far the rope is on the player's side, so that one policy serves both seats."""
    return np.array([tandem.fixed.to_float(game.rope) * (2 * player - 1)], np.float32)


def gain(game: tug.Tug, player: int, before: Lead) -> float:
    return float(lead(game, player)[0] - before[0])


def at_random(observation: Lead, rng: np.random.Generator) -> int:
    return int(rng.integers(2))


CONTROLS: Controls[tug.Tug, Lead, int] = Controls(
    observation_space=spaces.Box(-120, 120, (1,)), action_space=spaces.Discrete(2),
    observe=lead, encode=lambda pull: bytes([pull]), repeat=4, delay=2,
)


def learn() -> int:
    """Tries both actions, and returns the one that has gained more."""
    gains, rng = np.zeros(2), np.random.default_rng(0)
    with GameEnv(tug.Tug, tandem.Match(game="tug", version="1", players=2), CONTROLS, reward=gain, opponents=at_random) as env:
        for episode in range(20):
            observation, _ = env.reset(seed=episode)
            terminated = False
            while not terminated:
                action = at_random(observation, rng)
                observation, reward, terminated, _, _ = env.step(action)
                gains[action] += reward
    return int(gains.argmax())


def main(server: str, room: str, replay: str) -> None:
    best = learn()
    print("learned to", ["rest", "pull"][best])
    with tug.join(server, room) as transport:
        play(tug.Tug(), CONTROLS, lambda observation, rng: best, transport, config=tug.among_strangers(replay), on_event=print)
    tug.verify(replay)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit("usage: tug_bot.py SERVER ROOM REPLAY")
    main(*sys.argv[1:])

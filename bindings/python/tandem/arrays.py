"""From a replay to numpy arrays of its states and inputs. It needs numpy."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._constants import Result
from ._game import Game, Match, Tick
from ._library import Error
from ._marshal import StrPath, as_bytes
from ._replay import Playback

__all__ = ["Command", "Trajectory", "read_replay"]

G = TypeVar("G", bound=Game)


class Command(NamedTuple):
    row: int
    player: int
    data: bytes


@dataclass(frozen=True, eq=False)
class Trajectory:
    """A replay in rows. Row i has the state before frame `frames[i]`, and the inputs played on it.

    A paused frame has no row, since the game did not run. States and inputs are padded with zeros to the longest.
    """

    match: Match
    frames: NDArray[np.int64]  # [row]
    states: NDArray[np.uint8]  # [row, byte]
    state_lengths: NDArray[np.int64]  # [row]
    observations: NDArray[Any] | None  # [row, player, ...]
    inputs: NDArray[np.uint8]  # [row, player, byte]
    input_lengths: NDArray[np.int64]  # [row, player]
    present: NDArray[np.bool_]  # [row, player]
    commands: list[Command]  # in the order in which they were played
    final_state: bytes | None  # after the last row; None if there is an error
    error: Error | None  # why the rows stop early

    def __len__(self) -> int:
        return len(self.frames)


def read_replay(
    path: StrPath, game: G, *, observe: Callable[[G, int], ArrayLike] | None = None, states: bool = True, partial: bool = False
) -> Trajectory:
    """Plays a recording into a game, checking its hashes, and returns a row for each step.

    `observe(game, player)` fills `observations`. With `states=False`, `states` has no columns.
    A file that is cut or damaged, or from which the game diverges, is an Error. With `partial=True`
    the rows before that are returned with the error, provided that the file's beginning can be read.
    """
    ticks: list[Tick] = []
    saved: list[bytes] = []
    observed: list[list[NDArray[Any]]] = []

    def add_row(tick: Tick) -> None:
        ticks.append(tick)
        saved.append(as_bytes(game.save(), "what save returns") if states else b"")
        if observe is not None:
            observed.append([np.array(observe(game, player)) for player in range(len(tick.inputs))])

    error = None
    with Playback(path, game, before_step=add_row) as playback:
        match = playback.match()
        try:
            while playback.step():
                pass
        except Error as cause:
            if cause.code not in (Result.INCOMPLETE, Result.CORRUPT, Result.NEWER, Result.DIVERGED):
                raise
            error = Error(f"{path}, after {len(ticks)} steps: {cause}", cause.code)
            if not partial:
                raise error from cause.__cause__

    shape, inputs = (len(ticks), match.players), [each for tick in ticks for each in tick.inputs]
    state_bytes, state_lengths = _padded(saved)
    input_bytes, input_lengths = _padded([each.held for each in inputs])
    return Trajectory(
        match=match,
        frames=np.array([tick.frame for tick in ticks], np.int64),
        states=state_bytes,
        state_lengths=state_lengths,
        observations=None if observe is None else _stacked(observed, shape),
        inputs=input_bytes.reshape(*shape, input_bytes.shape[1]),
        input_lengths=input_lengths.reshape(shape),
        present=np.array([each.present for each in inputs], np.bool_).reshape(shape),
        commands=[Command(*divmod(index, match.players), data) for index, each in enumerate(inputs) for data in each.commands],
        final_state=None if error else as_bytes(game.save(), "what save returns"),
        error=error,
    )


def _padded(rows: list[bytes]) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    width = max(map(len, rows), default=0)
    joined = bytearray().join(row.ljust(width, b"\0") for row in rows)
    return np.frombuffer(joined, np.uint8).reshape(len(rows), width), np.array(list(map(len, rows)), np.int64)


def _stacked(observed: list[list[NDArray[Any]]], shape: tuple[int, int]) -> NDArray[Any]:
    shapes = {each.shape for row in observed for each in row}
    if len(shapes) > 1:
        raise ValueError(f"observe must always return one shape, and returned {sorted(shapes)[:2]}")
    return np.array(observed) if observed else np.empty(shape)

"""What a game is, and what it is given."""

import ctypes
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from . import _abi
from ._constants import TurnPhase
from ._library import call
from ._marshal import array, fit, from_c_bytes, nanoseconds, pack, peer_or_none, to_c_bytes, unpack


@dataclass(frozen=True, kw_only=True)
class Match:
    """What all peers agree on before frame 0.

    `seats` has the peer in each seat, or None for an open one. Without it peer p has seat p,
    except on a server with a transport, where all are open.
    """

    game: str
    players: int
    version: str = ""
    rate: int = 60
    seed: int = 0
    seats: Sequence[int | None] | None = None
    setup: bytes = b""


@dataclass(frozen=True, slots=True)
class Input:
    """What one player does on one frame. `held` may be empty, also at the start."""

    held: bytes = b""
    commands: tuple[bytes, ...] = ()
    present: bool = True


@dataclass(frozen=True, slots=True)
class Effect:
    """Something to show or play. When a frame runs again, one with the same kind and id is the same effect."""

    kind: int
    id: int = 0
    args: tuple[int, ...] = (0, 0, 0)


@dataclass(slots=True)
class Tick:
    """One frame's inputs, by player. It is a copy, which the game may keep.

    `elapsed` is in seconds, in the replay of a server with a variable timestep, and else 0.
    """

    frame: int
    inputs: Sequence[Input]
    elapsed: float = 0.0
    # The library's own tick, while its call of step lasts.
    _running: Any = field(default=None, init=False, repr=False, compare=False)

    def emit(self, effect: Effect) -> None:
        """Reports an effect with up to three args. Outside a session's or playback's step it does nothing."""
        if len(effect.args) > 3:
            raise ValueError(f"an effect has at most 3 args, not {len(effect.args)}")
        kind, id_, *args = (fit(ctypes.c_int32, number, "a number of the effect") for number in (effect.kind, effect.id, *effect.args))
        if self._running is not None:
            call("emit", self._running, _abi.Effect(kind, id_, tuple(args)))


class Game(ABC):
    """A game is `step`, `save` and `load`. Override the other methods as needed.

    They run only inside a call of yours, on its thread, and may call nothing of Tandem's but
    `Tick.emit` and a `Module`. An exception in `load` refuses the state. One anywhere else ends
    the session or playback, and is raised again by the call that ran the method.
    """

    inexact: bool = False
    """Whether step may give other bits on another machine. Only a server runs such a game."""

    @abstractmethod
    def step(self, tick: Tick) -> None:
        """Advances one frame, by nothing but the state and the tick. It may run several times for one frame."""

    @abstractmethod
    def save(self) -> bytes:
        """Returns the whole state, up to 64 MiB. The bytes are compared between machines, so do not pickle."""

    @abstractmethod
    def load(self, state: bytes) -> None:
        """Restores what save returned. It may come from a peer or a file: raise to refuse it."""

    def start(self, match: Match) -> None:
        """Puts the game into its starting state, before any other method is called for a match."""

    def input(self, player: int, frame: int) -> bytes:
        """Returns a local player's held controls, up to MAX_INPUT bytes. It is called once for each frame, in order."""
        return b""

    def over(self) -> bool:
        """Says, by the state alone, whether the match is over."""
        return False

    def rank(self, player: int) -> int:
        """Returns, by the state alone, the player's place, 0 being first, or -1 for no ranks."""
        return 0

    def to_move(self, player: int) -> bool:
        """In turns: says, by the state alone, whether the turn waits for the player."""
        return True

    def turn_phase(self) -> TurnPhase:
        """In turns: says, by the state alone, which part of a turn comes next."""
        return TurnPhase.PLANNING

    def view(self, player: int) -> bytes:
        """On a server: like save, but only what a player may know. Player -1 stands for the spectators."""
        return self.save()

    def allow_command(self, player: int, command: bytes) -> bool:
        """On a server: says whether a client's command may reach step."""
        return True

    def snapshot(self, frames: int) -> None:
        """On a client: the game now holds the server's state after so many frames."""

    def _has(self, method: str) -> bool:
        """Says whether a method is more than the default, which the library need not call."""
        return getattr(getattr(self, method), "__func__", None) is not getattr(Game, method)


def pack_match(match: Match) -> Any:
    if match.seats is None:
        return pack(_abi.Match, match)
    if len(match.seats) != match.players:
        raise ValueError(f"the match has {match.players} players, but {len(match.seats)} seats")
    seats = [_abi.NO_PEER if peer is None else fit(ctypes.c_uint16, peer, "a seat's peer") for peer in match.seats]
    return pack(_abi.Match, match, seats=array(ctypes.c_uint16, seats))


def unpack_match(match: Any) -> Match:
    return unpack(Match, match, seats=tuple(map(peer_or_none, match.seats[: match.players])))


def pack_tick(tick: Tick) -> Any:
    inputs = [
        _abi.Input(to_c_bytes(each.held), array(_abi.Bytes, list(map(to_c_bytes, each.commands))), len(each.commands), bool(each.present))
        for each in tick.inputs
    ]
    return pack(_abi.Tick, tick, players=len(inputs), inputs=array(_abi.Input, inputs), elapsed_ns=nanoseconds(tick.elapsed, "elapsed"))


def unpack_tick(tick: Any) -> Tick:
    inputs = tuple(
        Input(from_c_bytes(each.held), tuple(map(from_c_bytes, each.commands[: each.command_count])), bool(each.present))
        for each in tick.inputs[: tick.players]
    )
    return Tick(tick.frame, inputs, tick.elapsed_ns / 1e9)

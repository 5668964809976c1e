"""Games written in C."""

import ctypes
import os
import threading
import weakref
from typing import Any

from . import _abi
from ._constants import MAX_INPUT, Result, TurnPhase
from ._game import Game, Match, Tick, pack_match, pack_tick
from ._library import Error, library
from ._marshal import StrPath, blank, fit, with_length

_lock = threading.RLock()
# The instance whose state each exported struct holds now, by the struct's address.
_holders: "weakref.WeakValueDictionary[int, CGame]" = weakref.WeakValueDictionary()


class CGame(Game):
    """The game of a `tandem_game` variable that a shared library exports. It must have a start.

    Such a variable has one state. Instances of it still play apart: when another one is used, the
    state is swapped through save, start and load. The game's tandem_fail and tandem_emit are heard
    in a session, a playback and an environment, but not when you call these methods yourself.
    """

    def __init__(self, path: StrPath, symbol: str) -> None:
        # The game may leave tandem_fail and tandem_emit for the loader to find.
        ctypes.CDLL(library()._name, ctypes.RTLD_GLOBAL)
        size = ctypes.c_uint32.in_dll(ctypes.CDLL(os.path.abspath(path)), symbol)
        self._address, self._struct = ctypes.addressof(size), blank(_abi.Game)
        if size.value < self._struct.size:
            raise ValueError(f"{symbol} is no tandem_game, or its size is not set: that is {size.value}, not {self._struct.size}")
        ctypes.memmove(ctypes.byref(self._struct), self._address, self._struct.size)
        if not all(map(self._has, ("start", "step", "save", "load"))):
            raise ValueError(f"{symbol} needs start, step, save and load")
        self.inexact = bool(self._struct.inexact)
        self._match: Any = None
        self._parked = b""
        self._buffer = ctypes.create_string_buffer(1024)

    def start(self, match: Match) -> None:
        packed = pack_match(match)
        with _lock:
            self._take_over()
            self._match = packed
            self._run("start", packed)

    def step(self, tick: Tick) -> None:
        self._run("step", tick._running or pack_tick(tick))  # tandem_emit takes only the library's own

    def save(self) -> bytes:
        return self._collect("save")

    def load(self, state: bytes) -> None:
        self._run("load", *with_length(state, "the state"))

    def input(self, player: int, frame: int) -> bytes:
        held = ctypes.create_string_buffer(MAX_INPUT)
        length = self._run("input", _player(player), fit(ctypes.c_int64, frame, "the frame"), held, default=0)
        if length > MAX_INPUT:
            raise ValueError(f"an input has at most {MAX_INPUT} bytes, not {length}")
        return held.raw[:length]

    def over(self) -> bool:
        return bool(self._run("over"))

    def rank(self, player: int) -> int:
        return self._run("rank", _player(player))

    def to_move(self, player: int) -> bool:
        return bool(self._run("to_move", _player(player), default=True))

    def turn_phase(self) -> TurnPhase:
        return TurnPhase(self._run("turn_phase"))

    def view(self, player: int) -> bytes:
        return self._collect("view", _player(player)) if self._has("view") else self.save()

    def allow_command(self, player: int, command: bytes) -> bool:
        return bool(self._run("allow_command", _player(player), *with_length(command, "a command"), default=True))

    def snapshot(self, frames: int) -> None:
        self._run("snapshot", fit(ctypes.c_int64, frames, "frames"))

    def _has(self, method: str) -> bool:
        return bool(getattr(self._struct, method))

    def _take_over(self) -> None:
        holder = _holders.get(self._address)
        if holder is not None and holder is not self:
            holder._parked = holder.save()
        _holders[self._address] = self

    def _run(self, method: str, *args: Any, default: int = 0) -> int:
        if self._match is None:
            raise Error("the game has not started", Result.NOT_NOW)
        with _lock:
            if _holders.get(self._address) is not self:
                self._take_over()
                self._run("start", self._match)  # for what the match decides, and the state leaves out
                self.load(self._parked)
            function = getattr(self._struct, method)
            return function(self._struct.user, *args) or 0 if function else default

    def _collect(self, method: str, *args: Any) -> bytes:
        with _lock:
            while (length := self._run(method, *args, self._buffer, len(self._buffer))) > len(self._buffer):
                self._buffer = ctypes.create_string_buffer(length)
            return ctypes.string_at(self._buffer, length)


def _player(player: int) -> Any:
    return fit(ctypes.c_int32, player, "the player")

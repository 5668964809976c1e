"""Shows a Game to the library, and carries its exceptions across C to the caller."""

import ctypes
import sys
import threading
import weakref
from collections.abc import Callable
from typing import Any

from . import _abi
from ._constants import MAX_INPUT, Result, TurnPhase
from ._game import Game, Tick, unpack_match, unpack_tick
from ._library import Error, call, library
from ._marshal import as_bytes, blank, fit

InputSource = Callable[[int, int], bytes]


class _Thread(threading.local):
    """The callbacks that this thread's call of the library may run."""

    active: "Callbacks | None" = None


_thread = _Thread()
# By a game's id, the last that has called it.
_users: "weakref.WeakValueDictionary[int, Callbacks]" = weakref.WeakValueDictionary()


class Callbacks:
    """A tandem_game that passes its calls on to a Game. It must outlive its handle, and serves one call at a time."""

    def __init__(self, game: Game, input: InputSource | None = None, before_step: Callable[[Tick], None] | None = None) -> None:
        if not isinstance(game, Game):
            raise TypeError(f"the game must be an instance of tandem.Game, not {game!r}")
        self._game, self._read_input, self._before_step = game, input or game.input, before_step
        self._failure: BaseException | None = None
        self._refusal: Exception | None = None
        self._failed = self._began = self._ousted = False
        # What save (for None) or view (for a player) returned when there was no room for it.
        self._unsent: dict[int | None, bytes] = {}

        self.struct = blank(_abi.Game)
        self.struct.inexact = bool(game.inexact)
        for name, prototype in _abi.CALLBACKS.items():
            if game._has(name) or (name == "input" and input is not None):
                setattr(self.struct, name, prototype(self._guard(getattr(self, "_" + name))))

    def call(self, name: str, *args: Any) -> int:
        """Makes a call that may run the game, and raises what the game raised."""
        if _thread.active is not None:
            return call(name, *args)  # the library refuses it
        _catch_escapes()
        try:
            _thread.active = self
            return call(name, *args)
        except Error as error:
            if self._failure is None:
                raise error from self._refusal
            return error.code  # the game's own exception replaces this
        finally:
            _thread.active = None
            failure, self._failure, self._refusal, self._unsent = self._failure, None, None, {}
            if failure is not None:
                raise failure

    def _guard(self, callback: Callable[..., int | None]) -> Callable[..., int]:
        def guarded(_user: object, *args: Any) -> int:
            try:
                if self._failed:  # the library took an interrupted load for a refusal, and goes on
                    raise Error("the game was interrupted, and its state is not known", Result.GAME)
                if not self._began:
                    self._claim()
                elif self._ousted:  # the state would spoil this one's recording
                    raise Error("the game was given to another session or replay, before this one was closed", Result.GAME)
                return callback(*args) or 0
            except BaseException as error:
                self._failed = True
                if self._failure is None:
                    self._failure = error
                _fail(error)
                return 0

        return guarded

    def _claim(self) -> None:
        if (last := _users.get(id(self._game))) is not None:
            last._ousted = True
        self._began, _users[id(self._game)] = True, self

    def _step(self, running: Any) -> None:
        self._unsent.clear()
        tick = unpack_tick(running.contents)
        if self._before_step is not None:
            self._before_step(tick)
        try:
            tick._running = running
            self._game.step(tick)
        finally:
            tick._running = None

    def _save(self, dst: int, capacity: int) -> int:
        return self._write(None, self._game.save, dst, capacity)

    def _view(self, player: int, dst: int, capacity: int) -> int:
        return self._write(player, lambda: self._game.view(player), dst, capacity)

    def _write(self, viewer: int | None, serialise: Callable[[], bytes], dst: int, capacity: int) -> int:
        state = self._unsent.pop(viewer, None) or as_bytes(serialise(), "what save or view returns")
        if len(state) <= capacity:
            ctypes.memmove(dst, state, len(state))
        else:
            self._unsent[viewer] = state
        return len(state)

    def _load(self, src: int, length: int) -> None:
        self._unsent.clear()
        try:
            self._game.load(ctypes.string_at(src, length))
        except Exception as error:
            self._refusal = error
            _fail(error)

    def _start(self, match: Any) -> None:
        self._unsent.clear()
        self._game.start(unpack_match(match.contents))

    def _input(self, player: int, frame: int, dst: int) -> int:
        held = checked_input(self._read_input(player, frame))
        ctypes.memmove(dst, held, len(held))
        return len(held)

    def _over(self) -> int:
        return bool(self._game.over())

    def _rank(self, player: int) -> int:
        return int(fit(ctypes.c_int32, self._game.rank(player), "what rank returns"))

    def _to_move(self, player: int) -> int:
        return bool(self._game.to_move(player))

    def _turn_phase(self) -> int:
        return TurnPhase(self._game.turn_phase())

    def _allow_command(self, player: int, command: int, length: int) -> int:
        return bool(self._game.allow_command(player, ctypes.string_at(command, length)))

    def _snapshot(self, frames: int) -> None:
        self._game.snapshot(frames)


def checked_input(value: bytes) -> bytes:
    held = as_bytes(value, "an input")
    if held is not value and memoryview(value).itemsize > 1:  # a numpy action that was not encoded
        raise TypeError(f"an input must be bytes, not {type(value).__name__} with items of {memoryview(value).itemsize} bytes")
    if len(held) > MAX_INPUT:
        raise ValueError(f"an input has at most {MAX_INPUT} bytes, not {len(held)}")
    return held


def in_callback() -> bool:
    return _thread.active is not None


def _fail(error: BaseException) -> None:
    try:
        message = f"{type(error).__name__}: {error}"
    except Exception:
        message = type(error).__name__
    library().tandem_fail(message.replace("\0", " ").encode(errors="replace"))


class _EscapeHook:
    """A sys.unraisablehook for the exceptions that no `try` in a callback can catch.

    Python runs signal handlers as it enters a function. So Ctrl-C during the library's own work
    is raised before the next callback's first line, and ctypes would go on as if that had run.
    It does call this hook first, while tandem_fail is still allowed.
    """

    def __init__(self, previous: Callable[[Any], object]) -> None:
        self._previous = previous

    def __call__(self, escaped: Any) -> None:
        callbacks, traceback = _thread.active, escaped.exc_traceback
        if callbacks is None or traceback is None or traceback.tb_frame.f_globals is not globals():
            self._previous(escaped)
            return
        callbacks._failed, callbacks._failure = True, escaped.exc_value
        library().tandem_fail(b"it was interrupted")


def _catch_escapes() -> None:
    if not isinstance(sys.unraisablehook, _EscapeHook):
        sys.unraisablehook = _EscapeHook(sys.unraisablehook)

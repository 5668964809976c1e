"""The life of a handle: it is closed by its owner, or else by the collector or at exit."""

import atexit
import contextlib
import ctypes
import os
import sys
import threading
import weakref
from collections.abc import Callable
from typing import Any, ClassVar, NoReturn, TypeVar

from ._callbacks import Callbacks, in_callback
from ._constants import Result
from ._library import Error, call
from ._marshal import blank

T = TypeVar("T")
H = TypeVar("H", bound="Handle")

_handles: "weakref.WeakValueDictionary[int, Handle]" = weakref.WeakValueDictionary()
# Those that the collector found at a moment when they could not be closed.
_abandoned: "list[Handle]" = []


class Handle:
    """Something of the library's. Close it, or use it in a `with`."""

    _kind: ClassVar[str]
    _closes_last: ClassVar[bool] = False
    _pointer = ctypes.c_void_p()

    def __init__(self, function: str, *args: Any, callbacks: Callbacks | None = None) -> None:
        _close_abandoned()
        self._callbacks = callbacks
        # What the library fills in must be copied before another thread's call replaces it.
        self._lock = threading.RLock()
        self._pointer = ctypes.c_void_p()
        _handles[id(self)] = self
        (callbacks.call if callbacks else call)(function, *args, self._pointer)

    def close(self) -> None:
        """Closes it, if it is open. Any later use is an Error with the code HANDLE."""
        with self._turn():
            try:
                if self._pointer:
                    self._call("close")
            except Error as error:
                if error.code != Result.HANDLE:  # an earlier close raised, but did its work
                    raise
            self._pointer = ctypes.c_void_p()

    def __enter__(self: H) -> H:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        try:
            self.close()
        except Error:
            if error is None:  # else the first error says more
                raise

    def __del__(self, finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        if not self._pointer or finalizing():
            return
        if in_callback() or self._closes_last:
            _abandoned.append(self)
        else:
            _close_quietly(self)

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} cannot be pickled or copied: make it in the process that uses it")

    def _turn(self) -> "threading.RLock":
        """Refuses as the library would, but before two threads' callbacks can wait for each other's locks."""
        if in_callback() and self._pointer and not self._closes_last:
            raise Error("Tandem was called from inside one of its callbacks: make the call once that has returned", Result.IN_CALLBACK)
        return self._lock

    def _call(self, function: str, *args: Any) -> int:
        with self._turn():
            if not self._pointer:
                raise Error(f"the {self._kind} is closed", Result.HANDLE)
            result = (self._callbacks.call if self._callbacks else call)(f"{self._kind}_{function}", self._pointer, *args)
        if _abandoned and self._callbacks and function != "close":
            _close_abandoned()
        return result

    def _get(self, function: str, struct: Any, copy: Callable[[Any], T], *args: Any) -> T:
        """Returns a copy of what a function fills in."""
        filled = blank(struct)
        with self._turn():
            self._call(function, *args, filled)
            return copy(filled)

    def _list(self, function: str, struct: Any, copy: Callable[[Any], T], *, indexed: bool = False) -> list[T]:
        """Returns copies of what a function fills in, until it has no more."""
        filled = blank(struct)
        items: list[T] = []
        with self._turn():
            while self._call(function, *([len(items)] if indexed else []), filled) != Result.NONE:
                items.append(copy(filled))
        return items


def _close_quietly(handle: Handle) -> None:
    with contextlib.suppress(Exception):  # nobody is there to hear of it, and in a forked child it is expected
        handle.close()


def _close_all(handles: list[Handle]) -> None:
    for handle in sorted(handles, key=lambda handle: handle._closes_last):
        if handle._lock.acquire(timeout=1):  # at exit, a daemon thread may be inside it for good
            try:
                _close_quietly(handle)
            finally:
                handle._lock.release()


def _close_abandoned() -> None:
    if in_callback():
        return
    taken = []
    with contextlib.suppress(IndexError):
        while True:
            taken.append(_abandoned.pop())
    _close_all(taken)


@atexit.register
def _close_at_exit() -> None:
    """Completes recordings, and tells peers, while games can still run."""
    _close_all([*_abandoned, *reversed(list(_handles.values()))])


def _renew_locks() -> None:
    """Lets a forked child reach the library's refusal, though a thread that it lacks held a lock."""
    for handle in list(_handles.values()):
        handle._lock = threading.RLock()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_renew_locks)

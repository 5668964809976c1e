"""Finds the C library, and calls it."""

import ctypes
import ctypes.util
import functools
import os
import sys
from pathlib import Path
from typing import Any

from . import _abi
from ._constants import Result
from ._marshal import fit

_FILE_NAME = {"win32": "libtandem.dll", "darwin": "libtandem.dylib"}.get(sys.platform, "libtandem.so")


class Error(Exception):
    """A call into Tandem has failed: `code` says how, and `message` why, in one line that is safe to print."""

    def __init__(self, message: object, code: Result = Result.OTHER) -> None:
        super().__init__(message)
        self.message = str(message)
        # Gymnasium raises a worker's exception again as type(error)(error).
        self.code: Result = message.code if isinstance(message, Error) else code


class LibraryError(OSError):
    """The C library is missing, or is too old for this package."""


@functools.cache
def library() -> ctypes.CDLL:
    """Loads the library on first use, so that a process may fork until then."""
    loaded = _find()
    try:
        if (version := loaded.tandem_abi_version()) < _abi.ABI_VERSION:
            raise LibraryError(f"{loaded._name} has ABI version {version}, and this package needs {_abi.ABI_VERSION} or later")
        for name, parameters in _abi.FUNCTIONS.items():
            getattr(loaded, "tandem_" + name).argtypes = parameters
    except AttributeError as error:
        raise LibraryError(f"{loaded._name} is not Tandem's library: {error}") from None
    loaded.tandem_error_message.restype = ctypes.c_char_p
    return loaded


def _find() -> ctypes.CDLL:
    chosen, beside = os.environ.get("TANDEM_LIBRARY"), Path(__file__).with_name(_FILE_NAME)
    try:
        if chosen:
            return ctypes.CDLL(os.path.abspath(chosen))
        if beside.exists():
            return ctypes.CDLL(str(beside))
        try:
            return ctypes.CDLL(_FILE_NAME)
        except OSError:
            return ctypes.CDLL(ctypes.util.find_library("tandem") or _FILE_NAME)
    except OSError as error:
        raise LibraryError(
            f"cannot load Tandem's library: {error}. It is the file that $TANDEM_LIBRARY names ({chosen or 'not set'}), "
            f"or else {beside}, or else {_FILE_NAME} on the system's search path. "
            f"Build it with: go build -buildmode=c-shared -o {_FILE_NAME} ./bindings/c"
        ) from None


def call(name: str, *args: Any) -> int:
    """Calls tandem_NAME, and returns its good news or raises its error."""
    loaded = library()
    fitted = [fit(ctype, arg, "an argument") for ctype, arg in zip(_abi.FUNCTIONS[name], args, strict=True)]
    result: int = getattr(loaded, "tandem_" + name)(*fitted)
    if result < 0:
        raise Error(loaded.tandem_error_message().decode(errors="replace"), Result(result))
    return result

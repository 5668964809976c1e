"""Copies values to and from C, and refuses those that ctypes would wrap or cut."""

import ctypes
import dataclasses
import functools
import math
import operator
import os
from collections.abc import Callable
from enum import IntEnum
from typing import Any, TypeVar

from . import _abi

T = TypeVar("T")
StrPath = str | os.PathLike[str]

_RANGES: dict[Any, range] = {
    ctypes.c_uint16: range(2**16),
    ctypes.c_int32: range(-(2**31), 2**31),
    ctypes.c_int64: range(-(2**63), 2**63),
    ctypes.c_uint64: range(2**64),
}


def fit(ctype: Any, value: Any, what: str) -> Any:
    """Returns a value in the form that a field or parameter of ctype takes."""
    try:
        if ctype in _RANGES:
            number, allowed = operator.index(value), _RANGES[ctype]
            if not allowed.start <= number < allowed.stop:
                raise ValueError(f"{what} is {number}, which is not from {allowed.start} to {allowed.stop - 1}")
            return number
        if ctype is ctypes.c_char_p and value is not None:
            encoded = value.encode() if isinstance(value, str) else os.fsencode(value)
            if b"\0" in encoded:
                raise ValueError(f"{what} contains a NUL character")
            return encoded
        return to_c_bytes(value) if ctype is _abi.Bytes else value
    except TypeError as error:
        raise TypeError(f"{what}: {error}") from None


def as_bytes(value: Any, what: str) -> bytes:
    """Copies any buffer. Unlike bytes(), it does not take 3 for three zeros."""
    if type(value) is bytes:
        return value
    try:
        return memoryview(value).tobytes()
    except TypeError:
        raise TypeError(f"{what} must be bytes, not {type(value).__name__}") from None


def with_length(value: bytes, what: str) -> tuple[bytes, int]:
    data = as_bytes(value, what)
    return data, len(data)


def to_c_bytes(value: bytes) -> Any:
    data = as_bytes(value, "the value")
    return _abi.Bytes(ctypes.create_string_buffer(data), len(data))


def from_c_bytes(value: Any) -> bytes:
    return value.data[: value.length]  # type: ignore[no-any-return]


def array(ctype: Any, items: list[Any]) -> Any:
    return (ctype * len(items))(*items)


def _count(seconds: float, per_second: int, what: str) -> int:
    if not math.isfinite(seconds):
        raise ValueError(f"{what} is {seconds} seconds")
    return round(seconds * per_second)


def milliseconds(seconds: float, what: str) -> int:
    """Never rounds to 0, which would mean the default."""
    return _count(seconds, 1000, what) or (1 if seconds > 0 else -1 if seconds < 0 else 0)


def nanoseconds(seconds: float, what: str) -> int:
    return _count(seconds, 10**9, what)


def blank(struct: Any) -> Any:
    """Returns a zeroed struct that knows its size."""
    return struct(size=ctypes.sizeof(struct)) if hasattr(struct, "size") else struct()


def pack(struct: Any, source: object, **special: Any) -> Any:
    """Fills a struct, which keeps its buffers alive, from attributes of the same names: x_ms from x in seconds.

    A field that is in special is taken from there. One that is None or missing stays zero.
    """
    packed = blank(struct)
    for field, ctype in struct._fields_[1:]:
        name = field.removesuffix("_ms")
        value: Any = special[name] if name in special else getattr(source, name, None)
        if value is not None:
            setattr(packed, field, fit(ctype, value if name == field else milliseconds(value, name), field))
    return packed


def unpack(record: type[T], struct: Any, **special: Any) -> T:
    """Copies a struct into a dataclass with the same names: x in seconds from x_ns."""
    return record(**special, **{name: read(struct) for name, read in _readers(record, type(struct), tuple(special))})  # type: ignore[arg-type]


@functools.cache
def _readers(record: Any, struct: Any, skipped: tuple[str, ...]) -> list[tuple[str, Callable[[Any], Any]]]:
    return [(field.name, _reader(field.name, field.type, struct)) for field in dataclasses.fields(record) if field.name not in skipped]


def _reader(name: str, kind: Any, struct: Any) -> Callable[[Any], Any]:
    if not hasattr(struct, name):
        return lambda packed: getattr(packed, name + "_ns") / 1e9
    convert = kind if isinstance(kind, type(IntEnum)) else _CONVERSIONS[kind]
    return lambda packed: convert(getattr(packed, name))


def peer_or_none(peer: int) -> int | None:
    return None if peer == _abi.NO_PEER else peer


def _players(mask: int) -> frozenset[int]:
    return frozenset(player for player in range(mask.bit_length()) if mask >> player & 1)


_CONVERSIONS: dict[Any, Any] = {
    int: int,
    float: float,
    bool: bool,
    bytes: from_c_bytes,
    str: lambda text: (text or b"").decode(errors="replace"),
    int | None: peer_or_none,
    frozenset[int]: _players,
}

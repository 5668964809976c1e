"""The generator of Go's package rng: Blackman and Vigna's xoshiro256**, filled by SplitMix64."""

import ctypes
import struct
from collections.abc import Iterator, MutableSequence, Sequence
from typing import Any

from . import fixed
from ._marshal import fit

_MASK = 2**64 - 1
_WORDS = struct.Struct("<4Q")


class Rng:
    """Random numbers that live in game state, with the same draws as in Go and C. They are not secret.

    Each stream of a seed is independent of the others, and of the seed's generator without one.
    """

    def __init__(self, seed: int = 0, stream: int | None = None) -> None:
        words = _split_mix(fit(ctypes.c_uint64, seed, "the seed"))
        first = next(words)
        if stream is not None:
            words = _split_mix(next(_split_mix(first + fit(ctypes.c_uint64, stream, "the stream"))))
        self._words = (first, next(words), next(words), next(words))

    def __bytes__(self) -> bytes:
        """Returns the state, in the 32 bytes that Go saves."""
        return _WORDS.pack(*self._words)

    @classmethod
    def from_bytes(cls, state: bytes) -> "Rng":
        if len(state) != _WORDS.size:
            raise ValueError(f"a generator has {_WORDS.size} bytes, not {len(state)}")
        rng = cls.__new__(cls)
        rng._words = _WORDS.unpack(state)
        return rng

    def uint64(self) -> int:
        s0, s1, s2, s3 = self._words if any(self._words) else Rng()._words  # xoshiro would never leave zero
        s2, s3 = s2 ^ s0, s3 ^ s1
        self._words = (s0 ^ s3, s1 ^ s2, (s2 ^ s1 << 17) & _MASK, _rotate(s3, 45))
        return _rotate(s1 * 5 & _MASK, 7) * 9 & _MASK

    def below(self, n: int) -> int:
        """Returns a number in [0, n), without bias, or 0 if n <= 0."""
        n = fit(ctypes.c_uint64, max(n, 0), "n")
        while True:
            scaled = self.uint64() * n
            if n == 0 or scaled & _MASK >= 2**64 % n:
                return scaled >> 64

    def range(self, low: int, high: int) -> int:
        """Returns a number in [low, high), or low if that is empty. It serves fixed-point numbers too."""
        return low + self.below(high - low)

    def fixed(self) -> int:
        """Returns a fixed-point number in [0, 1)."""
        return self.below(fixed.ONE)

    def chance(self, p: int) -> bool:
        """Is true with the fixed-point probability p. It takes one draw whatever p is."""
        return self.fixed() < p

    def shuffle(self, items: MutableSequence[Any]) -> None:
        for last in range(len(items) - 1, 0, -1):
            other = self.below(last + 1)
            items[last], items[other] = items[other], items[last]

    def weighted(self, weights: Sequence[int]) -> int:
        """Returns an index, with the probability of its weight over their sum, or -1 if all are 0."""
        ticket = self.below(sum(weights))
        for index, weight in enumerate(weights):
            if ticket < weight:
                return index
            ticket -= weight
        return -1


def _rotate(word: int, bits: int) -> int:
    return (word << bits | word >> 64 - bits) & _MASK


def _split_mix(state: int) -> Iterator[int]:
    while True:
        state = (state + 0x9E3779B97F4A7C15) & _MASK
        word = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 & _MASK
        word = (word ^ word >> 27) * 0x94D049BB133111EB & _MASK
        yield word ^ word >> 31

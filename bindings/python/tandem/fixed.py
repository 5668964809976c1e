"""Q16.16 numbers as plain ints, with the same results as Go's package fixed.

A number is raw: 3 is 3/65536, and three is from_int(3). Results saturate at MIN and MAX, and round
to the nearest with halves away from zero. Compare with Python's operators.
"""

import math

ONE = 1 << 16
HALF = ONE // 2
MIN = -(2**31)
MAX = 2**31 - 1


def from_int(n: int) -> int:
    return _saturate(n * ONE)


def to_float(a: int) -> float:
    """Returns a exactly, for drawing and observations."""
    return a / ONE


def add(a: int, b: int) -> int:
    return _saturate(a + b)


def sub(a: int, b: int) -> int:
    return _saturate(a - b)


def mul(a: int, b: int) -> int:
    return _quotient(a * b, ONE)


def div(a: int, b: int) -> int:
    """Dividing by zero saturates by the sign of a, and 0/0 is 0. Two plain ints give their ratio: div(9, 10) is 0.9."""
    if b == 0:
        return MAX if a > 0 else MIN if a < 0 else 0
    return _quotient(a * ONE, b)


def sqrt(a: int) -> int:
    """Returns 0 for a negative number."""
    return (math.isqrt(4 * max(a, 0) * ONE) + 1) // 2


def _quotient(n: int, d: int) -> int:
    magnitude = (2 * abs(n) // abs(d) + 1) // 2
    return _saturate(magnitude if (n < 0) == (d < 0) else -magnitude)


def _saturate(n: int) -> int:
    return max(MIN, min(n, MAX))

"""Holds fixed and Rng to the golden vectors."""

import unittest

from support import ROOT
from tandem import Rng, fixed


def vectors(name):
    for line in (ROOT / "conformance/vectors" / name).read_text().splitlines():
        question, answer = line.split(" -> ")
        yield question.split(), answer.split()


def shuffled(rng, letters):
    items = list(letters)
    rng.shuffle(items)
    return "".join(items)


DRAWS = {
    "uint64": Rng.uint64, "uint64n": Rng.below, "intn": Rng.below, "range": Rng.range, "fixed": Rng.fixed, "fixedrange": Rng.range,
    "chance": Rng.chance, "weighted": lambda rng, *weights: rng.weighted(weights), "shuffle": shuffled,
}


class Vectors(unittest.TestCase):
    def test_rng(self):
        for (draw, seed, stream, *args), expected in vectors("rng.txt"):
            rng = Rng(int(seed), None if stream == "-1" else int(stream))
            args = [arg if arg.isalpha() else int(arg) for arg in args]
            self.assertEqual([str(DRAWS[draw](rng, *args)).lower() for _ in expected], expected, (draw, seed, stream))

    def test_a_zeroed_generator_draws_as_seed_0(self):
        self.assertEqual(Rng.from_bytes(bytes(32)).uint64(), Rng(0).uint64())

    def test_fixed(self):
        checked = set()
        for (function, *args), expected in vectors("fixed.txt"):
            if hasattr(fixed, function):
                self.assertEqual(getattr(fixed, function)(*map(int, args)), int(expected[0]), (function, args))
                checked.add(function)
        self.assertEqual(checked, {"add", "sub", "mul", "div", "sqrt"})
        self.assertEqual([fixed.from_int(n) for n in (-40_000, 3, 40_000)], [fixed.MIN, 3 << 16, fixed.MAX])

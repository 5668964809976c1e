"""What the tests share. bindings/internal/pytest builds what they need, and runs them."""

import os
import struct
import subprocess
import sys
import tempfile
import time
import unittest
import zlib
from contextlib import contextmanager
from pathlib import Path

import tandem

ROOT = Path(__file__).resolve().parents[3]
MATCH = tandem.Match(game="tally", version="1", players=2, seed=7)
PATIENCE = 120  # seconds that end a hang; no measure of speed


class Tally(tandem.Game):
    """A checksum of all that was played. Its state grows and shrinks."""

    length = 30

    def start(self, match):
        self.frames, self.sum = 0, match.seed % 2**32

    def step(self, tick):
        self.frames += 1
        for each in tick.inputs:
            self.sum = zlib.crc32(b"|".join([each.held, *each.commands]) + b";", self.sum)

    def save(self):
        return struct.pack("<II", self.frames, self.sum) + b"\xff" * (self.frames % 3)

    def load(self, state):
        self.frames, self.sum = struct.unpack_from("<II", state)

    def over(self):
        return self.frames >= self.length


def pad(player, frame):
    return bytes([frame % 251 + 1]) * ((frame + player) % 3)


def run_offline(session, each=lambda: None):
    """Updates on a made-up clock until the end."""
    for update in range(100_000):
        running = session.update(update / 120)
        each()
        if not running:
            return
    raise AssertionError("the match does not end")


def until(condition):
    """Polls what has no event to wait for: sessions and lobbies do nothing between calls."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        os.sched_yield()
    return result


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.keep(tempfile.TemporaryDirectory()))
        self.replay = self.folder / "match.rep"

    def keep(self, context):
        entered = context.__enter__()
        self.addCleanup(context.__exit__, None, None, None)
        return entered

    def given(self, variable):
        return os.environ.get(variable) or self.skipTest(f"${variable} is not set")

    def offline(self, game, **config):
        return tandem.Session(game, MATCH, config=tandem.SessionConfig(record_path=self.replay, max_delay=0, **config), input=pad)

    @contextmanager
    def fails(self, code):
        with self.assertRaises(tandem.Error) as caught:
            yield caught
        self.assertEqual(caught.exception.code, code, caught.exception)

    def python(self, script, **environment):
        """Runs a script in a process of its own, which must succeed with nothing on stderr."""
        done = subprocess.run(
            [sys.executable, "-W", "ignore::DeprecationWarning", "-c", "import os, sys, tandem\nfrom support import *\n" + script, self.replay],
            cwd=Path(__file__).parent, env=os.environ | environment, capture_output=True, text=True, timeout=PATIENCE,
        )
        self.assertEqual((done.returncode, done.stderr), (0, ""), done.stdout)
        return done.stdout

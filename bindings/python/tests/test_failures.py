"""Exceptions, signals, the collector, exit and fork."""

import gc
import shutil
import signal
import sys
import unittest.mock
from pathlib import Path

import tandem
from support import MATCH, Case, Tally, run_offline
from tandem import Result


def raising(error):
    def method(*_):
        raise error

    return method


class Exceptions(Case):
    def test_the_caller_gets_the_original(self):
        for method in ["start", "step", "save", "input", "over"]:
            for error in [KeyError("a\0\ud800"), KeyboardInterrupt(), SystemExit(3)]:
                game = Tally()
                setattr(game, method, raising(error))
                with self.subTest(method=method, error=error), self.assertRaises(BaseException) as caught:
                    with tandem.Session(game, MATCH) as session:
                        run_offline(session)
                self.assertIs(caught.exception, error)

    def test_a_failure_is_final(self):
        game = Tally()
        game.step = raising(KeyError("lost"))
        with self.offline(game) as session:
            self.assertRaises(KeyError, run_offline, session)
            with self.fails(Result.GAME) as caught:
                session.update()
        self.assertIn("KeyError: 'lost'", caught.exception.message)

    def test_load_refuses_a_state(self):
        with self.offline(Tally()) as session:
            run_offline(session)
        game, refusal = Tally(), ValueError("no")
        with tandem.Playback(self.replay, game) as playback:
            playback.seek(20)
            game.load = raising(refusal)
            with self.assertRaises(tandem.Error) as caught:
                playback.seek(3)
            self.assertIs(caught.exception.__cause__, refusal)
            del game.load
            playback.seek(3)
            self.assertEqual(game.frames, 3)

            game.load = raising(KeyboardInterrupt())
            self.assertRaises(KeyboardInterrupt, playback.seek, 1)
            del game.load
            self.assertRaises(tandem.Error, playback.seek, 1)

    def test_a_game_given_to_a_second_session_spoils_no_replay(self):
        game = Tally()
        first = tandem.Server(game, MATCH, config=tandem.ServerConfig(record_path=self.replay))
        for frame in range(5):
            first.update(frame / 60)
        with tandem.Server(game, MATCH), self.fails(Result.GAME):
            first.close()
        with self.fails(Result.INCOMPLETE):
            tandem.verify(self.replay, Tally())

    def test_a_callback_cannot_close_its_session(self):
        class Closing(Tally):
            def step(game, tick):
                with self.fails(Result.IN_CALLBACK):
                    session.close()
                super().step(tick)

        with self.offline(Closing()) as session:
            run_offline(session)
        tandem.verify(self.replay, Tally())


class Signals(Case):
    def test_an_interrupt_before_a_callbacks_first_line_skips_no_step(self):
        def interrupt(frame, event, _):
            if frame.f_code.co_name == "guarded" and frame.f_locals["callback"].__name__ == "_step":
                raise KeyboardInterrupt

        with self.offline(Tally()) as session:
            sys.settrace(interrupt)
            try:
                self.assertRaises(KeyboardInterrupt, run_offline, session)
            finally:
                sys.settrace(None)
            with self.fails(Result.GAME):
                session.update()

    def test_real_signals_are_never_lost(self):
        class Endless(Tally):
            length = 10**9

        self.addCleanup(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, signal.default_int_handler))
        gc.collect()
        gc.disable()  # Python itself drops an exception that lands in a finalizer
        self.addCleanup(gc.enable)
        for attempt in range(200):
            game = Endless()
            with tandem.Session(game, MATCH) as session:
                with self.assertRaises(KeyboardInterrupt):
                    signal.setitimer(signal.ITIMER_REAL, 0.0005 + attempt * 1e-6)
                    run_offline(session)
                try:
                    session.update(1000)
                except tandem.Error as error:
                    self.assertEqual(error.code, Result.GAME)
                else:
                    self.assertEqual(game.frames, session.status().frame)

    def test_other_unraisable_exceptions_reach_the_programs_hook(self):
        class Litter:
            __del__ = raising(KeyError())

        seen, game = [], Tally()
        game.step = lambda tick: (Litter(), Tally.step(game, tick))
        with unittest.mock.patch("sys.unraisablehook", lambda escaped: seen.append(escaped.exc_type)), self.offline(game) as session:
            run_offline(session)
        self.assertEqual(seen, [KeyError] * 30)

    def test_ctrl_c_ends_a_wait_for_ever(self):
        self.python("""
import signal
signal.signal(signal.SIGALRM, signal.default_int_handler)
with tandem.listen("127.0.0.1:0", key=tandem.new_key()) as transport:
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        transport.wait()
        sys.exit("the wait ended by itself")
    except KeyboardInterrupt:
        pass
""")


class Lifetimes(Case):
    def abandon_in_a_cycle(self):
        game = Tally()
        game.session = self.offline(game)
        for update in range(10):
            game.session.update(update / 60)

    def test_the_collector_completes_a_recording(self):
        self.abandon_in_a_cycle()
        gc.collect()
        self.assertGreater(tandem.verify(self.replay, Tally()).frames, 0)

    def test_the_collector_may_run_inside_a_callback(self):
        gc.disable()
        self.addCleanup(gc.enable)
        self.abandon_in_a_cycle()
        with tandem.Session(Tally(), MATCH, input=lambda *_: bytes([gc.collect() % 256])) as session:
            session.update(0)
            session.update(0.02)
            self.assertGreater(tandem.verify(self.replay, Tally()).frames, 0)

    def test_a_module_outlasts_the_session_that_is_collected_with_it(self):
        path = self.given("TANDEM_TEST_DUEL")
        duel, match = tandem.Module(path), tandem.Match(game="duel", version="2", players=2)
        duel.session = tandem.Session(duel, match, config=tandem.SessionConfig(record_path=self.replay, hash_every=7))
        for update in range(10):
            duel.session.update(update / 60)
        del duel
        gc.collect()
        self.assertGreater(tandem.verify(self.replay, self.keep(tandem.Module(path))).frames, 0)

    def test_exit_completes_a_recording(self):
        self.python("""
session = tandem.Session(Tally(), MATCH, config=tandem.SessionConfig(record_path=sys.argv[1]))
for update in range(10):
    session.update(update / 60)
""")
        self.assertGreater(tandem.verify(self.replay, Tally()).frames, 0)

    def test_a_forked_child_is_refused_and_leaves_the_session_alone(self):
        output = self.python("""
session = tandem.Session(Tally(), MATCH, config=tandem.SessionConfig(record_path=sys.argv[1]))
session.update(0)
if os.fork() == 0:
    for attempt in [session.update, session.close, tandem.new_key]:
        try:
            attempt()
        except tandem.Error as error:
            print(error.code.name)
    sys.exit()
assert os.wait()[1] == 0
run_offline(session)
""")
        self.assertEqual(output.split(), ["FORKED"] * 3)
        self.assertEqual(tandem.verify(self.replay, Tally()).frames, 30)

    def test_importing_and_then_forking_is_harmless(self):
        self.python("""
if os.fork() == 0:
    run_offline(tandem.Session(Tally(), MATCH))
    sys.exit()
assert os.wait()[1] == 0
""")


class Loading(Case):
    SCRIPT = "try:\n    tandem.new_key()\n    print('loaded')\nexcept tandem.LibraryError as error:\n    print(error)"

    def test_a_missing_library_says_where_it_may_be(self):
        self.assertRegex(self.python(self.SCRIPT, TANDEM_LIBRARY="none.so"), r"\$TANDEM_LIBRARY.*none\.so.*search path.*go build")

    def test_it_is_found_beside_the_package_or_by_the_system(self):
        library = Path(self.given("TANDEM_LIBRARY"))
        package = shutil.copytree(Path(tandem.__file__).parent, self.folder / "tandem", ignore=shutil.ignore_patterns("*.so"))
        copied = {"TANDEM_LIBRARY": "", "PYTHONPATH": str(self.folder)}
        self.assertEqual(self.python(self.SCRIPT, LD_LIBRARY_PATH=str(library.parent), **copied), "loaded\n")
        (package / "libtandem.so").symlink_to(library)
        self.assertEqual(self.python(self.SCRIPT, **copied), "loaded\n")

    def test_an_old_library_is_refused(self):
        self.assertIn("needs 1000 or later", self.python("tandem._abi.ABI_VERSION = 1000\n" + self.SCRIPT))

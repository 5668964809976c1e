"""Verifies recordings, and plays them back."""

from collections.abc import Callable

from . import _abi
from ._callbacks import Callbacks
from ._constants import Result
from ._game import Game, Match, Tick, unpack_match
from ._handle import Handle
from ._library import Error
from ._marshal import StrPath, blank, unpack
from ._records import EffectEvent, Event, PlaybackStatus, Report, unpack_effect, unpack_event


class ReplayError(Error):
    """A replay does not verify. `report` says how far it came."""

    report: Report


def verify(path: StrPath, game: Game) -> Report:
    """Plays a recording into a game, and compares every hash. The game's start is the place to refuse another game's."""
    callbacks, report = Callbacks(game), blank(_abi.Report)
    try:
        callbacks.call("replay_verify", path, callbacks.struct, report)
    except Error as error:
        failure = ReplayError(error.message, error.code)
        failure.report = unpack(Report, report)
        raise failure from error.__cause__
    return unpack(Report, report)


class Playback(Handle):
    """Plays a recording into a game, by the frame. It has no clock.

    `before_step` is given each tick while the game still has the state before it, in a seek too.
    """

    _kind = "playback"

    def __init__(self, path: StrPath, game: Game, *, before_step: Callable[[Tick], None] | None = None) -> None:
        callbacks = Callbacks(game, before_step=before_step)
        super().__init__("playback_open", path, callbacks.struct, callbacks=callbacks)

    def step(self) -> bool:
        """Runs the next frame, or returns False after the last. A frame that was paused does not reach the game.

        Play can go on after an Error with the code DIVERGED and, if the file grows, INCOMPLETE.
        """
        return self._call("step") == Result.OK

    def seek(self, frame: int) -> None:
        """Makes a frame the next to run, which takes at most 30 seconds' worth of steps."""
        self._call("seek", frame)

    def status(self) -> PlaybackStatus:
        return self._get("get_status", _abi.PlaybackStatus, lambda status: unpack(PlaybackStatus, status))

    def match(self) -> Match:
        return self._get("get_match", _abi.Match, unpack_match)

    def events(self) -> list[Event]:
        """Takes the recorded events that the last step passed."""
        return self._list("next_event", _abi.Event, unpack_event)

    def effects(self) -> list[EffectEvent]:
        """Takes the effects of the last step. They only appear."""
        return self._list("next_effect", _abi.EffectEvent, unpack_effect)

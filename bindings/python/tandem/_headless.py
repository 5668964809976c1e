"""Steps a game by the frame, with no clock and no network."""

from collections.abc import Sequence

from ._cgame import CGame
from ._configs import SessionConfig
from ._game import Game, Input, Match, Tick
from ._marshal import StrPath
from ._session import Session


class Headless:
    """One match, with every seat present. It calls the game itself unless it needs an offline session."""

    def __init__(self, game: Game, match: Match, record_path: StrPath | None) -> None:
        self.frame = 0
        self._game, self._session = game, None
        if record_path is None and not isinstance(game, CGame):  # only a session hears tandem_fail
            game.start(match)
            return
        held = self._held = [b""] * match.players
        self._now, self._half_frame = 0.0, 0.5 / match.rate
        config = SessionConfig(max_delay=0, record_path=record_path)
        self._session = Session(game, match, config=config, input=lambda player, _: held[player])

    def step(self, held: Sequence[bytes]) -> None:
        if self._session is None:
            self._game.step(Tick(self.frame, tuple(map(Input, held))))
        else:
            self._held[:] = held
            # By whole frames, rounding would now and then make two of them due at once.
            while self._session.update(self._now) and self._session.status().frame == self.frame:
                self._now += self._half_frame
            self._now += self._half_frame
        self.frame += 1

    def close(self) -> None:
        if self._session is not None:
            self._session.close()

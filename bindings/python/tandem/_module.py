"""Games written in Go."""

import ctypes

from . import _abi
from ._game import Game, Match, Tick, pack_match, pack_tick
from ._handle import Handle
from ._marshal import StrPath, from_c_bytes, with_length


class Module(Handle, Game):
    """One instance of a Go game that package wasmgame has exported. Open only modules that you trust.

    Its state is what `save` returns. Its effects and its turn order do not come through.
    Close it after its session or playback.
    """

    _kind = "module"
    _closes_last = True  # a session saves its game as it closes

    def __init__(self, path: StrPath) -> None:
        super().__init__("module_open", path)

    def start(self, match: Match) -> None:
        """Makes the game anew, for a match that has its name and version. The other methods need that."""
        self._call("start", pack_match(match))

    def step(self, tick: Tick) -> None:
        self._call("step", pack_tick(tick))

    def save(self) -> bytes:
        return self._get("save", _abi.Bytes, from_c_bytes)

    def load(self, state: bytes) -> None:
        self._call("load", *with_length(state, "the state"))

    def over(self) -> bool:
        return self._get("over", ctypes.c_int32, lambda over: bool(over.value))

    def rank(self, player: int) -> int:
        place = ctypes.c_int32(-1)
        self._call("rank", player, place)
        return place.value

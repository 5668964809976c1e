"""One machine's side of a match: a peer, a server or a client."""

import ctypes
from typing import Any

from . import _abi
from ._callbacks import Callbacks, InputSource
from ._configs import ClientConfig, ServerConfig, SessionConfig, expect_config
from ._constants import Result
from ._game import Game, Match, pack_match
from ._handle import Handle
from ._library import Error
from ._marshal import StrPath, array, from_c_bytes, nanoseconds, pack, peer_or_none, to_c_bytes, unpack, with_length
from ._records import EffectEvent, Ending, Event, PeerStats, Stats, Status, unpack_effect, unpack_event
from ._transport import Transport


class Session(Handle):
    """A peer. It does nothing between calls. Closing it ends it at once, and completes its recording.

    The match may be left out with a room's transport or a resume_path. Without a transport it plays
    offline, with all seats local. `input(player, frame)` takes the place of the game's own.
    """

    _kind = "session"

    def __init__(
        self, game: Game, match: Match | None = None, *, transport: Transport | None = None,
        config: SessionConfig = SessionConfig(), input: InputSource | None = None,
    ) -> None:
        expect_config(config, SessionConfig)
        packed = pack(_abi.SessionConfig, config, max_delay=_c_limit(config.max_delay), max_spectators=_c_limit(config.max_spectators))
        self._open("session_new", Callbacks(game, input), [match and pack_match(match)], transport, packed)

    def _open(self, function: str, callbacks: Callbacks, match: list[Any], transport: Transport | None, config: Any) -> None:
        if transport is not None and not transport._pointer:  # NULL would play offline
            raise Error("the transport is closed", Result.HANDLE)
        self._transport = transport
        Handle.__init__(self, function, callbacks.struct, *match, transport and transport._pointer, config, callbacks=callbacks)

    def update(self, now: float | None = None) -> bool:
        """Reads packets, runs the frames that are due, and sends. It does the pacing, and never waits.

        It returns False once the match has come to an orderly end. An exception from it is final too.
        `now` is in seconds on a clock of yours that never goes back; offline it need not be real.
        """
        return (self._call("update") if now is None else self._call("update_at", nanoseconds(now, "now"))) == Result.OK

    def events(self) -> list[Event]:
        """Takes the events of the last update. Read them after the final one too."""
        return self._list("next_event", _abi.Event, unpack_event)

    def effects(self) -> list[EffectEvent]:
        """Takes the effects that appeared, or were confirmed or cancelled, in the last update."""
        return self._list("next_effect", _abi.EffectEvent, unpack_effect)

    def messages(self) -> list[bytes]:
        """On a client: takes what came from the server's `send` in the last update."""
        return self._list("next_message", _abi.Bytes, from_c_bytes)

    def status(self) -> Status:
        return self._get("get_status", _abi.Status, _unpack_status)

    def peer(self, player: int) -> int | None:
        """Returns the machine that has a seat."""
        return self._get("get_peer", ctypes.c_int32, lambda peer: peer_or_none(peer.value), player)

    def stats(self) -> Stats:
        return self._get("get_stats", _abi.Stats, lambda stats: unpack(Stats, stats))

    def peer_stats(self) -> list[PeerStats]:
        """Returns one for each link."""
        return self._list("get_peer_stats", _abi.PeerStats, lambda stats: unpack(PeerStats, stats), indexed=True)

    def ending(self) -> Ending:
        """Says how the match ended or, before that, how it stands."""
        return self._get("get_ending", _abi.Ending, lambda ending: unpack(Ending, ending, ranks=tuple(ending.ranks[: ending.rank_count])))

    def submit(self, player: int, command: bytes, *, frame: int | None = None) -> None:
        """Queues a one-shot command, which reaches step once, on every machine.

        With a frame it is for that one alone: if it misses, the event COMMAND_REFUSED follows.
        """
        if frame is None:
            self._call("submit", player, *with_length(command, "a command"))
        else:
            self._call("submit_at", player, frame, *with_length(command, "a command"))

    def play(self, player: int, *orders: bytes) -> None:
        """Gives all of a player's orders for this turn. No orders are a pass."""
        self._call("play", player, array(_abi.Bytes, list(map(to_c_bytes, orders))), len(orders))

    def send(self, player: int, message: bytes) -> None:
        """On a server: sends to a player's client, once and in order. It is no part of the game."""
        self._call("send", player, *with_length(message, "a message"))

    def pause(self) -> None:
        """Like resume, finish and kick, it acts on every machine, on one frame. Go on updating."""
        self._call("pause")

    def resume(self) -> None:
        self._call("resume")

    def finish(self) -> None:
        self._call("finish")

    def kick(self, player: int) -> None:
        self._call("kick", player)

    def leave(self) -> None:
        """Begins an orderly exit, which costs the others no stall. Go on updating until the end."""
        self._call("leave")

    def set_delay(self, min_delay: int, max_delay: int | None) -> None:
        """Replaces those of a peer's SessionConfig."""
        self._call("set_delay", min_delay, _c_limit(max_delay))

    def save(self, path: StrPath) -> None:
        """Writes the match as of the confirmed frames, for a resume_path. If it fails, a file that was there is unchanged."""
        self._call("save", path)


class Server(Session):
    """An authoritative server. The arguments are as for a Session."""

    def __init__(
        self, game: Game, match: Match | None = None, *, transport: Transport | None = None,
        config: ServerConfig = ServerConfig(), input: InputSource | None = None,
    ) -> None:
        expect_config(config, ServerConfig)
        self._open("server_new", Callbacks(game, input), [match and pack_match(match)], transport, pack(_abi.ServerConfig, config))


class Client(Session):
    """A server's client. The game's start is called during an update, for each match."""

    def __init__(self, game: Game, *, transport: Transport, config: ClientConfig, input: InputSource | None = None) -> None:
        expect_config(config, ClientConfig)
        self._open("client_new", Callbacks(game, input), [], transport, pack(_abi.ClientConfig, config))


def _c_limit(limit: int | None) -> int:
    """In C, 0 is the default and -1 is none."""
    if limit is not None and limit < 0:
        raise ValueError(f"a limit is {limit}: give 0 for none, or None for the default")
    return 0 if limit is None else limit or _abi.NO_DELAY


def _unpack_status(status: Any) -> Status:
    return unpack(Status, status, time_left=None if status.time_left_ns < 0 else status.time_left_ns / 1e9)

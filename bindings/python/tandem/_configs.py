"""Settings, named as in tandem.h. Times are in seconds, and 0 means the default unless a field says otherwise."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ._constants import Consent, Mode, Role, Saving
from ._marshal import StrPath


@dataclass(frozen=True, kw_only=True)
class RoomConfig:
    """A room at a signal server, through which players get WebRTC links.

    Its first player sets game, version, rate, players, start_with, relayed, roster and setup, and the
    others must give the same. A spectator gives only the first two.
    """

    server: str  # a URL, or HOST:PORT
    game: str
    room: str = ""  # a code, in which case, spaces and dashes do not count
    version: str = ""
    rate: int = 0
    players: int = 0
    role: Role = Role.PLAYING
    local_players: int = 0  # 1
    start_with: int = 0  # the seats that must be taken: all
    existing: bool = False  # do not create the room
    relayed: bool = False  # wait for a relay, and send through that alone
    hide_address: bool = False  # send through TURN alone
    roster: bool = False  # put each seat's name and payload into the match's setup, as JSON
    setup: bytes = b""
    name: str = ""  # shown to the room
    payload: bytes = b""  # likewise: up to 256 bytes
    token: str = field(default="", repr=False)  # for a server that asks for one
    secret: bytes = field(default=b"", repr=False)  # 16 or more random bytes, by which a restarted game gets its seats back
    timeout: float = 0  # for each stage but the wait for players: 15

    # A quick match, in place of a room: it queues with whoever has the same mode and settings.
    quick: bool = False
    quick_mode: str = ""
    regions: Sequence[str] = ()  # the best first
    party: str = ""  # a code that friends share
    party_seats: int = 0
    teams: int = 0
    rating: int = 0
    max_ping: float = 0


@dataclass(frozen=True, kw_only=True)
class SessionConfig:
    """For a peer. Fields marked "all" must be alike on all of them."""

    mode: Mode = Mode.ROLLBACK  # all
    min_delay: int = 0  # the input delay adapts between these, in frames
    max_delay: int | None = None  # None is 60, and 0 no delay
    window: int = 0  # rollback: the most frames that are guessed: 8
    saving: Saving = Saving.WHOLE  # rollback
    effect_tolerance: int = 0  # rollback: frames by which an effect may move unreported
    turn_limit: float = 0  # turns, all: none
    hash_every: int = 0  # all: every frame
    sync_test: bool = False  # run the last 8 frames again after each, to find a desync alone
    repair: bool = False  # take the majority's state after a desync

    kick: Consent = Consent.ANYONE  # all; not ANYONE among strangers, and likewise the next two
    pause: Consent = Consent.ANYONE
    finish: Consent = Consent.ANYONE
    max_pauses: int = 0  # all: any number
    max_pause: float = 0  # all: any length

    interrupt_after: float = 0  # 0.5
    drop_after: float = 0  # 5
    connect_timeout: float = 0  # 10
    max_spectators: int | None = None  # None is 8, and 0 none
    spectator_delay: float = 0

    # A room gives these three itself.
    role: Role = Role.PLAYING
    local_players: int = 0  # when joining: 1
    secret: bytes = field(default=b"", repr=False)

    record_path: StrPath | None = None  # for the replay
    resume_path: StrPath | None = None  # all: a match from Session.save


@dataclass(frozen=True, kw_only=True)
class ServerConfig:
    """For an authoritative server."""

    wait_for_players: int = 0  # before play begins
    turns: bool = False  # play in turns; then 0 above waits for every seat
    turn_limit: float = 0  # none
    snapshot_every: int = 0  # frames: about 20 snapshots a second
    hash_every: int = 0
    bots: int = 0  # seats that the server plays through input until clients come
    max_local_players: int = 0  # of one client: 1
    max_spectators: int = 0  # none
    spectator_delay: float = 0
    interrupt_after: float = 0  # 0.5
    drop_after: float = 0  # 5
    ticket_keys: str | None = None  # public keys as PEM text; every client then needs a ticket
    match_id: str = ""  # for which the tickets are made out
    record_path: StrPath | None = None
    resume_path: StrPath | None = None


@dataclass(frozen=True, kw_only=True)
class ClientConfig:
    """For a server's client."""

    game: str
    version: str = ""
    watch: bool = False
    ticket: str = field(default="", repr=False)
    secret: bytes = field(default=b"", repr=False)  # by which a restarted game gets its seat back
    local_players: int = 0  # 1
    delay: int = 0  # frames
    window: int = 0  # the most frames that are predicted: about a second's
    interpolation: float = 0  # how far Status.viewed stays behind the snapshots: it adapts
    interrupt_after: float = 0
    drop_after: float = 0
    connect_timeout: float = 0
    reconnect: float = 0  # how long to try to get back in, given a secret or a ticket


def expect_config(config: object, kind: type) -> None:
    """Fields are copied by name, so a config of another kind would be taken in part."""
    if not isinstance(config, kind):
        raise TypeError(f"config must be a {kind.__name__}, not {type(config).__name__}")

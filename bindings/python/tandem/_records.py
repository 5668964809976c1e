"""What the library reports, named as in tandem.h. All are copies. Times are in seconds, and no peer is None."""

from dataclasses import dataclass
from typing import Any

from ._constants import EffectStatus, EndingKind, EventKind, LobbyPhase, Phase, Reason, Result, Role, Stage
from ._game import Effect
from ._marshal import unpack


@dataclass(frozen=True)
class TransportInfo:
    stage: Stage
    local: int | None  # this machine's id, once ready
    taken: int  # seats in the room
    waiting: int  # seats in the queue
    room: str  # its clean code, once ready
    address: str  # at which it listens


@dataclass(frozen=True)
class Member:
    """A machine in a room."""

    peer: int | None
    name: str
    payload: bytes
    id: str  # the subject of its token
    role: Role
    seat: int  # its first, or -1
    seats: int  # how many it has
    local: bool
    owner: bool
    ready: bool
    declined: bool
    away: bool
    in_match: bool
    relayed: bool
    round_trip: float  # in a lobby; 0 until it is known


@dataclass(frozen=True)
class Packet:
    sender: int
    data: bytes


@dataclass(frozen=True)
class LobbyStatus:
    phase: LobbyPhase
    stage: Stage  # of the search
    waiting: int  # seats in the queue
    reconnecting: bool  # to the signal server
    error: Result  # why it closed, or why the match failed or cannot be played again
    error_text: str
    room: str
    setup: bytes


@dataclass(frozen=True)
class Chat:
    sender: int
    to: int | None  # None for the whole room
    name: str
    text: str


@dataclass(frozen=True)
class Status:
    phase: Phase
    frame: int  # how many have run
    confirmed: int  # how many are final
    fraction: float  # of the way to the next, for drawing
    viewed: float  # on a client: the time, in frames, at which to draw remote objects
    local_players: frozenset[int]
    waiting_for: frozenset[int]  # whose missing input holds up a frame
    to_move: frozenset[int]  # for whose orders the turn waits
    time_left: float | None  # of a turn


@dataclass(frozen=True)
class Event:
    kind: EventKind
    frame: int
    peer: int | None  # whom it is about
    player: int  # where its kind names one
    reason: Reason | None
    error: Result  # its cause, or OK
    text: str  # all of this in one line, which is safe to print

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class EffectEvent:
    status: EffectStatus
    frame: int
    effect: Effect


@dataclass(frozen=True)
class Stats:
    """Counts are totals."""

    delay: int  # frames
    speed: float  # as a share of the rate
    stalls: int
    rollbacks: int
    rolled_back_frames: int
    rollback_depth: int  # in the last update
    max_rollback_depth: int
    waiting_commands: int
    waiting_bytes: int
    packets_sent: int
    bytes_sent: int
    packets_received: int
    bytes_received: int
    packets_rejected: int
    snapshots: int  # on a server or a client
    snapshot_bytes: int


@dataclass(frozen=True)
class PeerStats:
    peer: int
    round_trip: float
    jitter: float
    loss: float  # from 0 to 1
    frame_advantage: float  # by which this machine runs ahead
    delay: int  # the peer's, in frames
    unacked_frames: int
    queued_bytes: int
    detoured: bool  # packets also go through a third player


@dataclass(frozen=True)
class Ending:
    kind: EndingKind  # on a peer: trust a result only if it is AGREED
    frames: int  # that are confirmed
    hash: int  # of the state after them; 0 on a client
    unplayed: int  # on a peer: local commands that reached no confirmed step
    ranks: tuple[int, ...]  # by player; empty until the match is over, or without the game's rank


@dataclass(frozen=True)
class Report:
    """What verifying a replay found."""

    stored_start: bool  # a state was taken from the file, on trust
    on_trust: bool  # the game is inexact, so nothing was checked but the file
    unfinished: bool  # a relay recorded it, and not from the match's start to its end
    start: int  # the first frame
    frames: int  # from there, that matched
    final_hash: int


@dataclass(frozen=True)
class PlaybackStatus:
    whole: bool  # the file has its end; if not, it is cut, damaged or still growing
    start: int  # the first frame
    end: int  # the one after the last
    frame: int  # the next to run


def unpack_member(member: Any) -> Member:
    return unpack(Member, member)


def unpack_event(event: Any) -> Event:
    return unpack(Event, event, reason=Reason(event.reason) if event.reason in list(Reason) else None)


def unpack_effect(event: Any) -> EffectEvent:
    return unpack(EffectEvent, event, effect=Effect(event.effect.kind, event.effect.id, tuple(event.effect.args)))

"""Tandem: deterministic netcode.

    room = tandem.RoomConfig(server="127.0.0.1:8080", room="abc", game="tug", rate=60, players=2)
    with tandem.join_room(room) as transport:
        transport.ready()
        with tandem.Session(game, transport=transport) as session:
            while session.update():
                draw(game)

The C library is loaded on first use. `tandem.gym` and `tandem.arrays` are imported by themselves,
since they need gymnasium and numpy.
"""

from . import fixed
from ._cgame import CGame
from ._configs import ClientConfig, RoomConfig, ServerConfig, SessionConfig
from ._constants import (
    MAX_COMMAND, MAX_INPUT, MAX_PACKET, MAX_PLAYERS, Consent, EffectStatus, EndingKind, EventKind, LobbyPhase, Mode,
    Network, Phase, Reason, Result, Role, Saving, Stage, TurnPhase,
)
from ._game import Effect, Game, Input, Match, Tick
from ._library import Error, LibraryError
from ._lobby import Lobby
from ._module import Module
from ._records import (
    Chat, EffectEvent, Ending, Event, LobbyStatus, Member, Packet, PeerStats, PlaybackStatus, Report, Stats, Status,
    TransportInfo,
)
from ._replay import Playback, ReplayError, verify
from ._rng import Rng
from ._session import Client, Server, Session
from ._transport import Transport, dial, join_room, key_for_clients, listen, mesh, new_key, room_code

__all__ = [
    "CGame", "Chat", "Client", "ClientConfig", "Consent", "Effect", "EffectEvent", "EffectStatus", "Ending",
    "EndingKind", "Error", "Event", "EventKind", "Game", "Input", "LibraryError", "Lobby", "LobbyPhase", "LobbyStatus",
    "MAX_COMMAND", "MAX_INPUT", "MAX_PACKET", "MAX_PLAYERS", "Match", "Member", "Mode", "Module", "Network", "Packet",
    "PeerStats", "Phase", "Playback", "PlaybackStatus", "Reason", "ReplayError", "Report", "Result", "Rng", "Role",
    "RoomConfig", "Saving", "Server", "ServerConfig", "Session", "SessionConfig", "Stage", "Stats", "Status", "Tick",
    "Transport", "TransportInfo", "TurnPhase", "dial", "fixed", "join_room", "key_for_clients", "listen", "mesh",
    "new_key", "room_code", "verify",
]

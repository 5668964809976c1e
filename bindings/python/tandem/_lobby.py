"""Rooms that outlast a match."""

from . import _abi
from ._configs import RoomConfig
from ._handle import Handle
from ._marshal import unpack, with_length
from ._records import Chat, LobbyStatus, Member, unpack_member
from ._transport import Transport, pack_room


class Lobby(Handle):
    """A room whose members can talk, change their minds, and play any number of matches.

    All of a room's players must come this way, or none. Closing it ends a session that is playing in it.
    """

    _kind = "lobby"

    def __init__(self, config: RoomConfig) -> None:
        super().__init__("lobby_open", pack_room(config))

    def update(self) -> LobbyStatus:
        """Call it on every frame, during a match too. It never waits."""
        return self._get("update", _abi.LobbyStatus, lambda status: unpack(LobbyStatus, status))

    def enter(self) -> Transport:
        """In the phase START, returns the match's ready transport. Make one session on it, and close both."""
        transport = Transport("lobby_enter", self._pointer)
        transport._lobby = self
        return transport

    def members(self) -> list[Member]:
        """Returns the members as of the last update."""
        return self._list("get_member", _abi.Member, unpack_member, indexed=True)

    def chat(self) -> list[Chat]:
        """Takes the lines that came in the last update."""
        return self._list("next_chat", _abi.Chat, lambda chat: unpack(Chat, chat, sender=chat.from_))

    def say(self, text: str, to: int | None = None) -> None:
        """Sends up to 280 characters to one peer, or to all."""
        self._call("say", _abi.NO_PEER if to is None else to, text)

    def set_ready(self, ready: bool = True) -> None:
        """A match starts when all players are ready. Its start, and a change of setup, undo that."""
        self._call("set_ready", bool(ready))

    def set_payload(self, payload: bytes) -> None:
        self._call("set_payload", *with_length(payload, "the payload"))

    def decline(self) -> None:
        """Says no to the next match. After a quick match's search, it searches on."""
        self._call("decline")

    def rejoin(self) -> None:
        """Goes back into the match that this member has left or was dropped from."""
        self._call("rejoin")

    def set_setup(self, setup: bytes) -> None:
        """For the room's owner."""
        self._call("set_setup", *with_length(setup, "the setup"))

    def remove(self, peer: int) -> None:
        """For the room's owner."""
        self._call("remove", peer)

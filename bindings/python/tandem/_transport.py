"""Transports, and the keys and codes by which they meet."""

import ctypes
import math
import time
from collections.abc import Mapping
from typing import Any

from . import _abi
from ._configs import RoomConfig, expect_config
from ._constants import Network, Result
from ._game import Match, unpack_match
from ._handle import Handle
from ._library import call
from ._marshal import array, blank, fit, milliseconds, pack, unpack, with_length
from ._records import Member, Packet, TransportInfo, unpack_member

# Python handles no signal while the library waits, so no single wait is longer than this.
_LONGEST_WAIT = 0.05


class Transport(Handle):
    """Carries packets to other peers. `join_room`, `listen`, `dial`, `mesh` and `Lobby.enter` make one.

    None of them waits for the network: see `ready`. The links last until the session on them is closed too.
    """

    _kind = "transport"
    _lobby: object = None  # whose collection would end the match

    def ready(self, timeout: float | None = None) -> bool:
        """Waits until it is usable, for ever by default. Returns False on timeout, and raises why it never will be.

        Ctrl-C ends the wait, and so does closing it from another thread.
        """
        return self._wait("transport_ready", timeout)

    def wait(self, timeout: float | None = None) -> bool:
        """Sleeps until there is a packet, for you or the session. Returns False on timeout. Not for rooms."""
        return self._wait("transport_wait", timeout)

    def linked(self, peer: int) -> bool:
        """Returns whether there is a link to a peer. Not for rooms."""
        return self._call("linked", peer) == Result.OK

    def info(self) -> TransportInfo:
        return self._get("get_info", _abi.TransportInfo, lambda info: unpack(TransportInfo, info))

    def match(self) -> Match:
        """Returns the match that a ready room has agreed on."""
        return self._get("get_match", _abi.Match, unpack_match)

    def members(self) -> list[Member]:
        """Returns the room's members, in order of arrival."""
        return self._list("get_member", _abi.Member, unpack_member, indexed=True)

    def impair(self, *, delay: float = 0, jitter: float = 0, loss: float = 0) -> None:
        """Delays and loses what it receives, once it is ready and before a session has it. loss is from 0 to 1."""
        self._call("impair", milliseconds(delay, "delay"), milliseconds(jitter, "jitter"), float(loss))

    def send(self, to: int, data: bytes) -> None:
        """Sends a packet of your own, which may be lost, while no session has the transport."""
        self._call("send", to, *with_length(data, "a packet"))

    def receive(self) -> Packet | None:
        """Returns the next packet, or None at once."""
        packet = blank(_abi.Packet)
        with self._lock:
            return None if self._call("receive", packet) == Result.NONE else unpack(Packet, packet, sender=packet.from_)

    def _wait(self, function: str, timeout: float | None) -> bool:
        if timeout is not None and not timeout >= 0:
            raise ValueError(f"the timeout is {timeout}: give 0 or more seconds, or None for ever")
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        while True:
            left = max(deadline - time.monotonic(), 0)
            if call(function, self._pointer, milliseconds(min(left, _LONGEST_WAIT), "timeout")) == Result.OK:
                return True
            if left <= _LONGEST_WAIT:
                return False


def pack_room(config: RoomConfig) -> Any:
    expect_config(config, RoomConfig)
    return pack(_abi.RoomConfig, config, regions=config.regions if isinstance(config.regions, str) else ",".join(config.regions))


def join_room(config: RoomConfig) -> Transport:
    """Begins to join a room, or to search for one. The transport is ready when the match starts."""
    return Transport("room_join", pack_room(config))


def listen(address: str, *, key: str | None = None, network: Network = Network.UDP, max_clients: int = 0) -> Transport:
    """Starts a server's transport, whose id is 0, for up to 128 clients by default.

    An address is HOST:PORT, or a port on loopback. For IPC and SHM it is a name, and there is no key.
    """
    return Transport("listen", pack(_abi.LinkConfig, None, address=address, key=key, network=network, max_clients=max_clients))


def dial(address: str, *, key: str | None = None, network: Network = Network.UDP, timeout: float = 0, secret: bytes = b"") -> Transport:
    """Begins to reach a server, for 10 seconds by default. By a secret of 16 or more random bytes a client keeps its id."""
    return Transport("dial", pack(_abi.LinkConfig, None, address=address, key=key, network=network, timeout=timeout, secret=secret))


def mesh(local: int, peers: Mapping[int, str], *, key: str | None = None, network: Network = Network.UDP) -> Transport:
    """Starts one peer of a mesh. peers has everyone's address by id, the local one's included."""
    addresses = [_abi.Address(fit(ctypes.c_char_p, address, "an address"), fit(ctypes.c_uint16, peer, "a peer")) for peer, address in peers.items()]
    config = pack(_abi.LinkConfig, None, key=key, network=network, local=local, peers=array(_abi.Address, addresses), peer_count=len(addresses))
    return Transport("mesh", config)


def room_code() -> str:
    """Returns a random room code that is easy to read out."""
    return _text("room_code")


def new_key() -> str:
    """Returns a random key. Whoever has it can be the server, or any peer of a mesh."""
    return _text("key_new")


def key_for_clients(key: str) -> str:
    """Returns the form of a key that lets its holder connect, but not pose as the server."""
    return _text("key_for_clients", key)


def _text(function: str, *args: str) -> str:
    text = ctypes.create_string_buffer(_abi.TEXT_SIZE)
    call(function, *args, text)
    return text.value.decode()

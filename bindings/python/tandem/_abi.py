"""The structs and functions of tandem.h, for ctypes. A test holds each of them to the header."""

import ctypes
from ctypes import CFUNCTYPE, POINTER
from ctypes import c_char_p as text
from ctypes import c_double as double
from ctypes import c_int32 as i32
from ctypes import c_int64 as i64
from ctypes import c_size_t as size_t
from ctypes import c_uint16 as u16
from ctypes import c_uint32 as u32
from ctypes import c_uint64 as u64
from ctypes import c_void_p as address
from typing import Any

ABI_VERSION = 1
TEXT_SIZE = 160
NO_PEER = 0xFFFF
NO_DELAY = -1
FOREVER = -1

STRUCTS: dict[str, Any] = {}


def _struct(c_name: str, /, **fields: Any) -> Any:
    STRUCTS[c_name] = type(c_name, (ctypes.Structure,), {"_fields_": list(fields.items())})
    return STRUCTS[c_name]


Bytes = _struct("tandem_bytes", data=POINTER(ctypes.c_char), length=size_t)
Match = _struct("tandem_match", size=u32, rate=i32, game=text, version=text, seed=u64, players=i32, seats=POINTER(u16), setup=Bytes)
Input = _struct("tandem_input", held=Bytes, commands=POINTER(Bytes), command_count=i32, present=i32)
Tick = _struct("tandem_tick", size=u32, players=i32, frame=i64, inputs=POINTER(Input), elapsed_ns=i64)
Effect = _struct("tandem_effect", kind=i32, id=i32, args=i32 * 3)

CALLBACKS: dict[str, Any] = {
    "step": CFUNCTYPE(None, address, POINTER(Tick)),
    "save": CFUNCTYPE(size_t, address, address, size_t),
    "load": CFUNCTYPE(None, address, address, size_t),
    "start": CFUNCTYPE(None, address, POINTER(Match)),
    "input": CFUNCTYPE(size_t, address, i32, i64, address),
    "over": CFUNCTYPE(i32, address),
    "rank": CFUNCTYPE(i32, address, i32),
    "to_move": CFUNCTYPE(i32, address, i32),
    "turn_phase": CFUNCTYPE(i32, address),
    "view": CFUNCTYPE(size_t, address, i32, address, size_t),
    "allow_command": CFUNCTYPE(i32, address, i32, address, size_t),
    "snapshot": CFUNCTYPE(None, address, i64),
}
Game = _struct("tandem_game", size=u32, inexact=i32, user=address, **CALLBACKS)

RoomConfig = _struct(
    "tandem_room_config", size=u32, role=i32, server=text, room=text, game=text, version=text, rate=i32, players=i32,
    local_players=i32, start_with=i32, existing=i32, relayed=i32, hide_address=i32, roster=i32, setup=Bytes, name=text,
    payload=Bytes, token=text, secret=Bytes, timeout_ms=i32, quick=i32, quick_mode=text, regions=text, party=text,
    party_seats=i32, teams=i32, rating=i32, max_ping_ms=i32,
)
Address = _struct("tandem_address", address=text, peer=u16)
LinkConfig = _struct(
    "tandem_link_config", size=u32, network=i32, key=text, address=text, max_clients=i32, timeout_ms=i32, secret=Bytes,
    peers=POINTER(Address), peer_count=i32, local=i32,
)
TransportInfo = _struct("tandem_transport_info", size=u32, stage=i32, local=i32, taken=i32, waiting=i32, room=text, address=text)
Member = _struct(
    "tandem_member", size=u32, peer=i32, name=text, payload=Bytes, id=text, role=i32, seat=i32, seats=i32, local=i32,
    owner=i32, ready=i32, declined=i32, away=i32, in_match=i32, relayed=i32, round_trip_ns=i64,
)
Packet = _struct("tandem_packet", size=u32, from_=i32, data=Bytes)
LobbyStatus = _struct(
    "tandem_lobby_status", size=u32, phase=i32, stage=i32, waiting=i32, reconnecting=i32, error=i32, error_text=text,
    room=text, setup=Bytes,
)
Chat = _struct("tandem_chat", size=u32, from_=i32, to=i32, name=text, text=text)
SessionConfig = _struct(
    "tandem_session_config", size=u32, mode=i32, min_delay=i32, max_delay=i32, window=i32, saving=i32,
    effect_tolerance=i32, turn_limit_ms=i32, hash_every=i32, sync_test=i32, repair=i32, kick=i32, pause=i32, finish=i32,
    max_pauses=i32, max_pause_ms=i32, interrupt_after_ms=i32, drop_after_ms=i32, connect_timeout_ms=i32,
    max_spectators=i32, spectator_delay_ms=i32, role=i32, local_players=i32, secret=Bytes, record_path=text, resume_path=text,
)
ServerConfig = _struct(
    "tandem_server_config", size=u32, wait_for_players=i32, turns=i32, turn_limit_ms=i32, snapshot_every=i32,
    hash_every=i32, bots=i32, max_local_players=i32, max_spectators=i32, spectator_delay_ms=i32, interrupt_after_ms=i32,
    drop_after_ms=i32, ticket_keys=text, match_id=text, record_path=text, resume_path=text,
)
ClientConfig = _struct(
    "tandem_client_config", size=u32, watch=i32, game=text, version=text, ticket=text, secret=Bytes, local_players=i32,
    delay=i32, window=i32, interpolation_ms=i32, interrupt_after_ms=i32, drop_after_ms=i32, connect_timeout_ms=i32,
    reconnect_ms=i32,
)
Status = _struct(
    "tandem_status", size=u32, phase=i32, frame=i64, confirmed=i64, fraction=double, viewed=double, local_players=u64,
    waiting_for=u64, to_move=u64, time_left_ns=i64,
)
Event = _struct("tandem_event", size=u32, kind=i32, frame=i64, peer=i32, player=i32, reason=i32, error=i32, text=text)
EffectEvent = _struct("tandem_effect_event", size=u32, status=i32, frame=i64, effect=Effect)
Stats = _struct(
    "tandem_stats", size=u32, delay=i32, speed=double, stalls=i64, rollbacks=i64, rolled_back_frames=i64,
    rollback_depth=i32, max_rollback_depth=i32, waiting_commands=i32, waiting_bytes=i32, packets_sent=i64, bytes_sent=i64,
    packets_received=i64, bytes_received=i64, packets_rejected=i64, snapshots=i64, snapshot_bytes=i64,
)
PeerStats = _struct(
    "tandem_peer_stats", size=u32, peer=i32, round_trip_ns=i64, jitter_ns=i64, loss=double, frame_advantage=double,
    delay=i32, unacked_frames=i32, queued_bytes=i32, detoured=i32,
)
Ending = _struct("tandem_ending", size=u32, kind=i32, frames=i64, hash=u64, unplayed=i32, rank_count=i32, ranks=POINTER(i32))
Report = _struct("tandem_report", size=u32, stored_start=i32, on_trust=i32, unfinished=i32, start=i64, frames=i64, final_hash=u64)
PlaybackStatus = _struct("tandem_playback_status", size=u32, whole=i32, start=i64, end=i64, frame=i64)

_handle, _new_handle, _text_out = address, POINTER(address), POINTER(ctypes.c_char)

# The parameters of each function, by its name without "tandem_". All but error_message return an int32_t.
FUNCTIONS: dict[str, list[Any]] = {
    "abi_version": [],
    "error_message": [],
    "emit": [POINTER(Tick), POINTER(Effect)],
    "fail": [text],
    "room_join": [POINTER(RoomConfig), _new_handle],
    "room_code": [_text_out],
    "listen": [POINTER(LinkConfig), _new_handle],
    "dial": [POINTER(LinkConfig), _new_handle],
    "mesh": [POINTER(LinkConfig), _new_handle],
    "key_new": [_text_out],
    "key_for_clients": [text, _text_out],
    "transport_ready": [_handle, i32],
    "transport_get_info": [_handle, POINTER(TransportInfo)],
    "transport_get_match": [_handle, POINTER(Match)],
    "transport_get_member": [_handle, i32, POINTER(Member)],
    "transport_impair": [_handle, i32, i32, double],
    "transport_send": [_handle, i32, address, size_t],
    "transport_receive": [_handle, POINTER(Packet)],
    "transport_wait": [_handle, i32],
    "transport_linked": [_handle, i32],
    "transport_close": [_handle],
    "lobby_open": [POINTER(RoomConfig), _new_handle],
    "lobby_update": [_handle, POINTER(LobbyStatus)],
    "lobby_enter": [_handle, _new_handle],
    "lobby_get_member": [_handle, i32, POINTER(Member)],
    "lobby_next_chat": [_handle, POINTER(Chat)],
    "lobby_say": [_handle, i32, text],
    "lobby_set_ready": [_handle, i32],
    "lobby_set_payload": [_handle, address, size_t],
    "lobby_decline": [_handle],
    "lobby_rejoin": [_handle],
    "lobby_set_setup": [_handle, address, size_t],
    "lobby_remove": [_handle, i32],
    "lobby_close": [_handle],
    "session_new": [POINTER(Game), POINTER(Match), _handle, POINTER(SessionConfig), _new_handle],
    "server_new": [POINTER(Game), POINTER(Match), _handle, POINTER(ServerConfig), _new_handle],
    "client_new": [POINTER(Game), _handle, POINTER(ClientConfig), _new_handle],
    "session_update": [_handle],
    "session_update_at": [_handle, i64],
    "session_get_status": [_handle, POINTER(Status)],
    "session_get_peer": [_handle, i32, POINTER(i32)],
    "session_next_event": [_handle, POINTER(Event)],
    "session_next_effect": [_handle, POINTER(EffectEvent)],
    "session_next_message": [_handle, POINTER(Bytes)],
    "session_get_stats": [_handle, POINTER(Stats)],
    "session_get_peer_stats": [_handle, i32, POINTER(PeerStats)],
    "session_get_ending": [_handle, POINTER(Ending)],
    "session_submit": [_handle, i32, address, size_t],
    "session_submit_at": [_handle, i32, i64, address, size_t],
    "session_play": [_handle, i32, POINTER(Bytes), i32],
    "session_send": [_handle, i32, address, size_t],
    "session_pause": [_handle],
    "session_resume": [_handle],
    "session_finish": [_handle],
    "session_kick": [_handle, i32],
    "session_leave": [_handle],
    "session_set_delay": [_handle, i32, i32],
    "session_save": [_handle, text],
    "session_close": [_handle],
    "replay_verify": [text, POINTER(Game), POINTER(Report)],
    "playback_open": [text, POINTER(Game), _new_handle],
    "playback_step": [_handle],
    "playback_seek": [_handle, i64],
    "playback_get_status": [_handle, POINTER(PlaybackStatus)],
    "playback_get_match": [_handle, POINTER(Match)],
    "playback_next_event": [_handle, POINTER(Event)],
    "playback_next_effect": [_handle, POINTER(EffectEvent)],
    "playback_close": [_handle],
    "module_open": [text, _new_handle],
    "module_start": [_handle, POINTER(Match)],
    "module_step": [_handle, POINTER(Tick)],
    "module_save": [_handle, POINTER(Bytes)],
    "module_load": [_handle, address, size_t],
    "module_over": [_handle, POINTER(i32)],
    "module_rank": [_handle, i32, POINTER(i32)],
    "module_close": [_handle],
}

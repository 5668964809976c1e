// The structs of tandem.h, under its names, so that the two can be compared field by field.
using System;

#pragma warning disable CS0649 // the library fills them

namespace Tandem.Interop
{
    internal unsafe struct tandem_bytes
    {
        public byte* data;
        public nuint length;
    }

    internal unsafe struct tandem_match
    {
        public uint size;
        public int rate;
        public byte* game, version;
        public ulong seed;
        public int players;
        public ushort* seats;
        public tandem_bytes setup;
    }

    internal unsafe struct tandem_input
    {
        public tandem_bytes held;
        public tandem_bytes* commands;
        public int command_count, present;
    }

    internal unsafe struct tandem_tick
    {
        public uint size;
        public int players;
        public long frame;
        public tandem_input* inputs;
        public long elapsed_ns;
    }

    internal unsafe struct tandem_effect
    {
        public int kind, id;
        public fixed int args[3];
    }

    internal struct tandem_game
    {
        public uint size;
        public int inexact;
        public IntPtr user, step, save, load, start, input, over, rank, to_move, turn_phase, view, allow_command;
        public IntPtr snapshot;
    }

    internal unsafe struct tandem_room_config
    {
        public uint size;
        public int role;
        public byte* server, room, game, version;
        public int rate, players, local_players, start_with, existing, relayed, hide_address, roster;
        public tandem_bytes setup;
        public byte* name;
        public tandem_bytes payload;
        public byte* token;
        public tandem_bytes secret;
        public int timeout_ms, quick;
        public byte* quick_mode, regions, party;
        public int party_seats, teams, rating, max_ping_ms;
    }

    internal unsafe struct tandem_address
    {
        public byte* address;
        public ushort peer;
    }

    internal unsafe struct tandem_link_config
    {
        public uint size;
        public int network;
        public byte* key, address;
        public int max_clients, timeout_ms;
        public tandem_bytes secret;
        public tandem_address* peers;
        public int peer_count, local;
    }

    internal unsafe struct tandem_transport_info
    {
        public uint size;
        public int stage, local, taken, waiting;
        public byte* room, address;
    }

    internal unsafe struct tandem_member
    {
        public uint size;
        public int peer;
        public byte* name;
        public tandem_bytes payload;
        public byte* id;
        public int role, seat, seats, local, owner, ready, declined, away, in_match, relayed;
        public long round_trip_ns;
    }

    internal struct tandem_packet
    {
        public uint size;
        public int from;
        public tandem_bytes data;
    }

    internal unsafe struct tandem_lobby_status
    {
        public uint size;
        public int phase, stage, waiting, reconnecting;
        public Result error;
        public byte* error_text, room;
        public tandem_bytes setup;
    }

    internal unsafe struct tandem_chat
    {
        public uint size;
        public int from, to;
        public byte* name, text;
    }

    internal unsafe struct tandem_session_config
    {
        public uint size;
        public int mode, min_delay, max_delay, window, saving, effect_tolerance, turn_limit_ms, hash_every;
        public int sync_test, repair, kick, pause, finish, max_pauses, max_pause_ms, interrupt_after_ms;
        public int drop_after_ms, connect_timeout_ms, max_spectators, spectator_delay_ms, role, local_players;
        public tandem_bytes secret;
        public byte* record_path, resume_path;
    }

    internal unsafe struct tandem_server_config
    {
        public uint size;
        public int wait_for_players, turns, turn_limit_ms, snapshot_every, hash_every, bots, max_local_players;
        public int max_spectators, spectator_delay_ms, interrupt_after_ms, drop_after_ms;
        public byte* ticket_keys, match_id, record_path, resume_path;
    }

    internal unsafe struct tandem_client_config
    {
        public uint size;
        public int watch;
        public byte* game, version, ticket;
        public tandem_bytes secret;
        public int local_players, delay, window, interpolation_ms;
        public int interrupt_after_ms, drop_after_ms, connect_timeout_ms, reconnect_ms;
    }

    internal struct tandem_status
    {
        public uint size;
        public int phase;
        public long frame, confirmed;
        public double fraction, viewed;
        public ulong local_players, waiting_for, to_move;
        public long time_left_ns;
    }

    internal unsafe struct tandem_event
    {
        public uint size;
        public int kind;
        public long frame;
        public int peer, player, reason;
        public Result error;
        public byte* text;
    }

    internal struct tandem_effect_event
    {
        public uint size;
        public int status;
        public long frame;
        public tandem_effect effect;
    }

    internal struct tandem_stats
    {
        public uint size;
        public int delay;
        public double speed;
        public long stalls, rollbacks, rolled_back_frames;
        public int rollback_depth, max_rollback_depth, waiting_commands, waiting_bytes;
        public long packets_sent, bytes_sent, packets_received, bytes_received, packets_rejected;
        public long snapshots, snapshot_bytes;
    }

    internal struct tandem_peer_stats
    {
        public uint size;
        public int peer;
        public long round_trip_ns, jitter_ns;
        public double loss, frame_advantage;
        public int delay, unacked_frames, queued_bytes, detoured;
    }

    internal unsafe struct tandem_ending
    {
        public uint size;
        public int kind;
        public long frames;
        public ulong hash;
        public int unplayed, rank_count;
        public int* ranks;
    }

    internal struct tandem_report
    {
        public uint size;
        public int stored_start, on_trust, unfinished;
        public long start, frames;
        public ulong final_hash;
    }

    internal struct tandem_playback_status
    {
        public uint size;
        public int whole;
        public long start, end, frame;
    }
}

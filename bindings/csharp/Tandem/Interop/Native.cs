using System;
using System.Runtime.InteropServices;
using static System.Runtime.InteropServices.CallingConvention;

namespace Tandem.Interop
{
    /// <summary>The functions of tandem.h. Every signature is blittable, so none needs marshalling code.</summary>
    internal static unsafe class Native
    {
        // Not "tandem": where case does not count, tandem.dll would be this assembly.
        private const string Name = "libtandem";

        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern int tandem_abi_version();
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern byte* tandem_error_message();
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_emit(tandem_tick* tick, tandem_effect* effect);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_fail(byte* message);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_room_join(tandem_room_config* config, IntPtr* transport);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_room_code(byte* code);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_listen(tandem_link_config* config, IntPtr* transport);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_dial(tandem_link_config* config, IntPtr* transport);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_mesh(tandem_link_config* config, IntPtr* transport);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_key_new(byte* key);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_key_for_clients(byte* key, byte* client_key);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_transport_ready(IntPtr transport, int timeout_ms);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_transport_get_info(IntPtr transport, tandem_transport_info* info);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_transport_get_match(IntPtr transport, tandem_match* match);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_transport_get_member(IntPtr transport, int index, tandem_member* member);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_transport_impair(IntPtr transport, int delay_ms, int jitter_ms, double loss);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_transport_send(IntPtr transport, int to, void* data, nuint length);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_transport_receive(IntPtr transport, tandem_packet* packet);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_transport_wait(IntPtr transport, int timeout_ms);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_transport_linked(IntPtr transport, int peer);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_transport_close(IntPtr transport);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_lobby_open(tandem_room_config* config, IntPtr* lobby);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_lobby_update(IntPtr lobby, tandem_lobby_status* status);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_lobby_enter(IntPtr lobby, IntPtr* transport);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_lobby_get_member(IntPtr lobby, int index, tandem_member* member);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_lobby_next_chat(IntPtr lobby, tandem_chat* chat);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_lobby_say(IntPtr lobby, int to, byte* text);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_lobby_set_ready(IntPtr lobby, int ready);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_lobby_set_payload(IntPtr lobby, void* payload, nuint length);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_lobby_decline(IntPtr lobby);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_lobby_rejoin(IntPtr lobby);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_lobby_set_setup(IntPtr lobby, void* setup, nuint length);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_lobby_remove(IntPtr lobby, int peer);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_lobby_close(IntPtr lobby);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_session_new(tandem_game* game, tandem_match* match, IntPtr transport, tandem_session_config* config, IntPtr* session);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_server_new(tandem_game* game, tandem_match* match, IntPtr transport, tandem_server_config* config, IntPtr* session);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_client_new(tandem_game* game, IntPtr transport, tandem_client_config* config, IntPtr* session);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_session_update(IntPtr session);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_session_update_at(IntPtr session, long now_ns);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_session_get_status(IntPtr session, tandem_status* status);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_session_get_peer(IntPtr session, int player, int* peer);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_session_next_event(IntPtr session, tandem_event* @event);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_session_next_effect(IntPtr session, tandem_effect_event* effect);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_session_next_message(IntPtr session, tandem_bytes* message);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_session_get_stats(IntPtr session, tandem_stats* stats);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_session_get_peer_stats(IntPtr session, int index, tandem_peer_stats* stats);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_session_get_ending(IntPtr session, tandem_ending* ending);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_session_submit(IntPtr session, int player, void* command, nuint length);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_session_submit_at(IntPtr session, int player, long frame, void* command, nuint length);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_session_play(IntPtr session, int player, tandem_bytes* orders, int count);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_session_send(IntPtr session, int player, void* message, nuint length);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_session_pause(IntPtr session);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_session_resume(IntPtr session);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_session_finish(IntPtr session);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_session_kick(IntPtr session, int player);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_session_leave(IntPtr session);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_session_set_delay(IntPtr session, int min_delay, int max_delay);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_session_save(IntPtr session, byte* path);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_session_close(IntPtr session);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_replay_verify(byte* path, tandem_game* game, tandem_report* report);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_playback_open(byte* path, tandem_game* game, IntPtr* playback);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_playback_step(IntPtr playback);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_playback_seek(IntPtr playback, long frame);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_playback_get_status(IntPtr playback, tandem_playback_status* status);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_playback_get_match(IntPtr playback, tandem_match* match);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_playback_next_event(IntPtr playback, tandem_event* @event);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_playback_next_effect(IntPtr playback, tandem_effect_event* effect);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_playback_close(IntPtr playback);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_module_open(byte* path, IntPtr* module);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_module_start(IntPtr module, tandem_match* match);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_module_step(IntPtr module, tandem_tick* tick);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_module_save(IntPtr module, tandem_bytes* state);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_module_load(IntPtr module, void* state, nuint length);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_module_over(IntPtr module, int* over);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_module_rank(IntPtr module, int player, int* place);
        [DllImport(Name, CallingConvention = Cdecl)]
        public static extern Result tandem_module_close(IntPtr module);
    }
}

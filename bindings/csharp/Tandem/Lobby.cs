using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Tandem.Interop;

namespace Tandem
{
    /// <summary>
    /// A room whose members can talk, change their minds, and play any number of matches. Disposing of it leaves
    /// the room, and ends a session that is still playing there.
    /// </summary>
    public sealed unsafe class Lobby : NativeObject
    {
        private LobbyStatus status;

        private Lobby(IntPtr handle) : base(nameof(Lobby), handle) { }

        /// <summary>Begins to join or search. All of a room's players must come this way, or none.</summary>
        public static Lobby Open(RoomConfig config)
        {
            using var scratch = new Scratch();
            tandem_room_config raw = (config ?? throw new ArgumentNullException(nameof(config))).ToNative(scratch);
            IntPtr handle;
            Native.tandem_lobby_open(&raw, &handle).Check();
            return new Lobby(handle);
        }

        /// <summary>Call it on every frame, during a match too. It never waits.</summary>
        public LobbyStatus Update()
        {
            using Call call = Begin();
            var raw = new tandem_lobby_status { size = (uint)sizeof(tandem_lobby_status) };
            call.Check(Native.tandem_lobby_update(call.Handle, &raw));
            return status = new LobbyStatus(raw, status);
        }

        /// <summary>Gives the ready transport of the match that begins. Make one session on it, and dispose of both.</summary>
        public Transport Enter()
        {
            using Call call = Begin();
            IntPtr transport;
            call.Check(Native.tandem_lobby_enter(call.Handle, &transport));
            return new Transport(transport, this);
        }

        /// <summary>The room's members, in order of arrival, as of the last update. Each reading makes a new list.</summary>
        public IReadOnlyList<Member> Members
        {
            get
            {
                using Call call = Begin();
                var members = new List<Member>();
                var raw = new tandem_member { size = (uint)sizeof(tandem_member) };
                while (call.Check(Native.tandem_lobby_get_member(call.Handle, members.Count, &raw))) members.Add(new Member(raw));
                return members;
            }
        }

        /// <summary>Takes the next of the last update's lines.</summary>
        public bool TryNextChat(out Chat chat)
        {
            using Call call = Begin();
            var raw = new tandem_chat { size = (uint)sizeof(tandem_chat) };
            bool found = call.Check(Native.tandem_lobby_next_chat(call.Handle, &raw));
            chat = found ? new Chat(raw) : default;
            return found;
        }

        /// <summary>Sends up to 280 characters to all, or to one member.</summary>
        public void Say(string text, int to = Library.NoPeer)
        {
            using Call call = Begin();
            using var scratch = new Scratch();
            call.Check(Native.tandem_lobby_say(call.Handle, to, scratch.Text(text)));
        }

        /// <summary>A match starts when all players are ready. Its start, and a change of setup, undo that.</summary>
        public void SetReady(bool ready)
        {
            using Call call = Begin();
            call.Check(Native.tandem_lobby_set_ready(call.Handle, ready ? 1 : 0));
        }

        /// <summary>Replaces this member's payload.</summary>
        public void SetPayload(ReadOnlySpan<byte> payload)
        {
            using Call call = Begin();
            fixed (byte* data = &MemoryMarshal.GetReference(payload))
                call.Check(Native.tandem_lobby_set_payload(call.Handle, data, (nuint)payload.Length));
        }

        /// <summary>Says no to the next match. After a quick match's search, it searches on.</summary>
        public void Decline()
        {
            using Call call = Begin();
            call.Check(Native.tandem_lobby_decline(call.Handle));
        }

        /// <summary>Goes back into the match that this member has left or was dropped from.</summary>
        public void Rejoin()
        {
            using Call call = Begin();
            call.Check(Native.tandem_lobby_rejoin(call.Handle));
        }

        /// <summary>For the room's owner: replaces the next match's setup.</summary>
        public void SetSetup(ReadOnlySpan<byte> setup)
        {
            using Call call = Begin();
            fixed (byte* data = &MemoryMarshal.GetReference(setup))
                call.Check(Native.tandem_lobby_set_setup(call.Handle, data, (nuint)setup.Length));
        }

        /// <summary>For the room's owner: sends a member away.</summary>
        public void Remove(int peer)
        {
            using Call call = Begin();
            call.Check(Native.tandem_lobby_remove(call.Handle, peer));
        }

        private protected override Result Close(IntPtr handle) => Native.tandem_lobby_close(handle);
    }
}

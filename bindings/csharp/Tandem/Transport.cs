using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Threading;
using Tandem.Interop;

namespace Tandem
{
    /// <summary>
    /// Carries packets to other peers. Making one never waits for the network: see <see cref="WaitUntilReady()"/>.
    /// Its links last until the session on them is disposed of too, and ending them takes up to a second.
    /// </summary>
    public sealed unsafe class Transport : NativeObject
    {
        internal Transport(IntPtr handle, Lobby? lobby = null) : base(nameof(Transport), handle) => Lobby = lobby;

        // Finalising a lobby would end its match.
        private Lobby? Lobby { get; }

        /// <summary>Begins to join a room, or to search for one. The transport is ready when the match starts.</summary>
        public static Transport Join(RoomConfig config)
        {
            using var scratch = new Scratch();
            tandem_room_config raw = (config ?? throw new ArgumentNullException(nameof(config))).ToNative(scratch);
            IntPtr handle;
            Native.tandem_room_join(&raw, &handle).Check();
            return new Transport(handle);
        }

        /// <summary>Starts a server, whose id is 0.</summary>
        public static Transport Listen(LinkConfig config)
        {
            using var scratch = new Scratch();
            tandem_link_config raw = (config ?? throw new ArgumentNullException(nameof(config))).ToNative(scratch);
            IntPtr handle;
            Native.tandem_listen(&raw, &handle).Check();
            return new Transport(handle);
        }

        /// <summary>Begins to connect to a server.</summary>
        public static Transport Dial(LinkConfig config)
        {
            using var scratch = new Scratch();
            tandem_link_config raw = (config ?? throw new ArgumentNullException(nameof(config))).ToNative(scratch);
            IntPtr handle;
            Native.tandem_dial(&raw, &handle).Check();
            return new Transport(handle);
        }

        /// <summary>Starts one peer of a mesh.</summary>
        public static Transport Mesh(LinkConfig config)
        {
            using var scratch = new Scratch();
            tandem_link_config raw = (config ?? throw new ArgumentNullException(nameof(config))).ToNative(scratch);
            IntPtr handle;
            Native.tandem_mesh(&raw, &handle).Check();
            return new Transport(handle);
        }

        /// <summary>A random room code that is easy to read out.</summary>
        public static string NewRoomCode()
        {
            byte* text = stackalloc byte[Library.TextSize];
            Native.tandem_room_code(text).Check();
            return Copy.Text(text);
        }

        /// <summary>A random key. Whoever has it can be the server, or any peer of a mesh.</summary>
        public static string NewKey()
        {
            byte* text = stackalloc byte[Library.TextSize];
            Native.tandem_key_new(text).Check();
            return Copy.Text(text);
        }

        /// <summary>The form of a key that lets its holder connect, but not pose as the server.</summary>
        public static string KeyForClients(string key)
        {
            using var scratch = new Scratch();
            byte* text = stackalloc byte[Library.TextSize];
            Native.tandem_key_for_clients(scratch.Text(key), text).Check();
            return Copy.Text(text);
        }

        /// <summary>Whether the transport is usable. It never waits, and throws if it never will be.</summary>
        public bool IsReady => WaitUntilReady(TimeSpan.Zero);

        /// <summary>Waits until the transport is usable, or throws why it never will be.</summary>
        public void WaitUntilReady() => WaitUntilReady(Timeout.InfiniteTimeSpan);

        /// <summary>
        /// The same, but false once the time has passed. Another thread ends the wait by disposing of the transport.
        /// </summary>
        public bool WaitUntilReady(TimeSpan timeout) => Waited(Native.tandem_transport_ready(BareHandle(), Time.Timeout(timeout)));

        /// <summary>
        /// Sleeps until there is a packet for you or for the session, or is false once the time has passed. Other
        /// threads may use or dispose of the transport meanwhile. Not for rooms.
        /// </summary>
        public bool WaitForPacket(TimeSpan timeout) => Waited(Native.tandem_transport_wait(BareHandle(), Time.Timeout(timeout)));

        /// <summary>Whether there is a link to a peer. Not for rooms.</summary>
        public bool IsLinked(int peer)
        {
            using Call call = Begin();
            return call.Check(Native.tandem_transport_linked(call.Handle, peer));
        }

        /// <summary>Where the transport stands.</summary>
        public TransportInfo Info
        {
            get
            {
                using Call call = Begin();
                var raw = new tandem_transport_info { size = (uint)sizeof(tandem_transport_info) };
                call.Check(Native.tandem_transport_get_info(call.Handle, &raw));
                return new TransportInfo(raw);
            }
        }

        /// <summary>The match that a ready room has agreed on.</summary>
        public Match Match
        {
            get
            {
                using Call call = Begin();
                var raw = new tandem_match { size = (uint)sizeof(tandem_match) };
                call.Check(Native.tandem_transport_get_match(call.Handle, &raw));
                return Match.From(raw);
            }
        }

        /// <summary>The room's members, in order of arrival. Each reading makes a new list.</summary>
        public IReadOnlyList<Member> Members
        {
            get
            {
                using Call call = Begin();
                var members = new List<Member>();
                var raw = new tandem_member { size = (uint)sizeof(tandem_member) };
                while (call.Check(Native.tandem_transport_get_member(call.Handle, members.Count, &raw))) members.Add(new Member(raw));
                return members;
            }
        }

        /// <summary>
        /// Delays and loses what a ready transport receives, to try a game on a bad connection. Call it before a
        /// session has the transport. The loss is from 0 to 1.
        /// </summary>
        public void Impair(TimeSpan delay, TimeSpan jitter, double loss)
        {
            using Call call = Begin();
            call.Check(Native.tandem_transport_impair(call.Handle, Time.Milliseconds(delay), Time.Milliseconds(jitter), loss));
        }

        /// <summary>Sends a packet of your own, on a transport that no session has. It may be lost.</summary>
        public void Send(int to, ReadOnlySpan<byte> packet)
        {
            using Call call = Begin();
            fixed (byte* data = &MemoryMarshal.GetReference(packet))
                call.Check(Native.tandem_transport_send(call.Handle, to, data, (nuint)packet.Length));
        }

        /// <summary>Takes a packet that has arrived. It never waits.</summary>
        public bool TryReceive(out int from, out byte[] packet)
        {
            using Call call = Begin();
            var raw = new tandem_packet { size = (uint)sizeof(tandem_packet) };
            bool found = call.Check(Native.tandem_transport_receive(call.Handle, &raw));
            (from, packet) = (found ? raw.from : Library.NoPeer, Copy.Bytes(raw.data));
            return found;
        }

        // For a call that takes no turn, and so must borrow nothing. The library never uses a handle's number twice.
        internal IntPtr BareHandle()
        {
            using Call call = Begin();
            return call.Handle;
        }

        private bool Waited(Result result)
        {
            GC.KeepAlive(this);
            return result == Result.Handle ? throw new ObjectDisposedException(nameof(Transport)) : result.Check();
        }

        private protected override Result Close(IntPtr handle) => Native.tandem_transport_close(handle);
    }
}

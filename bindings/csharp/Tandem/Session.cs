using System;
using System.Runtime.InteropServices;
using Tandem.Interop;

namespace Tandem
{
    /// <summary>
    /// One machine's side of a match: a peer, a server or a client. It does nothing between calls. Disposing of it
    /// ends it at once, and completes its recording.
    /// </summary>
    public sealed unsafe class Session : NativeObject
    {
        private Session(IntPtr handle, GameHost host, Transport? transport) : base(nameof(Session), handle, host) => Transport = transport;

        /// <summary>What it plays on, or null offline.</summary>
        public Transport? Transport { get; }

        /// <summary>
        /// Starts a peer. The match may be null with a room's transport or a resume path. Without a transport it plays
        /// offline, with all seats local. A transport serves one session at a time.
        /// </summary>
        public static Session StartPeer(Game game, Match? match = null, Transport? transport = null, SessionConfig? config = null)
        {
            using var scratch = new Scratch();
            tandem_session_config rawConfig = (config ?? new SessionConfig()).ToNative(scratch);
            tandem_match rawMatch = match?.ToNative(scratch) ?? default;
            using var opening = new Opening(game, transport);
            tandem_game rawGame = opening.Host.Attach();
            IntPtr handle;
            Result result = Native.tandem_session_new(&rawGame, match == null ? null : &rawMatch, opening.Transport, &rawConfig, &handle);
            return new Session(handle, opening.Finish(result), transport);
        }

        /// <summary>Starts an authoritative server. The arguments are as for <see cref="StartPeer"/>.</summary>
        public static Session StartServer(Game game, Match? match = null, Transport? transport = null, ServerConfig? config = null)
        {
            using var scratch = new Scratch();
            tandem_server_config rawConfig = (config ?? new ServerConfig()).ToNative(scratch);
            tandem_match rawMatch = match?.ToNative(scratch) ?? default;
            using var opening = new Opening(game, transport);
            tandem_game rawGame = opening.Host.Attach();
            IntPtr handle;
            Result result = Native.tandem_server_new(&rawGame, match == null ? null : &rawMatch, opening.Transport, &rawConfig, &handle);
            return new Session(handle, opening.Finish(result), transport);
        }

        /// <summary>Starts a server's client. <see cref="Game.Start"/> is called during an update, for each match.</summary>
        public static Session StartClient(Game game, Transport transport, ClientConfig config)
        {
            using var scratch = new Scratch();
            tandem_client_config rawConfig = (config ?? throw new ArgumentNullException(nameof(config))).ToNative(scratch);
            using var opening = new Opening(game, transport);
            tandem_game rawGame = opening.Host.Attach();
            IntPtr handle;
            Result result = Native.tandem_client_new(&rawGame, opening.Transport, &rawConfig, &handle);
            return new Session(handle, opening.Finish(result), transport);
        }

        /// <summary>
        /// Reads packets, runs the frames that are due, and sends. Call it each time that you draw: it does the pacing,
        /// and never waits. It is false once the match has come to an orderly end, and an exception is final too.
        /// </summary>
        public bool Update()
        {
            using Call call = Begin();
            return call.Check(Native.tandem_session_update(call.Handle));
        }

        /// <summary>
        /// The same, at a time on a clock of yours that never goes back. It may start anywhere. Offline, it need not be
        /// real: add a frame's time for each call to run as fast as the machine can.
        /// </summary>
        public bool Update(TimeSpan now)
        {
            using Call call = Begin();
            return call.Check(Native.tandem_session_update_at(call.Handle, Time.Nanoseconds(now)));
        }

        /// <summary>Where the session stands.</summary>
        public Status Status
        {
            get
            {
                using Call call = Begin();
                var raw = new tandem_status { size = (uint)sizeof(tandem_status) };
                call.Check(Native.tandem_session_get_status(call.Handle, &raw));
                return new Status(raw);
            }
        }

        /// <summary>The session's figures.</summary>
        public Stats Stats
        {
            get
            {
                using Call call = Begin();
                var raw = new tandem_stats { size = (uint)sizeof(tandem_stats) };
                call.Check(Native.tandem_session_get_stats(call.Handle, &raw));
                return new Stats(raw);
            }
        }

        /// <summary>The figures of a link. Links count from 0, and past the last it is false.</summary>
        public bool TryGetPeerStats(int index, out PeerStats stats)
        {
            using Call call = Begin();
            var raw = new tandem_peer_stats { size = (uint)sizeof(tandem_peer_stats) };
            bool found = call.Check(Native.tandem_session_get_peer_stats(call.Handle, index, &raw));
            stats = found ? new PeerStats(raw) : default;
            return found;
        }

        /// <summary>How the match ended or, before that, how it stands. It may call the game's Save and Rank.</summary>
        public Ending GetEnding()
        {
            using Call call = Begin();
            var raw = new tandem_ending { size = (uint)sizeof(tandem_ending) };
            call.Check(Native.tandem_session_get_ending(call.Handle, &raw));
            return new Ending(raw);
        }

        /// <summary>The machine that has a seat, or <see cref="Library.NoPeer"/>.</summary>
        public int PeerOf(int player)
        {
            using Call call = Begin();
            int peer;
            call.Check(Native.tandem_session_get_peer(call.Handle, player, &peer));
            return peer;
        }

        /// <summary>Takes the next of the last update's events. Read them after the last update too.</summary>
        public bool TryNextEvent(out SessionEvent next)
        {
            using Call call = Begin();
            var raw = new tandem_event { size = (uint)sizeof(tandem_event) };
            bool found = call.Check(Native.tandem_session_next_event(call.Handle, &raw));
            next = found ? new SessionEvent(raw) : default;
            return found;
        }

        /// <summary>Takes the next of the last update's effects.</summary>
        public bool TryNextEffect(out EffectEvent next)
        {
            using Call call = Begin();
            var raw = new tandem_effect_event { size = (uint)sizeof(tandem_effect_event) };
            bool found = call.Check(Native.tandem_session_next_effect(call.Handle, &raw));
            next = found ? new EffectEvent(raw) : default;
            return found;
        }

        /// <summary>On a client: takes the next of the last update's messages from <see cref="Send"/>.</summary>
        public bool TryNextMessage(out byte[] message)
        {
            using Call call = Begin();
            tandem_bytes raw = default;
            bool found = call.Check(Native.tandem_session_next_message(call.Handle, &raw));
            message = Copy.Bytes(raw);
            return found;
        }

        /// <summary>
        /// Queues a one-shot command, which reaches Step once, on every machine. In turns it is the player's one order.
        /// </summary>
        public void Submit(int player, ReadOnlySpan<byte> command)
        {
            using Call call = Begin();
            fixed (byte* data = &MemoryMarshal.GetReference(command))
                call.Check(Native.tandem_session_submit(call.Handle, player, data, (nuint)command.Length));
        }

        /// <summary>
        /// The same for one frame and no other. If it misses that, <see cref="EventKind.CommandRefused"/> follows.
        /// </summary>
        public void SubmitAt(int player, long frame, ReadOnlySpan<byte> command)
        {
            using Call call = Begin();
            fixed (byte* data = &MemoryMarshal.GetReference(command))
                call.Check(Native.tandem_session_submit_at(call.Handle, player, frame, data, (nuint)command.Length));
        }

        /// <summary>Gives all of a player's orders for this turn. None is a pass.</summary>
        public void Play(int player, params byte[][] orders)
        {
            using Call call = Begin();
            using var scratch = new Scratch();
            if (orders == null) throw new ArgumentNullException(nameof(orders));
            call.Check(Native.tandem_session_play(call.Handle, player, scratch.List(orders), orders.Length));
        }

        /// <summary>From a server to a player's client, once and in order. It is no part of the game.</summary>
        public void Send(int player, ReadOnlySpan<byte> message)
        {
            using Call call = Begin();
            fixed (byte* data = &MemoryMarshal.GetReference(message))
                call.Check(Native.tandem_session_send(call.Handle, player, data, (nuint)message.Length));
        }

        /// <summary>Pauses every machine, on one frame. Go on updating.</summary>
        public void Pause()
        {
            using Call call = Begin();
            call.Check(Native.tandem_session_pause(call.Handle));
        }

        /// <summary>Ends a pause.</summary>
        public void Resume()
        {
            using Call call = Begin();
            call.Check(Native.tandem_session_resume(call.Handle));
        }

        /// <summary>Ends the match on every machine, on one frame. Go on updating.</summary>
        public void Finish()
        {
            using Call call = Begin();
            call.Check(Native.tandem_session_finish(call.Handle));
        }

        /// <summary>Empties a player's seat on every machine, on one frame.</summary>
        public void Kick(int player)
        {
            using Call call = Begin();
            call.Check(Native.tandem_session_kick(call.Handle, player));
        }

        /// <summary>
        /// Begins an orderly exit, which costs the others no stall. Go on until <see cref="Update()"/> is false.
        /// </summary>
        public void Leave()
        {
            using Call call = Begin();
            call.Check(Native.tandem_session_leave(call.Handle));
        }

        /// <summary>Replaces the frames between which a peer's input delay adapts. A most of 0 means none at all.</summary>
        public void SetDelay(int least, int most)
        {
            using Call call = Begin();
            if (most < 0) throw new ArgumentOutOfRangeException(nameof(most));
            call.Check(Native.tandem_session_set_delay(call.Handle, least, most == 0 ? Library.NoDelay : most));
        }

        /// <summary>
        /// Writes the match as of the confirmed frames, for a resume path. If it fails, a file that was there is
        /// unchanged.
        /// </summary>
        public void Save(string path)
        {
            using Call call = Begin();
            using var scratch = new Scratch();
            call.Check(Native.tandem_session_save(call.Handle, scratch.Text(path)));
        }

        private protected override Result Close(IntPtr handle) => Native.tandem_session_close(handle);
    }
}

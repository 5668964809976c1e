using System;
using Tandem.Interop;

namespace Tandem
{
    /// <summary>For a server's client. What is not set has its default.</summary>
    public sealed class ClientConfig
    {
        /// <summary>The game's name.</summary>
        public string? Game { get; set; }
        /// <summary>The version of its rules.</summary>
        public string? Version { get; set; }
        /// <summary>Take no seat.</summary>
        public bool Watch { get; set; }
        /// <summary>For a server that asks for one.</summary>
        public string? Ticket { get; set; }
        /// <summary>By which a restarted game gets its seat back.</summary>
        public byte[]? Secret { get; set; }
        /// <summary>0 means 1.</summary>
        public int LocalPlayers { get; set; }
        /// <summary>Of input, in frames.</summary>
        public int Delay { get; set; }
        /// <summary>The most frames that are predicted. 0 means about a second's.</summary>
        public int Window { get; set; }
        /// <summary>How far <see cref="Status.Viewed"/> stays behind the snapshots. Zero adapts.</summary>
        public TimeSpan Interpolation { get; set; }
        /// <summary>The silence that is reported. Zero means 500 ms.</summary>
        public TimeSpan InterruptAfter { get; set; }
        /// <summary>The silence that ends a link. Zero means 5 s.</summary>
        public TimeSpan DropAfter { get; set; }
        /// <summary>How long to wait for the server's welcome.</summary>
        public TimeSpan ConnectTimeout { get; set; }
        /// <summary>How long to try to get back in, given a secret or a ticket.</summary>
        public TimeSpan Reconnect { get; set; }

        internal unsafe tandem_client_config ToNative(Scratch scratch) => new tandem_client_config
        {
            size = (uint)sizeof(tandem_client_config),
            game = scratch.Text(Game),
            version = scratch.Text(Version),
            watch = Watch ? 1 : 0,
            ticket = scratch.Text(Ticket),
            secret = scratch.Bytes(Secret),
            local_players = LocalPlayers,
            delay = Delay,
            window = Window,
            interpolation_ms = Time.Milliseconds(Interpolation),
            interrupt_after_ms = Time.Milliseconds(InterruptAfter),
            drop_after_ms = Time.Milliseconds(DropAfter),
            connect_timeout_ms = Time.Milliseconds(ConnectTimeout),
            reconnect_ms = Time.Milliseconds(Reconnect),
        };
    }
}

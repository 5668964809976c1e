using System;
using Tandem.Interop;

namespace Tandem
{
    /// <summary>What all peers agree on before frame 0.</summary>
    public sealed class Match
    {
        /// <summary>The game's name.</summary>
        public string Game { get; set; } = "";
        /// <summary>The version of its rules.</summary>
        public string Version { get; set; } = "";
        /// <summary>Frames a second, 1 to 240.</summary>
        public int Rate { get; set; }
        /// <summary>For the game's <see cref="Rng"/>.</summary>
        public ulong Seed { get; set; }
        /// <summary>The number of seats.</summary>
        public int Players { get; set; }
        /// <summary>
        /// The peer that has each seat at frame 0, or <see cref="Library.NoPeer"/>. Null gives seat p to peer p;
        /// for a server with a transport it opens every seat to clients.
        /// </summary>
        public ushort[]? Seats { get; set; }
        /// <summary>The game's own: map, characters.</summary>
        public byte[] Setup { get; set; } = Array.Empty<byte>();

        internal static unsafe Match From(in tandem_match raw) => new Match
        {
            Game = Copy.Text(raw.game),
            Version = Copy.Text(raw.version),
            Rate = raw.rate,
            Seed = raw.seed,
            Players = raw.players,
            Seats = raw.seats == null ? null : new ReadOnlySpan<ushort>(raw.seats, raw.players).ToArray(),
            Setup = Copy.Bytes(raw.setup),
        };

        internal unsafe tandem_match ToNative(Scratch scratch)
        {
            if (Seats != null && Seats.Length != Players)
                throw new ArgumentException($"The match has {Players} players, but {Seats.Length} seats.");
            return new tandem_match
            {
                size = (uint)sizeof(tandem_match),
                game = scratch.Text(Game),
                version = scratch.Text(Version),
                rate = Rate,
                seed = Seed,
                players = Players,
                seats = (ushort*)scratch.Pin(Seats),
                setup = scratch.Bytes(Setup),
            };
        }
    }
}

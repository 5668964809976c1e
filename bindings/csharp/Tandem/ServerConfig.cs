using System;
using Tandem.Interop;

namespace Tandem
{
    /// <summary>For an authoritative server. What is not set has its default.</summary>
    public sealed class ServerConfig
    {
        /// <summary>Before play begins. 0 begins at once or, in turns, waits for every seat.</summary>
        public int WaitForPlayers { get; set; }
        /// <summary>Play in turns.</summary>
        public bool Turns { get; set; }
        /// <summary>The time for orders. Zero means no limit.</summary>
        public TimeSpan TurnLimit { get; set; }
        /// <summary>In frames. 0 means about 20 snapshots a second.</summary>
        public int SnapshotEvery { get; set; }
        /// <summary>Frames between the replay's hashes.</summary>
        public int HashEvery { get; set; }
        /// <summary>Seats that the server plays through <see cref="Game.Input"/> until clients come.</summary>
        public int Bots { get; set; }
        /// <summary>Of one client. 0 means 1.</summary>
        public int MaxLocalPlayers { get; set; }
        /// <summary>0 means none.</summary>
        public int MaxSpectators { get; set; }
        /// <summary>How far spectators are kept behind.</summary>
        public TimeSpan SpectatorDelay { get; set; }
        /// <summary>The silence that is reported. Zero means 500 ms.</summary>
        public TimeSpan InterruptAfter { get; set; }
        /// <summary>The silence that ends a link. Zero means 5 s.</summary>
        public TimeSpan DropAfter { get; set; }
        /// <summary>Public keys as PEM text. Every client then needs a ticket.</summary>
        public string? TicketKeys { get; set; }
        /// <summary>For which the tickets are made out.</summary>
        public string? MatchId { get; set; }
        /// <summary>Where to write the replay.</summary>
        public string? RecordPath { get; set; }
        /// <summary>A match from <see cref="Session.Save"/>.</summary>
        public string? ResumePath { get; set; }

        internal unsafe tandem_server_config ToNative(Scratch scratch) => new tandem_server_config
        {
            size = (uint)sizeof(tandem_server_config),
            wait_for_players = WaitForPlayers,
            turns = Turns ? 1 : 0,
            turn_limit_ms = Time.Milliseconds(TurnLimit),
            snapshot_every = SnapshotEvery,
            hash_every = HashEvery,
            bots = Bots,
            max_local_players = MaxLocalPlayers,
            max_spectators = MaxSpectators,
            spectator_delay_ms = Time.Milliseconds(SpectatorDelay),
            interrupt_after_ms = Time.Milliseconds(InterruptAfter),
            drop_after_ms = Time.Milliseconds(DropAfter),
            ticket_keys = scratch.Text(TicketKeys),
            match_id = scratch.Text(MatchId),
            record_path = scratch.Text(RecordPath),
            resume_path = scratch.Text(ResumePath),
        };
    }
}

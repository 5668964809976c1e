using System;
using Tandem.Interop;

namespace Tandem
{
    /// <summary>For a peer. What is marked "all" must be alike on all of them, and what is not set has its default.</summary>
    public sealed class SessionConfig
    {
        /// <summary>All: rollback, lockstep or turns.</summary>
        public Mode Mode { get; set; }
        /// <summary>The least input delay, in frames. Turns have none.</summary>
        public int MinDelay { get; set; }
        /// <summary>The most to which the delay adapts. Null means 60, and 0 none at all.</summary>
        public int? MaxDelay { get; set; }
        /// <summary>Rollback: the most frames that are guessed. 0 means 8.</summary>
        public int Window { get; set; }
        /// <summary>Rollback: how old states are kept.</summary>
        public Saving Saving { get; set; }
        /// <summary>Rollback: frames by which an effect may move unreported.</summary>
        public int EffectTolerance { get; set; }
        /// <summary>Turns, all: the time for orders. Zero means no limit.</summary>
        public TimeSpan TurnLimit { get; set; }
        /// <summary>All: frames between comparisons of state. 0 means every frame.</summary>
        public int HashEvery { get; set; }
        /// <summary>Run the last 8 frames again after each, to find a desync alone.</summary>
        public bool SyncTest { get; set; }
        /// <summary>Take the majority's state after a desync.</summary>
        public bool Repair { get; set; }
        /// <summary>All: who may kick.</summary>
        public Consent Kick { get; set; }
        /// <summary>All: who may pause.</summary>
        public Consent Pause { get; set; }
        /// <summary>All: who may end the match.</summary>
        public Consent Finish { get; set; }
        /// <summary>All: 0 means any number.</summary>
        public int MaxPauses { get; set; }
        /// <summary>All: zero means any length.</summary>
        public TimeSpan MaxPause { get; set; }
        /// <summary>The silence that is reported. Zero means 500 ms.</summary>
        public TimeSpan InterruptAfter { get; set; }
        /// <summary>The silence that ends a link. Zero means 5 s.</summary>
        public TimeSpan DropAfter { get; set; }
        /// <summary>Zero means 10 s.</summary>
        public TimeSpan ConnectTimeout { get; set; }
        /// <summary>0 means 8, and -1 none.</summary>
        public int MaxSpectators { get; set; }
        /// <summary>How far spectators are kept behind.</summary>
        public TimeSpan SpectatorDelay { get; set; }
        /// <summary>Playing, watching or joining. A room gives this itself.</summary>
        public Role Role { get; set; }
        /// <summary>When joining; 0 means 1. A room gives this itself.</summary>
        public int LocalPlayers { get; set; }
        /// <summary>By which a restarted game gets its seats back. A room gives this itself.</summary>
        public byte[]? Secret { get; set; }
        /// <summary>Where to write the replay.</summary>
        public string? RecordPath { get; set; }
        /// <summary>All: a match from <see cref="Session.Save"/>.</summary>
        public string? ResumePath { get; set; }

        internal unsafe tandem_session_config ToNative(Scratch scratch) => new tandem_session_config
        {
            size = (uint)sizeof(tandem_session_config),
            mode = (int)Mode,
            min_delay = MinDelay,
            max_delay = MaxDelay switch { null => 0, 0 => Library.NoDelay, < 0 => throw new ArgumentOutOfRangeException(nameof(MaxDelay)), int frames => frames },
            window = Window,
            saving = (int)Saving,
            effect_tolerance = EffectTolerance,
            turn_limit_ms = Time.Milliseconds(TurnLimit),
            hash_every = HashEvery,
            sync_test = SyncTest ? 1 : 0,
            repair = Repair ? 1 : 0,
            kick = (int)Kick,
            pause = (int)Pause,
            finish = (int)Finish,
            max_pauses = MaxPauses,
            max_pause_ms = Time.Milliseconds(MaxPause),
            interrupt_after_ms = Time.Milliseconds(InterruptAfter),
            drop_after_ms = Time.Milliseconds(DropAfter),
            connect_timeout_ms = Time.Milliseconds(ConnectTimeout),
            max_spectators = MaxSpectators,
            spectator_delay_ms = Time.Milliseconds(SpectatorDelay),
            role = (int)Role,
            local_players = LocalPlayers,
            secret = scratch.Bytes(Secret),
            record_path = scratch.Text(RecordPath),
            resume_path = scratch.Text(ResumePath),
        };
    }
}

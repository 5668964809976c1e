using System;
using Tandem.Interop;

namespace Tandem
{
    /// <summary>Where a session stands. In each mask, bit p stands for player p.</summary>
    public readonly struct Status
    {
        /// <summary>What it is doing.</summary>
        public Phase Phase { get; }
        /// <summary>How many frames have run.</summary>
        public long Frame { get; }
        /// <summary>How many are final.</summary>
        public long Confirmed { get; }
        /// <summary>Of the way to the next frame, for drawing.</summary>
        public double Fraction { get; }
        /// <summary>On a client: the time, in frames, at which to draw remote objects.</summary>
        public double Viewed { get; }
        /// <summary>The mask of this machine's players.</summary>
        public ulong LocalPlayers { get; }
        /// <summary>The mask of those whose missing input holds up a frame.</summary>
        public ulong WaitingFor { get; }
        /// <summary>The mask of those for whose orders the turn waits.</summary>
        public ulong ToMove { get; }
        /// <summary>Of a turn that has a limit.</summary>
        public TimeSpan? TimeLeft { get; }

        internal Status(in tandem_status raw)
        {
            Phase = (Phase)raw.phase;
            Frame = raw.frame;
            Confirmed = raw.confirmed;
            Fraction = raw.fraction;
            Viewed = raw.viewed;
            LocalPlayers = raw.local_players;
            WaitingFor = raw.waiting_for;
            ToMove = raw.to_move;
            TimeLeft = raw.time_left_ns < 0 ? null : Time.FromNanoseconds(raw.time_left_ns);
        }
    }

    /// <summary>How a match ended or, before that, how it stands.</summary>
    public readonly unsafe struct Ending
    {
        /// <summary>On a peer, trust a result only if this is <see cref="EndingKind.Agreed"/>.</summary>
        public EndingKind Kind { get; }
        /// <summary>How many are confirmed.</summary>
        public long Frames { get; }
        /// <summary>Of the state after them. 0 on a client.</summary>
        public ulong Hash { get; }
        /// <summary>On a peer: local commands that reached no confirmed step.</summary>
        public int Unplayed { get; }
        /// <summary>By player. Empty until the match is over, and without <see cref="IRanking"/>.</summary>
        public int[] Ranks { get; }

        internal Ending(in tandem_ending raw)
        {
            Kind = (EndingKind)raw.kind;
            Frames = raw.frames;
            Hash = raw.hash;
            Unplayed = raw.unplayed;
            Ranks = new ReadOnlySpan<int>(raw.ranks, raw.rank_count).ToArray();
        }
    }
}

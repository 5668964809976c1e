using Tandem.Interop;

namespace Tandem
{
    /// <summary>Something that happened in a match.</summary>
    public readonly unsafe struct SessionEvent
    {
        /// <summary>What it was.</summary>
        public EventKind Kind { get; }
        /// <summary>When.</summary>
        public long Frame { get; }
        /// <summary>Whom it is about, or <see cref="Library.NoPeer"/>.</summary>
        public int Peer { get; }
        /// <summary>Where its kind names one.</summary>
        public int Player { get; }
        /// <summary>Where its kind has one.</summary>
        public LeaveReason Reason { get; }
        /// <summary>Its cause, or <see cref="Result.Ok"/>.</summary>
        public Result Error { get; }
        /// <summary>All of this in one line, which is safe to print.</summary>
        public string Text { get; }

        internal SessionEvent(in tandem_event raw)
        {
            Kind = (EventKind)raw.kind;
            Frame = raw.frame;
            Peer = raw.peer;
            Player = raw.player;
            Reason = (LeaveReason)raw.reason;
            Error = raw.error;
            Text = Copy.Text(raw.text);
        }

        /// <summary>Returns <see cref="Text"/>.</summary>
        public override string ToString() => Text;
    }

    /// <summary>News of an effect.</summary>
    public readonly struct EffectEvent
    {
        /// <summary>What has become of it.</summary>
        public EffectStatus Status { get; }
        /// <summary>The frame that emitted it.</summary>
        public long Frame { get; }
        /// <summary>What the game emitted.</summary>
        public Effect Effect { get; }

        internal EffectEvent(in tandem_effect_event raw)
        {
            Status = (EffectStatus)raw.status;
            Frame = raw.frame;
            Effect = new Effect(raw.effect);
        }
    }
}

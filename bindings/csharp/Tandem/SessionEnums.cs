namespace Tandem
{
    /// <summary>How peers keep in step.</summary>
    public enum Mode
    {
        /// <summary>Guess missing input, and run again if the guess was wrong.</summary>
        Rollback,
        /// <summary>Wait for all input.</summary>
        Lockstep,
        /// <summary>Wait for orders.</summary>
        Turns,
    }

    /// <summary>How rollback keeps old states.</summary>
    public enum Saving
    {
        /// <summary>Every frame's, whole.</summary>
        Whole,
        /// <summary>Fewer of them, for a state that is slow to save.</summary>
        Sparse,
        /// <summary>As differences, for a large state.</summary>
        Deltas,
    }

    /// <summary>Who may kick, pause or finish.</summary>
    public enum Consent
    {
        /// <summary>Any one player. Not among strangers.</summary>
        Anyone,
        /// <summary>Most players together.</summary>
        Majority,
        /// <summary>It cannot be done.</summary>
        Nobody,
    }

    /// <summary>What a session is doing.</summary>
    public enum Phase
    {
        /// <summary>It waits for the other machines.</summary>
        Connecting,
        /// <summary>A server waits for its players.</summary>
        Waiting,
        /// <summary>A server waits for their levels.</summary>
        Loading,
        /// <summary>Frames run.</summary>
        Playing,
        /// <summary>A turn waits for orders.</summary>
        Planning,
        /// <summary>The match is paused.</summary>
        Paused,
        /// <summary>The match is over.</summary>
        Over,
    }

    /// <summary>Where a game of turns stands.</summary>
    public enum TurnPhase
    {
        /// <summary>It needs orders.</summary>
        Planning,
        /// <summary>It carries them out.</summary>
        Execution,
        /// <summary>It tidies up for the next turn.</summary>
        CleanUp,
    }

    /// <summary>Whether peers agree on how the match ended.</summary>
    public enum EndingKind
    {
        /// <summary>It is not known yet.</summary>
        Undecided,
        /// <summary>They do, so the result can be trusted.</summary>
        Agreed,
        /// <summary>Their states differ.</summary>
        Desynced,
        /// <summary>The match stopped before they could compare.</summary>
        CutOff,
    }
}
